"""A stored model keeps the reference, and reads the variable when it builds the plugin."""

import json
from functools import cache
from pathlib import Path

import pytest

import dragoman
from dragoman import DragomanError
from dragoman.cli import main
from dragoman.errors import UnsupportedLanguage
from dragoman.runtime.engines import Engines
from dragoman.testing import FeaturizerSuite, second_process

TAIL = "Zq7madeUp41x"
KEY = f"good-{TAIL}"
CONCEPTS = ["experiment=concepts", "corpus.train=phrases.jsonl", "k=5", "translation_lang=de"]
CONCEPTS += ["clusterer=spkmeans", "out=out"]


def train(*overrides):
    return dragoman.run([*CONCEPTS, "featurizer=tfidf", *overrides]).model


def reading(variable):
    return ["translator=remote", f"translator.api_key=${{oc.env:{variable}}}"]


def translated(model=None):
    return (model or dragoman.load("out/model")).session().translate("Good morning.")


def test_the_variable_is_read_when_the_model_is_used(monkeypatch, leaks):
    monkeypatch.setenv("ACME", KEY)
    train("translator=remote", "translator.api_key=${oc.env:ACME}")
    assert {"out/config.yaml", "out/model/manifest.json"} <= set(leaks("${oc.env:ACME}"))
    assert translated().text == "Guten Morgen."
    monkeypatch.setenv("ACME", f"revoked-{TAIL}")
    assert translated().problem == "The translator failed (PermissionError: 401 for '***')."
    monkeypatch.delenv("ACME")
    assert "translator.api_key comes from the environment variable ACME" in translated().problem
    assert not leaks(TAIL)


def test_models_in_one_process_keep_their_own_keys(leaks, monkeypatch):
    monkeypatch.setenv("GOOD", KEY)
    monkeypatch.setenv("BAD", f"bad-{TAIL}")
    model = train()
    good, bad = (model.using(reading(variable)) for variable in ("GOOD", "BAD"))
    assert translated(good).text == "Guten Morgen." and "401" in translated(bad).problem
    good.save("copy")
    with pytest.raises(DragomanError, match="is a secret"):
        model.using(["translator=remote", f"translator.api_key={KEY}"])
    assert not leaks(TAIL)


@pytest.mark.parametrize(("key", "shown"), [(KEY, "Guten Morgen."), (f"bad-{TAIL}", "401 for")])
def test_translate_takes_a_key(key, shown, leaks, capfd, monkeypatch):
    monkeypatch.setenv("ACME", key)
    train()
    given = [f"--set={override}" for override in reading("ACME")]
    main(["translate", "out/model", "Good morning.", "--json", *given])
    assert shown in (printed := capfd.readouterr().out)
    assert not leaks(TAIL, printed)


def test_the_server_shows_and_logs_no_key(leaks, monkeypatch, caplog):
    pytest.importorskip("fastapi_offline")
    from dragoman.watch import Watched
    from tests.framework.server.hosting import hosted, new_session

    monkeypatch.setenv("ACME", KEY)
    train("featurizer=vectors", "featurizer.token=${oc.env:ACME}")
    monkeypatch.setenv("BAD", f"bad-{TAIL}")
    with pytest.raises(DragomanError, match=r"401 for '\*\*\*'"):
        Watched("out/model", reading("BAD"))
    watched = Watched("out/model", reading("ACME"))
    watched.model.engines.of("translator")[0].api_key = f"bad-{TAIL}"
    with hosted(watched) as http:
        said = {"url": f"{new_session(http)}/translate", "json": {"text": "Good morning."}}
        replies = [http.get("/api/model").raise_for_status().text, http.post(**said).text]
        monkeypatch.setenv("ACME", f"revoked-{TAIL}")
        watched.serving = type(watched.serving)(dragoman.load("out/model"), "revoked")
        replies += [http.post(**said | {"url": f"{new_session(http)}/translate"}).text]
    assert "401 for '***'" in replies[1]
    assert not leaks(TAIL, "".join([*replies, caplog.text]))


def test_a_fitted_object_is_stored_without_its_key(monkeypatch, leaks):
    monkeypatch.setenv("ACME", KEY)
    overrides = "featurizer=vectors", "featurizer.token=${oc.env:ACME}"
    train(*overrides)
    assert not leaks(TAIL)
    assert dragoman.load("out/model").session().translate("where does it hurt").route == "concept"
    monkeypatch.delenv("ACME")
    model = dragoman.load("out/model")
    assert "the environment variable ACME" in translated(model).problem
    model.save("copy")
    assert "copy/manifest.json" in leaks("Bearer ${oc.env:ACME}")


def test_a_secret_that_is_a_word_of_the_corpus_changes_no_word(monkeypatch):
    monkeypatch.setenv("ACME", KEY)
    overrides = ["featurizer=vectors", "featurizer.token=${oc.env:ACME}", "translator=remote"]
    monkeypatch.setenv("WORD", "penicillin")
    train(*overrides, "translator.password=${oc.env:WORD}")
    manifest = json.loads(Path("out/model/manifest.json").read_text())
    [encoder] = [entry for entry in manifest["objects"] if entry["type"] == "acme.encoder"]
    assert "penicillin" in encoder["fields"]["words"]


def test_a_model_that_holds_a_secret_works_and_does_not_show_it(monkeypatch, leaks):
    """As version 0.2.0 stored it: in the config, and in the fitted object."""
    monkeypatch.setenv("ACME", KEY)
    variable = "${oc.env:ACME}"
    overrides = ["featurizer=vectors", f"featurizer.token={variable}", "translator=remote"]
    train(*overrides, f"translator.api_key={variable}")
    manifest = Path("out/model/manifest.json")
    text = manifest.read_text().replace(f'{{"secret": "Bearer {variable}"}}', f'"Bearer {KEY}"')
    manifest.write_text(text.replace(variable, KEY))
    monkeypatch.delenv("ACME")
    assert translated().text == "Guten Morgen."
    assert leaks(TAIL) == [str(manifest)]
    dragoman.load("out/model").save("again")
    assert leaks(TAIL) == [str(manifest)]


def test_an_engines_own_exception_is_a_dragoman_error():
    engines = Engines({"run": {"translator": {"name": "remote"}}})
    with pytest.raises(DragomanError, match=r"The translator failed \(KeyError: 'x'\)"):
        engines.first("translator", lambda _: {}["x"])
    with pytest.raises(UnsupportedLanguage):
        Engines({"run": {}}).first("translator", repr)


def test_a_plugin_that_stores_its_key_passes_its_suite(monkeypatch):
    from acme_service import Vectors

    # The process that other tests share started before this plugin was installed.
    monkeypatch.setattr(second_process, "_start", cache(second_process._start.__wrapped__))
    suite = type("Suite", (FeaturizerSuite,), {"plugin": Vectors(KEY)})()
    suite.test_options_fit_a_config()
    encoder = suite.plugin.fit(["a b", "c"], None)
    suite.check_saving(encoder, lambda fitted: fitted.encode(["a"]))
