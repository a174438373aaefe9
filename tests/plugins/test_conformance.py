"""Every built-in, under its kind's suite. The registry is walked, so a new one is covered too."""

import json
from contextlib import ExitStack
from functools import cache

import pytest

from dragoman import testing
from dragoman.registry import KINDS, build, registry
from dragoman.testing.samples import UTTERANCES
from tests.needs import skip_if_missing
from tests.plugins.translators.chat_server import chat_server
from tests.voices import loaded_piper

SUITES = {suite.kind: suite for suite in (getattr(testing, name) for name in testing.__all__)}
BUILT_INS = [
    (kind, name)
    for kind in SUITES
    for name, plugin in registry().plugins[kind].items()
    if plugin.origin.startswith("dragoman ")
]
SMALL_MODELS = {
    ("featurizer", "embedding"): {"model": "sentence-transformers/all-MiniLM-L12-v2"},
    ("recognizer", "whisper"): {"model": "openai/whisper-tiny", "beam": 2},
}
WITH_MODELS = {"embedding", "whisper", "ctc", "neural", "finetuned", "piper", "rules"}
WITH_MODELS |= {"recurrent", "mixture_recurrent"}
# The built-ins whose results on the samples vary with the seed.
RANDOM = {
    "featurizer": "lsa",
    "clusterer": "spkmeans vmf random exchange graph cocluster sklearn",
    "policy": "likelihood turns speaker cache mixture",
}


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


# Model-written. By reader: its files, of which the first is the one to read. "." is the folder.
ASK, ANSWER = "Where does it hurt?", "In my knee."
TURNS = [("doctor", ASK), ("patient", ANSWER), ("doctor", "Since when?"), ("patient", "Monday.")]
TIER = '"IntervalTier"\n"{}"\n0\n2\n1\n{}\n{}\n"{}"\n'
CUES = f"1\n00:00:00,000 --> 00:00:01,000\n{ASK}\n\n2\n00:00:01,000 --> 00:00:02,000\n{ANSWER}\n"
FILES = {
    "jsonl": {"a.jsonl": lines({"turns": [{"speaker": s, "text": t} for s, t in TURNS]})},
    "table": {"a.csv": "dialog,speaker,text\n" + "".join(f"1,{s},{t}\n" for s, t in TURNS)},
    "text": {"a.txt": "".join(f"{s}: {t}\n" for s, t in TURNS)},
    "sgd": {
        "a.json": lines(
            {
                "dialogue_id": "1",
                "services": ["Clinic_1"],
                "turns": [{"speaker": s, "utterance": t} for s, t in TURNS],
            }
        )
    },
    "bcontrast": {"a.json": lines({"1": [{"speaker": "agent", "source": ASK, "target": "Wo?"}]})},
    "clinc150": {"a.json": lines({"train": [[ASK, "pain"], [ANSWER, "knee"]]})},
    "banking77": {"a.csv": f"text,category\n{ASK},pain\n{ANSWER},knee\n"},
    "kaldi": {
        ".": None,
        "text": f"u1 {ASK}\nu2 {ANSWER}\n",
        "segments": "u1 visit 0 1\nu2 visit 1 2\n",
        "utt2spk": "u1 doctor\nu2 patient\n",
    },
    "lhotse": {
        "supervisions.jsonl": lines(
            *(
                {"id": t, "recording_id": "v", "start": i, "duration": 1, "speaker": s, "text": t}
                for i, (s, t) in enumerate(TURNS)
            )
        )
    },
    "textgrid": {
        "a.TextGrid": 'File type = "ooTextFile"\nObject class = "TextGrid"\n\n0\n2\n<exists>\n2\n'
        + TIER.format("doctor", 0, 1, ASK)
        + TIER.format("patient", 1, 2, ANSWER)
    },
    "otter": {"a.txt": "".join(f"{s}  0:00\n{t}\n\n" for s, t in TURNS)},
    "teams": {"a.txt": "".join(f"0:0:0.0 --> 0:0:1.0\n{s}\n{t}\n" for s, t in TURNS)},
    "zoom": {"a.txt": "".join(f"[{s}] 14:02:10\n{t}\n\n" for s, t in TURNS)},
    "whatsapp": {"a.txt": "".join(f"3/9/26, 09:10 - {s}: {t}\n" for s, t in TURNS)},
    "whisper": {"a.json": lines({"segments": [{"start": 0, "end": 1, "text": ASK}]})},
    "timestamped": {"a.txt": "".join(f"{s} (00:04): {t}\n" for s, t in TURNS)},
    "stm": {"a.stm": "".join(f"visit 1 {s} 0 1 {t}\n" for s, t in TURNS)},
    "srt": {"a.srt": CUES},
    "webvtt": {"a.vtt": "WEBVTT\n\n" + CUES.replace(",000", ".000")},
    "moses": {
        "a.en": f"{ASK}\n{ANSWER}\n\nThanks.\nBye.\n",
        "a.de": "Wo tut es weh?\nIm Knie.\n\nDanke.\nTschüss.\n",
    },
    "chat": {
        "a.jsonl": lines(
            {
                "messages": [
                    {"role": "user", "content": ASK},
                    {"role": "assistant", "content": ANSWER},
                ]
            }
        )
    },
}
UTTERANCE_FILES = {"jsonl": lines({"text": ASK}, {"text": ANSWER}), "text": f"{ASK}\n{ANSWER}\n"}


