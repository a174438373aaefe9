"""`experiment=speech`: tunes and evaluates the adapted LMs in ASR and MT."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from dataclasses import asdict, replace
from functools import partial
from operator import call
from typing import Any

from dragoman.cache.nbest import settled
from dragoman.corpus.dialogs import Source, load_dialogs, uses_demo
from dragoman.corpus.summary import announce
from dragoman.evaluation.speech.asr_outputs import from_text
from dragoman.evaluation.speech.conditions import Condition, SpeechEvaluation
from dragoman.evaluation.speech.measures import signatures
from dragoman.evaluation.speech.simulation import Simulation
from dragoman.experiments.engines import fit_engines, translators
from dragoman.experiments.recognition import (
    RecognitionTuner,
    fit_restorer,
    has_lists,
    last,
    tune_on_lists,
)
from dragoman.experiments.result import Result, signature
from dragoman.experiments.speech_inputs import (
    asr_outputs,
    recognizer_for,
    spoken_language,
    with_listed_files,
)
from dragoman.experiments.trainer import Trainer, dialog_pipeline
from dragoman.parallel import parallel_map
from dragoman.registry import build
from dragoman.report.items import Items
from dragoman.report.speech import conclusion, examples, notes, sections
from dragoman.runtime.engines import StrictVerifier
from dragoman.runtime.model import Model
from dragoman.speech.settings import AsrSettings, SpeechSettings
from dragoman.stored.hashes import text_hash

KINDS = "recognizer", "rescorer", "synthesizer", "translator", "external_lm"


def run(config: dict[str, Any], sources: Mapping[str, Source], earlier: Model | None) -> Result:
    pipeline, seed, snr = dialog_pipeline(config), config["seed"], config.get("snr")
    policy = build("policy", config["policy"])
    others = {name: build("policy", other["policy"]) for name, other in config["compare"].items()}
    stages = {kind: config.get(kind) and build(kind, config[kind]) for kind in KINDS}
    corpus = load_dialogs(config, sources)
    announce(corpus.summary)
    lang = spoken_language(config, corpus)
    trainer = Trainer(config | {"lang": lang}, corpus, pipeline)
    heard = with_listed_files(config, corpus, lang)
    listed = has_lists(heard.test, lang)
    learned = fit_engines(config, corpus.train, corpus.dev, corpus.languages, earlier)
    translator, in_domain = translators(stages["translator"], learned)
    stages |= learned
    first = stages["recognizer"]
    stages["recognizer"] = None if listed else recognizer_for(config, first, lang)
    dev_asr, test_asr = asr_outputs(config, stages, heard, lang)

    settings = trainer.tune(policy)
    adapted_on = partial(trainer.fit, policy, settings)
    model, hears = adapted_on(trainer.final), listed or bool(stages["recognizer"])
    restorer, target = fit_restorer(corpus, lang, pipeline.tokenizer_for(lang)), model.other(lang)
    model.speech = SpeechSettings(writing={lang: restorer}, corpus=text_hash(corpus.given))
    typed = from_text(corpus.dev[: config["dev_dialogs"]], lang)
    has_references = all(any(t.translation for _, t in each.spoken) for each in (typed, test_asr))
    translator = settled(translator, lang, target) if translator and has_references else None
    simulate = partial(
        Simulation,
        recognizer=stages["recognizer"],
        # Lists need no written form unless they are translated.
        restorer=restorer if stages["recognizer"] or (listed and translator) else None,
        translator=translator,
        verifier=StrictVerifier.of(config),
        external_lm=stages["external_lm"],
        n=config["nbest"],
        in_domain=in_domain,
    )
    tuner = RecognitionTuner(trainer, adapted_on, simulate(dev_asr), stages["rescorer"])
    tasks: list[Callable[[], Any]] = [tuner.adapted, partial(tuner.baseline, config["ablation"])]
    (with_dialog, dev_wer), without = (
        parallel_map(call, tasks, "Tuning") if listed else map(call, tasks)
    )

    dev, test = (
        SpeechEvaluation(simulate(m), pipeline.tokenizer_for(lang), target)
        for m in (typed, test_asr)
    )
    background = trainer.baseline(trainer.final)
    baseline, adapted = Condition(background, last(without)), Condition(model, last(with_dialog))
    dev_bleu = None
    if translator:
        baseline.translation, _ = dev.tune_translation(trainer.baseline(trainer.tuning))
        adapted.translation, dev_bleu = dev.tune_translation(adapted_on(trainer.tuning))
    conditions = {
        "none": Condition(background, AsrSettings(scale=tuner.scale)),
        "baseline": baseline,
    }
    for name, other in others.items():
        fitted = trainer.fit(other, trainer.tune(other), trainer.final)
        conditions[name] = replace(baseline, model=fitted)
    conditions["adapted"] = adapted
    steps = {"recogniser": conditions["none"]}
    steps |= {name: replace(baseline, recognition=each) for name, each in without.items()}
    steps |= {name: replace(adapted, recognition=each) for name, each in with_dialog.items()}
    transcripts, parts = _recognise(
        test, conditions, steps if hears and config["ablation"] else {}, config["cheating"]
    )

    compared, estimates, translations = test.compare(conditions, transcripts, hears, seed)
    dialogs = {"train": trainer.final.dialogs, "dev": dev_asr.dialogs, "test": test_asr.dialogs}
    metrics: dict[str, Any] = {
        **compared,
        "parts": test.gains(parts, seed) if parts else {},
        "weights": {name: _weights(conditions[name]) for name in ("baseline", "adapted")},
        "used": {name: _used(conditions[name].recognition) for name in ("baseline", "adapted")},
        "dev": {"wer": dev_wer, "bleu": dev_bleu},
        "lists": listed,
        "noise": None if snr is None else {"kind": config["noise"], "snr": snr},
        "synthetic_voices": {"dev": dev_asr.voices, "test": test_asr.voices},
        "languages": [lang, target],
        "dialogs": {part: len(each) for part, each in dialogs.items()},
        "turns": len(test_asr.spoken),
        "sacrebleu": signatures(test.quality) if translator else None,
        "signature": signature(config, dialogs),
    }
    speech = model.speech
    speech.lists = tune_on_lists(tuner, (k for k in corpus.languages if k != lang or not listed))
    if listed:
        speech.lists[lang] = adapted.recognition
    elif hears:
        speech.recognition[lang] = replace(
            adapted.recognition, fallback=stages["recognizer"] is not first
        )
    if translator:
        speech.translation[target] = adapted.translation
    score = dev_wer if hears else dev_bleu and -dev_bleu
    items = Items.of_dialogs(trainer.final, model.lms.terms)
    quoting = examples(test, transcripts if hears else {}, translations)
    return Result(
        "Speech translation" if translator else "Speech recognition",
        notes(metrics, uses_demo(config, sources)),
        sections(metrics, quoting, items, background, model, corpus.test),
        metrics["signature"],
        conclusion=conclusion(metrics),
        corpus=corpus.summary,
        model=replace(model, fitted={"dialog_lm": learned}),
        score=math.nan if score is None else score,
        metrics=metrics,
        estimates=lambda: estimates,
        clusters=trainer.assignments(),
    )


def _recognise(
    test: SpeechEvaluation,
    conditions: dict[str, Condition],
    steps: dict[str, Condition],
    cheating: bool,
) -> tuple[dict[str, list[str]], dict[str, list[str]]]:
    """Transcribe under each condition and at each step, playing none twice."""
    played, names = dict(conditions), {}
    for step, c in steps.items():
        same = (
            k for k, v in played.items() if v.model is c.model and v.recognition is c.recognition
        )
        names[step] = next(same, f"step {step}")
        played.setdefault(names[step], c)
    found = test.recognise(played, cheating)
    own = {name: texts for name, texts in found.items() if name in conditions or name == "cheating"}
    return own, {step: found[name] for step, name in names.items()}


def _weights(condition: Condition) -> dict[str, Any]:
    return {
        "recognition": asdict(condition.recognition.weights),
        "translation": asdict(condition.translation),
    }


def _used(settings: AsrSettings) -> dict[str, bool]:
    return {
        "lm": settings.uses_lm,
        "rescorer": settings.rescorer is not None,
        "hints": settings.hints,
    }
