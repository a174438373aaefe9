"""Finds the concepts of a corpus of utterances."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from dragoman.concepts.word_counts import count_words
from dragoman.corpus.dialogs import Source
from dragoman.corpus.summary import announce
from dragoman.corpus.utterances import load_utterances
from dragoman.data import Dialog, Turn, Utterance
from dragoman.experiments.phrasebooks import PhrasebookTrainer
from dragoman.experiments.run import Part, Run
from dragoman.review import phrasebook
from dragoman.runtime.model import Model


class UtteranceRun(Run):
    """An experiment on utterances."""

    def __init__(
        self, config: dict[str, Any], sources: Mapping[str, Source], earlier: Model | None
    ) -> None:
        super().__init__(config, sources, earlier)
        self.trainer = PhrasebookTrainer(config)
        self.corpus = corpus = load_utterances(config, sources)
        self.summary, self.data = corpus.summary, dict(corpus.sampled)
        announce(self.summary)
        stored = config | {"out": None, "translation_lang": corpus.languages[1]}
        self.model = Model(corpus.languages, {"concepts": stored})

    def as_dialogs(self, utterances: list[Utterance]) -> list[Dialog]:
        lang = self.model.lang
        return [Dialog(u.id, (Turn(u.text, None, lang, u.translation),)) for u in utterances]

    def learning_dialogs(self) -> tuple[list[Dialog], list[Dialog]]:
        parts = self.corpus.sampled
        return self.as_dialogs(parts["train"]), self.as_dialogs(parts.get("dev", []))


class ConceptTraining(Part):
    """Clusters the utterances into a phrasebook, and trains its classifier."""

    def __init__(self, run: UtteranceRun) -> None:
        self.run, earlier = run, run.earlier
        old = earlier.concepts if earlier else None
        run.trainer.inherit(earlier, old, run.corpus.parts["train"], run.model.languages)

    def train(self) -> None:
        run, corpus = self.run, self.run.corpus
        engines = run.condition().engines
        translator = engines.of("translator")[0].engine if run.config["translator"] else None
        if translator and hasattr(translator, "align"):
            translator.align([utterance.text for utterance in corpus.parts["train"]])
        counts = count_words(run.config, run.sources, corpus.given)
        self.trained = run.trainer.train(
            corpus.sampled["train"], translator, engines.verifier, counts
        )
        run.model.concepts = self.trained.concepts
        run.notes += self.trained.notes
        run.extras[phrasebook.FILE] = self.trained.workbook
