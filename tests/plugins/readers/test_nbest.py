"""A turn's n-best list, in every format that can hold one."""

import csv
import json

import pytest

from dragoman import DragomanError, Turn
from dragoman.corpus.formats import read_items
from dragoman.data import Hypothesis
from tests.samples import write_jsonl

GOOD = [{"text": "chess  pane", "score": -1}, {"text": "", "score": "-2.5"}]
EXPECTED = (Hypothesis("chess pane", -1.0), Hypothesis("", -2.5))


def jsonl(folder, lists):
    records = [{"turns": [{"text": "chest pain", "nbest": each}]} for each in lists]
    return write_jsonl(folder / "a.jsonl", records)


def chat(folder, lists):
    records = [{"messages": [{"role": "user", "content": "chest pain", "nbest": x}]} for x in lists]
    return write_jsonl(folder / "a.jsonl", records)


def lhotse(folder, lists):
    pytest.importorskip("lhotse")
    shared = {"recording_id": "r", "duration": 1, "text": "chest pain"}
    records = [
        shared | {"id": str(n), "start": n, "custom": {"nbest": x}} for n, x in enumerate(lists)
    ]
    return write_jsonl(folder / "supervisions.jsonl", records)


def table(folder, lists):
    rows = [[1, "chest pain", "" if each is None else json.dumps(each)] for each in lists]
    with (folder / "a.csv").open("w", newline="") as file:
        csv.writer(file, delimiter=";").writerows([["dialog", "text", "NBest"], *rows])
    return folder / "a.csv"


@pytest.mark.parametrize("write", [jsonl, chat, lhotse, table])
def test_a_list_an_empty_list_and_none_are_told_apart(write, tmp_path):
    dialogs = read_items(write(tmp_path, [GOOD, [], None]), "dialogs")
    assert [turn.nbest for dialog in dialogs for turn in dialog.turns] == [EXPECTED, (), None]


@pytest.mark.parametrize("score", ["high", None, float("nan")])
@pytest.mark.parametrize(("write", "line"), [(jsonl, 2), (chat, 2), (lhotse, 2), (table, 3)])
def test_a_score_that_is_no_number_names_its_line(write, line, score, tmp_path):
    path = write(tmp_path, [GOOD, [GOOD[0], {"text": "a", "score": score}]])
    with pytest.raises(DragomanError, match=f"line {line}: .*hypothesis 2.*finite number"):
        read_items(path, "dialogs")


def test_a_turn_with_no_list_hashes_as_it_always_has():
    assert (
        repr(Turn("a")) == "Turn(text='a', speaker=None, lang=None, translation=None, audio=None)"
    )
    assert repr(Turn("a", nbest=EXPECTED)) != repr(Turn("a", nbest=EXPECTED[:1]))
