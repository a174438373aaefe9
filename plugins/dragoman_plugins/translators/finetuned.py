"""A pretrained translator that is fine-tuned on the corpus's parallel turns."""

from __future__ import annotations

import hashlib
import json
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from dragoman import hub
from dragoman.data import Dialog
from dragoman.errors import DragomanError, UnsupportedLanguage
from dragoman.interfaces import TrainingCorpus
from dragoman.languages import name_of
from dragoman.progress import tell
from dragoman.stage_cache import stage
from dragoman_plugins.translators import pretrained
from dragoman_plugins.translators.conventions import parsed
from dragoman_plugins.translators.domain import MAX_OOV_RATE, Domain
from dragoman_plugins.translators.finetuning import Example, Schedule, TooLarge, finetune
from dragoman_plugins.translators.in_domain import InDomain, TunedModel
from dragoman_plugins.translators.neural import AUTO, Neural, direction_of
from dragoman_plugins.translators.seq2seq import END, Codec

MIN_PAIRS = 100  # distinct parallel turns, to be worth a training
MIN_DEV_PAIRS, MAX_DEV_PAIRS = 20, 200  # in a direction, to compare with the plain model
HELD_OUT_EVERY = 10  # dialogs, if the dev dialogs have too few parallel turns
T5_LEARNING_RATE, OTHER_LEARNING_RATE = 3e-3, 5e-4

Direction = tuple[str, str]


class Pair(NamedTuple):
    source: str
    target: str
    spoken: bool  # whether the source is the original, and not the translation


@dataclass
class Finetuned(Neural):
    """`neural`, with its models fine-tuned on the corpus, where that beats them on dev."""

    minutes: float = 20.0  # the most that training takes, for both directions together
    epochs: int = 4  # the most passes; after the first, only in the direction that was spoken
    learning_rate: float | None = None  # relative to each tensor's size; null is the family's
    # The share of a turn's words that may be new to the corpus. With more, the plain model leads.
    max_oov_rate: float = MAX_OOV_RATE

    def __post_init__(self) -> None:
        super().__post_init__()
        if not (self.minutes > 0 and self.epochs > 0):
            raise ValueError("minutes and epochs must be above 0; translator=neural trains nothing")
        if self.learning_rate is not None and not self.learning_rate > 0:
            raise ValueError("learning_rate must be above 0")

    def _takes_default(self, source: str, target: str) -> bool:
        """A model that is named for one direction leaves the other to the default."""
        try:
            return self.model == AUTO or not self._conventions(self.model).prompt(source, target)
        except UnsupportedLanguage:
            return True

    def fit(self, corpus: TrainingCorpus) -> InDomain | None:
        """Fine-tune, and keep each direction in which the result beats the plain model."""
        train, dev = corpus.train, corpus.dev
        if len(_pairs(dev, corpus.languages[0])) < MIN_DEV_PAIRS:
            dev = [*dev, *train[::HELD_OUT_EVERY]]
            train = [dialog for n, dialog in enumerate(train) if n % HELD_OUT_EVERY]
        if len(corpus.languages) != 2 or len(_pairs(train, corpus.languages[0])) < MIN_PAIRS:
            tell(f"The translator is not fine-tuned: that takes {MIN_PAIRS} parallel turns.")
            return None
        a, b = corpus.languages
        pairs = {direction: _pairs(train, direction[0]) for direction in [(a, b), (b, a)]}
        domains = {d: Domain.of((p.source for p in pairs[d]), self.max_oov_rate) for d in pairs}
        unseen = {d: _unseen(dev, d, pairs[d], domains[d]) for d in pairs}
        if max(map(len, unseen.values())) < MIN_DEV_PAIRS:
            tell(
                f"The translator is not fine-tuned: to show a gain takes {MIN_DEV_PAIRS} dev turns "
                "that are new, but mostly in words that the training turns have."
            )
            return None
        bases = self._bases(list(pairs))
        schedule = Schedule(self.minutes / max(len(bases), 1), self.epochs, 0, corpus.seed)
        recipe = _digest(bases, pairs, dev, schedule, self.learning_rate, self.length_penalty)
        if isinstance(old := corpus.earlier, InDomain) and old.is_from(recipe, self.max_oov_rate):
            tell("The earlier model's translator was fine-tuned on the same turns, and is kept.")
            return old
        fitted = InDomain({}, {}, self.length_penalty, recipe)
        with tempfile.TemporaryDirectory() as scratch:
            for base, directions in bases.items():
                ours = {direction: pairs[direction] for direction in directions}
                folder = (corpus.checkpoints or Path(scratch)) / _digest(base, recipe)
                try:
                    model = self.train(base, ours, schedule, folder)
                except TooLarge as error:
                    tell(f"{base} is not fine-tuned. {error}")
                    continue
                for direction in directions:
                    name = direction_of(*direction)
                    trial = replace(fitted, models={name: model})
                    if self._beats_plain(trial, direction, unseen[direction]):
                        fitted.models[name], fitted.domains[name] = model, domains[direction]
        return fitted if fitted.models else None

    def train(
        self, base: str, pairs: dict[Direction, list[Pair]], schedule: Schedule, folder: Path
    ) -> TunedModel:
        """Fine-tune one model on the pairs of one direction, or of both."""
        settings = pretrained.settings_of(base)
        family = Codec(base, settings).conventions.family
        if family == "t5":  # it can learn any prefix, and a short one saves a tenth of the work
            tasks = {
                f"translation_{direction_of(*d).replace('-', '_to_')}": {
                    "prefix": f"{name_of(d[1])}:"
                }
                for d in pairs
            }
            config = parsed(settings, "config.json") | {"task_specific_params": tasks}
            settings["config.json"] = json.dumps(config).encode()
        codec = Codec(base, settings)
        examples = [e for direction in pairs for e in _examples(codec, direction, pairs[direction])]
        if not examples:
            raise DragomanError(
                f"{base} can read none of the parallel turns. Check the corpus's languages."
            )
        rate = self.learning_rate or (T5_LEARNING_RATE if family == "t5" else OTHER_LEARNING_RATE)
        training = _Training(Neural(base), examples, replace(schedule, learning_rate=rate))
        training.settings, training.folder = settings, folder
        return training.run()

    def _bases(self, directions: list[Direction]) -> dict[str, list[Direction]]:
        """Choose the models to start from, each with the directions that it is to learn."""
        plain = {}
        for direction in directions:
            try:
                plain[direction] = self.model_for(*direction)
            except UnsupportedLanguage as error:
                tell(f"One direction is not fine-tuned. {error}")
        named = {*self.models.values(), self.model}
        small = [
            name
            for name in plain.values()
            if name.partition("@")[0] != pretrained.FLAN_T5
            and self._conventions(name).family == "t5"
        ]
        bases: dict[str, list[Direction]] = {}
        for direction, name in plain.items():
            # In the same time, t5-small learns the other direction better than FLAN-T5 does.
            if small and name not in named and name.partition("@")[0] == pretrained.FLAN_T5:
                name = small[0]
            if Path(name, "model.bin").expanduser().is_file() or (
                "model_type" not in self._conventions(name).config
            ):
                tell(f"{name} is not fine-tuned: CTranslate2's format cannot be trained.")
            else:
                bases.setdefault(hub.pinned(name), []).append(direction)
        return bases

    def _beats_plain(self, tuned: InDomain, direction: Direction, dev: list[Pair]) -> bool:
        """Tell whether its BLEU is as high, and its mean chrF higher by over a standard error."""
        from sacrebleu import BLEU, CHRF

        dev, name = dev[:MAX_DEV_PAIRS], " to ".join(direction)
        if len(dev) < MIN_DEV_PAIRS:
            tell(f"From {name} the plain model stays: too few dev turns can show a gain.")
            return False
        sources, references = [p.source for p in dev], [p.target for p in dev]
        bleu, chrf = [], []
        for translator in tuned, self:
            lists = translator.nbest(sources, *direction, 1)
            texts = [found[0].text if found else "" for found in lists]
            scored = zip(texts, references, strict=True)
            chrf.append(np.array([CHRF().sentence_score(t, [r]).score for t, r in scored]))
            bleu.append(BLEU(tokenize="intl").corpus_score(texts, [references]).score)
        gain = chrf[0] - chrf[1]
        wins = bool(bleu[0] >= bleu[1] and gain.mean() > gain.std(ddof=1) / np.sqrt(len(dev)))
        tell(
            f"From {name} the {'fine-tuned model is kept' if wins else 'plain model stays'}: on "
            f"{len(dev)} dev turns, fine-tuning takes chrF from {chrf[1].mean():.1f} to "
            f"{chrf[0].mean():.1f}."
        )
        return wins


