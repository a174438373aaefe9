"""Trains the phrasebook of any experiment that needs one, with the earlier model's reviews."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from dragoman.arrays import unit_rows
from dragoman.cache.nbest import cached_nbest
from dragoman.clustering.estimate_k import estimate_k
from dragoman.clustering.pipeline import Pipeline, distance_table, encode, fit_encoder, incompatible
from dragoman.concepts.calibration import HeldOut
from dragoman.concepts.coverage import Coverage
from dragoman.concepts.discover import discover
from dragoman.concepts.encoding import ContentEncoder
from dragoman.concepts.inventory import Inventory
from dragoman.concepts.sharing import added_texts, untranslated
from dragoman.concepts.trained import Concepts, DiscoveredConcepts, train, with_added
from dragoman.concepts.translations import select_translations
from dragoman.corpus.word_counts import WordCounts
from dragoman.data import Utterance
from dragoman.errors import DragomanError
from dragoman.interfaces import Encoder, Translator, Verifier
from dragoman.registry import build
from dragoman.review import phrasebook
from dragoman.review.phrasebook_reader import read_review
from dragoman.review.retraining import kept_reviews
from dragoman.review.state import ReviewState
from dragoman.runtime.model import Model, load
from dragoman.runtime.turn.search import translate_all


@dataclass
class TrainedPhrasebook:
    concepts: Concepts
    held_out: HeldOut
    features: Any  # that were clustered
    workbook: Callable[[], bytes]
    notes: list[str]  # on the reviews


class PhrasebookTrainer:
    """Trains one direction's phrasebook. `two_way` says that the model has the other's too."""

    def __init__(self, config: dict[str, Any], two_way: bool = False) -> None:
        self.config, self.two_way = config, two_way
        self.pipeline = Pipeline.of(config)
        classifier = build("classifier", config["classifier"])
        self._needs_vectors = getattr(classifier, "needs_vectors", False)
        _check(config, self.pipeline, self._needs_vectors)

    def inherit(
        self,
        earlier: Model | None,
        old: Concepts | None,
        corpus: list[Utterance],
        languages: list[str],
        whole: Sequence[Utterance] = (),
    ) -> None:
        """Take over the reviews of `old`, one of `earlier`'s phrasebooks, or refuse the corpus.

        `whole` are the turns that `corpus` has as sentences. A review of one of those stays too.
        """
        self._shared = _shared(self.config, languages[0], required=not self.two_way)
        added = added_texts(self._shared) if self._shared else []
        corpus = [*corpus, *whole, *(Utterance("", text) for text in added)]
        before = [old.found.lang, earlier.other(old.found.lang)] if earlier and old else languages
        self.languages = languages
        self._decisions, self._reviews, self._notes = kept_reviews(old, before, corpus, languages)

    def train(
        self,
        utterances: list[Utterance],
        translator: Translator | None,
        verifier: Verifier,
        word_counts: WordCounts,
    ) -> TrainedPhrasebook:
        config, languages = self.config, self.languages
        inventory, encoder, features = _find(
            utterances,
            languages,
            config,
            self.pipeline,
            translator,
            verifier,
            self._shared,
            self._needs_vectors,
        )
        found = DiscoveredConcepts(languages[0], inventory, encoder, features, word_counts)
        if not self._needs_vectors:
            found = replace(found, encoder=None, vectors=None)
        out = config["out"]
        home = None if out is None else Path(str(out), "model").expanduser().resolve()
        translations = {u.text: u.translation for u in utterances if u.translation}
        work = ReviewState(
            found.inventory, languages, self._decisions, self._reviews, home, translations
        )
        # A sheet that the same corpus gave in another folder is known by this.
        work.record_export(work.decisions.apply(found.inventory))
        notes = self._notes + _take_reviews(config, work, self.two_way)
        concepts, held_out = train(found, work.decisions, work.reviews, config)
        inventory = concepts.matcher.inventory
        origin, problems = work.record_export(inventory), work.problems(inventory)
        vectors = with_added(found, inventory.texts)
        coverage = Coverage.of(concepts.matcher, vectors, len(utterances))
        workbook = partial(phrasebook.write, inventory, origin, languages, problems, coverage)
        features = features[: len(utterances)]
        return TrainedPhrasebook(concepts, held_out, features, workbook, [*notes, str(coverage)])


def _shared(config: dict[str, Any], lang: str, required: bool) -> Concepts | None:
    """Give the concepts in `lang` of the model that `concepts_from` names, if it names one."""
    if not (folder := config.get("concepts_from")):
        return None
    model = load(str(folder))
    if not (found := model.concepts_in(lang)) and (required or not model.phrasebooks):
        raise DragomanError(f"{folder} has no concepts in '{lang}'. Check concepts_from and lang.")
    if found and model.configs["concepts"].get("concepts_from"):
        first = model.configs["concepts"]["concepts_from"]
        raise DragomanError(f"{folder} shares another's concepts. Set concepts_from={first}.")
    return found


def _check(config: dict[str, Any], pipeline: Pipeline, needs_vectors: bool) -> None:
    translates = getattr(pipeline.featurizer, "needs_translator", False)
    vectors = pipeline.featurizer.gives == "vectors"
    lack = "vectors that a stored model can make" if vectors else "vectors"
    why = f"featurizer={config['featurizer']['name']} gives no {lack}"
    if needs_vectors and (not vectors or (translates and config["out"] is not None)):
        raise incompatible(why, "classifier", lambda cls: not getattr(cls, "needs_vectors", False))
    if not vectors and config["k"] == "auto":
        raise DragomanError(f"k=auto needs vectors, and {why}. Give k a number.")
    if translates and not config["translator"]:
        raise incompatible("The featurizer needs n-best lists", "translator", lambda cls: True)
    if not (isinstance(config["coverage"], int | float) and 0 < config["coverage"] <= 1):
        raise DragomanError(f"coverage must be above 0 and at most 1, not {config['coverage']}.")


def _take_reviews(config: dict[str, Any], work: ReviewState, two_way: bool) -> list[str]:
    """Apply the phrasebooks in `out`, then the one asked for, and return notes on the outcome."""
    named = Path(str(config["phrasebook"])).expanduser() if config["phrasebook"] else None
    out = Path(str(config["out"])).expanduser()
    notes = work.merge_folder(out, named, two_way) if work.home else []
    sheet = named and read_review(named)
    if sheet and not (two_way and sheet.translates(*reversed(work.languages))):
        notes += work.merge_file(sheet).lines()
    return notes


def _find(
    utterances: list[Utterance],
    languages: list[str],
    config: dict[str, Any],
    pipeline: Pipeline,
    translator: Translator | None,
    verifier: Verifier,
    shared: Concepts | None,
    needs_vectors: bool,
) -> tuple[Inventory, Encoder, Any]:
    """Discover the concepts. Return them, the encoder, and the features that were clustered."""
    texts, (source, target) = [u.text for u in utterances], languages
    if shared and shared.found.inventory.texts != texts:
        raise DragomanError(
            f"The concepts in {config['concepts_from']} were found in other sentences than this "
            "run's. Train that model on this corpus first, with the same `speaker` and `sentences`."
        )
    texts += added_texts(shared) if shared else []
    pipeline.check_size(len(texts), config["k"], "utterances")
    context = pipeline.context(source, [u.label for u in utterances])
    if translator:
        lists = partial(cached_nbest, translator, source=source, target=target, n=config["nbest"])
        context = replace(context, nbest=lists)
    encoder = fit_encoder(pipeline.featurizer, texts, context)
    if needs_vectors:
        encoder = ContentEncoder(encoder, source)
    encoded = encode(encoder, texts)
    vectors = pipeline.featurizer.gives == "vectors"
    features = unit_rows(encoded) if vectors else distance_table(pipeline.distance, encoded)
    parallel = select_translations(utterances, source, target, verifier)
    if shared:
        inventory = untranslated(shared, parallel)
    else:
        k = estimate_k(features, config["seed"]) if config["k"] == "auto" else config["k"]
        inventory = discover(texts, parallel, features, k, pipeline, context, config["outliers"])
    if translator:
        # A machine cannot tell which of several senses was meant, any more than a count can.
        blank = [
            c for c in inventory.concepts if not c.canonical and inventory.allows(c.wording, c)
        ]
        nbest = partial(cached_nbest, translator, source=source, target=target)
        made = translate_all(
            nbest, verifier, [concept.wording for concept in blank], source, target
        )
        for concept, verified in zip(blank, made, strict=True):
            concept.canonical, concept.by_machine = verified.text, True
            if verified.draft and not verified.text:
                refused = f"Refused: the translator gave {verified.draft!r}. {verified.problem}"
                inventory.problems.setdefault(concept.wording, refused)
    return inventory, encoder, features
