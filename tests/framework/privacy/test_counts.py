import json

import pytest

import dragoman
from dragoman.corpus.word_counts import WordCounts, unfinished_word, words_in
from dragoman.data import Dialog, Turn
from dragoman_plugins.tokenizers.spoken import Spoken


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Hello, Mrs O’Neill!", ["hello", "mrs", "o'neill"]),
        ("(ana.ruiz@mail.example) - 12.03.1985.", ["ana.ruiz@mail.example", "12.03.1985"]),
        ("„Mu\u0308ller“ Mül\u00adler", ["müller", "müller"]),
        ("मेरा नाम।", ["मेरा", "नाम"]),
        ("王 小明。OK", ["ok", "王", "小", "明", "王小", "小明", "王小明"]),
        ("ชื่อ", ["ชื่", "อ", "ชื่อ"]),
    ],
)
def test_words(text, words):
    assert words_in(text) == words


def test_only_a_script_without_spaces_leaves_a_word_unfinished():
    found = [unfinished_word(text) for text in ("我叫王", "王", "我叫Wang", "my name", "")]
    assert found == ["叫王", "王", "", "", ""]


def test_a_dialog_counts_once_however_often_it_says_a_word_or_is_copied():
    turns = Turn("Ruiz, Ruiz?", "Ana", "en", "Frau Ruiz?"), Turn("Ruiz at 14.", "nurse")
    retyped = Turn("ruiz ruiz", "ANA"), Turn(""), Turn("RUIZ AT 14", "nurse")
    other = (Turn("at 14", "nurse", "en", "Frau"),)
    counts = WordCounts.of([Dialog("", t) for t in (turns, turns, retyped, other)], Spoken())
    assert counts.words == {"ruiz": 1, "frau": 2, "at": 2, "14": 2, "fourteen": 2}
    assert counts.speakers == {"ana": 1, "nurse": 2}


# Model-written. The first dialog has a name in three different turns, and the last is its copy.
NAMED = ["I am Ruiz", "Ruiz is my name", "call me Ruiz", "it hurts"]
DIALOGS = [NAMED, ["my arm", "it hurts"], ["my leg", "it hurts"], NAMED]


def jsonl(same_ids):
    return "\n".join(
        json.dumps({"id": 0 if same_ids else n, "turns": [{"text": text} for text in texts]})
        for n, texts in enumerate(DIALOGS)
    )


def table(column, name=str):
    rows = (f"{name(n)},{text}" for n, texts in enumerate(DIALOGS) for text in texts)
    return "\n".join([f"{column},text", *rows])


def transcript(texts):
    return "".join(f"{['Nurse', 'Patient'][n % 2]}: {text}\n" for n, text in enumerate(texts))


def subtitles(texts):
    cues = (f"00:0{n}.000 --> 00:0{n}.900\n<v S{n % 2}>{text}\n" for n, text in enumerate(texts))
    return "\n".join(["WEBVTT\n", *cues])


def blocks(change=str):
    return "\n\n".join("\n".join(map(change, texts)) for texts in DIALOGS)


def counts_of(files, folder):
    for name, content in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(content)
    config = ["experiment=concepts", "featurizer=tfidf", "k=2"]
    train = folder / next(iter(files)).partition("/")[0]
    return dragoman.run(config, train=train).model.concepts.found.word_counts.words


@pytest.mark.parametrize(
    "files",
    [
        {"a.jsonl": jsonl(same_ids=False)},
        {"a.jsonl": jsonl(same_ids=True)},
        {"a.jsonl": jsonl(same_ids=False) + '\n{"text": "a stray utterance"}'},
        {"a.csv": table("dialog")},
        {"a.csv": table("conversation_id")},
        {"a.txt": "\n".join(map(transcript, DIALOGS))},
        {f"calls/{n}.vtt": subtitles(texts) for n, texts in enumerate(DIALOGS)},
        {f"calls/{n}.txt": transcript(texts) for n, texts in enumerate(DIALOGS)},
        {"a.en": blocks(), "a.de": blocks(lambda text: text[::-1])},
    ],
)
def test_concepts_from_dialogs_count_by_dialog(files, tmp_path):
    counts = counts_of(files, tmp_path)
    assert (counts["ruiz"], counts["hurts"]) == (1, 3)


def test_concepts_from_utterances_count_distinct_rows(tmp_path):
    counts = counts_of({"a.csv": table("notes")}, tmp_path)
    assert (counts["ruiz"], counts["hurts"]) == (3, 1)


def test_dialogs_that_cannot_be_told_apart_count_as_one(tmp_path, capsys):
    counts = counts_of({"a.csv": table("conversation_id", lambda n: n or "")}, tmp_path)
    assert set(counts.values()) == {1}
    assert "a.csv, line 2" in capsys.readouterr().err
