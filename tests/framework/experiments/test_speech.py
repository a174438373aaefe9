import random

import jiwer
import pytest
import sacrebleu

import dragoman
from dragoman.runtime.session import Session
from tests.samples import TOPICS, planted

TRAIN, DEV, TEST = (planted(n, seed, bilingual=True) for n, seed in [(60, 0), (60, 1), (21, 2)])
WORDS = [word for words in TOPICS.values() for word in words.split()]


def spoken(dialogs):
    return [turn for dialog in dialogs for turn in dialog["turns"] if turn["lang"] == "en"]


def confused(texts, path, seed, noise=1.0, spell=str):
    """Lists in which a topic word is swapped for others, and the system is often wrong."""
    rng, lines, firsts = random.Random(seed), [], []
    for number, text in enumerate(texts):
        topical = [word for word in text.split() if word in map(spell, WORDS)]
        others = [text.replace(word, spell(rng.choice(WORDS))) for word in topical[:1] * 2]
        scored = [(rng.gauss(0, noise) + (t == text) * 0.5, t) for t in [text, *others]]
        lines += [f"{number} ||| {t} ||| f= 0 ||| {score}\n" for score, t in scored]
        firsts.append(max(scored)[1])
    path.write_text("".join(lines))
    return firsts


def recognise(tmp_path, test=TEST, noise=1.0):
    confused([t["text"] for t in spoken(DEV)], tmp_path / "dev", 0, noise)
    firsts = confused([t["text"] for t in spoken(TEST)], tmp_path / "test", 1, noise)
    lists = [f"lists.{part}={tmp_path / part}" for part in ("dev", "test")]
    overrides = ["experiment=speech", "~translator", "policy=likelihood", "k=3", *lists]
    return dragoman.run(overrides, train=TRAIN, dev=DEV, test=test), firsts


def test_the_adapted_lm_corrects_another_recognisers_lists(tmp_path):
    result, firsts = recognise(tmp_path)
    conditions = result.metrics["conditions"]
    assert list(conditions) == ["none", "baseline", "prior", "adapted", "cheating"]
    assert conditions["none"]["wer"] == pytest.approx(
        jiwer.wer([t["text"] for t in spoken(TEST)], firsts)
    )
    assert conditions["adapted"]["wer"] < 0.8 * conditions["baseline"]["wer"]
    assert conditions["adapted"]["wer_p"] < 0.05 and result.score == result.metrics["dev"]["wer"]
    before, after = (conditions[name]["wer"] for name in ("none", "adapted"))
    assert f"from {before:.1%} to {after:.1%} (more than noise)" in result.conclusion
    [section] = [s for s in result.sections if s.title == "Transcripts, before and after"]
    assert "The most improved" in {example.group for example in section.figure().examples}


def test_fusion_stays_off_where_the_recogniser_is_always_right(tmp_path):
    weights = recognise(tmp_path, noise=0)[0].metrics["weights"]["adapted"]["recognition"]
    assert weights == {"lm": 0, "word": 0, "unknown": 0, "external": 0}


def test_no_reference_enters_the_history(tmp_path, monkeypatch):
    marked = [
        {
            "turns": [
                t | {"translation": "secret"} | ({"text": "secret"} if t["lang"] == "en" else {})
                for t in d["turns"]
            ]
        }
        for d in TEST
    ]
    observed, observe = [], Session.observe

    def watch(self, *arguments):
        observed.append(arguments)
        observe(self, *arguments)

    monkeypatch.setattr(Session, "observe", watch)
    recognise(tmp_path, marked)
    assert len(observed) > 5 * len(spoken(TEST)) and "secret" not in str(observed).lower()


def test_the_adapted_lm_rescores_translations_here_and_in_a_session(tmp_path):
    turns = spoken(DEV + TEST)
    (tmp_path / "source").write_text("".join(turn["text"] + "\n" for turn in turns))
    confused([t["translation"] for t in turns], tmp_path / "lists", 2, spell=lambda w: w[::-1])
    files = [f"translator.path={tmp_path}/lists", f"translator.source={tmp_path}/source"]
    overrides = ["experiment=speech", "~recognizer", "translator=nbest_file", *files, "k=3"]
    overrides += ["policy=likelihood", f"out={tmp_path}/out"]
    conditions = dragoman.run(overrides, train=TRAIN, dev=DEV, test=TEST).metrics["conditions"]
    assert conditions["adapted"]["bleu"] > conditions["baseline"]["bleu"] + 1
    page = (tmp_path / "out/report.html").read_text()
    assert "Only text was tested" in page and "From recognised speech" not in page

    model, outputs = dragoman.load(tmp_path / "out/model"), []
    for dialog in TEST:
        session = model.session()
        for turn in dialog["turns"]:
            translation = None
            if turn["lang"] == "en":
                outputs.append(translation := session.translate(turn["text"], turn["speaker"]).text)
            session.observe(turn["text"], turn["speaker"], turn["lang"], translation)
    references = [[turn["translation"] for turn in spoken(TEST)]]
    assert conditions["adapted"]["bleu"] == pytest.approx(
        sacrebleu.corpus_bleu(outputs, references).score
    )
    assert conditions["adapted"]["chrf"] == pytest.approx(
        sacrebleu.corpus_chrf(outputs, references).score
    )
