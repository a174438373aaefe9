"""A secret given to `dragoman run`, in each way, is used and is written nowhere."""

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

TAIL = "Zq7madeUp41x"
KEY = f"good-{TAIL}"
LMS = ["corpus.train=dialogs.jsonl", "k=2", "policy=static", "ablation=false"]
CONCEPTS = ["experiment=concepts", "corpus.train=phrases.jsonl", "k=5", "translation_lang=de"]
CONCEPTS += ["clusterer=spkmeans"]
# Its featurizer calls the translator, and so the run fails unless the key arrives.
TRANSLATING = [*CONCEPTS, "featurizer=nbest_tfidf", "classifier=lm", "translator=remote"]
WAYS = {
    "variable": ["translator.api_key=${oc.env:ACME}"],
    "literal": [f"translator.api_key={KEY}"],
    "quoted": [f"translator.api_key='{KEY} ==,'"],
    "variable's default": [f"translator.api_key=${{oc.env:UNSET,{KEY}}}"],
    "partly literal": [f"translator.api_key={KEY}${{oc.env:HOME}}"],
    "another setting": [f"+my_token={KEY}", "translator.api_key=${my_token}"],
    "declared": [f"translator.account={KEY}"],
    "header": [f"+translator.headers.Authorization='Bearer {KEY}'"],
    "headers": [f"+translator.headers={{Accept: json, X-Api-Key: {KEY}}}"],
    "header's variable": ["+translator.headers.Authorization='Bearer ${oc.env:ACME}'"],
    "address": [f"translator.api_key={KEY}", "translator.url='x?k=${translator.api_key}'"],
    "address's variable": ["translator.url='x?k=${oc.env:ACME_TOKEN}'"],
    "fallback": ["+translator@fallback.translator=remote", f"fallback.translator.account={KEY}"],
    "file": ["+private=key"],
}


@pytest.fixture(autouse=True)
def conf(tmp_path_factory, monkeypatch):
    """A folder of the user's own configs, one of which holds the key."""
    for variable in "ACME", "ACME_TOKEN", "ACME_PASSWORD":
        monkeypatch.setenv(variable, KEY)
    (file := tmp_path_factory.mktemp("conf") / "private/key.yaml").parent.mkdir()
    file.write_text(f"# @package _global_\ntranslator:\n  api_key: {KEY}\n")
    return file.parents[1]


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
    talkative = ["hydra.output_subdir=.hydra", "hydra.sweep.subdir=${hydra.job.override_dirname}"]
    assert main([*command, "-m", *talkative]) == 0
    assert Path("out/multirun.yaml").is_file() and any(Path("out").glob("*/.hydra/overrides.yaml"))
    assert not leaks(TAIL)
    assert not [name for name in os.environ if name.startswith("DRAGOMAN_SECRET")]


def test_the_list_of_plugins_hides_a_default(leaks, capfd):
    assert main(["plugins", "translator"]) == 0
    listed = capfd.readouterr().out
    assert "translator.password=<default>" in listed and "translator.glossary_key=general" in listed
    assert not leaks(TAIL, listed)


def test_a_plugin_gets_each_value_exactly(monkeypatch):
    monkeypatch.setenv("ODD", odd := "a\\${b} ??? 'c'")
    given = ["translator.api_key=${oc.env:ODD}", "translator.pin=90210417", "translator.url=here"]
    given += ["translator.account=007", "+translator.headers.Accept=json"]
    [remote] = dragoman.run([*LMS, "translator=remote", *given]).model.engines.of("translator")
    assert (remote.api_key, remote.pin, remote.account) == (odd, 90210417, "007")
    assert (remote.password, remote.headers) == (KEY, {"Accept": "json"})


@pytest.mark.parametrize(
    ("override", "message"),
    [
        (f"translator.api_key=bad-{TAIL}", "401 for '***'"),
        (f"translator.api_key=malformed-{TAIL}", "cannot use Remote(api_key='***'"),
        (f"translator.api_key={KEY}==", "translator.api_key cannot be parsed"),
        (f"+translator.headers={{Authorization: {KEY}=}}", "translator.headers cannot be parsed"),
        (f"translator.api_key='{KEY}${{'", "translator.api_key"),
        (f"translator.apikey={KEY}", "Did you mean 'translator.api_key'?"),
        (f"translator.pin={KEY}", "translator.pin: Value '***'"),
        (f"+translator.password={KEY}", "already at 'translator.password'"),
        (f"translator.api_key={KEY},b{KEY}", "Ambiguous value"),
        ("translator.api_key=${oc.env:UNSET}", "the environment variable UNSET. Set it."),
    ],
)
def test_an_error_names_the_cause_and_not_the_secret(override, message, leaks, capfd):
    assert main(["run", *TRANSLATING, override]) == 1
    assert message in (printed := capfd.readouterr().err)
    with pytest.raises(DragomanError) as raised:
        dragoman.run([*TRANSLATING, override])
    assert message in str(raised.value)
    assert not leaks(TAIL, printed + "".join(traceback.format_exception(raised.value)))


@pytest.mark.parametrize("launcher", ["basic", "joblib", "submitit_local"])
def test_a_sweep_over_keys_reaches_its_workers_and_no_file(launcher, conf, leaks):
    if launcher != "basic":
        pytest.importorskip(f"hydra_plugins.hydra_{launcher.partition('_')[0]}_launcher")
    command = [sys.executable, "-m", "dragoman", "run", "-m", *TRANSLATING, "+private=key"]
    command += [f"translator.api_key={KEY},bad-{TAIL}", f"hydra/launcher={launcher}"]
    command += ["hydra/hydra_logging=default", "hydra.verbose=true", f"--config-dir={conf}"]
    done = subprocess.run(command, capture_output=True, text=True, umask=0o022)
    assert done.returncode == 1 and "Job 1" in done.stderr and "401 for '***'" in done.stderr
    assert Path("out/0/model").is_dir() and "401" in Path("out/comparison.html").read_text()
    assert not leaks(TAIL, done.stdout + done.stderr)
    assert not [path for path in Path("out").rglob("*") if path.stat().st_mode & 0o077]


def test_a_sweep_does_not_resume_a_job_whose_value_has_changed(capfd):
    states = []
    for value in "good-first", "good-first", "good-second":
        assert main(["run", "-m", *LMS, "translator=remote", f"translator.api_key={value}"]) == 0
        states.append("was done before" in capfd.readouterr().err)
    assert states == [False, True, False]


def test_a_cached_stage_is_shared_without_its_key(leaks):
    overrides = [*CONCEPTS, "featurizer=vectors", f"featurizer.token={KEY}", "cache=stages"]
    first, second = (dragoman.run(overrides) for _ in range(2))
    assert json.dumps(first.metrics) == json.dumps(second.metrics)
    assert leaks("acme.encoder") and not leaks(TAIL)
