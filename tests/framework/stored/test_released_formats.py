"""What a release stored must open, whole, in every later one. Never regenerate these files."""

import json
import shutil
import subprocess
import sys
from dataclasses import asdict
from pathlib import Path

import pytest

import dragoman
from dragoman.runtime.model import read
from dragoman.stored import store

STORED = Path(__file__).parents[2] / "stored"
MODELS = ["plain", "arpa", "single", "lsa", "binary", "speech", "reviewed", "embedding"]
NEEDS = {"binary": ["kenlm"], "embedding": ["onnx", "onnxruntime", "tokenizers"]}
FORMAT_1_TAGS = 46


@pytest.fixture(scope="module")
def every_tag(tmp_path_factory):
    """Models that between them hold every class that format 1 could store."""
    folder = tmp_path_factory.mktemp("stored")
    shutil.unpack_archive(STORED / "format-1-every-tag.zip", folder)
    return folder


def old_and_new(old, old_format, new):
    """Yield a model as its release stored it, and as it was saved again, in today's format."""
    for folder, version in (old, old_format), (new, store.FORMAT):
        assert json.loads((folder / "manifest.json").read_text())["format"] == version
        yield read(folder, verify=True)[0]


def assert_scores(session, expected):
    for lang, (text, scores) in expected["scores"].items():
        found = [score.log10_prob for score in session.score(text, "clerk", lang)]
        assert found == pytest.approx(scores, abs=1e-4)


def assert_translation(session, text, expected):
    found = asdict(session.translate(text))
    assert {key: found[key] for key in expected} == expected


def test_a_stored_model_and_session_give_what_they_gave(tmp_path):
    shutil.unpack_archive(STORED / "format-1.zip", tmp_path)
    read(tmp_path / "model", verify=True)  # as `dragoman serve` opens it
    expected = json.loads((tmp_path / "expected.json").read_text())
    session = dragoman.load(tmp_path / "model").session(expected["session"])
    assert_scores(session, expected)
    assert_translation(session, "where does it hurt", expected["translation"])


def test_the_fixture_holds_every_tag_of_format_1(every_tag):
    manifests = [json.loads(path.read_text()) for path in every_tag.glob("*/model/manifest.json")]
    tags = {entry["type"] for manifest in manifests for entry in manifest["objects"]}
    assert {manifest["format"] for manifest in manifests} == {1}
    assert len(tags - {"array", "csr"}) == FORMAT_1_TAGS


def test_a_new_process_opens_every_model(every_tag):
    """In this process, other tests have imported the classes that the tags name."""
    script = "import dragoman, sys\nfor path in sys.argv[1:]: dragoman.load(path)"
    paths = [every_tag / name / "model" for name in MODELS]
    subprocess.run([sys.executable, "-c", script, *paths], check=True)


def test_a_new_process_opens_what_only_the_stage_cache_stores(every_tag):
    script = "import dragoman.evaluation.replay, sys; print(dragoman.load(sys.argv[1])[0])"
    command = [sys.executable, "-c", script, every_tag / "stages/model"]
    assert "ym revef" in subprocess.run(command, check=True, capture_output=True, text=True).stdout


@pytest.mark.parametrize("name", MODELS)
def test_every_kind_of_model_gives_what_it_gave(name, every_tag):
    for module in NEEDS.get(name, []):
        pytest.importorskip(module)
    expected = json.loads((every_tag / "expected.json").read_text())[name]
    model, _ = read(every_tag / name / "model", verify=True)
    session = model.session(expected["session"])
    assert_scores(session, expected)
    for text, translation in expected["translations"].items():
        assert_translation(session, text, translation)
    for bare, written in expected.get("written", {}).items():
        assert model.speech.writing["en"].restore(bare) == written


def test_format_2_keeps_its_weights_and_reviews_and_can_be_saved_again(tmp_path, monkeypatch):
    shutil.unpack_archive(STORED / "format-2.zip", tmp_path)
    monkeypatch.chdir(tmp_path)  # the translator's lists are named from here
    expected = json.loads(Path("expected.json").read_text())
    dragoman.load("speech/model").save("saved")
    for folder, version in ("speech/model", 2), ("saved", store.FORMAT):
        assert json.loads(Path(folder, "manifest.json").read_text())["format"] == version
        session = dragoman.load(folder).session(expected["session"])
        assert_scores(session, expected)
        for text, translation in expected["rescored"].items():
            assert session.translate(text).text == translation

    session = dragoman.load("concepts/model").reviewed("later.xlsx").session()
    for text, canonical in [
        ("where does it hurt", "Wo haben Sie Schmerzen?"),
        ("do you have a fever", "Haben Sie hohes Fieber?"),
    ]:
        assert_translation(session, text, {"text": canonical, "approved": True})


def test_format_3_keeps_the_scores_that_its_weights_were_tuned_on(tmp_path):
    shutil.unpack_archive(STORED / "format-3.zip", tmp_path)
    expected = json.loads((tmp_path / "expected.json").read_text())
    dragoman.load(tmp_path / "model").save(tmp_path / "saved")
    for model in old_and_new(tmp_path / "model", 3, tmp_path / "saved"):
        [translator] = model.engines.of("translator")
        assert translator.length_penalty == 0 and translator.model.startswith("google-t5/t5-small@")
        assert model.rerankers["de"].weights == expected["weights"]["de"]
        session = model.session(expected["session"])
        assert [term.text for term in session.terms] == ["quokka"]
        # The LM knows a glossary's words, which that release's did not.
        without_terms = session.copy()
        without_terms.glossary = []
        assert_scores(without_terms, expected)
        for text, translation in expected["translations"].items():
            assert_translation(session, text, translation)


