"""A secret given to `dragoman run` by a variable is used, and a literal one is refused."""

import json
import os
import subprocess
import sys
import traceback
from pathlib import Path

import pytest

import dragoman
from dragoman import DragomanError
from dragoman.cli import main

pytestmark = pytest.mark.slow  # they start many processes

TAIL = "Zq7madeUp41x"
KEY = f"good-{TAIL}"
LMS = ["corpus.train=dialogs.jsonl", "k=2", "policy=static", "ablation=false"]
CONCEPTS = ["experiment=concepts", "corpus.train=phrases.jsonl", "k=5", "translation_lang=de"]
CONCEPTS += ["clusterer=spkmeans"]
# Its featurizer calls the translator, and so the run fails unless the key arrives.
TRANSLATING = [*CONCEPTS, "featurizer=nbest_tfidf", "classifier=lm", "translator=remote"]
FALLBACK = "+translator@fallback.translator=remote"
WAYS = {
    "variable": ["translator.api_key=${oc.env:ACME}"],
    "another setting": ["+my_token=${oc.env:ACME}", "translator.api_key=${my_token}"],
    "declared": ["translator.account=${oc.env:ACME}"],
    "header": ["+translator.headers.Authorization='Bearer ${oc.env:ACME}'"],
    "headers": ["+translator.headers={Accept: json, X-Api-Key: ${oc.env:ACME}}"],
    "address": ["translator.api_key=${oc.env:ACME}", "translator.url='x?k=${translator.api_key}'"],
    "address's variable": ["translator.url='x?k=${oc.env:ACME_TOKEN}'"],
    "fallback": [FALLBACK, "fallback.translator.account=${oc.env:ACME}"],
    "file": ["+private=variable"],
}
LITERALS = {
    "plain": [f"translator.api_key={KEY}"],
    "quoted": [f"translator.api_key='{KEY} ==,'"],
    "unparsable": [f"translator.api_key={KEY}=="],
    "unparsable headers": [f"+translator.headers={{Authorization: {KEY}=}}"],
    "broken interpolation": [f"translator.api_key='{KEY}${{'"],
    "misspelt": [f"translator.apikey={KEY}"],
    "swept": [f"translator.api_key=${{oc.env:ACME}},{KEY}"],
    "variable's default": [f"translator.api_key=${{oc.env:UNSET,{KEY}}}"],
    "partly literal": [f"translator.api_key={KEY}${{oc.env:HOME}}"],
    "another setting": [f"+mine={KEY}", "translator.api_key=${mine}"],
    "declared": [f"translator.pin={KEY}"],
    "header": [f"+translator.headers.Authorization='Bearer {KEY}'"],
    "headers": [f"+translator.headers={{Accept: json, X-Api-Key: {KEY}}}"],
    "fallback": [FALLBACK, f"fallback.translator.account={KEY}"],
    "file": ["+private=literal"],
}


@pytest.fixture(autouse=True)
def conf(tmp_path_factory, monkeypatch):
    """A folder of the user's own configs, one of which holds the key."""
    for variable in "ACME", "ACME_TOKEN", "ACME_PASSWORD":
        monkeypatch.setenv(variable, KEY)
    (group := tmp_path_factory.mktemp("conf") / "private").mkdir()
    for name, key in ("literal", KEY), ("variable", "${oc.env:ACME}"):
        (group / f"{name}.yaml").write_text(f"# @package _global_\ntranslator:\n  api_key: {key}\n")
    return group.parent


@pytest.mark.parametrize("way", WAYS)
def test_a_run_from_python_uses_it_and_writes_it_nowhere(way, conf, leaks, monkeypatch):
    monkeypatch.setenv("ACME_PASSWORD", f"other-{TAIL}")
    overrides = [*LMS, "out=out", "translator=remote", *WAYS[way]]
    result = dragoman.run(overrides, config_dir=conf)
    assert KEY in repr(result.model.engines.of("translator"))
    assert not leaks(TAIL, repr([result.model.configs, result.metrics]))
    assert "max_tokens=64" in result.metrics["signature"]


@pytest.mark.parametrize("way", WAYS)
def test_hydra_never_sees_it(way, conf, leaks):
    command = ["run", *LMS, "translator=remote", *WAYS[way], f"--config-dir={conf}"]
    for flags in "--cfg all", "--cfg all --resolve":
        assert main([*command, *flags.split()]) == 0
    assert main([*command, "-m", "hydra.output_subdir=.hydra"]) == 0
    assert Path("out/multirun.yaml").is_file() and any(Path("out").glob("*/.hydra/overrides.yaml"))
    assert not leaks(TAIL)
    assert os.environ["ACME"] == KEY


@pytest.mark.parametrize("way", LITERALS)
def test_a_literal_is_refused_before_hydra_prints_or_saves_it(way, conf, leaks, capfd):
    overrides = [*LMS, "translator=remote", *LITERALS[way]]
    for flags in [], ["-m"], ["--cfg", "all"]:
        assert main(["run", *overrides, f"--config-dir={conf}", *flags]) == 1
        assert "=${oc.env:VARIABLE}'" in (printed := capfd.readouterr().err)
        assert not leaks(TAIL, printed)
    with pytest.raises(DragomanError, match="is a secret") as raised:
        dragoman.run(overrides, config_dir=conf)
    assert not leaks(TAIL, "".join(traceback.format_exception(raised.value)))


