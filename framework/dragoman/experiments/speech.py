"""`experiment=speech`: tunes and evaluates the adapted LMs in ASR and MT."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

from dragoman.adaptation.subdomains import turn_texts
from dragoman.cache.nbest import settled
from dragoman.corpus.dialogs import Source, load_dialogs, uses_demo
from dragoman.data import Dialog
from dragoman.errors import DragomanError
from dragoman.evaluation.speech.asr_outputs import (
    AsrOutputs,
    from_lists,
    from_text,
    listen,
    spoken_turns,
)
from dragoman.evaluation.speech.conditions import Condition, SpeechEvaluation
from dragoman.evaluation.speech.measures import signatures
from dragoman.evaluation.speech.simulation import Simulation
from dragoman.experiments.engines import fit_engines, translators
from dragoman.experiments.result import Result, signature
from dragoman.experiments.trainer import Trainer, dialog_pipeline
from dragoman.live.fusion import OFF
from dragoman.registry import build
from dragoman.report.items import Items
from dragoman.report.speech import notes, sections
from dragoman.runtime.engines import StrictVerifier
from dragoman.runtime.model import Model
from dragoman.speech.itn.restorer import TextRestorer
from dragoman.speech.settings import SpeechSettings


def run(config: dict[str, Any], sources: Mapping[str, Source], earlier: Model | None) -> Result:
    pipeline = dialog_pipeline(config)
    policy = build("policy", config["policy"])
    others = {name: build("policy", other["policy"]) for name, other in config["compare"].items()}
    kinds = "recognizer", "synthesizer", "translator", "external_lm"
    stages = {kind: config.get(kind) and build(kind, config[kind]) for kind in kinds}
    corpus = load_dialogs(config, sources)
    # A corpus's commonest language may be one that the default recogniser does not know.
    lang = config["lang"] or ("en" if "en" in corpus.languages else corpus.languages[0])
    parts = {"dev": corpus.dev[: config["dev_dialogs"]], "test": corpus.test}
    trainer = Trainer(config | {"lang": lang}, corpus, pipeline)
    learned = fit_engines(config, corpus.train, corpus.dev, corpus.languages, earlier)
    translator, in_domain = translators(stages["translator"], learned)
    stages |= learned
    asr = [_asr_outputs(config, stages, part, dialogs, lang) for part, dialogs in parts.items()]

    settings = trainer.tune(policy)
    model = trainer.fit(policy, settings, trainer.final)
    target = model.other(lang)
    texts = [text for each in turn_texts(corpus.train, lang, corpus.languages) for text in each]
    restorer = TextRestorer.fit(texts, pipeline.tokenizer)
    hears = stages["recognizer"] or config["lists"]["dev"]
    has_references = all(any(turn.translation for _, turn in m.spoken) for m in asr)
    translator = settled(translator, lang, target) if translator and has_references else None
    simulate = partial(
        Simulation,
        recognizer=stages["recognizer"],
        restorer=restorer if hears else None,
        translator=translator,
        verifier=StrictVerifier.of(config),
        external_lm=stages["external_lm"],
        n=config["nbest"],
        in_domain=in_domain,
    )
    dev, test = (SpeechEvaluation(simulate(m), pipeline.tokenizer, target) for m in asr)
    test.population = corpus.test_population

    baseline, _ = dev.tune(trainer.baseline(trainer.tuning))
    adapted, on_dev = dev.tune(trainer.fit(policy, settings, trainer.tuning))
    baseline = replace(baseline, model=trainer.baseline(trainer.final))
    adapted = replace(adapted, model=model)
    conditions = {"none": Condition(baseline.model, OFF, OFF), "baseline": baseline}
    for name, other in others.items():
        fitted = trainer.fit(other, trainer.tune(other), trainer.final)
        conditions[name] = replace(baseline, model=fitted)
    conditions["adapted"] = adapted

    parts = {"train": trainer.final.dialogs} | parts
    compared, estimates = test.compare(conditions, config["cheating"], config["seed"])
    metrics: dict[str, Any] = {
        **compared,
        "weights": {
            name: {"recognition": asdict(c.recognition), "translation": asdict(c.translation)}
            for name, c in (("baseline", baseline), ("adapted", adapted))
        },
        "dev": on_dev,
        "synthetic_voices": {"dev": asr[0].voices, "test": asr[1].voices},
        "languages": [lang, target],
        "dialogs": {part: len(dialogs) for part, dialogs in parts.items()},
        "turns": len(asr[1].spoken),
        "sacrebleu": signatures(test.quality) if translator else None,
        "signature": signature(config, parts),
    }
    # Weights that were tuned on another system's lists say nothing about our recogniser.
    recognition = {} if config["lists"]["dev"] else {lang: adapted.recognition}
    speech = SpeechSettings(recognition, {target: adapted.translation}, {lang: restorer})
    items = Items.of_dialogs(trainer.final, model.lms.terms)
    return Result(
        "Speech translation",
        notes(metrics, uses_demo(config, sources)),
        sections(metrics, items, baseline.model, model, corpus.test),
        metrics["signature"],
        model=replace(model, speech=speech, fitted={"dialog_lm": learned}),
        score=on_dev["wer"] if hears else -on_dev["bleu"],
        metrics=metrics,
        estimates=lambda: estimates,
        clusters=trainer.assignments(),
    )


def _asr_outputs(
    config: dict[str, Any], stages: dict[str, Any], part: str, dialogs: list[Dialog], lang: str
) -> AsrOutputs:
    if not spoken_turns(dialogs, lang):
        raise DragomanError(
            f"No {part} turn is spoken in '{lang}'. Give more dialogs, or set lang."
        )
    if bool(config["lists"]["dev"]) != bool(config["lists"]["test"]):
        raise DragomanError("Give both lists.dev and lists.test: weights are tuned on the first.")
    if path := config["lists"][part]:
        return from_lists(dialogs, lang, Path(str(path)).expanduser())
    if stages["recognizer"]:
        recognizer, synthesizer = stages["recognizer"], stages["synthesizer"]
        tokenizer = build("tokenizer", config["tokenizer"])
        return listen(dialogs, lang, recognizer, synthesizer, part == "dev", tokenizer)
    if not (stages["translator"] and any(t.translation for _, t in spoken_turns(dialogs, lang))):
        raise DragomanError("With no recogniser, there must be a translator and translations.")
    return from_text(dialogs, lang)
