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
