"""`experiment=robustness`: concept accuracy against MT quality, as recognition errors rise."""

from __future__ import annotations

import json
import zlib
from collections.abc import Mapping
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np

from dragoman.cache.disk import DiskCache
from dragoman.cache.nbest import cached_nbest
from dragoman.concepts.matcher import Matcher
from dragoman.corpus.dialogs import SPLIT_SEED, Source
from dragoman.corpus.utterances import load_utterances
from dragoman.data import Utterance
from dragoman.errors import DragomanError
from dragoman.evaluation.classifier import Predictions
from dragoman.evaluation.concepts import labels_of, scope
from dragoman.evaluation.speech.asr_outputs import hear, synthetic
from dragoman.evaluation.speech.measures import signatures, translation_measures, word_error_rate
from dragoman.experiments import concepts
from dragoman.experiments.result import Result, signature
from dragoman.interfaces import Verifier
from dragoman.interfaces.corpus import tokenizer_for
from dragoman.live.fusion import rescore
from dragoman.progress import track
from dragoman.registry import build
from dragoman.report.robustness import conclusion, notes, sections
from dragoman.runtime.interpret import written_form
from dragoman.runtime.model import Model
from dragoman.runtime.search import BEAM
from dragoman.speech.itn.restorer import TextRestorer
from dragoman.speech.noise import with_noise


def run(config: dict[str, Any], sources: Mapping[str, Source], earlier: Model | None) -> Result:
    _check(config)
    corpus = load_utterances(config, sources)
    parts, (source, target) = corpus.sampled, corpus.languages
    spoken = _choose(parts, config["utterances"])
    synthesizer = build("synthesizer", config["synthesizer"])
    if not (voices := synthesizer.voices(source)):
        raise DragomanError(f"The synthesizer has no voice for '{source}'. Give it one.")
    trained = concepts.run(config, sources, earlier)
    assert trained.model.concepts
    matcher, engines = trained.model.concepts.matcher, trained.model.engines
    recognizer, translator = engines.of("recognizer")[0], engines.of("translator")[0]

    texts, snrs = [u.text for u in spoken], [None, *sorted(set(config["snrs"]), reverse=True)]
    heard = _hear(texts, source, snrs, recognizer, synthesizer, config["seed"])
    tokenizer = tokenizer_for(build("tokenizer", config["tokenizer"]), source)
    restorer = TextRestorer.fit([u.text for u in parts["train"]], tokenizer)
    # Clean text is written out as transcripts are, so that only recognition errors part them.
    inputs = [[written_form(text, restorer, source) for text in level] for level in [texts, *heard]]
    lists = (cached_nbest(translator, level, source, target, BEAM) for level in inputs)
    outputs = [[rescore(found, None) for found in level] for level in lists]
    given = any(u.translation for u in spoken)
    references = [u.translation for u in spoken] if given else outputs[0]
    quality = translation_measures(references, target)
    wer = word_error_rate(texts, tokenizer)
    by_concept = [
        _by_concept(matcher, engines.verifier, level, spoken, parts["train"]) for level in inputs
    ]
    levels = [
        {
            "input": "speech" if n else "text",
            "snr": snr,
            "wer": wer.overall(said),
            **by_concept[n][0],
            **{name: quality[name].overall(outputs[n]) for name in ("bleu", "chrf")},
        }
        for n, (snr, said) in enumerate(zip([None, *snrs], [texts, *heard], strict=True))
    ]
    metrics: dict[str, Any] = trained.metrics | {
        "levels": levels,
        "mt_reference": "translations" if given else "mt_of_clean_text",
        "cases": trained.metrics["cases"] | {"bleu": sum(map(bool, references))},
        "synthetic_voices": voices[: len(spoken)],
        "languages": [source, target],
        "utterances": trained.metrics["utterances"] | {"spoken": len(spoken)},
        "sacrebleu": signatures({name: quality[name] for name in ("bleu", "chrf")}),
        "signature": signature(config, parts | {"spoken": spoken}),
    }
    noisiest = partial(by_concept[-1][1].estimates, spoken, "noisiest_")
    return replace(
        trained,
        metrics=metrics,
        estimates=lambda: [
            # Runs compare only at the same level of noise.
            *(replace(each, basis=f"{each.basis} {snrs[-1]} dB") for each in noisiest()),
            *trained.estimates(),
        ],
        signature=metrics["signature"],
        title="Concepts and MT under recognition errors",
        conclusion=conclusion(levels, len(spoken)),
        notes=[trained.conclusion, *trained.notes, *notes(metrics)],
        sections=sections(levels, len(spoken), trained.sections),
    )


