"""The model is replaced under a running server."""

import gc
import json
import shutil
import subprocess
import sys
import threading
import time
import weakref
from concurrent.futures import ThreadPoolExecutor

import pytest

import dragoman
from dragoman import watch
from dragoman.cli import main
from dragoman.watch import Watched
from tests.framework.server.hosting import converse, hosted, new_session
from tests.samples import planted

SAID = {"text": "my fever is the dose", "speaker": "guest"}


@pytest.fixture(scope="module")
def models():
    choices = [["clusterer=spkmeans", "k=3"], ["clusterer=random", "k=2"]]
    return [dragoman.run(["policy=posterior", *c], train=planted(30)).model for c in choices]


@pytest.fixture
def watched(models, machine, tmp_path):
    models[0].save(tmp_path / "model")
    return Watched(tmp_path / "model", machine)


def scores(session):
    return [score._asdict() for score in session.score(**SAID)]


def test_an_open_dialog_keeps_its_model_and_a_new_one_gets_the_next(watched, models):
    expected = [model.session() for model in models]
    with hosted(watched) as http, watched.refreshing(0.01):
        first, paths = http.get("/api/model").json(), [new_session(http)]
        http.post(f"{paths[0]}/observe", json=SAID).raise_for_status()
        expected[0].observe(**SAID)
        models[1].save(watched.folder)
        for _ in range(3000):
            if (about := http.get("/api/model").json())["id"] != first["id"]:
                break
            time.sleep(0.01)
        created = http.post("/api/sessions").json()
        paths.append(f"/api/sessions/{created['id']}")
        assert created["model"] == about["id"] != first["id"]
        assert [a["clusterers"]["dialog_lm"] for a in (first, about)] == ["spkmeans", "random"]
        assert http.get("/api/model").json()["sessions"] == {first["id"]: 1, about["id"]: 1}
        for path, session in zip(paths, expected, strict=True):
            assert http.post(f"{path}/score", json=SAID).json() == scores(session)
            weights = http.get(f"{path}/weights").json()
            assert [w["terms"] for w in weights] == session.model.lms.terms
            found = http.post(f"{path}/translate", json={"text": "where does it hurt"}).json()
            assert found["text"] == "Wo schmerzt es?"  # by the translator that was set


def test_dialogs_under_way_are_each_served_by_one_model(watched, models):
    turns, alone = planted(1)[0]["turns"][:3], []
    with hosted(watched) as http, ThreadPoolExecutor(3) as pool:
        for model in models:
            model.save(watched.folder)
            watched.refresh()
            alone.append(converse(http, turns))
        dialogs = []
        for model in models * 2:
            dialogs += [pool.submit(converse, http, turns) for _ in range(2)]
            model.save(watched.folder)
            assert watched.refresh()
        assert all(dialog.result() in alone for dialog in dialogs) and alone[0] != alone[1]


def test_requests_are_answered_while_a_model_loads(watched, models, monkeypatch):
    loading, release, old = threading.Event(), threading.Event(), watched.serving.id
    monkeypatch.setattr(watch, "warm", lambda model: (loading.set(), release.wait(60)))
    models[1].save(watched.folder)
    with hosted(watched) as http, ThreadPoolExecutor(1) as pool:
        taken = pool.submit(watched.refresh)
        assert loading.wait(60)
        assert converse(http, [SAID]) and http.get("/api/model").json()["id"] == old
        release.set()
        assert taken.result() and http.get("/api/model").json()["id"] != old


def largest(folder):
    return max(folder.glob("arrays-*/*"), key=lambda path: path.stat().st_size)


def edit_manifest(folder, **changes):
    path = folder / "manifest.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


