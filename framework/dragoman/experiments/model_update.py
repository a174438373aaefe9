"""Runs an experiment on top of the model in `out`, or refuses one that would spoil that model."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from dragoman.concepts.inventory import is_same_corpus
from dragoman.corpus.dialogs import Source, load_dialogs, uses_demo
from dragoman.corpus.languages import agree, with_target
from dragoman.corpus.utterances import load_utterances
from dragoman.errors import DragomanError
from dragoman.experiments import Interpreter, task_of
from dragoman.experiments.result import Result
from dragoman.languages import sentences
from dragoman.languages.tags import UNDETERMINED
from dragoman.progress import tell
from dragoman.runtime.model import Model
from dragoman.runtime.reuse import TRAINED, components, with_kept
from dragoman.speech.settings import AsrSettings
from dragoman.stored.hashes import DEMO_FILE, path_hash

LABELS = {"dialog_lm": "dialog LMs", "concepts": "concepts"}


def trained_by(config: Mapping[str, Any]) -> list[str]:
    """Name the components that a run trains: the dialog LMs, the concepts, or both."""
    task = task_of(config)
    if isinstance(task, Interpreter):
        return [*TRAINED]
    return ["concepts" if task.items == "utterances" else "dialog_lm"]


class ModelUpdate:
    """One run. `other` names the component that it does not train, if there is one."""

    def __init__(self, config: dict[str, Any], sources: Mapping[str, Source]) -> None:
        self.config, self.sources, self.trained = config, sources, trained_by(config)
        self.other = next((name for name in TRAINED if name not in self.trained), "")
        self.source = sources.get("train", config["corpus"]["train"])
        self.file = DEMO_FILE if uses_demo(config, sources) else path_hash(self.source)

    def train(self, earlier: Model | None) -> Result:
        """Run the experiment, and the other component's too if that holds erased text."""
        file, is_stale = self.file, False
        if earlier:
            self._check_replaceable(earlier)
        if earlier and self.other in earlier.configs:
            languages, texts = self._read(earlier)
            self._fits(languages, earlier)
            if self._is_new_version(texts, earlier):  # of the file, whatever its name is now
                file, is_stale = earlier.file_of(self.other), not _is_within(earlier, texts)
        result = _run(self.config, self.sources, earlier, file)
        if earlier and is_stale:
            self._train_other(result, earlier, file)
        return result

    def join(self, result: Result, earlier: Model | None) -> None:
        """Give the result's model what it may keep of `earlier`, which may be new since `train`."""
        if not earlier:
            return
        self._check_replaceable(earlier)
        model, dropped, notes = result.model, [], []
        if self.other in earlier.configs and self.other not in model.configs:
            label = LABELS[self.other]
            if self._fits(_languages(model, self.trained[0]), earlier):
                notes.append(
                    f"The model holds both dialog LMs and concepts: this run kept the {label}. "
                    "They still hold the text that they were trained on, so to erase someone, "
                    "train them again too."
                )
            else:
                dropped.append(self.other)
                notes.append(f"The demo's {label} are in other languages, and were not kept.")
        result.model = with_kept(model, earlier, dropped)
        result.notes += _losses(result.model, earlier) + notes

    def _read(self, earlier: Model) -> tuple[list[str], list[str]]:
        """Read the corpus's languages, and all the texts that `earlier` could hold of it."""
        rows: Sequence[Any]
        if self.trained == ["concepts"]:
            utterances = load_utterances(self.config, self.sources)
            rows, languages = utterances.given, utterances.languages
        else:
            corpus = load_dialogs(self.config, self.sources)
            rows = [turn for dialog in corpus.given for turn in dialog.turns]
            languages = with_target(corpus.languages, self.config["translation_lang"])
        texts = [text for row in rows for text in (row.text, row.translation) if text]
        if earlier.concepts and earlier.configs["concepts"].get("sentences"):
            texts += [s for text in texts for s in sentences(text, earlier.concepts.found.lang)]
        return languages, texts

    def _is_new_version(self, texts: list[str], earlier: Model) -> bool:
        """Tell whether all of `earlier` was trained on one file, and this is a version of that."""
        file = earlier.file_of("concepts")
        is_shared = file == earlier.file_of("dialog_lm") and file not in ("", DEMO_FILE)
        if not (self.file and is_shared and earlier.concepts):
            return False
        return is_same_corpus(earlier.concepts.found.inventory.texts, texts)

    def _check_replaceable(self, earlier: Model) -> None:
        if earlier.memory and self.other:
            raise DragomanError(
                f"{self.config['out']} holds an interpreter, whose parts are tuned together. Add "
                "experiment=interpreter, which keeps its fine-tuning if the corpus is the same, "
                "or give this run another `out`."
            )
        files = {earlier.file_of(name) for name in TRAINED if name in earlier.configs}
        if self.file == DEMO_FILE and files - {DEMO_FILE}:
            raise DragomanError(
                f"With no corpus this run trains on the demo, and {self.config['out']} holds a "
                "model of your own data. Add corpus.train=FILE, or give the demo another `out`."
            )

    def _fits(self, languages: list[str], earlier: Model) -> bool:
        """Tell whether the other component's languages agree. Only the demo's may fail to."""
        ours, theirs = _known(languages), _known(_languages(earlier, self.other))
        of_lms, of_concepts = (ours, theirs) if self.other == "concepts" else (theirs, ours)
        new = [tag for tag in of_concepts if not any(agree(tag, other) for other in of_lms)]
        if not new or len(of_lms) + len(new) <= 2:
            return True
        reviewed = self.other == "concepts" and earlier.concepts and earlier.concepts.reviews
        if earlier.file_of(self.other) == DEMO_FILE and not reviewed:
            return False
        raise DragomanError(
            f"The model in {self.config['out']} has {LABELS[self.other]} in "
            f"{' and '.join(theirs)}, and this corpus is in {' and '.join(ours)}. One model serves "
            "one pair of languages. Nothing was changed. Give this run another `out`, or delete "
            "that folder to start afresh."
        )

    def _train_other(self, result: Result, earlier: Model, file: str) -> None:
        """Retrain the other component, with its own settings, on this run's training file."""
        label, config = LABELS[self.other], earlier.configs[self.other]
        tell(f"The model's {label} hold text that has left the corpus. Training them again too.")
        config = config | {
            "task": "concepts" if self.other == "concepts" else config["task"],
            "corpus": config["corpus"] | {"train": str(self.source)},
            "phrasebook": None,
            "out": self.config["out"],
        }
        try:
            other = _run(config, {}, earlier, file)
        except DragomanError as error:
            result.notes.append(
                f"The {label} still hold text that this corpus lacks, as they could not be trained "
                f"on it. {error}"
            )
            return
        result.model = with_kept(result.model, other.model)
        result.extras |= other.extras
        result.notes.append(
            f"The {label} held text that has left the corpus, and were trained again."
        )
        result.notes += other.notes if self.other == "concepts" else []


