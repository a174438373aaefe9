import pytest
from praatio import textgrid

from dragoman.corpus.formats import read_items
from dragoman.data import Clip
from dragoman.errors import DragomanError
from dragoman_plugins.readers import TextGrid

TIERS = {"Ann": [(5e-05, 2, 'Say\n"ah"'), (6, 7, "Grüße")], "Bo": [(1.8, 4, "Ah")]}
SAID = [[("Ann", 'Say "ah"'), ("Bo", "Ah"), ("Ann", "Grüße")]]
WORDS = [
    (0.5, 0.8, "say"),
    (0.8, 0.9, "sp"),
    (0.9, 1.2, "ah"),
    (6, 6.2, "and"),
    (6.2, 6.5, "then"),
    (6.5, 7, "go"),
]


@pytest.fixture(params=["long_textgrid", "short_textgrid"])
def save(request, tmp_path):
    def save(tiers):
        grid = textgrid.Textgrid()
        grid.addTier(textgrid.PointTier("events", [(1, "cough")], 0, 9))
        for name, intervals in tiers.items():
            grid.addTier(textgrid.IntervalTier(name, intervals, 0, 9))
        grid.save(str(path := tmp_path / "call.TextGrid"), request.param, includeBlankSpaces=True)
        return path

    return save


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-be", "utf-16-le"])
def test_tiers_are_speakers(save, said, encoding, tmp_path):
    path = save(TIERS)
    path.write_bytes(
        f"\ufeff{path.read_text('utf-8').strip()}".replace("\n", "\r\n").encode(encoding)
    )
    assert said(path) == SAID
    (audio := tmp_path / "call.wav").touch()
    assert read_items(path, "dialogs")[0].turns[1].audio == Clip(str(audio), 1.8, 4)


@pytest.mark.parametrize(
    ("tier", "speaker"), [("Ann - words", "Ann"), ("ORT-MAU", None), ("Ann", "Ann")]
)
def test_words_are_joined_and_phones_left_out(save, said, tier, speaker):
    path = save({tier: WORDS, "Ann - phones": [(0.5, 0.6, "S")]})
    assert said(path) == [[(speaker, "say ah"), (speaker, "and then go")]]


def test_whole_turns_are_preferred_to_their_words(save, said):
    assert said(save(TIERS | {"Ann - words": WORDS})) == SAID


def test_a_tier_that_shadows_another_is_settled_by_the_option(save, said):
    path = save(TIERS | {"gloss": [(5e-05, 2, "Sag ah")]})
    with pytest.raises(DragomanError, match=r"'Ann' and 'gloss'.*reader\.tiers"):
        said(path)
    assert said(path, TextGrid(tiers=["ann", "Bo"])) == SAID


def test_a_file_that_is_cut_short_is_refused(save, said):
    path = save(TIERS)
    text = path.read_text("utf-8")
    path.write_text(text[: text.index('"Ah"') + 5], "utf-8")
    with pytest.raises(DragomanError, match="not a whole TextGrid"):
        said(path)