def test_a_literal_is_refused_in_a_file_that_a_sweep_would_come_to(conf, leaks):
    sweep = ["-m", *LMS, "translator=remote", "+private=variable,literal"]
    assert main(["run", *sweep, "hydra.output_subdir=.hydra", f"--config-dir={conf}"]) == 1
    assert not Path("out").exists() and not leaks(TAIL)


def test_no_folder_is_named_by_a_secret(leaks, capfd):
    command = ["run", "-m", *LMS, "translator=remote", *WAYS["variable"]]
    command += ["hydra.sweep.subdir=${hydra.job.override_dirname}"]
    assert main(command) == 1
    remedy = capfd.readouterr().err.split("'")[-2]
    assert main([*command, remedy]) == 0
    assert any(Path("out").glob("*k=2*/model")) and not leaks(TAIL)


def test_the_list_of_plugins_hides_a_default(leaks, capfd):
    assert main(["plugins", "translator"]) == 0
    listed = capfd.readouterr().out
    assert "translator.password=<default>" in listed and "translator.glossary_key=general" in listed
    assert not leaks(TAIL, listed)


def test_a_plugin_gets_each_value_exactly(monkeypatch):
    monkeypatch.setenv("ODD", odd := "a\\${b} ??? 'c'")
    monkeypatch.setenv("PIN", "90210417")
    monkeypatch.setenv("ACCOUNT", "007")
    given = ["translator.api_key=${oc.env:ODD}", "translator.pin=${oc.env:PIN}"]
    given += ["translator.account=${oc.env:ACCOUNT}", "+translator.headers.Accept=json"]
    [remote] = dragoman.run([*LMS, "translator=remote", *given]).model.engines.of("translator")
    assert (remote.api_key, remote.pin, remote.account) == (odd, 90210417, "007")
    assert (remote.password, remote.headers) == (KEY, {"Accept": "json"})


@pytest.mark.parametrize(
    ("override", "value", "message"),
    [
        ("translator.api_key=${oc.env:ACME}", f"bad-{TAIL}", "401 for '***'"),
        ("translator.api_key=${oc.env:ACME}", f"malformed-{TAIL}", "use Remote(api_key='***'"),
        ("translator.apikey=${oc.env:ACME}", KEY, "Did you mean 'translator.api_key'?"),
        ("translator.pin=${oc.env:ACME}", KEY, "translator.pin: Value '***'"),
        ("+translator.password=${oc.env:ACME}", KEY, "already at 'translator.password'"),
        ("translator.api_key=${oc.env:ACME},${oc.env:ACME_TOKEN}", KEY, "Ambiguous value"),
        ("translator.api_key=${oc.env:UNSET}", KEY, "the environment variable UNSET. Set it."),
    ],
)
def test_an_error_names_the_cause_and_not_the_secret(
    override, value, message, leaks, capfd, monkeypatch
):
    monkeypatch.setenv("ACME", value)
    assert main(["run", *TRANSLATING, override]) == 1
    assert message in (printed := capfd.readouterr().err)
    with pytest.raises(DragomanError) as raised:
        dragoman.run([*TRANSLATING, override])
    assert message in str(raised.value)
    assert not leaks(TAIL, printed + "".join(traceback.format_exception(raised.value)))


@pytest.mark.parametrize("launcher", ["basic", "joblib", "submitit_local"])
def test_a_sweep_over_keys_reaches_its_workers_and_no_file(launcher, conf, leaks, monkeypatch):
    monkeypatch.setenv("REVOKED", f"bad-{TAIL}")
    if launcher != "basic":
        pytest.importorskip(f"hydra_plugins.hydra_{launcher.partition('_')[0]}_launcher")
    command = [sys.executable, "-m", "dragoman", "run", "-m", *TRANSLATING, "+private=variable"]
    command += ["translator.api_key=${oc.env:ACME},${oc.env:REVOKED}", f"hydra/launcher={launcher}"]
    command += ["hydra/hydra_logging=default", "hydra.verbose=true", f"--config-dir={conf}"]
    done = subprocess.run(command, capture_output=True, text=True, umask=0o022)
    assert done.returncode == 1 and "Job 1" in done.stderr and "401 for '***'" in done.stderr
    assert Path("out/0/model").is_dir() and "401" in Path("out/comparison.html").read_text()
    assert not leaks(TAIL, done.stdout + done.stderr)
    assert not [path for path in Path("out").rglob("*") if path.stat().st_mode & 0o077]


def test_a_sweep_does_not_resume_a_job_whose_value_has_changed(capfd, monkeypatch):
    states = []
    for value in "good-first", "good-first", "good-second":
        monkeypatch.setenv("ACME", value)
        assert main(["run", "-m", *LMS, "translator=remote", *WAYS["variable"]]) == 0
        states.append("was done before" in capfd.readouterr().err)
    assert states == [False, True, False]


def test_a_cached_stage_is_shared_without_its_key(leaks, monkeypatch):
    overrides = [*CONCEPTS, "featurizer=vectors", "featurizer.token=${oc.env:ACME}", "cache=stages"]
    first, second = (dragoman.run(overrides) for _ in range(2))
    assert json.dumps(first.metrics) == json.dumps(second.metrics)
    assert leaks("acme.encoder") and not leaks(TAIL)
    monkeypatch.delenv("ACME")  # which the cached encoder refers to
    moved = dragoman.run([*overrides, "featurizer.token=${oc.env:ACME_TOKEN}"])
    assert moved.score == first.score