@dataclass
class _Training:
    """One fine-tuning. A sweep's jobs share it if they agree in the first three fields."""

    base: Neural  # as a plugin, so that the key covers the files of a model in a folder
    examples: list[Example]
    schedule: Schedule
    settings: dict[str, bytes] = field(init=False)  # the files of its config and its tokenizer
    folder: Path = field(init=False)  # for its checkpoints

    @stage
    def run(self) -> TunedModel:
        name = self.base.model
        tell(
            f"Fine-tuning {name} on {len(self.examples):,} sentence pairs, for at most "
            f"{self.schedule.minutes:g} minutes."
        )
        self.folder.mkdir(0o700, parents=True, exist_ok=True)
        converted = finetune(hub.fetch_weights(name), self.examples, self.schedule, self.folder)
        return TunedModel.of(name, self.settings, converted)


def _pairs(dialogs: Sequence[Dialog], source: str) -> list[Pair]:
    """List the distinct parallel turns in one direction, whichever way each was spoken."""
    spoken: dict[tuple[str, str], bool] = {}
    for turn in (turn for dialog in dialogs for turn in dialog.turns):
        if turn.text and turn.translation:
            forward = turn.lang == source
            key = (turn.text, turn.translation) if forward else (turn.translation, turn.text)
            spoken[key] = spoken.get(key, False) or forward
    return [Pair(*key, forward) for key, forward in spoken.items()]


def _unseen(
    dev: Sequence[Dialog], direction: Direction, train: list[Pair], domain: Domain
) -> list[Pair]:
    """List the dev pairs in the domain that training lacks, those spoken that way first."""
    seen = {pair.source for pair in train}
    new = [p for p in _pairs(dev, direction[0]) if p.source not in seen and p.source in domain]
    order = np.random.default_rng(0).permutation(len(new))
    return sorted((new[n] for n in order), key=lambda pair: not pair.spoken)


def _examples(codec: Codec, direction: Direction, pairs: list[Pair]) -> Iterator[Example]:
    prompt = codec.conventions.prompt(*direction)
    prefix, is_spoken = codec.prefix(prompt), any(pair.spoken for pair in pairs)
    for pair in pairs:
        source, target = codec.encode(pair.source), codec.encode(pair.target, is_target=True)
        if source and target:
            repeated = pair.spoken or not is_spoken
            yield Example((*prefix, *source, END), (*prompt.target, *target, END), repeated)


def _digest(*values: object) -> str:
    return hashlib.sha256(ascii(values).encode()).hexdigest()[:16]
