"""Updates the model in `out` with a run's: what is kept of it, and when the run is refused."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dragoman.concepts.inventory import is_same_corpus, sentence_key
from dragoman.corpus.dialogs import DEMO, Source, load_dialogs, uses_demo
from dragoman.corpus.formats import read_items
from dragoman.corpus.languages import agree, with_target
from dragoman.corpus.utterances import load_utterances
from dragoman.errors import DragomanError
from dragoman.experiments import Interpreter, task_of
from dragoman.experiments.kept_settings import keep_settings
from dragoman.experiments.result import Result
from dragoman.languages import sentences
from dragoman.languages.tags import UNDETERMINED
from dragoman.progress import tell
from dragoman.runtime.model import Model

HALVES = {"dialog_lm": "dialog LMs", "concepts": "concepts"}


@dataclass
class ModelUpdate:
    """One run, which trains one half of a model (its dialog LMs or its concepts), or both."""

    config: dict[str, Any]
    sources: Mapping[str, Source]

    def __post_init__(self) -> None:
        self.half, self.other = HALVES
        self.trains_both = isinstance(task_of(self.config), Interpreter)
        if task_of(self.config).items == "utterances":
            self.half, self.other = self.other, self.half

    def train(self, earlier: Model | None) -> Result:
        """Run the experiment, and the other half's too if that holds erased text."""
        corpus, stale = self._corpus(), False
        if earlier:
            self._check_replaceable(earlier)
        if earlier and self.other in earlier.configs and not self.trains_both:
            languages, texts = self._read()
            self._fits(languages, earlier)
            if earlier.concepts and earlier.configs["concepts"].get("sentences"):
                texts += [s for text in texts for s in sentences(text, earlier.concepts.found.lang)]
            shared = _corpus_of(earlier, self.other)
            if corpus and shared and shared == _corpus_of(earlier, self.half) != "demo":
                assert earlier.concepts
                if is_same_corpus(earlier.concepts.found.inventory.texts, texts):
                    corpus, stale = shared, not _holds_only(earlier, texts)
        result = _run(self.config, self.sources, earlier)
        result.model.corpora = dict.fromkeys(HALVES if self.trains_both else [self.half], corpus)
        if earlier and stale:
            self._train_other(result, earlier)
        return result

    def join(self, result: Result, earlier: Model | None) -> None:
        """Give the result's model the other half of `earlier`, which may be new since `train`."""
        if not earlier:
            return
        self._check_replaceable(earlier)
        if earlier.glossary and not result.model.glossary:
            result.notes.append("The earlier model had a glossary, and this one has none.")
        result.notes += keep_settings(result.model, earlier)
        if self.other in result.model.configs or self.other not in earlier.configs:
            return
        name = HALVES[self.other]
        if not self._fits(_languages(result.model, self.half), earlier):
            result.notes.append(f"The demo's {name} are in other languages, and were not kept.")
            return
        earlier.corpora = {self.other: _corpus_of(earlier, self.other)} | earlier.corpora
        result.model = result.model.beside(earlier)
        result.notes.append(
            f"The model holds both dialog LMs and concepts: this run kept the {name}. They still "
            "hold the text that they were trained on, so to erase someone, train them again too."
        )

    def _corpus(self) -> str:
        """Identify this run's training data, for `Model.corpora`."""
        if uses_demo(self.config, self.sources):
            return "demo"
        return _name_of(self.sources.get("train", self.config["corpus"]["train"]))

    def _read(self) -> tuple[list[str], list[str]]:
        """Read the corpus's languages, and all its texts and translations."""
        rows: Sequence[Any]
        if self.half == "concepts":
            utterances = load_utterances(self.config, self.sources)
            rows, languages = utterances.given, utterances.languages
        else:
            corpus = load_dialogs(self.config, self.sources)
            rows = [turn for dialog in corpus.given for turn in dialog.turns]
            languages = with_target(corpus.languages, self.config["translation_lang"])
        return languages, [text for row in rows for text in (row.text, row.translation) if text]

    def _check_replaceable(self, earlier: Model) -> None:
        if earlier.memory and not self.trains_both:
            raise DragomanError(
                f"{self.config['out']} holds an interpreter, whose parts are tuned together. Add "
                "experiment=interpreter, which keeps its fine-tuning if the corpus is the same, "
                "or give this run another `out`."
            )
        halves = HALVES.keys() & earlier.configs.keys()
        if self._corpus() == "demo" and any(_corpus_of(earlier, h) != "demo" for h in halves):
            raise DragomanError(
                f"With no corpus this run trains on the demo, and {self.config['out']} holds a "
                "model of your own data. Add corpus.train=FILE, or give the demo another `out`."
            )

    def _fits(self, languages: list[str], earlier: Model) -> bool:
        """Check that the halves' languages agree. If not, the demo's is dropped; others raise."""
        halves = {self.half: languages, self.other: _languages(earlier, self.other)}
        known = {h: [tag for tag in tags if tag != UNDETERMINED] for h, tags in halves.items()}
        lms = known["dialog_lm"]
        new = [tag for tag in known["concepts"] if not any(agree(tag, other) for other in lms)]
        if not new or len(lms) + len(new) <= 2:
            return True
        reviewed = self.other == "concepts" and earlier.concepts and earlier.concepts.reviews
        if _corpus_of(earlier, self.other) == "demo" and not reviewed:
            return False
        raise DragomanError(
            f"The model in {self.config['out']} has {HALVES[self.other]} in "
            f"{' and '.join(known[self.other])}, and this corpus is in "
            f"{' and '.join(known[self.half])}. One model serves one pair of languages. Nothing "
            "was changed. Give this run another `out`, or delete that folder to start afresh."
        )

    def _train_other(self, result: Result, earlier: Model) -> None:
        """Retrain the other half, with its own settings, on this run's training file."""
        name, config = HALVES[self.other], earlier.configs[self.other]
        tell(f"The model's {name} hold text that has left the corpus. Training them again too.")
        source = str(self.sources.get("train", self.config["corpus"]["train"]))
        config = config | {"corpus": config["corpus"] | {"train": source}, "phrasebook": None}
        task = "concepts" if self.other == "concepts" else config["task"]
        try:
            other = _run(config | {"task": task, "out": self.config["out"]}, {}, earlier)
        except DragomanError as error:
            result.notes.append(
                f"The {name} still hold text that this corpus lacks, as they could not be trained "
                f"on it. {error}"
            )
            return
        other.model.corpora = {self.other: result.model.corpora[self.half]}
        result.model = result.model.beside(other.model)
        result.extras |= other.extras
        result.notes.append(
            f"The {name} held text that has left the corpus, and were trained again."
        )
        result.notes += other.notes if self.other == "concepts" else []


