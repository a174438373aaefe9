import json
import subprocess
import sys

import pytest

from dragoman.cli import main
from tests.samples import planted, write_jsonl


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_jsonl(tmp_path / "train.jsonl", planted(30))
    return tmp_path


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_demo_runs_and_says_that_it_is_model_written(folder, capsys):
    assert main(["run"]) == 0
    assert "model-written" in capsys.readouterr().out
    names = {path.name for path in (folder / "out").glob("[!.]*")}
    assert names == {"model", "report.html", "config.yaml", "metrics.json", "clusters.jsonl"}
    assert {path.name for path in folder.iterdir()} == {"out", "train.jsonl"}


def test_a_sweep_gives_each_job_its_own_folder(folder):
    assert main(["run", "corpus.train=train.jsonl", "-m", "k=2,3", "policy=posterior"]) == 0
    metrics = [json.loads((folder / f"out/{job}/metrics.json").read_text()) for job in (0, 1)]
    assert [m["clustering"]["k"] for m in metrics] == [2, 3]


def test_a_users_config_folder_composes_with_ours(folder, capsys):
    (folder / "mine/experiment").mkdir(parents=True)
    preset = "# @package _global_\ndefaults: [dialog_lm, {override /clusterer: vmf}]\nk: 7\n"
    (folder / "mine/experiment/seven.yaml").write_text(preset)
    assert main(["run", "--config-dir", "mine", "experiment=seven", "--cfg", "job"]) == 0
    shown = capsys.readouterr().out
    assert "k: 7" in shown and "kappa_max" in shown


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ("corpus.train=missing.jsonl", "missing.jsonl: there is no such file"),
        ("corpus.train=empty.txt", "empty.txt: the file is empty"),
        ("corpus.train=broken.jsonl", "broken.jsonl, line 2"),
        ("corpus.train=table.csv", "no column is named 'text'"),
        ("corpus.test=train.jsonl", "no training data"),
        ("corpus.train=train.jsonl k=31", "k=31 is more than the 30 training dialogs"),
        ("k=0", "k must be"),
        ("clusterer=spkmean", "Did you mean 'spkmeans'?"),
        ("experiment=dialog", "Did you mean 'dialog_lm'?"),
        ("clusterer.restart=2", "Did you mean 'clusterer.restarts'?"),
        ("corpus.trian=x", "Did you mean 'corpus.train'?"),
        ("clusterr=vmf", "Did you mean 'clusterer'?"),
        ("+clusterer.restart=2", "Did you mean 'clusterer.restarts'?"),
        ("reader.text=words", "Choose a reader to set its options. Add one of: reader=jsonl"),
        ("experiment=concepts featurizer=nbest_tfidf", "stored model can make. Use one of"),
        ("-m hydra/launcher=ray_somewhere", 'pip install ".[ray]"'),
        ("threads=0", "threads must be"),
        ("cache=true", "cache names a folder"),
        ("lm.order=7", "from 1 to 6"),
        ("lm.order=three", "lm.order"),
        ("lang=fr", "Unknown language 'fr'"),
        ("out=train.jsonl", "a file is in the way"),
        ("k", "Error parsing override 'k'"),
    ],
)
def test_bad_input_gets_one_line_and_harms_nothing(folder, capsys, overrides, message):
    (folder / "empty.txt").touch()
    (folder / "broken.jsonl").write_text(json.dumps(planted(1)[0]) + "\n{oops\n")
    (folder / "table.csv").write_text("dialog,speaker,words\n1,a,hello\n")
    assert main(["run", "policy=static", "k=2"]) == 0
    before = snapshot(folder)
    assert main(["run", *overrides.split()]) == 1
    error = capsys.readouterr().err
    assert message in error and error.count("\n") == 1
    assert snapshot(folder) == before


def test_listing_plugins_imports_no_heavy_library():
    code = "import sys, dragoman.cli; dragoman.cli.main(['plugins']); print(*sys.modules)"
    output = subprocess.check_output([sys.executable, "-c", code], text=True)
    *listing, modules = output.splitlines()
    assert any(line.startswith("clusterer=vmf  (dragoman ") for line in listing)
    assert any(line.startswith("    lm.order=3") for line in listing)
    heavy = {"numba", "nltk", "scipy.sparse", "sklearn", "kenlm", "onnxruntime", "ctranslate2"}
    assert not heavy & set(modules.split())


def test_a_ctrl_c_that_a_kernel_wraps_ends_quietly(monkeypatch):
    def failing(cause):
        def run(_):
            raise SystemError("returned a result with an exception set") from cause

        monkeypatch.setattr("dragoman.cli.run.main", run)
        return main(["run"])

    assert failing(KeyboardInterrupt()) == 130
    with pytest.raises(SystemError):
        failing(ValueError())
