"""A pretrained translator that is fine-tuned on the corpus, with or without its translations."""

from __future__ import annotations

import hashlib
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from dragoman import hub
from dragoman.data import Dialog
from dragoman.errors import DragomanError, UnsupportedLanguage
from dragoman.interfaces import TrainingCorpus
from dragoman.progress import tell
from dragoman.stage_cache import stage
from dragoman_plugins.translators import pretrained
from dragoman_plugins.translators.domain import MAX_OOV_RATE, Domain
from dragoman_plugins.translators.finetuning import Example, Schedule, TooLarge, finetune
from dragoman_plugins.translators.in_domain import InDomain, TunedModel
from dragoman_plugins.translators.judging import MAX_DEV_PAIRS, MIN_DEV_PAIRS, judged, unseen
from dragoman_plugins.translators.neural import AUTO, Neural, direction_of
from dragoman_plugins.translators.seq2seq import END, Codec
from dragoman_plugins.translators.training_pairs import (
    Direction,
    Pair,
    real_pairs,
    synthetic_pairs,
    untranslated,
)

MIN_PAIRS = 100  # distinct sentence pairs, to be worth a training
MIN_MONOLINGUAL = 500  # distinct sentences, to be worth translating for a training
HELD_OUT_EVERY = 10  # dialogs, if the dev dialogs have too little
T5_LEARNING_RATE, OTHER_LEARNING_RATE = 3e-3, 5e-4

ByDirection = dict[Direction, list[Pair]]


@dataclass
class Finetuned(Neural):
    """`neural`, with its models fine-tuned on the corpus, where that beats them on dev."""

    steps: int | None = None  # the most for a direction; null gives a smaller model more
    minutes: float | None = None  # a limit for all training, with which a slow machine learns less
    epochs: int = 4  # the most passes; after the first, only in the direction that was spoken
    learning_rate: float | None = None  # relative to each tensor's size; null is the family's
    # With a larger share of words that the corpus lacks, the plain model leads, unless dev differs.
    max_oov_rate: float = MAX_OOV_RATE
    synthetic: int = 6000  # MT of untranslated sentences fills the pairs up to so many; 0 never

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in "steps", "minutes", "epochs", "learning_rate":
            if (value := getattr(self, name)) is not None and not value > 0:
                raise ValueError(f"{name} must be above 0; translator=neural trains nothing")

    def _takes_default(self, source: str, target: str) -> bool:
        """A model that is named for one direction leaves the other to the default."""
        try:
            return self.model == AUTO or not self._conventions(self.model).prompt(source, target)
        except UnsupportedLanguage:
            return True

    def fit(self, corpus: TrainingCorpus) -> InDomain | None:
        """Fine-tune, and keep each direction in which the result beats the plain model."""
        if len(corpus.languages) != 2:
            return None
        a, b = corpus.languages
        train, dev = _split(corpus)
        turns = [(t.text, t.lang, t.translation) for d in (*train, *dev) for t in d.turns]
        settings = self.steps, self.minutes, self.epochs, self.learning_rate, self.synthetic
        bases = self._bases([(a, b), (b, a)]) if _has_enough(train, a, b) else {}
        training = _digest(bases, turns, len(dev), settings, self.length_penalty, corpus.seed)
        recipe = _digest(training, self.max_oov_rate)
        if isinstance(old := corpus.earlier, InDomain) and old.recipe == recipe:
            tell("The earlier model's translator was fine-tuned on the same turns, and is kept.")
            return old
        if not bases:
            return None
        pairs, tests = self._pairs(train, dev, (a, b), corpus.seed)
        domains = {d: Domain.of((p.source for p in pairs[d]), self.max_oov_rate) for d in pairs}
        tests = {d: unseen(tests[d], pairs[d], domains[d]) for d in pairs}
        bases = _worth_training(bases, pairs, tests, domains)
        fitted, count = InDomain({}, {}, self.length_penalty, recipe), sum(map(len, bases.values()))
        with tempfile.TemporaryDirectory() as scratch:
            for base, directions in bases.items():
                minutes = self.minutes and self.minutes * len(directions) / count
                schedule = Schedule(len(directions), self.steps, minutes, self.epochs, corpus.seed)
                folder = (corpus.checkpoints or Path(scratch)) / _digest(base, training)
                try:
                    model = self.train(base, {d: pairs[d] for d in directions}, schedule, folder)
                except TooLarge as error:
                    tell(f"{base} is not fine-tuned. {error}")
                    continue
                for direction in directions:
                    name = direction_of(*direction)
                    trial = replace(fitted, models={name: model})
                    if kept := judged(trial, self, direction, tests[direction], domains[direction]):
                        fitted.models[name], fitted.domains[name] = model, kept
        return fitted if fitted.models else None

    def _pairs(
        self, train: list[Dialog], dev: list[Dialog], languages: Direction, seed: int
    ) -> tuple[ByDirection, ByDirection]:
        """Give the pairs to train on, and those to judge by, whose targets are all people's."""
        directions = languages, languages[::-1]
        pairs, tests = ({d: real_pairs(part, d) for d in directions} for part in (train, dev))
        room = max(self.synthetic - len(pairs[languages]), 0)
        has_real_tests = len(tests[languages]) >= MAX_DEV_PAIRS
        for direction in directions:
            texts, back = untranslated(train, direction[0], seed)[:room], direction[::-1]
            if len(texts) < MIN_MONOLINGUAL:
                continue
            made = synthetic_pairs(self, texts, direction)
            pairs[direction] += made
            pairs[back] += map(Pair.reversed, made)
            if not has_real_tests:
                known, held_out = set(texts), untranslated(dev, direction[0], seed)
                new = [text for text in held_out if text not in known][: 2 * MAX_DEV_PAIRS]
                tests[back] += map(Pair.reversed, synthetic_pairs(self, new, direction))
        return pairs, tests

    def train(self, base: str, pairs: ByDirection, schedule: Schedule, folder: Path) -> TunedModel:
        """Fine-tune one model on the pairs of one direction, or of both."""
        settings = pretrained.settings_of(base)
        codec = Codec(base, settings)
        examples = [e for direction in pairs for e in _examples(codec, direction, pairs[direction])]
        if not examples:
            raise DragomanError(
                f"{base} can read none of the corpus's turns. Check the corpus's languages."
            )
        usual = T5_LEARNING_RATE if codec.conventions.family == "t5" else OTHER_LEARNING_RATE
        schedule = replace(schedule, learning_rate=self.learning_rate or usual)
        training = _Training(Neural(base), examples, schedule)
        training.settings, training.folder = settings, folder
        return training.run()

    def _bases(self, directions: list[Direction]) -> dict[str, list[Direction]]:
        """Give the plain models that can be trained, each with its directions."""
        bases: dict[str, list[Direction]] = {}
        for direction in directions:
            try:
                name = self.model_for(*direction)
            except UnsupportedLanguage as error:
                tell(f"One direction is not fine-tuned. {error}")
                continue
            if Path(name, "model.bin").expanduser().is_file() or (
                "model_type" not in self._conventions(name).config
            ):
                tell(f"{name} is not fine-tuned: CTranslate2's format cannot be trained.")
            else:
                bases.setdefault(hub.pinned(name), []).append(direction)
        return bases


