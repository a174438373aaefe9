"""Real speech for tests, where a voice can be had."""

from functools import cache

from dragoman_plugins.synthesizers.piper import Piper
from tests.needs import skip_if_missing


@cache
def loaded_piper():
    """Skips the test if piper-tts is not installed, or its default voice cannot be downloaded."""
    piper = Piper()
    with skip_if_missing():
        piper.speak("", "en")
    return piper
