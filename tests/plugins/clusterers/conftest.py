import pytest

from dragoman.interfaces import Context
from dragoman_plugins.tokenizers.words import Words


@pytest.fixture
def context():
    return Context(0, "en", Words())
