import json
from pathlib import Path

import pytest

import dragoman
from tests.samples import planted


@pytest.fixture(scope="module")
def models():
    return [dragoman.run(["policy=posterior", "k=3"], train=planted(20, s)).model for s in (0, 1)]


def scores(model):
    return model.session().score("the fever is my ticket")


def test_a_save_that_stops_at_any_step_leaves_a_whole_model(models, tmp_path, monkeypatch):
    old, new = models
    rename, outcomes = Path.replace, []
    for steps in range(1000):
        old.save(tmp_path / "model")
        budget = iter(range(steps))

        def failing(self, target, budget=budget):
            if next(budget, None) is None:
                raise OSError("no space left")
            return rename(self, target)

        with monkeypatch.context() as patch:
            patch.setattr(Path, "replace", failing)
            try:
                new.save(tmp_path / "model")
                break
            except OSError:
                outcomes.append(scores(dragoman.load(tmp_path / "model")))
    assert outcomes and all(outcome == scores(old) for outcome in outcomes)
    assert scores(dragoman.load(tmp_path / "model")) == scores(new) != scores(old)
    assert len(list((tmp_path / "model").iterdir())) == 2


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
