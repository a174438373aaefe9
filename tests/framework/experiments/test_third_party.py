"""A package's experiment is selected, configured and swept as a built-in is."""

import json
from dataclasses import dataclass

import pytest

import dragoman
from dragoman import DragomanError, hookimpl
from dragoman.cli import main
from dragoman.experiments.result import Section
from dragoman.registry import build, flaw
from tests.samples import planted
from tests.third_party import installed

QUICK = ["experiment=surprises", "policy=static", "k=1"]


@dataclass
class Surprises:
    """The words that the model finds least likely."""

    items, maximised = "dialogs", True
    top: int = 3

    def run(self, config, sources, earlier):
        result = build("experiment", {"name": "dialog_lm"}).run(config, sources, earlier)
        likely = result.model.session().next_words()
        words = result.metrics["surprises"] = sorted(likely, key=likely.get)[: self.top]
        result.sections.append(Section("Least likely words", ["word"], [[w] for w in words]))
        return result if self.top else None


class Hooks:
    @hookimpl
    def register_experiment(self, register):
        register("surprises", Surprises)


@pytest.fixture(autouse=True)
def acme():
    with installed(Hooks()):
        yield


def test_it_runs_with_its_options_and_its_outputs_are_written(tmp_path):
    dragoman.run([*QUICK, "top=2", f"out={tmp_path}"], train=planted(9))
    metrics = json.loads((tmp_path / "metrics.json").read_text())
    assert len(metrics["surprises"]) == 2
    assert "|top:2|" in metrics["signature"] and "acme-1.0" in metrics["signature"]
    assert "Least likely words" in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert dragoman.load(tmp_path / "model").session().score("fever")


@pytest.mark.parametrize(
    ("override", "problem"),
    [("top=many", "could not be converted"), ("tpo=1", "top"), ("top=0", "must give a Result")],
)
def test_a_mistake_gets_one_clear_error(override, problem):
    with pytest.raises(DragomanError, match=problem):
        dragoman.run([*QUICK, override], train=planted(9))


def test_it_is_listed_beside_the_built_in_tasks(capsys):
    main(["plugins", "experiment"])
    listing = capsys.readouterr().out
    assert "experiment=dialog_lm  (dragoman " in listing
    assert "experiment=surprises  (acme 1.0)" in listing and "\n    top=3\n" in listing


def test_it_must_say_which_way_is_better():
    @dataclass
    class Undecided(Surprises):
        maximised = None

    assert "`maximised`" in flaw("experiment", Undecided)
