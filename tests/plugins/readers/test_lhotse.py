"""Lhotse writes the manifests and the Kaldi folders, and says what each turn should sound like."""

import sys
from dataclasses import replace

import numpy as np
import pytest

from dragoman.corpus.formats import read_items
from dragoman.errors import DragomanError
from dragoman.speech.audio import RATE, read_audio

lhotse = pytest.importorskip("lhotse")
soundfile = pytest.importorskip("soundfile")

SAID = [("A", "Where is it?"), ("B", "Im Café"), ("A", "Thanks")]


@pytest.fixture
def manifests(tmp_path):
    noise = np.random.default_rng(0).uniform(-0.5, 0.5, (12 * RATE, 2))
    soundfile.write(tmp_path / "call.wav", noise, RATE)
    recordings = lhotse.RecordingSet([lhotse.Recording.from_file(tmp_path / "call.wav")])
    supervisions = [
        lhotse.SupervisionSegment(
            f"u{9 - n}", "call", 1 + 3.5 * n, 2.25, n % 2, text, "English", who
        )
        for n, (who, text) in enumerate(SAID)
    ]
    return recordings, lhotse.SupervisionSet(supervisions[::-1])


@pytest.mark.parametrize("form", ["supervisions", "folder", "cuts", "windows", "padded"])
def test_turns_are_in_order_and_sound_right(manifests, tmp_path, form):
    recordings, supervisions = manifests
    recordings.to_file(tmp_path / "x_recordings_train.jsonl.gz")
    if form in ("supervisions", "folder"):
        supervisions.to_file(path := tmp_path / "x_supervisions_train.jsonl.gz")
    else:
        cuts = lhotse.CutSet.from_manifests(recordings, supervisions)
        cuts = cuts.cut_into_windows(5) if form == "windows" else cuts.trim_to_supervisions()
        (cuts.pad(4) if form == "padded" else cuts).to_file(path := tmp_path / "x.jsonl.gz")
    [dialog] = read_items(tmp_path if form == "folder" else path, "dialogs")
    assert [(t.speaker, t.text, t.lang) for t in dialog.turns] == [(*x, "en") for x in SAID]
    for turn, s in zip(dialog.turns, sorted(supervisions, key=lambda s: s.start), strict=True):
        expected = recordings["call"].load_audio(s.channel, s.start, s.duration)[0]
        np.testing.assert_allclose(read_audio(turn.audio).samples, expected, atol=1e-4)
    assert {u.id: u.text for u in read_items(path, "utterances")} == {
        s.id: s.text for s in supervisions
    }


def test_a_kaldi_folder_from_lhotse(manifests, tmp_path, said):
    from lhotse.kaldi import export_to_kaldi

    recordings, supervisions = manifests
    soundfile.write(tmp_path / "call.wav", np.zeros(12 * RATE), RATE)
    recordings = lhotse.RecordingSet([lhotse.Recording.from_file(tmp_path / "call.wav")])
    mono = lhotse.SupervisionSet([replace(s, channel=0) for s in supervisions])
    export_to_kaldi(recordings, mono, tmp_path / "data")
    assert said(tmp_path / "data") == [SAID]
    clip = read_items(tmp_path / "data", "dialogs")[0].turns[1].audio
    assert (clip.path, clip.start, clip.end) == (str(tmp_path / "call.wav"), 4.5, 6.75)


def test_a_command_is_no_audio(manifests, tmp_path, capsys):
    recordings, supervisions = manifests
    source = recordings["call"].sources[0]
    source.type, source.source = "command", f"touch {tmp_path}/ran"
    recordings.to_file(tmp_path / "recordings.jsonl")
    supervisions.to_file(path := tmp_path / "supervisions.jsonl")
    assert {turn.audio for turn in read_items(path, "dialogs")[0].turns} == {None}
    assert "never run" in capsys.readouterr().err
    assert not (tmp_path / "ran").exists()
    with pytest.raises(DragomanError, match="this is a recording"):
        read_items(tmp_path / "recordings.jsonl", "dialogs")


def test_without_lhotse_the_extra_is_named(manifests, tmp_path, monkeypatch):
    manifests[1].to_file(path := tmp_path / "supervisions.jsonl")
    monkeypatch.setitem(sys.modules, "lhotse.serialization", None)
    with pytest.raises(DragomanError, match=r"pip install .*\[lhotse\]"):
        read_items(path, "dialogs")
