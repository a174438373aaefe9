import pytest

from dragoman_plugins.featurizers.contractions import expand


@pytest.mark.parametrize(
    ("word", "words"),
    [
        ("don't", "do not"),
        ("won't've", "will not have"),
        ("shouldn't've", "should not have"),
        ("it's", "it is"),
        ("let's", "let us"),
        ("doctor's", "doctor"),
        ("o'clock", "o'clock"),
        ("n't", "not"),
        ("'s", ""),
    ],
)
def test_expand(word, words):
    assert list(expand(word)) == words.split()
