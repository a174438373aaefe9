import json

import pytest

from dragoman.corpus.formats import read_items
from dragoman.data import Clip
from dragoman.errors import DragomanError

PIECES = [(0, 2, " Wo tut"), (2, 3, " es weh?"), (3, 4, " [MUSIK]"), (4, 6, " Im Knie.")]
SEGMENTS = [{"start": a, "end": b, "text": text} for a, b, text in PIECES]
RESULTS = {
    "whisper": {"text": "…", "segments": [{"id": 0, "seek": 0} | s for s in SEGMENTS]},
    "whisper.cpp": {
        "transcription": [
            {"offsets": {"from": 1000 * a, "to": 1000 * b}, "text": text} for a, b, text in PIECES
        ]
    },
    "transformers": {"text": "…", "chunks": [{"timestamp": p[:2], "text": p[2]} for p in PIECES]},
}


@pytest.mark.parametrize("tool", RESULTS)
def test_segments_are_joined_into_sentences(write, tool, tmp_path):
    (audio := tmp_path / "visit.mp3").touch()
    [dialog] = read_items(write(json.dumps(RESULTS[tool], indent=1), "visit.json"), "dialogs")
    assert [(turn.text, turn.audio) for turn in dialog.turns] == [
        ("Wo tut es weh?", Clip(str(audio), 0, 3)),
        ("Im Knie.", Clip(str(audio), 4, 6)),
    ]


@pytest.mark.parametrize("language", ["de", "german"])
def test_speakers_and_the_language_are_kept(write, language):
    segments = [s | {"speaker": f"SPEAKER_0{n % 2}"} for n, s in enumerate(SEGMENTS[:2])]
    path = write(json.dumps({"segments": [*segments, SEGMENTS[3]], "language": language}), "a.json")
    assert [(u.speaker, u.text, u.lang) for u in read_items(path, "utterances")] == [
        ("SPEAKER_00", "Wo tut", "de"),
        ("SPEAKER_01", "es weh?", "de"),
        (None, "Im Knie.", "de"),
    ]


def test_a_bare_list_is_a_dialog_of_whole_utterances(write, said):
    texts = ["Wo tut", "es weh?", "Im Knie."]
    assert said(write(json.dumps(SEGMENTS), "a.json")) == [[(None, text) for text in texts]]
    others = write(json.dumps({"text": "Wo tut", "chunks": ["NP", "VP"]}), "b.json")
    assert [u.text for u in read_items(others, "utterances")] == ["Wo tut"]


def test_labelled_utterances_with_times_stay_json_lines(write):
    path = write(json.dumps([s | {"label": "pain"} for s in SEGMENTS]), "a.json")
    assert [u.label for u in read_items(path, "utterances")] == ["pain"] * 4


def test_a_segment_without_times_is_named(write):
    with pytest.raises(DragomanError, match="segment 2 lacks its text or its times"):
        read_items(
            write(json.dumps({"segments": [SEGMENTS[0], {"text": "x"}]}), "a.json"), "dialogs"
        )


def test_a_folder_of_all_whispers_formats_is_refused_with_its_reader(write, tmp_path):
    write(json.dumps(RESULTS["whisper"]), "a.json"), write("Wo tut es weh?\n", "a.txt")
    with pytest.raises(DragomanError, match="reader=text or reader=whisper"):
        read_items(tmp_path, "dialogs")


@pytest.mark.parametrize(
    "marks",
    [
        {"params": {"translate": True}, "result": {"language": "de"}},
        {"task": "translate", "language": "german"},
        {"language": "de"},
    ],
)
def test_translated_speech_is_english_and_has_no_audio(write, tmp_path, marks):
    (tmp_path / "a.wav").touch()
    text = "Okay." if len(marks) > 1 else "Where does it hurt, and since when?"
    path = write(json.dumps(marks | {"segments": [SEGMENTS[0] | {"text": text}]}), "a.json")
    [dialog] = read_items(path, "dialogs")
    assert [(turn.text, turn.lang, turn.audio) for turn in dialog.turns] == [(text, "en", None)]


def test_whisper_cpp_may_split_a_character(tmp_path, said):
    def save(*texts):
        segment = b'{"offsets": {"from": 0, "to": 900}, "text": "%s", "tokens": [{"text": "\xd0"}]}'
        segments = b",".join(segment % text for text in texts)
        (path := tmp_path / "a.json").write_bytes(b'{"transcription": [%s]}' % segments)
        return path

    word = "Больно.".encode()
    assert said(save(word)) == said(save(word[:3], word[3:])) == [[(None, "Больно.")]]
    with pytest.raises(DragomanError, match="segment 1 is not UTF-8 text"):
        said(save("Übel.".encode("cp1252")))
