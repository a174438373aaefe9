"""Generated dialogs with known structure."""

import json
import random

TOPICS = {
    "clinic": "fever cough tablet pain doctor blood nurse dose",
    "hotel": "suite towel breakfast luggage pillow lobby balcony sauna",
    "railway": "platform ticket express carriage timetable sleeper fare signal",
}
GLUE = ["the", "a", "is", "my", "your", "and", "please"]


def planted(n=60, seed=0, bilingual=False):
    """Each dialog draws on one topic's words. The translation spells them backwards."""
    rng = random.Random(seed)
    dialogs = []
    for number in range(n):
        label = list(TOPICS)[number % len(TOPICS)]
        turns = []
        for position in range(rng.randint(5, 8)):
            words = rng.choices(TOPICS[label].split() + GLUE, k=rng.randint(2, 7))
            turn = {"speaker": ["guest", "clerk"][position % 2], "text": " ".join(words)}
            if bilingual:
                other = " ".join(word[::-1] for word in words)
                turn |= {"lang": "en", "translation": other}
                if position % 2:
                    turn |= {"lang": "xx", "text": other, "translation": turn["text"]}
            turns.append(turn)
        dialogs.append({"id": f"d{number}", "label": label, "turns": turns})
    return dialogs


def dialog(*texts):
    return {"turns": [{"text": text} for text in texts]}


def zipf_sentences(n, seed, size=300):
    rng = random.Random(seed)
    words, weights = [f"w{i}" for i in range(size)], [(i + 1) ** -1.4 for i in range(size)]
    return [rng.choices(words, weights, k=rng.randint(0, 9)) for _ in range(n)]


def write_jsonl(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


# Model-written: five concepts, each with its German.
PHRASES = {
    "Wo tut es weh?": [
        "where does it hurt",
        "where does it hurt most",
        "show me where it does hurt",
    ],
    "Ich bin allergisch gegen Penicillin.": [
        "I am allergic to penicillin",
        "I am very allergic to penicillin",
        "sadly I am allergic to penicillin",
    ],
    "Nehmen Sie zwei Tabletten täglich.": [
        "take two tablets daily",
        "just take two tablets daily",
        "you take two tablets daily",
    ],
    "Heben Sie den linken Arm.": [
        "raise your left arm",
        "raise your left arm up",
        "now raise your left arm",
    ],
    "Haben Sie Fieber?": [
        "do you have a fever",
        "do you have any fever",
        "do you have a fever too",
    ],
}


def phrases():
    """The first wording of each concept is its commonest."""
    return [
        {"text": text, "translation": translation, "label": texts[0]}
        for translation, texts in PHRASES.items()
        for text in [texts[0]] * 3 + texts[1:]
    ]
