"""Brings a model of an earlier format up to date, so that all other code knows only today's.

A step changes the fields of each stored object that has its tag, before any object is built. Other
objects appear in those fields as `Record`s, as the steps before it left them.
"""

from collections.abc import Callable
from contextlib import suppress

from dragoman.corpus.dialogs import DEMO, uses_demo
from dragoman.corpus.formats import read_items
from dragoman.errors import DragomanError
from dragoman.languages.tags import UNDETERMINED, language_of
from dragoman.stored.hashes import DEMO_FILE, path_hash
from dragoman.stored.migrations.reviews import reviews_as_edits
from dragoman.stored.migrations.word_counts import add_word_counts
from dragoman.stored.packing import Fields, Record, built


def upgrade(version: int, records: list[Record]) -> None:
    """Change the objects of a model of format `version` into those of today's format."""
    for since, tag, step in STEPS:
        for record in records:
            if version < since and record.tag == tag:
                step(record.fields)


def _keep_unnormalised_scores(model: Fields) -> None:
    """Turn off the translator's length normalisation, where weights were tuned without it."""
    tuned = model["speech"].fields["translation"].values() if model["speech"] else []
    if any(any(weights.fields.values()) for weights in tuned):
        for config in model["configs"].values():
            if (config.get("translator") or {}).get("name") == "neural":
                config["translator"] = {"length_penalty": 0.0} | config["translator"]


def _weights_as_settings(speech: Fields) -> None:
    """Wrap each language's fusion weights, which were all that a recogniser's settings held."""
    speech["recognition"] = {
        lang: Record("asr_settings", {"weights": weights})
        for lang, weights in speech["recognition"].items()
    }


def _weights_as_rerankers(model: Fields) -> None:
    """Move the fusion weights for MT, which `experiment=speech` kept apart, to the rerankers."""
    tuned = model["speech"].fields.pop("translation") if model["speech"] else {}
    for lang, weights in tuned.items():
        named = weights.fields if any(weights.fields.values()) else {}
        n = model["configs"]["dialog_lm"].get("nbest", 16)
        model.setdefault("rerankers", {}).setdefault(
            lang, Record("reranker", {"n": n, "weights": named})
        )


def _drop_names(memory: Fields) -> None:
    """Drop the list of the corpus's capitalised words, whose job the word counts do."""
    del memory["names"]


def _keep_terms_unstemmed(analyzer: Fields) -> None:
    """Name no language, where terms were made with no rules for a code such as "eng"."""
    code, had_rules = analyzer["lang"], analyzer.pop("long_codes", False)
    if not had_rules and code[2:3].isalpha() and language_of(code) != code.lower():
        analyzer["lang"] = UNDETERMINED


def _record_inputs(model: Fields) -> None:
    """Record the training file of the dialog LMs and of the concepts. Format 1 had no hash."""
    known = model.pop("corpora", {})
    model["inputs"] = {
        name: {"file": known[name] if name in known else _training_file(model, name)}
        for name in ("dialog_lm", "concepts")
        if name in model["configs"]
    }


def _training_file(model: Fields, name: str) -> str:
    config = model["configs"][name]
    if not uses_demo(config, {}):
        return path_hash(config["corpus"]["train"])
    # The settings are the same for the demo as for items in memory, so the text must tell.
    turns = [turn for d in read_items(DEMO / "dialogs.jsonl", "dialogs") for turn in d.turns]
    texts = [text for turn in turns for text in (turn.text, turn.translation) if text]
    is_demo = False
    if name == "concepts":
        is_demo = built(model["concepts"].fields["found"].fields["inventory"]).is_within(texts)
    else:
        with suppress(DragomanError):  # a tokenizer that cannot run here is not the demo's
            is_demo = built(model["dialog_lms"]).is_within(texts)
    return DEMO_FILE if is_demo else ""


# In order: the first format that does not need the step, the tag that it changes, and the step.
# Formats 2 to 7 could hold what an earlier one lacked, if such a model was saved again. So the
# steps to format 8 also fill those gaps.
STEPS: list[tuple[int, str, Callable[[Fields], None]]] = [
    (2, "concepts", reviews_as_edits),
    (4, "model", _keep_unnormalised_scores),
    (5, "speech", _weights_as_settings),
    (7, "translation_memory", _drop_names),
    (8, "tfidf.analyzer", _keep_terms_unstemmed),
    (8, "model", add_word_counts),
    (8, "model", _record_inputs),
    (8, "model", _weights_as_rerankers),
]