def _split(corpus: TrainingCorpus) -> tuple[list[Dialog], list[Dialog]]:
    """Give the dialogs to train on and to judge by. Each of the user's own pairs counts as one."""
    own = [Dialog(str(number), (pair,)) for number, pair in enumerate(corpus.pairs)]
    train, dev, (a, b) = [*corpus.train, *own], list(corpus.dev), corpus.languages
    if len(real_pairs(dev, (a, b))) < MIN_DEV_PAIRS:
        dev += train[::HELD_OUT_EVERY]
        del train[::HELD_OUT_EVERY]
    return train, dev


def _has_enough(train: Sequence[Dialog], a: str, b: str) -> bool:
    most = max(len(untranslated(train, lang, 0)) for lang in (a, b))
    if most < MIN_MONOLINGUAL and len(real_pairs(train, (a, b))) < MIN_PAIRS:
        tell(
            f"The translator is not fine-tuned: that takes {MIN_PAIRS} translated sentences, or "
            f"{MIN_MONOLINGUAL} in one language."
        )
        return False
    return True


def _worth_training(
    bases: dict[str, list[Direction]],
    pairs: ByDirection,
    tests: ByDirection,
    domains: dict[Direction, Domain],
) -> dict[str, list[Direction]]:
    """Leave out the directions in which no gain could be shown."""
    kept: dict[str, list[Direction]] = {}
    for base, directions in bases.items():
        for each in directions:
            inside = sum(pair.source in domains[each] for pair in tests[each])
            if len(pairs[each]) >= MIN_PAIRS and inside >= MIN_DEV_PAIRS:
                kept.setdefault(base, []).append(each)
            else:
                tell(
                    f"From {' to '.join(each)} the plain model stays: to show a gain takes "
                    f"{MIN_DEV_PAIRS} new dev sentences with a person's {each[1]}, mostly in words "
                    "that the training turns have."
                )
    return kept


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
        tell(f"Fine-tuning {name}, with {len(self.examples):,} sentence pairs.")
        self.folder.mkdir(0o700, parents=True, exist_ok=True)
        converted = finetune(hub.fetch_weights(name), self.examples, self.schedule, self.folder)
        return TunedModel.of(name, self.settings, converted)


def _examples(codec: Codec, direction: Direction, pairs: list[Pair]) -> Iterator[Example]:
    prompt = codec.conventions.prompt(*direction)
    prefix, best = codec.prefix(prompt), min(pair.origin for pair in pairs)
    for pair in pairs:
        source, target = codec.encode(pair.source), codec.encode(pair.target, is_target=True)
        if source and target:
            rank = int(pair.origin - best)
            yield Example((*prefix, *source, END), (*prompt.target, *target, END), rank)


def _digest(*values: object) -> str:
    return hashlib.sha256(ascii(values).encode()).hexdigest()[:16]
