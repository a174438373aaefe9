import json
import resource
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import numpy as np
import pytest

import dragoman
from dragoman.errors import DamagedModel
from dragoman.stored import store
from tests.samples import planted


@pytest.fixture(scope="module")
def models():
    return [dragoman.run(["policy=posterior", "k=3"], train=planted(20, s)).model for s in (0, 1)]


def scores(model):
    return model.session().score("the fever is my ticket")


@pytest.mark.parametrize("arrays_read", [0, 1, 5])
def test_a_reader_gets_the_new_model_if_a_save_overtakes_it(
    models, tmp_path, monkeypatch, arrays_read
):
    old, new = models
    old.save(tmp_path / "model")
    opened, calls, load = dragoman.load(tmp_path / "model"), count(), np.load

    def overtaken(*args, **kwargs):
        if next(calls) == arrays_read:
            new.save(tmp_path / "model")
        return load(*args, **kwargs)

    monkeypatch.setattr(np, "load", overtaken)
    assert scores(dragoman.load(tmp_path / "model")) == scores(new) != scores(old)
    assert scores(opened) == scores(old)  # though its files are gone


def test_readers_and_writers_at_once_see_only_whole_models(models, tmp_path):
    models[0].save(folder := tmp_path / "model")
    expected, seen = [scores(model) for model in models], set()
    with ThreadPoolExecutor(2) as pool:
        saves = [pool.submit(model.save, folder) for model in models * 4]
        while not saves[-1].done():
            seen.add(expected.index(scores(dragoman.load(folder))))
    assert seen and not any(save.exception() for save in saves)
    assert len(list(folder.iterdir())) == 2


def test_saving_again_mends_damaged_arrays(models, tmp_path):
    models[0].save(folder := tmp_path / "model")
    path = max(folder.glob("arrays-*/*"), key=lambda path: path.stat().st_size)
    path.write_bytes(path.read_bytes()[:-8] + b"mangled!")
    with pytest.raises(dragoman.DragomanError, match="damaged"):
        store.read(folder, verify=True)
    models[0].save(folder)
    assert scores(store.read(folder, verify=True)[0]) == scores(models[0])


def test_a_model_is_not_called_damaged_for_want_of_open_files(models, tmp_path):
    models[0].save(tmp_path / "model")
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (1, limits[1]))
    try:
        with pytest.raises(dragoman.DragomanError) as caught:
            dragoman.load(tmp_path / "model")
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)
    assert "cannot be read" in str(caught.value) and not isinstance(caught.value, DamagedModel)


def test_someone_elses_folder_is_left_alone(models, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(dragoman.DragomanError, match="not a Dragoman model"):
        models[0].save(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda m: m.update(format=99), "newer Dragoman"),
        (lambda m: m.update(arrays="arrays-gone"), "damaged"),
        (lambda m: m["objects"][0].update(type="os.system"), "needs os.system"),
        (
            lambda m: (
                m["objects"][0].update(type="acme.thing"),
                m["plugins"].append({"kind": "policy", "name": "acme", "origin": "acme 1.0"}),
            ),
            "needs policy 'acme' from acme 1.0",
        ),
    ],
)
def test_a_model_that_cannot_open_says_why(models, tmp_path, edit, message):
    models[0].save(tmp_path / "model")
    path = tmp_path / "model/manifest.json"
    manifest = json.loads(path.read_text())
    edit(manifest)
    path.write_text(json.dumps(manifest))
    with pytest.raises(dragoman.DragomanError, match=message):
        dragoman.load(tmp_path / "model")


def test_a_run_replaces_a_damaged_model_but_not_one_that_it_merely_cannot_read(models, tmp_path):
    models[0].save(tmp_path / "model")
    path = tmp_path / "model/manifest.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"format": 99}))
    with pytest.raises(dragoman.DragomanError, match="newer Dragoman"):
        dragoman.run(["policy=static", f"out={tmp_path}"], train=planted(9))
    path.write_text("{")
    dragoman.run(["policy=static", f"out={tmp_path}"], train=planted(9))
    assert scores(dragoman.load(tmp_path / "model"))
