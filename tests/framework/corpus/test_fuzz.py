"""A damaged file is read, or refused with a DragomanError. $FUZZ_ROUNDS lengthens the search."""

import gzip
import io
import json
import os
import random
import re
import zipfile
from contextlib import suppress
from functools import partial

import numpy as np
import openpyxl
import pytest
from praatio.utilities.textgrid_io import getTextgridAsStr

from dragoman.arpa.read import read_arpa
from dragoman.corpus.formats import read_items
from dragoman.corpus.moses import read_nbest
from dragoman.errors import DragomanError
from dragoman.review import phrasebook
from dragoman.review.phrasebook_reader import read_review
from dragoman_plugins.readers import SGD, BConTrasT, Clinc150

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 80))
ODD = [
    *"\n\r\t ,;:|\"'\\[]{}<>-.0\0\ufeff\u2028²：…",
    *(
        "",
        "\n\n",
        "null",
        "true",
        "[]",
        "{}",
        '""',
        "[[1]]",
        '{"a": 1}',
        "-1",
        "1e999",
        "NaN",
        "inf",
    ),
    *(
        "-inf",
        "-400",
        "9" * 30,
        "9" * 400,
        "9" * 5000,
        "x" * 300,
        "\\ud800",
        "\\u0000",
        "<br>",
        "A: ",
        "-->",
    ),
]
_TOKEN = re.compile(rb'"[^"\n]*"|-?\d+(?:\.\d+)?|\w+|\[[^][]*\]|\{[^{}]*\}')


def mutated(data, rng):
    if data.startswith(b"PK") and rng.random() < 0.9:
        with (
            zipfile.ZipFile(io.BytesIO(data)) as old,
            zipfile.ZipFile(out := io.BytesIO(), "w") as new,
        ):
            chosen = rng.choice([*old.namelist(), *5 * ["xl/worksheets/sheet1.xml"]])
            for name in old.namelist():
                new.writestr(
                    name, mutated(old.read(name), rng) if name == chosen else old.read(name)
                )
        return out.getvalue()
    for _ in range(rng.choice([1, 1, 1, 2, 4])):
        at = rng.randint(0, len(data))
        spans = [(at, at), (at, at + rng.randint(1, 20)), (at, len(data))]
        tokens = [token.span() for token in _TOKEN.finditer(data)] or spans
        start, end = rng.choice(rng.choice([spans, tokens, tokens]))
        odd = rng.choice(ODD).encode()
        copy = data[slice(*rng.choice(tokens))]
        data = (
            data[:start]
            + rng.choice([odd, odd, b'"%s"' % odd, copy, rng.randbytes(1)])
            + data[end:]
        )
    return gzip.compress(data)[: rng.choice([None, -9])] if rng.random() < 0.03 else data


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def workbook(**sheets):
    book = openpyxl.Workbook(write_only=True)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


def grid(form):
    tiers = [
        {"class": "IntervalTier", "name": name, "xmin": 0, "xmax": 4, "entries": [entry]}
        for name, entry in [("A", (0, 1.5, "Hi")), ("B - words", (2, 3, "yes"))]
    ]
    return getTextgridAsStr({"xmin": 0, "xmax": 4, "tiers": tiers}, form, True)


def either(path, reader=None):
    """As utterances and as dialogs. Every sample is good as one of them."""
    found = []
    for items in ("utterances", "dialogs"):
        with suppress(DragomanError):
            found += read_items(path, items, reader)
    return found


def normalised_arpa(path):
    with np.errstate(invalid="raise", divide="raise"):
        return read_arpa(path)


