"""One server holds several models."""

import pytest

import dragoman
from dragoman.cli import main
from dragoman.languages.tags import own_name_of
from dragoman.watch import Watched
from tests.framework.server.hosting import hosted
from tests.samples import planted


def trained(other, k=2):
    dialogs = planted(12, bilingual=True)
    for turn in (turn for dialog in dialogs for turn in dialog["turns"]):
        turn["lang"] = turn["lang"].replace("xx", other)
    return dragoman.run([f"k={k}", "ablation=false", "policy=posterior"], train=dialogs).model


@pytest.fixture(scope="module")
def german():
    return trained("de")


@pytest.fixture(scope="module")
def french():
    return trained("fr", k=3)


def watch_all(tmp_path, models, overrides=()):
    watched = []
    for number, model in enumerate(models):
        model.save(tmp_path / str(number))
        watched.append(Watched(tmp_path / str(number), overrides, beside=watched))
    return watched


def test_a_caller_chooses_a_model_and_gets_the_first_by_default(german, french, machine):
    with hosted([model.using(machine) for model in (german, french, german)]) as http:
        assert http.get("/api/models").json() == [
            {"id": "en-de", "pair": ["en", "de"], "names": {"en": "English", "de": "Deutsch"}},
            {"id": "en-fr", "pair": ["en", "fr"], "names": {"en": "English", "fr": "français"}},
            {"id": "en-de.2", "pair": ["en", "de"], "names": {"en": "English", "de": "Deutsch"}},
        ]
        for query, other, k in ("", "de", 2), ("?model=en-fr", "fr", 3):
            assert http.get(f"/api/model{query}").json()["languages"] == {"en": other, other: "en"}
            session = http.post(f"/api/sessions{query}").json()["id"]
            assert len(http.get(f"/api/sessions/{session}/weights").json()) == k
        for method, path in ("GET", "model"), ("GET", "directions"), ("POST", "sessions"):
            refused = http.request(method, f"/api/{path}?model=en-es")
            assert refused.status_code == 404 and "en-fr" in refused.json()["detail"]


def test_directions_are_those_of_the_chosen_model(german, french, machine):
    voiceless = [*machine[:-1], "synthesizer.models=[it_IT-serena-medium]"]
    with hosted([model.using(voiceless) for model in (german, french)]) as http:
        found = http.get("/api/directions?model=en-fr").json()
    assert [(each["lang"], each["into"]) for each in found] == [("en", "fr"), ("fr", "en")]


@pytest.mark.parametrize(
    ("tag", "name"), [("uk", "українська"), ("pt-br", "português (Brasil)"), ("xx", "xx")]
)
def test_a_language_is_named_in_itself(tag, name):
    assert own_name_of(tag) == name


def test_each_model_is_reloaded_on_its_own_and_equal_engines_are_one(
    german, french, machine, tmp_path
):
    first, second = watched = watch_all(tmp_path, [german, french], machine)
    kept, [translator] = second.serving, second.model.engines.of("translator")
    assert first.model.engines.of("translator")[0] is translator
    with hosted(watched) as http:
        trained("es").save(first.folder)
        assert first.refresh() and not second.refresh() and second.serving is kept
        assert [each["id"] for each in http.get("/api/models").json()] == ["en-es", "en-fr"]
        assert http.post("/api/sessions?model=en-de").status_code == 404
    assert first.model.engines.of("translator")[0] is translator


def test_engines_that_are_pinned_for_other_languages_load_a_common_model_once(
    german, french, tmp_path, monkeypatch
):
    loads = []

    def load(name, **options):
        loads.append(name)
        return object()

    monkeypatch.setattr("dragoman.watch.warm", lambda model: None)
    monkeypatch.setattr("dragoman_plugins.recognizers.whisper.WhisperModel", load)
    monkeypatch.setattr("dragoman_plugins.translators.pretrained.load", load)

    def pinned(model, lang, *more):
        ears, mt = f"+recognizer.models.{lang}=acme/ears", f"+translator.models.en-{lang}=acme/mt"
        return model.using(["recognizer=whisper", "translator=neural", ears, mt, *more])

    stricter = pinned(french, "fr", "recognizer.log_prob_threshold=-0.5")
    for each in watch_all(tmp_path, [pinned(german, "de"), pinned(french, "fr"), stricter]):
        each.model.engines.of("recognizer")[0]._models["acme/ears"]
        each.model.engines.of("translator")[0]._model("acme/mt")
    assert loads == ["acme/ears", "acme/mt", "acme/ears"]  # a loaded Whisper holds its thresholds


def test_serve_takes_several_folders(german, french, machine, tmp_path, monkeypatch):
    served = []
    german.save(tmp_path / "de")
    french.save(tmp_path / "fr")
    monkeypatch.setattr("dragoman.server.launch.Models", lambda models: served.extend(models()))
    monkeypatch.setattr("uvicorn.Server.run", lambda *_: None)
    overrides = [f"--set={each}" for each in machine]
    assert main(["serve", str(tmp_path / "de"), "--port=0", str(tmp_path / "fr"), *overrides]) == 0
    assert [each.model.pair for each in served] == [["en", "de"], ["en", "fr"]]
    assert len({id(each.model.engines.of("translator")[0]) for each in served}) == 1
