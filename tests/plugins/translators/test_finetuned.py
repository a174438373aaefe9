"""Fine-tuning, on tiny untrained Marian models and a language that is a cipher of English."""

import random
import subprocess
import sys
import time
from dataclasses import replace
from functools import partial

import pytest

import dragoman
from dragoman.data import Dialog, Hypothesis, Turn
from dragoman.interfaces import TrainingCorpus
from dragoman.stage_cache import caching_in
from dragoman_plugins.translators import finetuned, finetuning
from dragoman_plugins.translators.domain import Domain
from dragoman_plugins.translators.finetuned import Finetuned
from dragoman_plugins.translators.low_rank import Adapters
from dragoman_plugins.translators.neural import Neural
from tests.plugins.translators import tiny

SLOTS = [
    words.split()
    for words in [
        "cat dog hen fox cow owl",
        "sees eats likes hides finds wants",
        "milk corn bread fish grass cake",
    ]
]
WORDS = {"en": [word for slot in SLOTS for word in slot]}
WORDS["eo"] = [word[::-1] for word in WORDS["en"]]
pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("nothing_downloaded")]


def cipher(text):
    return " ".join(word[::-1] for word in text.split())


def dialogs(n, seed):
    rng = random.Random(seed)

    def turn(lang):
        texts = [text := " ".join(map(rng.choice, SLOTS)), cipher(text)][
            :: 1 if lang == "en" else -1
        ]
        return Turn(texts[0], None, lang, texts[1])

    return [Dialog(f"{seed}-{i}", tuple(map(turn, ["en", "eo"] * 4))) for i in range(n)]


CORPUS = TrainingCorpus(dialogs(25, 0), dialogs(15, 1), ["en", "eo"], 0)


@pytest.fixture(scope="module")
def plugin(tmp_path_factory):
    root = tmp_path_factory.mktemp("untrained")
    pairs = ("en", "eo"), ("eo", "en")
    models = {f"{s}-{t}": str(tiny.marian(root / f"{s}-{t}", s, t, WORDS)) for s, t in pairs}
    return Finetuned(models=models, epochs=120, learning_rate=0.03)


@pytest.fixture(scope="module")
def fitted(plugin):
    return plugin.fit(CORPUS)


def overrides(plugin, out):
    models = (f"+translator.models.{key}={folder}" for key, folder in plugin.models.items())
    options = [f"translator.{key}={getattr(plugin, key)}" for key in ("epochs", "learning_rate")]
    return ["experiment=interpreter", *models, *options, "k=2", "ablation=false", f"out={out}"]


def weights(engine):
    return [model.converted["model.bin"].tobytes() for model in engine.models.values()]


def test_each_direction_learns_from_all_turns(fitted):
    turns = [turn for dialog in dialogs(5, 2) for turn in dialog.turns]
    for source, target in ("en", "eo"), ("eo", "en"):
        texts = [turn.text for turn in turns if turn.lang == source]
        right = [
            f[0].text == cipher(t)
            for t, f in zip(texts, fitted.nbest(texts, source, target, 1), strict=True)
        ]
        assert sum(right) > len(texts) / 2  # by chance, one in 216


def test_it_is_not_kept_where_the_plain_model_is_as_good(plugin, monkeypatch, capsys):
    def perfect_from_english(self, texts, source, target, n):
        return [[Hypothesis(cipher(text), 0)] if source == "en" else [] for text in texts]

    monkeypatch.setattr(Neural, "nbest", perfect_from_english)
    assert list(replace(plugin, epochs=30).fit(CORPUS).models) == ["eo-en"]
    assert "From en to eo the plain model stays" in capsys.readouterr().err


def test_a_few_turns_are_not_worth_a_training(plugin):
    assert plugin.fit(replace(CORPUS, train=CORPUS.train[:3])) is None


def test_nothing_is_trained_that_dev_could_not_confirm(plugin, monkeypatch):
    monkeypatch.setattr(Finetuned, "train", None)
    assert plugin.fit(replace(CORPUS, dev=CORPUS.train)) is None


def test_the_same_recipe_is_not_trained_twice(plugin, fitted):
    assert plugin.fit(replace(CORPUS, earlier=fitted)) is fitted
    fewer = replace(CORPUS, train=CORPUS.train[1:], earlier=fitted)
    assert replace(plugin, epochs=1).fit(fewer) is not fitted


def test_jobs_that_differ_only_in_decoding_share_a_training(plugin, tmp_path, capsys):
    with caching_in(tmp_path):
        for epochs, length_penalty, trainings in (1, 1.0, 2), (1, 0.5, 0), (2, 1.0, 2):
            replace(plugin, epochs=epochs, length_penalty=length_penalty).fit(CORPUS)
            assert capsys.readouterr().err.count("Fine-tuning") == trainings


def test_training_ends_with_its_time(plugin, monkeypatch):
    rates, clock = [], iter(range(10**6))
    monkeypatch.setattr(finetuning, "time", type("Clock", (), {"monotonic": partial(next, clock)}))
    monkeypatch.setattr(finetuning.FineTuner, "_step", lambda self, batch, rate: rates.append(rate))
    replace(plugin, minutes=2).fit(CORPUS)
    assert len(rates) == 2 * 60 and max(rates) > 0.9 and rates[59] < 0.05


