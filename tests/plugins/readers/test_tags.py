import pytest

from dragoman_plugins.readers.common.tags import without_tags


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("<NOISE/> Do you have a <UNSURE>booking</UNSURE>?", "Do you have a booking?"),
        ("It was [inaudible 00:03:12], I think (laughs).", "It was, I think."),
        ("[00:04] ((maybe)) two [door slams] *coughs* nights", "maybe two nights"),
        ("Das tut [unverständlich] weh <UNIN/> .", "Das tut weh."),
        ("[Background noise]...", ""),
        ("take [noise] .5 mg", "take .5 mg"),
    ],
)
def test_tags_are_not_words(text, words):
    assert without_tags(text) == words


@pytest.mark.parametrize(
    "text",
    [
        "I do [not] take it [cough syrup] for that [sore throat].",
        "My name is [NAME].",
        "Any symptoms (cough)?",
        "If it is <5 or >9, take [2 tablets] at (10:30).",
    ],
)
def test_brackets_that_may_be_meant_stay(text):
    assert without_tags(text) == text


def test_a_speech_corpus_has_only_tags_in_brackets_unless_they_hold_a_number():
    assert without_tags("[lipsmack] <SPN> {um} take [2] if < 5 or > 9", True) == (
        "take [2] if < 5 or > 9"
    )


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", "A: Hi [laughs].\nB: [inaudible]\nB: Yes.\n"),
        ("a.csv", "dialog,speaker,text\n1,A,Hi [laughs].\n1,B,Yes. <NOISE/>\n"),
        ("a.srt", "1\n0:00:01,0 --> 0:00:02,0\nA: Hi (laughs).\nB: Yes.\n"),
    ],
)
def test_readers_remove_them(write, said, name, text):
    assert said(write(text, name)) == [[("A", "Hi."), ("B", "Yes.")]]
