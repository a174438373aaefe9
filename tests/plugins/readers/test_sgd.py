import json
from collections import defaultdict

import pytest

from dragoman.data import Dialog, Turn
from dragoman.errors import DragomanError
from dragoman_plugins.readers.sgd import FILES, SGD, SOURCE


def as_upstream(dialog):
    return {
        "dialogue_id": dialog.id,
        "services": [f"{service}_2" for service in reversed(dialog.label.split("+"))],
        "turns": [{"speaker": t.speaker.upper(), "utterance": t.text} for t in dialog.turns],
    }


DIALOG = Dialog("1_00000", (Turn("Hi", "user"),), "Buses+Hotels")


def test_upstream_format_is_converted(write):
    assert SGD().dialogs(write(json.dumps([as_upstream(DIALOG)]))) == [DIALOG]


@pytest.mark.parametrize("text", ["3", '[{"dialogue_id": "1_00000"}]'])
def test_other_formats_are_refused(write, text):
    with pytest.raises(DragomanError, match="SGD's format"):
        SGD().dialogs(write(text))


def test_upstream_files_give_the_converted_corpus(shared_data, upstream):
    parts = SGD().parts(shared_data)
    assert [len(parts[part]) for part in ("train", "dev", "test")] == [11_174, 500, 500]
    dialogs = {dialog.id: dialog for part in parts.values() for dialog in part}
    sample = SGD().dialogs(shared_data / "sgd" / "upstream-format-sample.json")
    assert sample == [dialogs[dialog.id] for dialog in sample]

    files = defaultdict(list)
    for name in sorted(dialogs):
        files[int(name.split("_")[0])].append(as_upstream(dialogs[name]))
    folder = upstream(SOURCE)
    (folder / "train").mkdir()
    for number, records in files.items():
        (folder / f"train/dialogues_{number:03}.json").write_text(json.dumps(records))
    assert SGD().parts(folder) == parts
    assert SGD().parts(None) == parts


@pytest.mark.parametrize("text", [json.dumps([as_upstream(DIALOG)]), "<html>Sign in</html>"])
def test_a_wrong_download_is_refused_and_not_kept(upstream, text):
    folder = upstream(SOURCE)
    (folder / "train").mkdir()
    for file in FILES:
        (folder / file).write_text(text)
    with pytest.raises(DragomanError, match=r"checksum.*corpus\.root"):
        SGD().parts(None)
    assert not list(SOURCE.cache.rglob("*.json"))
