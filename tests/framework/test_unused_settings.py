"""A setting that would be ignored is refused."""

import pytest

import dragoman
from dragoman.cli import main
from tests.samples import planted

QUICK = ["k=2", "policy=static", "ablation=false"]


@pytest.mark.parametrize(
    "overrides, key",
    [
        (["+preprocessor=x"], "preprocessor"),
        (["+glossary=terms.csv"], "glossary"),
        (["+rescorer=mwer"], "rescorer"),
        (["+corpus.trian=x"], "corpus.trian"),
        (["experiment=interpreter", "+concepts.threshold=1"], "concepts.threshold"),
        (["experiment=interpreter", "+synthesizer.speed=2"], "synthesizer.speed"),
        (["experiment=speech", "+fallback.clusterer=x"], "fallback.clusterer"),
        (["experiment=concepts", "policy=static"], "policy"),
    ],
)
def test_a_run_refuses_it_before_it_writes_anything(overrides, key, tmp_path, capsys):
    with pytest.raises(dragoman.DragomanError, match=f"would ignore '{key}'"):
        dragoman.run(overrides)
    assert main(["run", *overrides, f"out={tmp_path / 'out'}"]) == 1
    assert f"would ignore '{key}'" in capsys.readouterr().err and not (tmp_path / "out").exists()


def test_an_added_key_that_another_refers_to_is_used():
    result = dragoman.run([*QUICK, "+mine=7", "seed=${mine}"], train=planted(10))
    assert result.model.configs["dialog_lm"]["seed"] == 7


def test_a_model_takes_a_target_language_only_if_it_has_none():
    bilingual = dragoman.run(QUICK, train=planted(10, bilingual=True)).model
    with pytest.raises(dragoman.DragomanError, match="would ignore translation_lang=es"):
        bilingual.using(["translation_lang=es"])
    model = dragoman.run(QUICK, train=planted(10)).model
    assert model.using(["translation_lang=es"]).other(model.lang) == "es"
    with pytest.raises(dragoman.DragomanError, match=r"would ignore 'recognizer\.speed'"):
        model.using(["+recognizer.speed=2"])
