"""The adapted language models inside a real recogniser and translator."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

from dragoman.corpus import Source, load_dialogs, uses_demo
from dragoman.data import Dialog
from dragoman.errors import DragomanError
from dragoman.evaluation.speech import signatures
from dragoman.experiments.result import Result, signature
from dragoman.experiments.trainer import Trainer, dialog_pipeline
from dragoman.fusion import OFF
from dragoman.model import Model
from dragoman.nbest import cached_nbest
from dragoman.registry import build
from dragoman.report.items import Items
from dragoman.report.speech import notes, sections
from dragoman.speech.material import Material, from_lists, from_text, listen, spoken_turns
from dragoman.speech.simulate import Simulation
from dragoman.speech.trial import Condition, Trial
from dragoman.speech.tuned import Tuned
from dragoman.speech.writing import Writing
from dragoman.subdomains import turn_texts


def run(config: dict[str, Any], sources: Mapping[str, Source], earlier: Model | None) -> Result:
    pipeline = dialog_pipeline(config)
    policy = build("policy", config["policy"])
    others = {name: build("policy", other["policy"]) for name, other in config["compare"].items()}
    kinds = "recognizer", "synthesizer", "translator"
    stages = {kind: config[kind] and build(kind, config[kind]) for kind in kinds}
    corpus = load_dialogs(config, sources)
    # A corpus's commonest language may be one that the default recogniser does not know.
    lang = config["lang"] or ("en" if "en" in corpus.languages else corpus.languages[0])
    parts = {"dev": corpus.dev[: config["dev_dialogs"]], "test": corpus.test}
    trainer = Trainer(config | {"lang": lang}, corpus, pipeline)
    materials = [_material(config, stages, part, dialogs, lang) for part, dialogs in parts.items()]

    settings = trainer.tune(policy)
    model = trainer.fit(policy, settings, trainer.final)
    target = model.other(lang)
    texts = [text for each in turn_texts(corpus.train, lang, corpus.languages) for text in each]
    writing = Writing.fit(texts, pipeline.tokenizer)
    hears = stages["recognizer"] or config["lists"]["dev"]
    nbest = None
    if stages["translator"] and all(any(t.translation for _, t in m.spoken) for m in materials):
        nbest = partial(cached_nbest, stages["translator"], source=lang, target=target)
    dev, test = (
        Trial(
            Simulation(m, stages["recognizer"], writing if hears else None, nbest, config["nbest"]),
            pipeline.tokenizer,
            target,
        )
        for m in materials
    )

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
        "synthetic_voices": {"dev": materials[0].voices, "test": materials[1].voices},
        "languages": [lang, target],
        "dialogs": {part: len(dialogs) for part, dialogs in parts.items()},
        "turns": len(materials[1].spoken),
        "sacrebleu": signatures(test.quality) if nbest else None,
        "signature": signature(config, parts),
    }
    # Weights that were tuned on another system's lists say nothing about our recogniser.
    recognition = {} if config["lists"]["dev"] else {lang: adapted.recognition}
    items = Items.of_dialogs(trainer.final, model.lms.terms)
    return Result(
        "Speech translation",
        notes(metrics, uses_demo(config, sources)),
        sections(metrics, items, baseline.model, model, corpus.test),
        metrics["signature"],
        model=replace(
            model, speech=Tuned(recognition, {target: adapted.translation}, {lang: writing})
        ),
        score=on_dev["wer"] if hears else -on_dev["bleu"],
        metrics=metrics,
        estimates=lambda: estimates,
        clusters=trainer.assignments(),
    )


def _material(
    config: dict[str, Any], stages: dict[str, Any], part: str, dialogs: list[Dialog], lang: str
) -> Material:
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