TURN = {"speaker": "A", "text": "Hi", "lang": "en", "audio": "a.wav", "start": 0, "end": 1.5}
SUPERVISION = {
    "id": "u",
    "recording_id": "r",
    "start": 0.5,
    "duration": 1,
    "channel": 0,
    "text": "Hi",
    "speaker": "A",
    "language": "en",
}
RECORDING = {
    "id": "r",
    "sources": [{"type": "file", "channels": [0, 1], "source": "a.wav"}],
    "sampling_rate": 8000,
    "num_samples": 16000,
    "duration": 2,
}
CUT = {
    "id": "c",
    "start": 0,
    "duration": 2,
    "channel": 0,
    "supervisions": [SUPERVISION],
    "recording": RECORDING,
}
ROWS = [["dialog", "role", "text"], [1, "A", "Hi"], [1, "B", "Yes"]]
CONCEPTS = [
    list(phrasebook.CONCEPTS),
    [0, "sit down", "", 2, "Setzen", "yes", "no", "", "be seated", "sit down", "a/0/b"],
    [1, "take a seat", "", 1, "", "no", "no", 0, "", "take a seat", "a/1/c"],
]
MEMBERS = [list(phrasebook.UTTERANCES), ["sit down", 0, 1, 0], ["sit", 1, 1, 0]]
CUES = "1\n00:00:01,000 --> 00:00:02,000\nANN: <i>So...</i>\n\n"
CUES += "2\n00:00:02,000 --> 00:00:03,000\n...no.\n- Yes.\n"
ARPA = (
    "\\data\\\nngram 1=4\nngram 2=2\nngram 3=1\n\n\\1-grams:\n-99 <s> -0.3\n-0.5 </s>\n"
    "-0.5 a -0.2\n-0.5 b -0.1\n\n"
    "\\2-grams:\n-0.2 <s> a -0.1\n-0.3 a b\n\n\\3-grams:\n-0.1 <s> a b\n\n\\end\\\n"
)
# The first file is the one that is named.
SAMPLES = {
    "jsonl": (either, {"a.jsonl": lines({"id": 1, "label": "x", "turns": [TURN, TURN]})}),
    "csv": (either, {"a.csv": 'Title\ndialog,role,text,language\n1,A,"Hi,\nyou",en\n1,B,Yes,de\n'}),
    "cells": (either, {"a.tsv": "dialogue\ttranslation\nA: Hi. B: Yes.\tA: So. B: Ja.\n"}),
    "xlsx": (either, {"a.xlsx": workbook(turns=ROWS)}),
    "text": (either, {"a.txt": "A: Hi. B: So\n\n[0:01] A: Yes\nthen\nB: No\n\nB: Go\n"}),
    "chat": (
        either,
        {
            "a.json": lines(
                {
                    "messages": [
                        {"role": "user", "content": [{"type": "text", "text": "Hi"}]},
                        {"role": "assistant", "content": "Yes"},
                    ]
                }
            )
        },
    ),
    "kaldi": (
        either,
        {
            "text": "u Hi\nv Yes\n",
            "segments": "u r 0 1.5 0\nv r 2 -1\n",
            "utt2spk": "u A\nv B\n",
            "utt2lang": "u en\nv de\n",
            "wav.scp": "r a.wav\n",
            "reco2file_and_channel": "r call A\n",
        },
    ),
    "lhotse": (
        either,
        {"supervisions.jsonl": lines(SUPERVISION), "recordings.jsonl": lines(RECORDING)},
    ),
    "lhotse cuts": (
        either,
        {
            "a.jsonl": lines(
                CUT | {"type": "MonoCut"},
                {"id": "m", "type": "MixedCut", "tracks": [{"cut": CUT, "type": "MonoCut"}]},
            )
        },
    ),
    "moses": (either, {"a.en": "Hi\n\nYes &amp; no\n", "a.de": "Hallo\n\nJein\n"}),
    "otter": (either, {"a.txt": "A B  0:01\nHi.\n\nC  0:04\nYes.\n\nTranscribed by us\n"}),
    "teams": (either, {"a.txt": "0:0:0.0 --> 0:0:1.0\nA\nHi.\n0:0:1.0 --> 0:0:2.0\nB\nYes.\n"}),
    "zoom": (either, {"a.txt": "14:02:10 From A to B:\n\tHi.\n14:02:11 From B : Yes.\n"}),
    "whatsapp": (either, {"a.txt": "[1.2.26, 09:10] A: Hi\n[1.2.26, 09:11] B: \u200eimage\n"}),
    "whisper": (either, {"a.json": lines({"language": "en", "segments": [TURN, TURN]})}),
    "stm": (either, {"a.stm": ";; x\nr A a 0 1 <o> { hi / @ }\nr B b 1 2 (yes)\n"}),
    "srt": (either, {"a.srt": CUES}),
    "webvtt": (
        either,
        {"a.vtt": "WEBVTT\n\nNOTE x\n\n" + CUES.replace(",", ".").replace("ANN: ", "<v A>")},
    ),
    "long textgrid": (either, {"a.TextGrid": grid("long_textgrid")}),
    "short textgrid": (either, {"a.TextGrid": grid("short_textgrid")}),
    "sgd": (
        partial(either, reader=SGD()),
        {
            "a": lines(
                [
                    {
                        "dialogue_id": "1",
                        "services": ["A_1"],
                        "turns": [{"speaker": "USER", "utterance": "Hi"}],
                    }
                ]
            )
        },
    ),
    "bcontrast": (
        partial(either, reader=BConTrasT()),
        {"a": lines({"1": [{"speaker": "agent", "source": "Hi", "target": "Hallo"}]})},
    ),
    "clinc150": (partial(either, reader=Clinc150()), {"a": lines({"train": [["Hi", "greet"]]})}),
    "arpa": (normalised_arpa, {"a": ARPA}),
    "n-best": (
        partial(read_nbest, count=2, origin="it"),
        {"a": "0 ||| Hi ||| lm=-1 ||| -1.5\n1 ||| So ||| ||| 0\n"},
    ),
    "phrasebook": (read_review, {"a.xlsx": workbook(concepts=CONCEPTS, utterances=MEMBERS)}),
    "phrasebook as csv": (
        read_review,
        {"a.csv": "\n".join(",".join(map(str, row)) for row in CONCEPTS)},
    ),
}


@pytest.mark.parametrize("sample", SAMPLES)
def test_damage_raises_nothing_but_a_clear_error(tmp_path, sample):
    if sample.startswith("lhotse"):
        pytest.importorskip("lhotse")
    read, texts = SAMPLES[sample]
    files = {tmp_path / k: v if isinstance(v, bytes) else v.encode() for k, v in texts.items()}
    for path, data in files.items():
        path.write_bytes(data)
    named, rng = next(iter(files)), random.Random(sample)
    assert read(named)
    for _ in range(ROUNDS // 4 if named.suffix == ".xlsx" else ROUNDS):
        path = rng.choice(list(files))
        path.write_bytes(mutated(files[path], rng))
        with suppress(DragomanError):
            read(named)
        path.write_bytes(files[path])