def setting(kind, name, folder, servers):
    """The plugin's options, and the samples that its suite asks for."""
    options, given = SMALL_MODELS.get((kind, name), {}), {}
    if kind == "reader":
        assert name in FILES, f"Add a sample for reader={name} to FILES."
        for file, text in FILES[name].items():
            if text:
                (folder / file).write_text(text, encoding="utf-8")
        path = folder / next(iter(FILES[name]))
        given = {"dialogs": path, "utterances": UTTERANCE_FILES.get(name, path)}
    elif kind == "recognizer":
        given = {"audio": loaded_piper().speak("Good morning.", "en")}
    elif name == "nbest_file":
        rows = (f"{i} ||| Satz {i} {j} ||| lm=0 ||| {-j}\n" for i in range(9) for j in range(5))
        (folder / "lists").write_text("".join(rows))
        (folder / "source").write_text("\n".join(UTTERANCES))
        options = {"path": str(folder / "lists"), "source": str(folder / "source")}
        given = {"any_language": True}  # the file does not say which languages it has
    elif name == "openai":
        pytest.importorskip("openai")
        options = {"url": servers.enter_context(chat_server()).url}
        given = {"any_language": True}  # only the server's model knows its languages
    elif name == "recurrent":
        pytest.importorskip("torch")
        options, given = {"size": 16, "passes": 30}, {"random": True}
    elif name in RANDOM.get(kind, "").split():
        given = {"random": True}
    return options, given


@pytest.fixture(scope="module")
def suite_of(tmp_path_factory):
    @cache
    def make(kind, name):
        options, given = setting(kind, name, tmp_path_factory.mktemp(name), servers)
        plugin = build(kind, {"name": name, **options})
        suite = type("BuiltIn", (SUITES[kind],), {"plugin": plugin, **given})()
        with skip_if_missing():
            assert suite.sample_outputs is not None
        return suite

    with ExitStack() as servers:
        yield make


@pytest.mark.parametrize(
    ("kind", "name", "check"),
    [
        pytest.param(kind, name, check, marks=[pytest.mark.slow] * (name in WITH_MODELS))
        for kind, name in BUILT_INS
        for check in dir(SUITES[kind])
        if check.startswith("test_")
    ],
)
def test_built_in(suite_of, kind, name, check):
    getattr(suite_of(kind, name), check)()


def test_every_kind_but_experiments_has_a_suite():
    assert sorted([*SUITES, "experiment"]) == sorted(KINDS)


def test_every_built_in_loads():
    """One that did not would be absent from BUILT_INS, and so would go untested."""
    assert not [problem for problem in registry().problems if "from dragoman " in problem]
    assert {kind for kind, _ in BUILT_INS} >= SUITES.keys() - {"external_lm"}
