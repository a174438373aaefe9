"""Real speech for tests, where a voice can be had."""

from functools import cache

import pytest

from dragoman.errors import DragomanError
from dragoman_plugins.synthesizers.piper import Piper


@cache
def loaded_piper():
    """Skips the test if piper-tts is not installed, or its default voice cannot be downloaded."""
    piper = Piper()
    try:
        piper.speak("", "en")
    except DragomanError as error:
        if "not a Piper voice" in str(error):
            raise
        pytest.skip(str(error))
    return piper
