import pytest

from dragoman.corpus.records import dialogs_from_records, from_memory
from dragoman.data import Dialog, Turn
from dragoman.errors import DragomanError


def test_fields_are_tidied():
    turn = {"Speaker": 2.0, "text": " Gru\u0308ß\xa0dich\n", "lang": "DE", "translation": " "}
    record = {"id": 0, "label": float("nan"), "turns": [turn, {"text": ""}]}
    assert from_memory([record], "dialogs", "train") == [
        Dialog("0", (Turn("Grüß dich", "2", "de"), Turn("")))
    ]


def test_id_has_a_default():
    assert from_memory([{"turns": [{"text": "Hi"}]}] * 7, "dialogs", "train")[-1].id == "7"


@pytest.mark.parametrize(
    ("record", "message"),
    [
        ("Hi", "a dialog must look like"),
        ({"text": "Hi"}, "this is an utterance"),
        ({"id": "1"}, 'no list of "turns"'),
        ({"turns": []}, "no turn with any text"),
        ({"turns": ["Hi"]}, "turn 1 of dialog '1' must look like"),
        ({"turns": [{"text": "Hi"}, {"words": "Hi"}]}, 'turn 2 .* no "text"'),
        ({"turns": [{"text": ["Hi"]}]}, '"text" .* must be text'),
        ({"turns": [{"text": "Hi", "speaker": True}]}, '"speaker" .* must be text'),
        ({"turns": [{"text": "\ud83d"}]}, "half of a character"),
    ],
)
def test_bad_records_are_refused(record, message):
    with pytest.raises(DragomanError, match=message):
        from_memory([record], "dialogs", "train")


def test_speakers_take_their_usual_spelling(tmp_path):
    turns = [{"speaker": s, "text": "Hi"} for s in ["Agent.", "agent", None, "agent", "Guest"]]
    [dialog] = dialogs_from_records(tmp_path / "f", [(1, {"turns": turns})])
    assert [t.speaker for t in dialog.turns] == ["agent", "agent", None, "agent", "Guest"]


def test_ids_are_unique_in_a_file(tmp_path):
    record = {"id": "a", "turns": [{"text": "Hi"}]}
    with pytest.raises(DragomanError, match="line 5: line 2 has the id 'a' too"):
        dialogs_from_records(tmp_path / "f", [(2, record), (5, record)])
