from datetime import timedelta

import pytest
import srt
import webvtt

from dragoman.corpus.formats import read_items
from dragoman.data import Clip
from dragoman.errors import DragomanError


def as_srt(texts):
    times = [timedelta(seconds=2 * n) for n in range(len(texts) + 1)]
    return srt.compose(srt.Subtitle(0, *times[n : n + 2], text) for n, text in enumerate(texts))


def as_vtt(texts):
    cues = [
        webvtt.Caption(f"00:{2 * n:02}.000", f"00:{2 * n + 2:02}.000", text)
        for n, text in enumerate(texts)
    ]
    return webvtt.WebVTT(captions=cues, header_comments=["Model-written"]).content


@pytest.fixture(params=[(as_srt, "call.srt"), (as_vtt, "call.en.vtt")], ids=["srt", "vtt"])
def save(request, write):
    compose, name = request.param
    return lambda *texts: write(compose(texts), name)


@pytest.mark.parametrize(
    ("cues", "turns"),
    [
        (
            ["Ann: Where does", "it hurt?", "Show me.", "Bo: Here.\nAnn: Two things: sit, rest."],
            [
                ("Ann", "Where does it hurt?"),
                ("Ann", "Show me."),
                ("Bo", "Here."),
                ("Ann", "Two things: sit, rest."),
            ],
        ),
        (
            ["- Ready?\n- Not if", "it hurts.", "-Go. -No, it's\n-5 outside."],
            [
                (None, text)
                for text in ["Ready?", "Not if it hurts.", "Go.", "No, it's -5 outside."]
            ],
        ),
        (
            ['{\\an8}<i>Tea &amp; <font color="red">milk</font>...</i>', "[door]", "...if 1 < 2."],
            [(None, "Tea & milk if 1 < 2.")],
        ),
        (
            ["Listen: no.", "Wait...", "Fine."],
            [(None, "Listen: no."), (None, "Wait..."), (None, "Fine.")],
        ),
        (
            ["<v Ann Lee>Note: it is</v>", "<v.loud Ann Lee>late</v><v Bo>Yes.</v>"],
            [("Ann Lee", "Note: it is late"), ("Bo", "Yes.")],
        ),
        (["so we", "so we\nwent home", "went home\nat last"], [(None, "so we went home at last")]),
        (["No.", "No."], [(None, "No."), (None, "No.")]),
    ],
    ids=["names", "dashes", "markup", "prose", "voices", "rolling", "said twice"],
)
def test_cues_give_turns(save, said, cues, turns):
    assert said(path := save(*cues)) == [turns]
    assert [u.text for u in read_items(path, "utterances")] == [text for _, text in turns]


def test_a_turn_is_heard_only_if_its_times_are_its_own(save, tmp_path):
    (audio := tmp_path / "call.mp4").touch()
    [dialog] = read_items(save("Hi.", "Where does", "it hurt?", "- Here.\n- Oh."), "dialogs")
    clips = [Clip(str(audio), 0, 2), Clip(str(audio), 2, 6), None, None]
    assert [turn.audio for turn in dialog.turns] == clips


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("--> 00:00:04", "—> 00:00:04"),
        ("--> 00:00:04", "--> soon"),
        ("Two", "Two\n\nmore"),
        ("Two", "o" * 5001),
    ],
    ids=["arrow", "time", "blank line", "long"],
)
def test_a_broken_cue_is_never_skipped(save, said, old, new):
    path = save("One.", "Two.", "Three.")
    path.write_text(path.read_text().replace(old, new), "utf-8")
    with pytest.raises(DragomanError, match=r"line \d+: (a cue's times|the cue has more)"):
        said(path)


@pytest.mark.parametrize("blank", ["\n", " \n"])
def test_a_cue_may_open_with_a_blank_line_or_be_empty(save, said, blank):
    path = save("One.", "Two.", "Three.", "Four.")
    path.write_text(path.read_text().replace("One", f"{blank}One").replace("Three.\n", blank))
    assert said(path) == [[(None, "One."), (None, "Two."), (None, "Four.")]]


def test_subtitles_are_recognised_in_a_txt_file(save, said):
    path = save("Ann: One.", "Bo: Two.")
    assert said(path.rename(path.with_suffix(".txt"))) == [[("Ann", "One."), ("Bo", "Two.")]]
