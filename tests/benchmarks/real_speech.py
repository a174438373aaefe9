"""Recognition of real speech, by a model that has seen only text, beside Whisper alone.

An order is right if its transcript has the words of every slot, digits and spacing aside. The
settings were chosen on the even orders and prompts, so `--half 1` is the test set.
"""

import argparse
from pathlib import Path

import dragoman
from dragoman.evaluation.measures import word_error_rate
from dragoman.registry import build
from tests.benchmarks import recordings

ONLY_LISTENING = "pipeline.stages=[recognize,rescore]"
ALONE = ["recognizer.window=30", "stage.recognize.hints=false", "weights.lm=0"]
PARTS = "orders", "prompts", "german"
SPOKEN = build("tokenizer", {"name": "spoken"})


def trained(*overrides):
    """Train the dialog LMs, which are all of an interpreter that the recogniser uses."""
    return dragoman.run(["ablation=false", *overrides]).model.using(["recognizer=whisper"])


def is_right(transcript, slots):
    return all("".join(SPOKEN(slot)) in "".join(SPOKEN(transcript)) for slot in slots)


def transcripts(model, rows, lang):
    """Yield each condition's name, and its results for recordings that are each a first turn."""
    for name, overrides in ("by default", []), ("Whisper alone", ALONE):
        listening = model.using([ONLY_LISTENING, *overrides])
        yield name, [listening.session().interpret(audio, lang=lang) for audio, _ in rows]


def hear_orders(model, orders):
    for name, results in transcripts(model, orders, "en"):
        right = sum(is_right(r.transcript, s) for r, (_, s) in zip(results, orders, strict=True))
        asked = sum(bool(result.rivals) for result in results)
        print(f"orders, {name}: {right} of {len(orders)} right; {asked} have rivals", flush=True)


def hear_sentences(title, model, rows, lang):
    tokenizer = build("tokenizer", {"name": "spoken", "lang": lang})
    wer = word_error_rate([text for _, text in rows], tokenizer)
    for name, results in transcripts(model, rows, lang):
        rate = wer.overall([result.transcript for result in results])
        print(f"{title}, {name}: WER {rate:.2%} in {len(rows)} recordings", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path, help="the folder that holds the public corpora")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--half", type=int, choices=(0, 1), default=1)
    parser.add_argument("--snr", type=float, default=9, help="of the orders, in dB")
    given = parser.parse_args()
    half, coffee = slice(given.half, None, 2), given.root / "coffee"
    if {"orders", "prompts"} & set(given.parts):
        barista = trained(f"corpus.train={coffee}/train.jsonl", "lang=en", "translation_lang=de")
    if "orders" in given.parts:
        hear_orders(barista, [*recordings.orders(coffee, given.snr)][half])
    if "prompts" in given.parts:
        hear_sentences("prompts", barista, [*recordings.prompts()][half], "en")
    if "german" in given.parts:
        sentences = [*recordings.read_sentences(given.root / "kerstin")]
        hear_sentences("German", trained(), sentences, "de")