def _run(config: dict[str, Any], sources: Mapping[str, Source], earlier: Model | None) -> Result:
    result = task_of(config).run(config, sources, earlier)
    if not isinstance(result, Result):
        raise DragomanError(f"experiment={config['task']} must give a Result, and gave none.")
    return result


def _name_of(source: object) -> str:
    """Hash a file's path, which may hold a person's name. Empty for any other source."""
    if not (source and isinstance(source, str | Path)):
        return ""
    return hashlib.sha256(os.fsencode(Path(source).expanduser().resolve())).hexdigest()[:12]


def _corpus_of(model: Model, half: str) -> str:
    if half in model.corpora or half not in model.configs:
        return model.corpora.get(half, "")
    # Format 1 has the same settings for the demo as for items in memory, so its text must tell.
    if not uses_demo(model.configs[half], {}):
        return _name_of(model.configs[half]["corpus"]["train"])
    turns = [turn for d in read_items(DEMO / "dialogs.jsonl", "dialogs") for turn in d.turns]
    texts = [text for turn in turns for text in (turn.text, turn.translation) if text]
    return "demo" if _holds_only(model, texts, [half]) else ""


def _holds_only(model: Model, texts: list[str], halves: Sequence[str] = (*HALVES,)) -> bool:
    """Whether the concepts have no sentence, and the dialog LMs no word, that `texts` lack."""
    if "concepts" in halves and model.concepts:
        held = filter(None, model.concepts.found.inventory.texts)
        if not set(map(sentence_key, held)) <= set(map(sentence_key, texts)):
            return False
    if "dialog_lm" in halves and model.dialog_lms and not model.configs["dialog_lm"]["background"]:
        lexicon = model.dialog_lms.lexicon
        return all(
            each.ids.keys() <= {w for text in set(texts) for w in lexicon.tokenizer_for(lang)(text)}
            for lang, each in lexicon.vocabularies.items()
        )
    return True


def _languages(model: Model, half: str) -> list[str]:
    if half == "dialog_lm":
        return with_target([*model.lms.adapters], model.configs[half]["translation_lang"])
    assert model.concepts
    source, target = model.concepts.found.lang, model.configs[half]["translation_lang"]
    is_demo = target == UNDETERMINED and _corpus_of(model, half) == "demo"
    return [source, model.other(source) if is_demo else target]
