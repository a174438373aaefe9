import random
from dataclasses import replace

import numpy as np
import pytest

import dragoman
from dragoman.concepts.inventory import Concept, Inventory
from dragoman.concepts.matcher import Matcher
from dragoman.meaning import Difference
from dragoman.runtime.turn.stored_translations import dialog_odds
from dragoman_plugins.verifiers.rules import Rules
from tests.samples import phrases

CONCEPTS = [
    Concept("Take two tablets.", "Nehmen Sie zwei Tabletten.", paraphrases=["Take two pills."]),
    Concept("Take three tablets.", "Nehmen Sie drei Tabletten.", approved=True),
    Concept("Take the syrup.", "Nehmen Sie den Sirup.", dropped=True),
    Concept("Take the drops."),
    Concept("Take a seat.", "Nehmen Sie Platz."),
    Concept("Take a card.", "Nehmen Sie eine Karte."),
    Concept("Take the lift.", "Nehmen Sie den Aufzug."),
]


class Fixed:
    def __init__(self, scores):
        self.row = np.pad(scores, (0, len(CONCEPTS) - len(scores)))

    def scores(self, texts):
        return np.array([self.row * bool(text) for text in texts])


def matcher(*scores):
    """A score is in scope from 0.2 on."""
    inventory = Inventory([c.wording for c in CONCEPTS], np.arange(len(CONCEPTS)), CONCEPTS)
    return Matcher("en", inventory, Fixed(scores), np.arange(1, 11) / 10, coverage=0.85)


def suggested(matcher, text):
    return [suggestion.concept for suggestion in matcher.match([text], Rules())[0].suggestions]


def test_a_suggestion_says_how_it_differs_and_does_not_match():
    [match] = matcher(0.8, 0.9).match(["Take four tablets."], Rules())
    best, second = match.suggestions
    assert match.concept is None
    assert (best.concept, best.source, best.text) == (1, CONCEPTS[1].wording, CONCEPTS[1].canonical)
    assert (best.approved, second.approved) == (True, False)
    assert best.differences == [Difference("number", ("4", "3"))]


def test_only_concepts_that_serve_and_are_in_scope_themselves_are_suggested():
    assert suggested(matcher(0.9, 0.15, 0.8, 0.8, 0.25), "Take it.") == [0, 4]
    assert suggested(matcher(0.15, 0.15), "Take two tablets.") == []
    assert suggested(matcher(0.9), " ") == []


def test_the_match_comes_first_however_many_are_nearer():
    far = matcher(0.3, 0.9, 0.9, 0.9, 0.8, 0.7, 0.6)
    assert suggested(far, "take 2 tablets") == [0, 1, 4, 5]
    assert far.match(["take 2 tablets"], Rules())[0].suggestions[0].differences == []


def test_a_text_that_shares_nothing_gets_no_suggestion_even_if_all_is_in_scope():
    lenient = replace(matcher(0.0, 0.05), held_out=np.zeros(10))
    assert suggested(lenient, "Zebra.") == [1]


def test_a_text_whose_translations_conflict_is_not_offered_its_equal():
    disputed = matcher(0.9, 0.8)
    disputed.inventory = replace(disputed.inventory, disputed=["Take 2 tablets."])
    [match] = disputed.match(["Take 2 tablets."], Rules())
    assert match.concept is None and [s.concept for s in match.suggestions] == [1]


@pytest.mark.parametrize(
    ("text", "matches"),
    [
        ("take 2 pills", True),
        ("Take two pills?", False),
        ("Take two pills daily.", False),
        ("Take two capsules.", False),
        ("Don't take two pills.", False),
    ],
)
def test_a_paraphrase_excuses_only_itself(text, matches):
    assert (matcher(0.9).match([text], Rules())[0].concept == 0) == matches


def test_words_that_tfidf_never_saw_count_against_a_suggestion_but_not_a_match():
    config = ["experiment=concepts", "featurizer=tfidf", "k=5", "translation_lang=de"]
    tfidf = dragoman.run(config, train=phrases()).model.concepts.matcher
    texts = (
        "where does it hurt today",
        "where does it rain in spain each winter",
        "take 2 tablets daily",
    )
    near, far, same = tfidf.match(texts, Rules())
    assert [s.text for s in near.suggestions] == ["Wo tut es weh?"]
    assert far.in_scope and not far.suggestions
    assert same.suggestions[0].concept == same.concept


def test_nothing_is_suggested_if_a_concept_that_cannot_be_offered_is_much_nearer():
    assert suggested(matcher(0.5, 0, 0, 0.9), "Take it.") == []
    assert suggested(matcher(0.85, 0, 0, 0.9), "Take it.") == [0]


def test_a_draft_of_mt_is_served_and_never_suggested(monkeypatch):
    for concept in CONCEPTS[:2]:
        monkeypatch.setattr(concept, "by_machine", True)
    assert suggested(matcher(0.9, 0.9), "Take it.") == [1]  # which is approved
    assert suggested(matcher(0.9, 0.9), "Take 2 tablets.") == [0, 1]


def test_the_dialog_settles_near_ties_among_suggestions():
    def order(*scores):
        def odds(texts):
            return np.array([9.0 * ("three" in text) for text in texts])

        [match] = matcher(*scores).match(["Take it."], Rules(), odds=odds)
        return [each.concept for each in match.suggestions]

    assert order(0.9, 0.89) == [1, 0]
    assert order(0.9, 0.8) == [0, 1]


def test_small_talk_is_hardly_ever_interrupted():
    """The sentences are model-written, and are not those that set the threshold."""
    session = dragoman.run(["experiment=concepts", "featurizer=tfidf"]).model.session()
    others = ["Who invented the piano?", "My cousin breeds rabbits.", "Why does ice float?"]
    others += ["I like to paint in oils.", "What do owls eat?", "The novel ends badly."]
    assert not any(session.translate(text).suggestions for text in others)
    assert session.translate("May I see your train ticket?").suggestions


def test_the_dialog_lms_know_what_was_just_asked():
    pairs = [("how will you pay", "by card"), ("how will you travel", "by train")]
    pairs += [("how will you write", "by hand")]
    rng, dialogs = random.Random(0), []
    for _ in range(60):
        said = [text for pair in rng.choices(pairs, k=4) for text in pair]
        dialogs.append({"turns": [{"speaker": "ab"[n % 2], "text": t} for n, t in enumerate(said)]})
    model = dragoman.run(["k=2", "ablation=false", "lang=en"], train=dialogs).model
    for number, (question, _) in enumerate(pairs):
        session = model.session()
        session.observe(question, "a")
        assert dialog_odds(session, "b", "en", [a for _, a in pairs]).argmax() == number