def _run(
    config: dict[str, Any], sources: Mapping[str, Source], earlier: Model | None, file: str
) -> Result:
    """Run an experiment, and record `file` as an input of what it trained."""
    result = task_of(config).run(config, sources, earlier)
    if not isinstance(result, Result):
        raise DragomanError(f"experiment={config['task']} must give a Result, and gave none.")
    result.model.inputs = {name: {"file": file} for name in trained_by(config)}
    return result


def _losses(model: Model, earlier: Model) -> list[str]:
    """Tell the user what `earlier` had that they may miss in `model`."""
    notes = []
    if earlier.glossary and not model.glossary:
        notes.append("The earlier model had a glossary, and this one has none.")
    now, languages = components(model), set()
    for name, (old, _) in components(earlier).items():
        if model.dialog_lms and isinstance(old, AsrSettings) and old.uses_lm:
            new = now[name].value if name in now else None
            if not new or (new.weights is old.weights and new.rescorer is not old.rescorer):
                languages.add(name.split(".")[1])
    return notes + [
        f"What the earlier model had learned for recognising '{lang}' was not all kept. "
        f"experiment=speech lang={lang} tunes it again."
        for lang in sorted(languages)
    ]


def _is_within(model: Model, texts: list[str]) -> bool:
    """Tell whether the concepts have no sentence, and the dialog LMs no word, that `texts` lack."""
    if model.concepts and not model.concepts.found.inventory.is_within(texts):
        return False
    # A background from a file has words of its own.
    return bool(model.configs["dialog_lm"]["background"]) or model.lms.is_within(texts)


def _languages(model: Model, name: str) -> list[str]:
    target = model.configs[name]["translation_lang"]
    if name == "dialog_lm":
        return with_target([*model.lms.adapters], target)
    assert model.concepts
    source = model.concepts.found.lang
    is_demo = target == UNDETERMINED and model.file_of(name) == DEMO_FILE
    return [source, model.other(source) if is_demo else target]


def _known(languages: list[str]) -> list[str]:
    return [tag for tag in languages if tag != UNDETERMINED]
