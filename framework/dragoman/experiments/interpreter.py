"""`experiment=interpreter`: one model that translates in both directions, adapted to a corpus."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from operator import methodcaller
from pathlib import Path
from statistics import fmean
from typing import Any

from dragoman.corpus.dialogs import Corpus, Source, load_dialogs, uses_demo
from dragoman.corpus.erasing import without_erased
from dragoman.corpus.languages import with_target
from dragoman.corpus.selection import in_sentences, of_speakers
from dragoman.corpus.summary import announce
from dragoman.corpus.utterances import utterances_in
from dragoman.corpus.word_counts import WordCounts
from dragoman.data import Turn
from dragoman.errors import DragomanError, UnsupportedLanguage, unknown
from dragoman.evaluation.interpreting.conditions import Conditions
from dragoman.evaluation.interpreting.outcomes import outcomes, tally, worst_first
from dragoman.evaluation.interpreting.playback import (
    MemoisedVerifier,
    Playback,
    Translating,
)
from dragoman.evaluation.interpreting.scores import Direction
from dragoman.evaluation.interpreting.tuning import tune_rerankers
from dragoman.evaluation.speech.measures import signatures
from dragoman.experiments.engines import fit_engines
from dragoman.experiments.interpreter_speech import tune_speech
from dragoman.experiments.phrasebooks import PhrasebookTrainer, TrainedPhrasebook
from dragoman.experiments.result import Result, signature
from dragoman.experiments.trainer import Trainer, dialog_pipeline
from dragoman.glossary.reader import read_glossary
from dragoman.languages import closest
from dragoman.languages.tags import UNDETERMINED
from dragoman.memory.exchange import read_memory, tell_unused
from dragoman.memory.memory import TranslationMemory
from dragoman.registry import build
from dragoman.report.interpreter import examples, notes, sections
from dragoman.report.items import Items
from dragoman.report.outcomes import FILE, as_workbook, opening, worst_turns
from dragoman.review import phrasebook
from dragoman.runtime.engines import Engines, StrictVerifier, engine_errors
from dragoman.runtime.model import Model
from dragoman.runtime.reranking import Reranker


def run(config: dict[str, Any], sources: Mapping[str, Source], earlier: Model | None) -> Result:
    # Whatever can be refused is refused before anything is trained.
    if not (type(config["nbest"]) is int and config["nbest"] >= 1):
        raise DragomanError(f"nbest must be a whole number from 1, not '{config['nbest']}'.")
    pipeline, policy = dialog_pipeline(config), build("policy", config["policy"])
    corpus = load_dialogs(config, sources)
    announce(corpus.summary)
    languages = _pair(config, corpus)
    glossary = config["glossary"] and read_glossary(_path(config["glossary"]), languages)
    units = _memory_units(config["memory"], languages)
    plain = Engines({"dialog_lm": config})
    _check_directions(plain, languages)
    verifier = MemoisedVerifier(StrictVerifier.of(config))
    config = config | {"lang": languages[0], "translation_lang": languages[1]}
    spoken = languages[0] if languages[0] in corpus.languages else None
    trainer = Trainer(config | {"lang": spoken}, corpus, pipeline)

    books = _phrasebooks(config, corpus, languages, plain, verifier, earlier)
    settings = trainer.tune(policy)
    lms = trainer.fit(policy, settings, trainer.final)
    fitted = fit_engines(config, corpus.train, corpus.dev, languages, earlier)

    concepts = [book.concepts for book in books]
    of_concepts = {"translation_lang": next(x for x in languages if x != concepts[0].found.lang)}
    model = Model(
        languages,
        {
            "dialog_lm": config | {"out": None},
            "concepts": config | config["concepts"] | of_concepts | {"out": None},
        },
        lms.dialog_lms,
        concepts[0],
        fitted={"dialog_lm": fitted},
        reverse_concepts=concepts[1] if concepts[1:] else None,
        memory=TranslationMemory.of(corpus.train, units, languages, verifier),
        glossary=glossary or None,
    )
    tell_unused(units, model.memory.entries[languages[0]] if model.memory else {})
    recognition = tune_speech(model, trainer, partial(trainer.fit, policy, settings))
    conditions = Conditions(model, plain.of("translator"), verifier)
    dev, test = (Playback(dialogs, languages) for dialogs in (corpus.dev, corpus.test))

    def tuned(on: Model) -> tuple[dict[str, Reranker], dict[str, float]]:
        variant = conditions.without_phrasebooks(dialog_lms=on.dialog_lms)
        return tune_rerankers(variant, dev, config["nbest"])

    is_final = trainer.tuning is trainer.final
    model.rerankers, dev_bleu = tuned(
        lms if is_final else trainer.fit(policy, settings, trainer.tuning)
    )
    # A phrasebook has the whole training file, and so any test dialogs that were held out of it.
    usable = {"concepts": None, "reverse_concepts": None} if corpus.test_is_held_out else {}
    compared, lacking = {"alone": conditions.alone()}, {}
    if config["ablation"]:
        unadapted = {
            "dialog_lms": trainer.baseline(trainer.final).dialog_lms,
            "rerankers": tuned(trainer.baseline(trainer.tuning))[0],
        }
        compared["finetuned"] = conditions.without_reranking(memory=None)
        compared["memory"] = conditions.without_reranking()
        compared["reranked"] = conditions.without_phrasebooks(**unadapted)
        lacking = conditions.lacking_one(**usable)
        lacking["dialog"] = conditions.adapted(**unadapted, **usable)
    compared["adapted"] = conditions.adapted(**usable)
    steps = {name: Translating() for name in compared}
    outputs = {name: test.play(m, f"Testing: {name}", steps[name]) for name, m in compared.items()}
    ablated = {name: test.play(m, f"Without: {name}", Translating()) for name, m in lacking.items()}
    directions = {lang: Direction(test, lang, model.other(lang)) for lang in languages}
    before, after, refusals = outputs["alone"], outputs["adapted"], steps["adapted"].refusals
    turns = worst_first(
        outcome
        for lang, d in directions.items()
        for outcome in outcomes(d, before[lang], after[lang], refusals[lang], verifier)
    )
    parts = {"train": corpus.train, "dev": corpus.dev, "test": corpus.test}
    files = {
        name: items
        for name, items in [("memory", units), ("glossary", model.session().terms)]
        if items
    }
    metrics: dict[str, Any] = {
        "directions": {
            d.name: d.scores({name: out[lang] for name, out in outputs.items()}, config["seed"])
            for lang, d in directions.items()
        },
        "gain": {
            d.name: d.gain(after[lang], before[lang], config["seed"])
            for lang, d in directions.items()
        },
        "ablation": {
            d.name: d.costs(
                after[lang],
                {k: out[lang] for k, out in ablated.items()},
                config["seed"],
            )
            for lang, d in directions.items()
        },
        "weights": {
            d.name: getattr(model.rerankers.get(model.other(lang)), "weights", {})
            for lang, d in directions.items()
        },
        "dev": {d.name: {"bleu": dev_bleu.get(model.other(k))} for k, d in directions.items()},
        "recognition": recognition,
        "translator": model.engines.resolved()["dialog_lm"]["translator"],
        "dialogs": {part: len(dialogs) for part, dialogs in parts.items()},
        "turns": {d.name: len(d.turns) for d in directions.values()},
        "tested": tally(turns, corpus.test, corpus.train),
        "sacrebleu": {d.name: signatures(d.measures) for d in directions.values()},
        "signature": signature(config, {**parts, **files}),
    }
    if len(corpus.given) > len(corpus.train):
        model.memory = TranslationMemory.of(corpus.given, units, languages, verifier)
    shown = [
        section
        for lang, d in directions.items()
        for section in examples(
            d,
            before[lang],
            after[lang],
            {name: steps[name].refusals[lang] for name in ("adapted", "alone")},
        )
    ]
    items = Items.of_dialogs(trainer.final, model.lms.terms)
    return Result(
        "Two-way translation",
        notes(metrics, corpus, uses_demo(config, sources)) + [n for b in books for n in b.notes],
        [worst_turns(turns), *sections(metrics, shown, items)],
        metrics["signature"],
        conclusion=opening(metrics, turns),
        corpus=corpus.summary,
        model=model,
        score=fmean(dev_bleu.values()) if dev_bleu else math.nan,
        metrics=metrics,
        estimates=lambda: [
            estimate for lang, d in directions.items() for estimate in d.estimates(after[lang])
        ],
        clusters=trainer.assignments(),
        extras={
            name: book.workbook
            for name, book in zip([phrasebook.FILE, phrasebook.REVERSE_FILE], books, strict=False)
        }
        | {FILE: partial(as_workbook, turns)},
    )


def _pair(config: Mapping[str, Any], corpus: Corpus) -> list[str]:
    """Name the two languages. The first is `lang`, or else English, or else the main one."""
    languages = with_target(corpus.languages, config["translation_lang"])
    if len(languages) != 2 or UNDETERMINED in languages:
        named = ", ".join(lang for lang in languages if lang != UNDETERMINED)
        raise DragomanError(
            f"An interpreter needs two languages, and this corpus names {named}. Check the turns' "
            "'lang', or name the other language, as in translation_lang=de."
        )
    first = closest(config["lang"] or "en", languages)
    if config["lang"] and not first:
        raise unknown("language", config["lang"], languages)
    return sorted(languages, key=lambda lang: lang != first)


def _path(setting: object) -> Path:
    return Path(str(setting)).expanduser()


def _memory_units(setting: object, languages: Sequence[str]) -> list[Turn]:
    files = setting if isinstance(setting, list) else [setting]
    units = (unit for file in files if file for unit in read_memory(_path(file), languages))
    return without_erased(units)


def _check_directions(engines: Engines, languages: list[str]) -> None:
    """Try the translator in each direction, so that it fails now if at all."""
    for pair in (languages, languages[::-1]) if engines.of("translator") else ():
        engines.first("translator", methodcaller("nbest", ["OK."], *pair, 1))


def _phrasebooks(
    config: dict[str, Any],
    corpus: Corpus,
    languages: list[str],
    engines: Engines,
    verifier: MemoisedVerifier,
    earlier: Model | None,
) -> list[TrainedPhrasebook]:
    """Train a phrasebook for each language that the training file has text in."""
    unclaimed = [c for c in earlier.phrasebooks if c.found.lang not in languages] if earlier else []
    trainers = []
    for source, target in languages, languages[::-1]:
        old = earlier.concepts_in(source) if earlier else None
        old = old or (unclaimed.pop(0) if unclaimed else None)
        utterances = utterances_in(corpus.given, source, target)
        if utterances:
            utterances = of_speakers({"train": utterances}, config["concepts"]["speaker"])["train"]
        if config["concepts"]["sentences"]:
            utterances = in_sentences(utterances, source, target)
        trainer = PhrasebookTrainer(config | config["concepts"], two_way=True)
        trainer.inherit(earlier, old, utterances, [source, target])
        trainers.append((trainer, utterances))
    counts = WordCounts.of(corpus.given)

    def translator(source: str, target: str) -> Any:
        for engine in engines.of("translator"):
            with suppress(UnsupportedLanguage):
                engine.nbest([], source, target, 1)
                return engine
        return None

    with engine_errors("translator"):
        chosen = [translator(*trainer.languages) for trainer, _ in trainers]
    pairs = zip(trainers, chosen, strict=True)
    return [t.train(rows, engine, verifier, counts) for (t, rows), engine in pairs if rows]