@pytest.mark.parametrize(
    ("harm", "problem"),
    [
        (lambda folder: (folder / "manifest.json").write_text("{"), "damaged"),
        (
            lambda folder: largest(folder).write_bytes(largest(folder).read_bytes()[:-1] + b"!"),
            "damaged",
        ),
        (lambda folder: edit_manifest(folder, format=99), "newer Dragoman"),
        (lambda folder: edit_manifest(folder, objects=[{"type": "acme.thing"}]), "needs acme"),
        (lambda folder: edit_manifest(folder, root=None), "AttributeError"),
        (shutil.rmtree, "no model here"),
    ],
)
def test_a_bad_model_leaves_the_old_one_serving(watched, models, harm, problem, capsys):
    old = watched.serving
    models[1].save(watched.folder)
    harm(watched.folder)
    assert not any(watched.refresh() for _ in range(3))
    [told] = capsys.readouterr().err.splitlines()
    assert problem in told and watched.model is old.model
    with hosted(watched) as http:
        about = http.get("/api/model").json()
        assert about["id"] == old.id and problem in about["problem"]
        found = http.post(f"{new_session(http)}/score", json=SAID).json()
    assert found == scores(models[0].session())
    models[1].save(watched.folder)
    assert watched.refresh() and watched.serving.problem is None


def test_a_copy_in_progress_is_taken_once_it_is_whole(watched, models, tmp_path):
    models[1].save(source := tmp_path / "elsewhere")
    shutil.copy(source / "manifest.json", watched.folder)
    assert not watched.refresh() and not watched.refresh()
    [arrays] = source.glob("arrays-*")
    shutil.copytree(arrays, watched.folder / arrays.name)
    assert watched.refresh() and scores(watched.model.session()) == scores(models[1].session())


def test_a_stage_is_kept_unless_its_options_change(models, tmp_path):
    models[0].save(tmp_path / "model")
    watched = Watched(tmp_path / "model")
    old = watched.model
    models[0].save(watched.folder)
    assert not watched.refresh() and watched.model is old
    models[1].using(["recognizer.beam=7"]).save(watched.folder)
    assert watched.refresh()
    (ctc, whisper), [voice] = (watched.model.engines.of(k) for k in ("recognizer", "synthesizer"))
    assert voice is old.engines.of("synthesizer")[0] and whisper is old.engines.of("recognizer")[1]
    assert ctc.beam == 7 != old.engines.of("recognizer")[0].beam


def test_a_model_whose_translator_cannot_load_is_refused(models, tmp_path):
    models[0].save(tmp_path / "model")
    watched = Watched(tmp_path / "model")
    gone = [f"translator.{option}={tmp_path / 'gone'}" for option in ("path", "source")]
    models[1].using(["translator=nbest_file", *gone]).save(watched.folder)
    assert not watched.refresh() and "gone" in watched.serving.problem


def test_an_old_model_is_freed_with_its_last_session(watched, models):
    with hosted(watched) as http:
        old, path = weakref.ref(watched.model), new_session(http)
        models[1].save(watched.folder)
        assert watched.refresh()
        gc.collect()
        assert old() is not None
        http.delete(path).raise_for_status()
        assert converse(http, [SAID])
        gc.collect()
        assert old() is None


@pytest.mark.parametrize("flags", [[], ["--no-reload"]])
def test_serve_watches_the_folder_unless_told_not_to(watched, monkeypatch, flags):
    before, started = set(threading.enumerate()), []
    monkeypatch.setattr("uvicorn.Server.run", lambda *_: started.extend(threading.enumerate()))
    assert main(["serve", str(watched.folder), "--port=0", *flags]) == 0
    assert any(t.name == "dragoman.watch" for t in set(started) - before) == (not flags)


def test_writing_over_a_served_models_files_does_not_crash_the_process(watched):
    script = """if True:
        import sys
        from pathlib import Path
        from dragoman.watch import Watched
        session = Watched(sys.argv[1]).model.session()
        before = session.score("my fever is the dose")
        for path in Path(sys.argv[1]).glob("arrays-*/*"):
            path.write_bytes(b"")  # as `cp` does first
        assert session.score("my fever is the dose") == before
    """
    subprocess.run([sys.executable, "-c", script, watched.folder], check=True)
