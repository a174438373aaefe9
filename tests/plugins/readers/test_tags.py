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
        "He is [not breathing], and has [no cough].",
        "Any symptoms (cough)?",
        "If it is <5 or >9, take [2 tablets] at (10:30).",
    ],
)
def test_brackets_that_may_be_meant_stay(text):
    assert without_tags(text) == text


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("[lipsmack] <SPN> {um} take [2] if < 5 or > 9", "take [2] if < 5 or > 9"),
        ("[dog barks] Come in. [no speech] [Schritte]", "Come in."),
        ("i [mn] take [the red ones] [unclear] daily", "i take [the red ones] daily"),
        ("[NAME] is here, with <DRUG>.", "[NAME] is here, with <DRUG>."),
        ("[nicht]", "[nicht]"),
        ("[amoxicillin]", "[amoxicillin]"),
    ],
)
def test_a_speech_corpus_loses_its_symbols_and_keeps_a_sentences_words(text, words):
    assert without_tags(text, True) == words


@pytest.mark.parametrize(
    ("cue", "words"),
    [
        ("[dog barks]\n(keys jingle)\nANN: [whispers] Come in.", "Come in."),
        ("- (keys jingle)\n- Come in\n[Música]", "Come in"),
        ("Take [both] tablets\n(after meals)", "Take [both] tablets (after meals)"),
        ("Take it. [2 drops]\n(Not at night)", "Take it. [2 drops] (Not at night)"),
        ("<i>Ask for <NAME>.</i>", "Ask for <NAME>."),
    ],
)
def test_subtitles_lose_only_their_sounds(write, said, cue, words):
    [[(_, text)]] = said(write(f"1\n0:00:01,0 --> 0:00:02,0\n{cue}\n", "a.srt"))
    assert text == words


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
