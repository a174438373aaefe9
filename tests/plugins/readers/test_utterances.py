import json

import pytest

from dragoman.data import Utterance
from dragoman.errors import DragomanError
from dragoman_plugins.readers import JsonLines, PlainText, Table

TEXTS = ["Yes, two", "Yes, two", "🤕", "Note: be early", "long " * 50_000 + "end"]
UTTERANCES = [
    (JsonLines(), "\n\n".join(json.dumps({"text": text}) for text in TEXTS)),
    (JsonLines(), json.dumps(TEXTS)),
    (Table(), "\n\n".join(["text", *TEXTS])),
    (PlainText(), "\n".join(TEXTS)),
]
NAMES = ["jsonl", "array", "table", "text"]


@pytest.mark.parametrize(("reader", "content"), UTTERANCES, ids=NAMES)
def test_every_utterance_is_kept_and_numbered(write, reader, content):
    expected = [Utterance(str(n), text) for n, text in enumerate(TEXTS, 1)]
    assert reader.utterances(write(content)) == expected


@pytest.mark.parametrize(("reader", "content"), UTTERANCES, ids=NAMES)
def test_utterances_are_not_taken_for_dialogs(write, reader, content):
    with pytest.raises(DragomanError, match=r"utterance.*experiment=concepts"):
        reader.dialogs(write(content))


@pytest.mark.parametrize("label", ["label", "Intent", "category"])
def test_fields_are_read_and_empty_text_is_kept(write, label):
    expected = [Utterance("a", "Hi", "greet", "Hallo"), Utterance("2", "", "none")]
    table = f"id,text,{label},translation\na,Hi,greet,Hallo\n,,,\n,,none,\n"
    assert Table().utterances(write(table)) == expected
    records = [
        {"id": "a", "text": "Hi", label: "greet", "translation": "Hallo"},
        {"text": None, label: "none"},
    ]
    assert JsonLines().utterances(write(json.dumps(records))) == expected


def test_stray_spellings_of_a_label_are_merged(write):
    path = write("text,label\na,Pain.\nb,pain\nc,pain\nd,dose\ne,\n")
    assert [u.label for u in Table().utterances(path)] == ["pain", "pain", "pain", "dose", None]


def test_control_characters_are_not_text(write):
    path = write(json.dumps("\x1b[32mTake\x1b[0m\ttwo\0"))
    assert JsonLines().utterances(path) == [Utterance("1", "Take two")]
    assert Table().utterances(write("text\nTake\ttwo\n")) == [Utterance("1", "Take two")]


def test_double_spaced_utterances_are_not_taken_for_dialogs(write):
    with pytest.raises(DragomanError, match="looks like utterances"):
        PlainText().dialogs(write("Hi\n\nBye\n"))


def test_a_named_column_is_preferred(write):
    path = write("query,intent,topic\nHi,a,b\n")
    assert Table(text="query", label="topic").utterances(path) == [Utterance("1", "Hi", "b")]


@pytest.mark.parametrize(
    ("reader", "content"),
    [
        (
            JsonLines(),
            '{"label": "x", "turns": [{"id": 0, "text": "Hi"}, {"text": "So then"}]}\n'
            '{"turns": [{"id": 0, "text": "Bye"}]}',
        ),
        (Table(), "dialog,id,text,label\n1,0,Hi,x\n1,1,So then,x\n2,0,Bye,\n"),
        (PlainText(), "A: Hi\nB: So\nthen\n\nA: Bye\n"),
    ],
)
def test_dialogs_give_their_turns(write, reader, content):
    expected = [Utterance("1", "Hi"), Utterance("2", "So then"), Utterance("3", "Bye")]
    assert reader.utterances(write(content)) == expected


@pytest.mark.parametrize(
    "lines",
    [
        ["Warning: hot", "Question: where is it"],
        ["Note: a", "b", "Note: c", "d"],
        ["Note: a", "Note: b"],
    ],
)
def test_colons_do_not_make_utterances_a_transcript(write, lines):
    assert [u.text for u in PlainText().utterances(write("\n".join(lines)))] == lines


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('"Hi"\n{"words": "Hi"}', 'line 2: .*no "text"'),
        ('"Hi"\n3', "line 2: an utterance must look like"),
        ('{"text": ["Hi"]}', "must be text"),
        ('{"turns": "Hi"}', "not a list"),
        ('{"id": 1, "text": "a"}\n{"id": 1, "text": "b"}', "line 2: line 1 has the id '1' too"),
        ("[]", "no utterances"),
    ],
)
def test_bad_records_are_refused(write, content, message):
    with pytest.raises(DragomanError, match=message):
        JsonLines().utterances(write(content))
