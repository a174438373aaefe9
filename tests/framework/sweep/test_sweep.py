import csv
import json
import os
import signal
import subprocess
import sys
from collections import Counter

import numpy as np
import pytest

from dragoman.cli import main
from dragoman_plugins.clusterers.spkmeans import SphericalKMeans
from dragoman_plugins.featurizers.tfidf import Tfidf
from tests.samples import phrases, planted, write_jsonl

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("nothing_downloaded")]

QUICK = ["run", "corpus.train=train.jsonl", "corpus.dev=dev.jsonl", "corpus.test=test.jsonl"]
QUICK += ["policy=posterior", "policy.weight=0.5", "policy.decay=1"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for seed, (part, size) in enumerate({"train": 24, "dev": 6, "test": 9}.items()):
        write_jsonl(tmp_path / f"{part}.jsonl", planted(size, seed))
    return tmp_path


def comparison(out):
    with open(f"{out}/comparison.csv", newline="") as file:
        return list(csv.DictReader(file))


def metrics(out):
    with open(f"{out}/metrics.json") as file:
        return json.load(file)


def test_a_sweep_ends_in_one_comparison(folder, capsys):
    assert main([*QUICK, "-m", "clusterer=random,spkmeans", "k=3", "seed=0,1,2"]) == 0
    best, other = comparison("out")
    assert (best["clusterer"], best["jobs"], other["jobs"]) == ("spkmeans", "3 4 5", "0 1 2")
    ours, theirs = (
        np.mean([metrics(f"out/{n}")["conditions"]["adapted"]["perplexity"] for n in jobs])
        for jobs in ((0, 1, 2), (3, 4, 5))
    )
    assert float(other["perplexity"]) == pytest.approx(ours)
    assert float(other["difference"]) == pytest.approx(ours - theirs)
    assert float(other["difference_low"]) > 0 and float(other["p_holm"]) < 0.01
    for shown in capsys.readouterr().out, (folder / "out/comparison.html").read_text():
        assert f"+{ours - theirs:.2f}" in shown and "spkmeans" in shown


def test_shared_stages_are_computed_once(monkeypatch):
    calls = Counter()
    for cls, name in (Tfidf, "fit"), (SphericalKMeans, "cluster"):
        real = getattr(cls, name)

        def counted(*args, real=real, name=name):
            calls[name] += 1
            return real(*args)

        monkeypatch.setattr(cls, name, counted)
    assert main([*QUICK, "k=2", "out=alone"]) == 0
    alone = calls.copy()
    calls.clear()
    assert main([*QUICK, "-m", "k=2,3", "lm.order=2,3"]) == 0
    assert calls == {"fit": alone["fit"], "cluster": 2 * alone["cluster"]}


def test_a_job_that_loads_its_stages_gives_the_same_model_as_a_lone_run(folder):
    run = ["run", "corpus.train=dev.jsonl", "clusterer=vmf", "ablation=false"]
    assert main([*run, "-m", "k=2,3"]) == main([*run, "k=3", "out=alone"]) == 0
    for name in "metrics.json", "clusters.jsonl", "model/manifest.json":
        assert (folder / "out/1" / name).read_text() == (folder / "alone" / name).read_text()
    assert not (folder / "alone/.cache").exists()


def test_a_killed_sweep_resumes(folder, capsys):
    sweep = [*QUICK, "-m", "k=1,2,3,4"]
    with subprocess.Popen(
        [sys.executable, "-m", "dragoman", *sweep], stderr=subprocess.PIPE, text=True
    ) as killed:
        next(line for line in killed.stderr if line.startswith("Job 1"))
        os.kill(killed.pid, signal.SIGKILL)
    assert not (folder / "out/comparison.csv").exists()
    written = (folder / "out/0/metrics.json").stat().st_mtime_ns
    assert main(sweep) == 0
    said = capsys.readouterr().err
    assert "(k=2) was done before" in said and "(k=4) is done" in said
    assert (folder / "out/0/metrics.json").stat().st_mtime_ns == written
    assert main([*sweep, "out=whole", "cache=false"]) == 0
    assert comparison("out") == comparison("whole")
    assert not (folder / "whole/.cache").exists()


def test_a_job_runs_again_when_its_data_or_its_folder_changes(folder, capsys):
    def redone():
        assert main([*QUICK, "-m", "k=2,3"]) == 0
        return capsys.readouterr().err.count("is done")

    assert [redone(), redone()] == [2, 0]
    (folder / "out/1/model/manifest.json").write_text("{")
    assert redone() == 1
    before = comparison("out")
    write_jsonl(folder / "train.jsonl", planted(24, seed=7))
    assert redone() == 2 and comparison("out") != before


def test_an_earlier_sweeps_jobs_stay_out_of_the_comparison():
    assert main([*QUICK, "-m", "k=1,2,3"]) == main([*QUICK, "-m", "k=4,5"]) == 0
    assert {row["k"] for row in comparison("out")} == {"4", "5"}


def test_a_failed_job_is_named_and_the_others_are_compared(capsys):
    assert main([*QUICK, "-m", "k=99,2,3"]) == 1
    shown = capsys.readouterr()
    assert "dragoman: Job 0 (k=99): k=99 is more than the 24" in shown.err
    assert "Failed, and so left out: job 0." in shown.out
    assert {row["k"] for row in comparison("out")} == {"2", "3"}


def test_a_sweep_needs_a_folder(capsys):
    assert main([*QUICK, "-m", "k=2,3", "out=null"]) == 1
    assert "Set out=DIR" in capsys.readouterr().err


def test_concepts_are_compared_by_accuracy(folder):
    write_jsonl(folder / "phrases.jsonl", phrases())
    run = ["run", "experiment=concepts", "featurizer=tfidf", "clusterer=spkmeans", "-m", "k=2,5"]
    assert main([*run, "corpus.train=phrases.jsonl", "corpus.test=phrases.jsonl"]) == 0
    best, other = comparison("out")
    assert best["k"] == "5" and float(other["difference_high"]) < 0
    assert float(other["accuracy"]) == metrics("out/0")["classifier"]["accuracy"]
    assert float(other["clustering_nmi"]) == metrics("out/0")["clustering"]["nmi"]
    assert main([*run, "corpus.train=phrases.jsonl"]) == 0
    assert {"held_out_accuracy", "accuracy"} & comparison("out")[0].keys() == {"held_out_accuracy"}


def test_all_seeds_have_the_same_test_dialogs_and_five_give_no_verdict(folder):
    write_jsonl(folder / "visits.jsonl", planted(50))
    run = ["run", "corpus.train=visits.jsonl", *QUICK[4:], "-m", "k=1,3", "seed=0,1"]
    assert main(run) == 0
    parts = {metrics(f"out/{n}")["signature"].partition("|dev:")[2] for n in range(4)}
    assert len(parts) == 1 and "|test:" in parts.pop()
    for n in 2, 3:  # each interval leaves out 0
        assert metrics(f"out/{n}")["conditions"]["adapted"]["interval"][1] < 0
        page = (folder / f"out/{n}/report.html").read_text()
        assert "on 5 dialogs, too little data" in page and "more than noise" not in page
    page = (folder / "out/comparison.html").read_text()
    assert "from visits.jsonl" in page and "tested on 5 dialogs" in page
    assert "too few to tell" in page and "more than noise" not in page
    assert all("visits.jsonl" in row["data"] for row in comparison("out"))