@pytest.mark.parametrize("seconds_a_step", [1, 1000])
def test_a_slow_machine_takes_the_same_steps_and_says_how_long(
    plugin, monkeypatch, capsys, seconds_a_step
):
    rates, clock = [], iter(range(0, 10**9, seconds_a_step))
    monkeypatch.setattr(finetuning, "time", type("Clock", (), {"monotonic": partial(next, clock)}))
    monkeypatch.setattr(finetuning.FineTuner, "_step", lambda self, batch, rate: rates.append(rate))
    replace(plugin, steps=30).fit(CORPUS)
    assert len(rates) == 2 * 30
    assert f"30 steps take about {seconds_a_step / 2:.1f} minutes" in capsys.readouterr().err


def test_a_large_model_learns_by_adapters_that_are_merged(plugin, monkeypatch):
    monkeypatch.setattr(finetuning, "MAX_FULLY_TRAINED", 0)
    merged, merge = [], Adapters.merge
    monkeypatch.setattr(Adapters, "merge", lambda self: merged.append(merge(self)))
    assert len(replace(plugin, epochs=60).fit(CORPUS).models) == len(merged) == 2


def only_english(corpus, **changes):
    def bare(dialog):
        return replace(dialog, turns=tuple(Turn(t.text, None, "en") for t in dialog.turns[::2]))

    train, dev = ([*map(bare, part)] for part in (corpus.train, corpus.dev))
    return replace(corpus, train=train, dev=dev, **changes)


def test_one_language_teaches_the_direction_into_it(plugin, monkeypatch, capsys):
    def perfect_from_english(self, texts, source, target, n):
        return [[Hypothesis(cipher(text), 0)] if source == "en" else [] for text in texts]

    monkeypatch.setattr(Neural, "nbest", perfect_from_english)
    monkeypatch.setattr(finetuned, "MIN_MONOLINGUAL", 100)
    corpus = only_english(replace(CORPUS, train=dialogs(60, 0), dev=dialogs(30, 1)))
    fitted = plugin.fit(corpus)
    assert list(fitted.models) == ["eo-en"]
    assert "From en to eo the plain model stays: to show" in capsys.readouterr().err
    texts = [turn.text for dialog in dialogs(5, 2) for turn in dialog.turns[::2]]
    found = fitted.nbest([*map(cipher, texts)], "eo", "en", 1)
    assert sum(each[0].text == text for each, text in zip(found, texts, strict=True)) > 10


def test_the_users_own_pairs_are_trained_on(plugin):
    pairs = [turn for dialog in dialogs(40, 3) for turn in dialog.turns]
    corpus = replace(CORPUS, train=CORPUS.train[:3], pairs=pairs[:200])
    assert replace(plugin, epochs=30).fit(corpus)


def test_bfloat16_learns_too(plugin, monkeypatch):
    monkeypatch.setattr(finetuning, "_has_bfloat16", lambda torch, device: True)
    assert replace(plugin, epochs=30).fit(CORPUS)


def test_a_killed_run_leaves_the_earlier_model_and_goes_on(plugin, fitted, tmp_path, capsys):
    parts = {"train": CORPUS.train, "dev": CORPUS.dev, "test": CORPUS.dev[:1]}
    dragoman.run(["experiment=interpreter", "~translator", "k=2", f"out={tmp_path}"], **parts)
    manifest = (tmp_path / "model/manifest.json").read_bytes()
    script = (
        f"import dragoman; from {__name__} import CORPUS, finetuning\n"
        "finetuning.CHECKPOINT_SECONDS = 0.3\n"
        f"dragoman.run({overrides(plugin, tmp_path)}, train=CORPUS.train, dev=CORPUS.dev, "
        "test=CORPUS.dev[:1])"
    )
    with subprocess.Popen([sys.executable, "-c", script]) as process:
        while not any(tmp_path.glob(".checkpoints/*/*/state.pt")):
            assert process.poll() is None
            time.sleep(0.02)
        process.kill()
    assert (tmp_path / "model/manifest.json").read_bytes() == manifest
    assert not any(p.stat().st_mode & 0o077 for p in tmp_path.glob(".checkpoints/*/*/state.pt"))
    assert not (tmp_path / ".checkpoints").stat().st_mode & 0o077

    dragoman.run(overrides(plugin, tmp_path), **parts)
    assert "Going on from a checkpoint" in capsys.readouterr().err
    assert not (tmp_path / ".checkpoints").exists()
    assert weights(dragoman.load(tmp_path / "model").engines.in_domain) == weights(fitted)


def test_two_runs_into_one_folder_fine_tune_once(plugin, tmp_path):
    script = (
        f"import dragoman; from {__name__} import CORPUS\n"
        f"dragoman.run({overrides(plugin, tmp_path)}, train=CORPUS.train, dev=CORPUS.dev, "
        "test=CORPUS.dev[:1])"
    )
    command = [sys.executable, "-c", script]
    runs = [subprocess.Popen(command, stderr=subprocess.PIPE, text=True) for _ in range(2)]
    said = [run.communicate()[1] for run in runs]
    assert [run.returncode for run in runs] == [0, 0]
    assert sorted("Fine-tuning " in each for each in said) == [False, True]
    assert sum("fine-tuned on the same turns, and is kept" in each for each in said) == 1


def test_a_text_is_in_the_domain_if_few_of_its_words_are_new():
    domain = Domain.of(["I would like a large pizza.", "我想要披萨"])
    assert all(
        text in domain for text in ["a PIZZA, I would like", "I would like a calzone", "7", "想要"]
    )
    assert not any(text in domain for text in ["I have a rash.", "我头很痛"])
