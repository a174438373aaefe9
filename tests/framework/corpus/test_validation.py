"""A third party's reader, and a caller's own objects, get the checks that the built-ins get."""

from dataclasses import dataclass
from pathlib import Path

import pytest

from dragoman.corpus.dialogs import PARTS, read_parts
from dragoman.corpus.formats import read_items, read_named
from dragoman.data import Clip, Dialog, Turn, Utterance
from dragoman.errors import DragomanError
from dragoman.registry import Plugin, registry

GOOD = Dialog("a", (Turn("Hi"),))
CORPUS = dict.fromkeys([*PARTS, "name", "root", "encoding", "speaker_files"])


@dataclass
class Acme:
    suffixes = (".acme",)
    gives = None

    def dialogs(self, path):
        return self.gives

    utterances = dialogs

    def parts(self, root):
        return {"train": self.gives, "dev": []}


@pytest.fixture(params=["file", "named", "memory"])
def read(request, monkeypatch):
    """Gives items by one of the three ways in. `read.source` is what its errors must name."""
    monkeypatch.setitem(registry().plugins["reader"], "acme", Plugin("reader", "acme", Acme, ""))
    corpus, source = {
        "file": ({"train": "calls.acme"}, "calls.acme (reader=acme)"),
        "named": ({"name": "acme", "root": "calls"}, "calls (corpus=acme), train"),
        "memory": ({}, "train"),
    }[request.param]

    def read(items, kind="dialogs"):
        monkeypatch.setattr(Acme, "gives", items)
        config = {"corpus": CORPUS | corpus, "reader": None}
        return read_parts(config, {} if corpus else {"train": items}, kind)["train"]

    read.source = source
    return read


def test_dialogs_are_normalised(read):
    turns = [
        Turn(" Gru\u0308\x00ß\xa0dich\n", "Agent.", "DE", " ", Path("u\u0308  1.wav")),
        Turn("\x1b[1mJa", "agent", audio=Clip(Path("b.wav"), "1", 2)),
        Turn("a  b", "agent"),
    ]
    expected = (
        Turn("Grüß dich", "agent", "de", None, "u\u0308  1.wav"),
        Turn("Ja", "agent", audio=Clip("b.wav", 1.0, 2.0)),
        Turn("a b", "agent"),
    )
    assert read([GOOD, Dialog(7, turns, "")]) == [GOOD, Dialog("7", expected)]


def test_utterances_are_normalised(read):
    given = [Utterance(n, "e\u0301 ", x, lang="FR") for n, x in enumerate(["Pain", "pain", "pain"])]
    found = read(given, "utterances")
    assert found == [Utterance(n, "é", "pain") for n in "012"] and found[0].lang == "fr"


@pytest.mark.parametrize(
    ("item", "message"),
    [
        (GOOD, "item 1 has the id 'a' too"),
        (Utterance("b", "Hi"), "it must be a dragoman.Dialog, not Utterance"),
        (Dialog(["b"], GOOD.turns), '"id" in dialog 2 must be text'),
        (Dialog("b", "Hi"), "\"turns\" in dialog 'b' must be a tuple"),
        (Dialog("b", ()), "dialog 'b' has no turn with any text"),
        (Dialog("b", (Turn("\x07"),)), "dialog 'b' has no turn with any text"),
        (Dialog("b", ("Hi",)), "turn 1 of dialog 'b' must be a dragoman.Turn"),
        (Dialog("b", (Turn(None),)), "\"text\" in turn 1 of dialog 'b' must be text, not None"),
        (Dialog("b", (Turn(b"Hi"),)), "must be text, not b'Hi'"),
        (Dialog("b", (Turn("Hi", translation="\ud83d"),)), "half of a character"),
        (Dialog("b", (Turn("Hi", audio=3),)), "must be a path or a Clip"),
        (Dialog("b", (Turn("Hi", audio=Clip("a.wav", 2, 1)),)), "not a start and a later end"),
        (Dialog("b", (Turn("Hi", audio=Clip("a.wav", 0, 1, "A")),)), "Number channels from 0"),
    ],
)
def test_an_error_names_the_source_the_reader_and_the_item(read, item, message):
    with pytest.raises(DragomanError) as caught:
        read([GOOD, item])
    assert str(caught.value).startswith(f"{read.source}, item 2: ") and message in str(caught.value)


def test_an_item_that_knows_its_line_is_named_by_it(read):
    with pytest.raises(DragomanError, match="line 9: \"label\" in utterance 'a' must be text"):
        read([Utterance("a", "Hi", ["x"], line=9)], "utterances")


def test_an_empty_corpus_is_refused(read):
    with pytest.raises(DragomanError, match="there are no dialogs in it"):
        read([])


def test_a_reader_must_give_a_list_and_a_named_corpus_its_parts(monkeypatch):
    with pytest.raises(DragomanError, match=r"reader=Acme\): the dialogs must be a list, not None"):
        read_items(Path("calls.acme"), "dialogs", Acme())
    monkeypatch.setattr(Acme, "parts", lambda *_: {"training": [GOOD]})
    with pytest.raises(DragomanError, match='a dict of parts, with a "train"'):
        read_named(Acme(), None, "dialogs")
