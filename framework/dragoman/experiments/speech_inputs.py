"""Gathers what an experiment hears: the corpus's lists, or audio, or else the reference text."""

from __future__ import annotations

import random
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from dragoman.corpus.dialogs import Corpus
from dragoman.corpus.moses import read_nbest
from dragoman.data import Dialog
from dragoman.errors import DragomanError, unknown
from dragoman.evaluation.recordings import Noise, Recordings
from dragoman.evaluation.replay import Inputs
from dragoman.experiments.languages import has_lists
from dragoman.experiments.run import DialogRun
from dragoman.registry import build

BABBLE_TURNS = 30
MAX_LISTS = 30_000  # to train on; and a fifth as many to tune on
RECORDED_DIALOGS = 30  # the most that an interpreter recognises, for tuning and for testing


@dataclass
class SpeechInputs:
    """The dev and test inputs of the `speech` measure, in the run's first language."""

    dev: Inputs
    test: Inputs
    translates: bool  # whether there is a translator, and references to tune and to score it by

    @classmethod
    def of(cls, run: DialogRun) -> SpeechInputs:
        config, lang = run.config, run.model.lang
        corpus = _with_listed_files(run, lang)
        dev, test = (Inputs(d, [lang]) for d in (corpus.dev[: config["dev_dialogs"]], corpus.test))
        typed_dev = Inputs(run.corpus.dev[: config["dev_dialogs"]], [lang])
        noise = _noise(run, lang)
        if has_lists(corpus.test, lang):
            if noise:
                raise DragomanError(
                    "snr adds noise to audio, and these turns have lists. Leave it out."
                )
            dev, test = dev_lists(corpus, lang), Inputs.of_lists(corpus.test, lang)
        else:
            _check_unlisted(run, {"dev": dev, "test": test}, corpus)
            if config.get("recognizer"):
                dev, test = _spoken(run, dev, noise, True), _spoken(run, test, noise, False)
        has_references = _has_references(typed_dev) and _has_references(test)
        return cls(dev, test, bool(config["translator"]) and has_references)


def dev_lists(corpus: Corpus, lang: str) -> Inputs:
    return first_lists(corpus.dev, lang, MAX_LISTS // 5)


def first_lists(dialogs: Iterable[Dialog], lang: str, lists: int) -> Inputs:
    """Take the dialogs that have lists in a language, until there are this many lists."""
    taken = []
    for dialog in dialogs:
        count = sum(turn.nbest is not None and turn.lang == lang for turn in dialog.turns)
        if count and lists > 0:
            taken.append(dialog)
            lists -= count
    return Inputs.of_lists(taken, lang)


def recorded(dialogs: Iterable[Dialog], lang: str) -> Inputs | None:
    """Take the first dialogs whose turns in a language all have audio, if there are any."""
    own = ((dialog, [turn for turn in dialog.turns if turn.lang == lang]) for dialog in dialogs)
    whole = [(d, turns) for d, turns in own if turns and all(turn.audio for turn in turns)]
    if not (whole := whole[:RECORDED_DIALOGS]):
        return None
    recordings = Recordings.of([turn for _, turns in whole for turn in turns])
    return Inputs([dialog for dialog, _ in whole], [lang], "audio", recordings=recordings)


def _has_references(inputs: Inputs) -> bool:
    return any(each.turn.translation for played in inputs.turns.values() for each in played)


def _check_unlisted(run: DialogRun, parts: dict[str, Inputs], corpus: Corpus) -> None:
    config, lang = run.config, run.model.lang
    has_audio = any(turn.audio for dialog in corpus.test for turn in dialog.turns)
    if has_lists([*corpus.train, *corpus.dev], lang) and not has_audio:
        raise DragomanError(
            f"Turns in '{lang}' have \"nbest\", but no test turn has. Give the test dialogs their "
            "lists too, or leave corpus.test out to hold some out."
        )
    for part, inputs in parts.items():
        if not inputs.turns[lang]:
            raise DragomanError(
                f"No {part} turn is spoken in '{lang}'. Give more dialogs, or set lang."
            )
        if not (config.get("recognizer") or (config["translator"] and _has_references(inputs))):
            raise DragomanError("With no recogniser, there must be a translator and translations.")


def _spoken(run: DialogRun, inputs: Inputs, noise: Noise | None, is_dev: bool) -> Inputs:
    """Give each turn its audio, or else a synthetic voice: the last to tune, others to test."""
    [(lang, played)] = inputs.turns.items()
    turns = [each.turn for each in played]
    voices: list[str] = []
    synthesizer = run.config.get("synthesizer") and build("synthesizer", run.config["synthesizer"])
    if not all(turn.audio for turn in turns):
        if len(voices := synthesizer.voices(lang) if synthesizer else []) < 2:
            raise DragomanError(
                f"Turns without audio need a synthesizer with two voices for '{lang}', so that "
                "testing uses none that tuning did."
            )
        voices = voices[-1:] if is_dev else voices[:-1]
    noise = noise and replace(noise, seed=[run.seed, is_dev])
    recordings = Recordings.of(turns, synthesizer, voices, run.pipeline.tokenizer_for(lang), noise)
    return replace(inputs, form="audio", recordings=recordings)


def _with_listed_files(run: DialogRun, lang: str) -> Corpus:
    """Put the lists of `lists.dev` and `lists.test` on the corpus's turns."""
    files, corpus = run.config["lists"], run.corpus
    if bool(files["dev"]) != bool(files["test"]):
        raise DragomanError("Give both lists.dev and lists.test: weights are tuned on the first.")
    if not files["dev"]:
        return corpus
    dev = _with_moses_lists(corpus.dev, lang, Path(str(files["dev"])).expanduser())
    test = _with_moses_lists(corpus.test, lang, Path(str(files["test"])).expanduser())
    # A file may cover only the first dev dialogs.
    covered = max((n for n, d in enumerate(dev, 1) if any(t.nbest for t in d.turns)), default=0)
    return replace(corpus, dev=dev[:covered], test=test)


def _with_moses_lists(dialogs: list[Dialog], lang: str, path: Path) -> list[Dialog]:
    """Give the turns in `lang` the lists of a Moses file, whose ids count those turns from 0."""
    count = sum(turn.lang == lang for dialog in dialogs for turn in dialog.turns)
    lists = read_nbest(path, count, f"what is spoken in '{lang}' in that part")
    each = (tuple(lists.get(number, ())) for number in range(count))

    def with_lists(dialog: Dialog) -> Dialog:
        turns = (replace(t, nbest=next(each)) if t.lang == lang else t for t in dialog.turns)
        return replace(dialog, turns=tuple(turns))

    return [with_lists(dialog) for dialog in dialogs]


def _noise(run: DialogRun, lang: str) -> Noise | None:
    config = run.config
    if (snr := config.get("snr")) is None:
        return None
    if not (type(snr) in (int, float) and abs(snr) <= 100):
        raise DragomanError(f"snr must be decibels from -100 to 100, as snr=10, not '{snr}'.")
    if config["noise"] not in ("babble", "white"):
        raise unknown("noise", str(config["noise"]), ["babble", "white"])
    if config["noise"] == "white":
        return Noise(snr, [run.seed])
    texts = [
        t.text for dialog in run.corpus.train for t in dialog.turns if t.lang == lang and t.text
    ]
    if not texts:
        raise DragomanError(f"Babble needs training turns in '{lang}'. Or set noise=white.")
    talk = random.Random(run.seed).sample(texts, min(BABBLE_TURNS, len(texts)))
    return Noise(snr, [run.seed], talk)
