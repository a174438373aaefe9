"""A made-up recogniser with habits, and its n-best lists for model-written clinic dialogs."""

import random

PARTS = ["chest", "back", "knee", "neck"]
DIALOG = [
    ("nurse", "what brings you here"),
    ("patient", "i have {part} pain"),
    ("nurse", "does the {part} hurt at night"),
    ("patient", "{answer}"),
    ("nurse", "how many tablets do you take"),
    ("patient", "i take {number} tablets"),
    ("nurse", "please wait here"),
    ("patient", "thank you nurse"),
]
ANSWERS = ["it does hurt", "it does not hurt", "it hurts all night"]
# Some of these are never in a list, so only a correction could mend them.
ALWAYS = {"thank you nurse": "thank you purse", "two": "to", "does not": "does"}
SOMETIMES = {"chest": "chess", "pain": "pane", "back": "pack", "hurt": "heart", "take": "tape"}


def heard(text, rng):
    for right, wrong in ALWAYS.items():
        text = text.replace(right, wrong)
    others = [text.replace(right, wrong) for right, wrong in SOMETIMES.items() if right in text]
    texts = [text, *others, f"{text} uh"]
    scored = [{"text": t, "score": rng.gauss(-3 + 0.5 * (t == text), 1)} for t in texts]
    return sorted(scored, key=lambda h: -h["score"])


def calls(n, seed, scale=float, lang="en"):
    """Dialogs in which the patient's turns have lists. `scale` is applied to every score."""
    rng, dialogs = random.Random(seed), []
    for number in range(n):
        slots = {"part": rng.choice(PARTS), "answer": rng.choice(ANSWERS)}
        slots["number"] = rng.choice(["two", "three", "four"])
        turns = []
        for speaker, template in DIALOG:
            turns.append({"speaker": speaker, "text": template.format(**slots), "lang": lang})
            if speaker == "patient":
                found = heard(turns[-1]["text"], rng)
                turns[-1]["nbest"] = [h | {"score": scale(h["score"])} for h in found]
        dialogs.append({"id": f"{lang}-{seed}-{number}", "turns": turns})
    return dialogs