def _check(config: dict[str, Any]) -> None:
    for kind in "recognizer", "synthesizer", "translator":
        if not config[kind]:
            raise DragomanError(f"experiment=robustness needs a {kind}.")
    if not (type(count := config["utterances"]) is int and count >= 1):
        raise DragomanError(f"utterances must be a whole number from 1, not '{count}'.")
    snrs = config["snrs"]
    if not (
        isinstance(snrs, list) and all(type(s) in (int, float) and abs(s) <= 100 for s in snrs)
    ):
        raise DragomanError(f"snrs must list decibels from -100 to 100, as [20,10], not '{snrs}'.")


def _choose(parts: dict[str, list[Utterance]], count: int) -> list[Utterance]:
    labelled = [u for u in parts.get("test", []) if u.label is not None and u.text.strip()]
    if not (labelled and any(u.label for u in parts["train"])):
        raise DragomanError(
            "experiment=robustness needs training and test utterances with labels. "
            "Set corpus.train and corpus.test, or name a corpus, as in corpus=clinc150."
        )
    order = np.random.default_rng(SPLIT_SEED).permutation(len(labelled))
    return [labelled[n] for n in order[:count]]


def _hear(
    texts: list[str],
    lang: str,
    snrs: list[float | None],
    recognizer: Any,
    synthesizer: Any,
    seed: int,
) -> list[list[str]]:
    """Transcribe each text at each signal-to-noise ratio, with no LM. The voices take turns."""
    voices = synthesizer.voices(lang)
    # The search's options count too, since it is the transcript that is kept.
    setting = recognizer, lang, seed
    heard: list[list[str]] = [[] for _ in snrs]
    with DiskCache("heard_in_noise", [recognizer, synthesizer], setting) as disk:
        for number, text in track(list(enumerate(texts)), "Listening"):
            voice = voices[number % len(voices)]
            speech = cache(partial(synthetic, synthesizer, text, lang, voice))
            noise = seed, zlib.crc32(ascii(text).encode())
            for level, snr in zip(heard, snrs, strict=True):
                if (stored := disk.get(key := [voice, text, snr])) is None:
                    audio = speech() if snr is None else with_noise(speech(), snr, noise)
                    found = hear(recognizer, audio, lang)
                    nbest = found if isinstance(found, list) else recognizer.decode(found, None)
                    said = rescore(nbest, None)
                    disk.put(key, stored := json.dumps(said or "").encode())
                level.append(json.loads(stored))
    return heard


def _by_concept(
    matcher: Matcher,
    verifier: Verifier,
    texts: list[str],
    spoken: list[Utterance],
    train: list[Utterance],
) -> tuple[dict[str, float | None], Predictions]:
    of_concept = labels_of([concept.wording for concept in matcher.inventory.concepts], train)
    matches, labels = matcher.match(texts, verifier, usable_only=False), [u.label for u in spoken]
    # An empty transcript is a miss: it goes to an extra concept, which has no label.
    nearest = [m.alternatives if text else [-1] for m, text in zip(matches, texts, strict=True)]
    checked = scope(matches, labels, of_concept, [])
    answers = Predictions([u.text for u in spoken], nearest, labels, [*of_concept, None])
    passed = {key: checked[key] for key in ("passed", "passed_precision")}
    passed["passed_cases"] = checked["cases"]["passed_precision"]
    return answers.accuracies() | passed, answers