def test_format_4_keeps_its_fusion_weights_its_memory_and_its_glossary(tmp_path):
    shutil.unpack_archive(STORED / "format-4.zip", tmp_path)
    expected = json.loads((tmp_path / "expected.json").read_text())
    for name in "speech", "interpreter":
        dragoman.load(tmp_path / name / "model").save(tmp_path / name / "saved")
    for folder, version in ("model", 4), ("saved", store.FORMAT):
        manifest = json.loads((tmp_path / "speech" / folder / "manifest.json").read_text())
        model, _ = read(tmp_path / "speech" / folder, verify=True)
        assert manifest["format"] == version
        assert asdict(model.speech.recognition["en"].weights) == expected["weights"]
        assert model.engines.of("recognizer")[0].beam == 160
        session = model.session(expected["session"])
        assert_scores(session, expected)
        assert session.hints().words == ["fever", "quokka"]

        session = read(tmp_path / "interpreter" / folder, verify=True)[0].session()
        assert [term.text for term in session.terms] == ["fever", "Fieber"]
        for text, translation in expected["translations"].items():
            assert_translation(session, text, translation)


def test_format_5_keeps_its_translator_rescorer_memory_glossary_and_review(tmp_path):
    pytest.importorskip("ctranslate2")
    shutil.unpack_archive(STORED / "format-5.zip", tmp_path)
    expected = json.loads((tmp_path / "expected.json").read_text())
    dragoman.load(tmp_path / "model").reviewed(tmp_path / "phrasebook.xlsx").save(tmp_path / "new")
    for model in old_and_new(tmp_path / "model", 5, tmp_path / "new"):
        session = model.session(expected["session"])
        assert_scores(session, expected)
        assert [term.text for term in session.terms] == expected["terms"]
        for text, translation in expected["translations"].items():
            assert_translation(session, text, translation)
        for text, translation in expected["finetuned"].items():
            [[best]] = model.engines.in_domain.nbest([text], *model.languages, 1)
            assert best.text == translation
        nbest, rescored = expected["rescored"]
        found = session.rescore(nbest, "clerk", "en")
        assert {h.text: h.score for h in found} == pytest.approx(dict(rescored), abs=1e-3)


def test_format_6_keeps_its_memory_without_its_list_of_names(tmp_path):
    shutil.unpack_archive(STORED / "format-6.zip", tmp_path)
    expected = json.loads((tmp_path / "expected.json").read_text())
    dragoman.load(tmp_path / "model").save(tmp_path / "new")
    for model in old_and_new(tmp_path / "model", 6, tmp_path / "new"):
        session = model.session(expected["session"])
        assert_scores(session, expected)
        for text, translation in expected["translations"].items():
            assert model.memory.entries["en"][text] == translation["text"]
            assert_translation(session, text, translation)


@pytest.mark.parametrize("name", ["reranked", "fused"])
def test_format_7_keeps_its_rerankers_and_its_fusion_weights(name, tmp_path, monkeypatch):
    shutil.unpack_archive(STORED / "format-7.zip", tmp_path)
    monkeypatch.chdir(tmp_path)  # the translator's lists are named from here
    expected = json.loads(Path("expected.json").read_text())[name]
    dragoman.load(f"{name}/model").save("new")
    for model in old_and_new(Path(name, "model"), 7, Path("new")):
        session = model.session(expected["session"])
        assert_scores(session, expected)
        for text, translation in expected["translations"].items():  # not the lists' first
            assert_translation(session, text, translation)
        nbest, rescored = expected["rescored"]
        found = session.rescore(nbest, "clerk", "en")
        assert {h.text: h.score for h in found} == pytest.approx(dict(rescored), abs=1e-3)


def test_format_8_keeps_its_suggestions_and_its_review(tmp_path):
    shutil.unpack_archive(STORED / "format-8.zip", tmp_path)
    expected = json.loads((tmp_path / "expected.json").read_text())
    dragoman.load(tmp_path / "model").save(tmp_path / "new")
    for model in old_and_new(tmp_path / "model", 8, tmp_path / "new"):
        for each in model, model.reviewed(tmp_path / "phrasebook.xlsx"):
            assert_translation(each.session(), "where does it hurt", expected["served"])
        [first, *_] = model.session().translate("where does it hurt today").suggestions
        assert first.source == expected["suggested"]


def test_the_record_of_the_training_file_is_kept_or_worked_out(every_tag, tmp_path):
    shutil.unpack_archive(STORED / "format-6.zip", tmp_path)
    assert dragoman.load(tmp_path / "model").inputs["concepts"] == {"file": "4cc90f314731"}
    # Format 1 recorded none, and had the same settings for the demo as for items in memory.
    assert dragoman.load(every_tag / "speech/model").inputs == {
        "dialog_lm": {"file": ""},
        "concepts": {"file": ""},
    }
    dragoman.run(["policy=static", "k=2", "lm.order=2", "ablation=false", f"out={tmp_path}/demo"])
    manifest = json.loads((path := tmp_path / "demo/model/manifest.json").read_text())
    del manifest["objects"][-1]["fields"]["inputs"]
    path.write_text(json.dumps(manifest | {"format": 7}))
    assert dragoman.load(path.parent).inputs == {"dialog_lm": {"file": "demo"}}
