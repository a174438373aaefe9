"""The same sweep through each of Hydra's launchers, with real workers, on this machine only."""

import csv
import os
import re
import subprocess
import sys
import tempfile

import pytest

from tests.samples import phrases, planted, write_jsonl

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("nothing_downloaded")]

# Each `out` has its own cache, so that each launcher's workers compute every figure themselves.
SWEEP = ["corpus.train=train.jsonl", "clusterer=spkmeans,exchange", "k=3", "seed=0,1", "-m"]
SWEEP += ["ablation=false", "policy=turns", "corpus.dev=dev.jsonl"]

CLUSTER = """
import sys, ray
print("At", ray.init(num_cpus=2, include_dashboard=False).address_info["gcs_address"], flush=True)
sys.stdin.read()
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("launchers")
    write_jsonl(folder / "train.jsonl", planted(8))
    write_jsonl(folder / "dev.jsonl", planted(3, seed=1))
    return folder


def dragoman(folder, *arguments, env=None):
    command = [sys.executable, "-m", "dragoman", "run", *arguments]
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True, timeout=900)
    assert done.returncode == 0, done.stderr
    return done


def results(out):
    names = "comparison.csv", "*/metrics.json", "*/clusters.jsonl", "*/model/manifest.json"
    return {p.relative_to(out): p.read_text() for name in names for p in out.glob(name)}


@pytest.fixture(scope="module")
def serial(folder):
    dragoman(folder, *SWEEP, "out=serial")
    found = results(folder / "serial")
    assert len(found) == 1 + 4 * 3
    return found


@pytest.mark.parametrize(
    ("extra", "launcher"), [("joblib", "joblib"), ("submitit", "submitit_local")]
)
def test_a_launcher_gives_the_serial_results(folder, serial, extra, launcher):
    pytest.importorskip(f"hydra_plugins.hydra_{extra}_launcher")
    dragoman(folder, *SWEEP, f"hydra/launcher={launcher}", f"out={extra}")
    assert results(folder / extra) == serial


@pytest.fixture
def ray_env(tmp_path):
    pytest.importorskip("hydra_plugins.hydra_ray_launcher")
    # Without this file, Ray's head asks the cloud providers' metadata services where it runs.
    (tmp_path / "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n")
    with tempfile.TemporaryDirectory() as short:  # a socket's path has room for 107 bytes
        env = {"HOME": str(tmp_path), "RAY_TMPDIR": short, "RAY_USAGE_STATS_ENABLED": "0"}
        env["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"  # loopback only
        yield {name: v for name, v in os.environ.items() if name != "RAY_ADDRESS"} | env


def test_a_ray_cluster_gives_the_serial_results(folder, serial, ray_env, tmp_path):
    """Its workers start in another folder, as on another machine."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", CLUSTER], cwd=tmp_path, env=ray_env, **pipes) as p:
        address = next(line.split()[1] for line in p.stdout if line.startswith("At "))
        launcher = "hydra/launcher=ray", f"hydra.launcher.ray.init.address={address}"
        done = dragoman(folder, *SWEEP, *launcher, "out=ray", env=ray_env)
    assert len(set(re.findall(r"pid=(\d+).* is done", done.stderr))) == 2
    assert results(folder / "ray") == serial


def test_optuna_looks_for_the_highest_accuracy_and_resumes(folder):
    pytest.importorskip("hydra_plugins.hydra_optuna_sweeper")
    write_jsonl(folder / "phrases.jsonl", phrases())
    search = ["experiment=concepts", "featurizer=tfidf", "clusterer=spkmeans", "k=range(1,6)"]
    search += ["corpus.train=phrases.jsonl", "hydra/sweeper=optuna", "hydra.sweeper.n_trials=4"]
    dragoman(folder, *search, "-m", "out=optuna")
    with (folder / "optuna/comparison.csv").open(newline="") as file:
        best, *others = csv.DictReader(file)
    assert float(best["dev"]) > float(others[-1]["dev"])
    assert f"best_value: {best['dev']}" in (folder / "optuna/optimization_results.yaml").read_text()
    assert dragoman(folder, *search, "-m", "out=optuna").stderr.count("was done before") == 4
