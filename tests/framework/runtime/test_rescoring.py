"""A user's own recogniser in a session: its lists, its hints and the glossary's words."""

import math
from dataclasses import dataclass, replace

import numpy as np
import pytest

import dragoman
from dragoman import DragomanError, hookimpl
from dragoman.data import Audio, Hypothesis
from dragoman.interfaces import Weights
from dragoman.runtime import export
from dragoman.speech.settings import AsrSettings, SpeechSettings
from tests.lists import calls
from tests.samples import TOPICS, phrases, planted
from tests.third_party import installed

NEAR_TIE = [("chess pane", -1.0), ("chest pain", -1.05)]
FAR = [("i have chess pane", -1.0), ("i have chest pain", -6.0)]
TONE = Audio(np.sin(np.arange(8000) / 5).astype(np.float32) / 2, 16000)


@pytest.fixture(scope="module")
def model():
    return dragoman.run(["k=2", "ablation=false", "translation_lang=de"], train=calls(40, 0)).model


def first(model, hypotheses):
    return model.session().rescore(hypotheses, "patient")[0].text


@pytest.mark.parametrize("scale", [1, 1e-3])
def test_untuned_the_lm_settles_only_a_near_tie(model, scale):
    near, far = ([(text, scale * score) for text, score in each] for each in (NEAR_TIE, FAR))
    assert first(model, near) == "chest pain" and first(model, far) == "i have chess pane"


def test_outside_the_domain_a_near_tie_goes_to_known_words_but_not_to_fewer(model):
    assert first(model, [("severe pane", -1.0), ("severe pain", -1.05)]) == "severe pain"
    for other in "severe", "severepane", "sever pane uh":
        assert first(model, [("severe pane", -1.0), (other, -1.05)]) == "severe pane"


def test_a_list_may_come_in_any_usual_form_and_order(model):
    session = model.session()
    expected = session.rescore(NEAR_TIE)
    assert expected.lm_used and all(isinstance(h, Hypothesis) for h in expected)
    objects = [Hypothesis(text, score) for text, score in NEAR_TIE]
    records = [{"Text": text, "score": np.float64(score)} for text, score in NEAR_TIE]
    for given in objects, records, iter(NEAR_TIE[::-1]), NEAR_TIE * 2:
        assert session.rescore(given) == expected
    assert [h.text for h in session.rescore(["b a", "a b"])] == ["b a", "a b"] and not session.turns


@pytest.mark.parametrize("score", [math.nan, -math.inf, None, "high", True, [1]])
def test_a_score_that_is_no_number_names_its_hypothesis(model, score):
    with pytest.raises(DragomanError, match=r'"score" of hypothesis 2 .* finite number'):
        model.session().rescore([("a", 0), ("b", score)])


@pytest.mark.parametrize("given", ["chest pain", None, {"text": "a"}, [3], [("a", 0)] * 1001])
def test_what_is_no_list_of_hypotheses_is_refused(model, given):
    with pytest.raises(DragomanError, match="the list"):
        model.session().rescore(given)


def test_without_an_lm_for_the_language_the_order_is_the_recognisers(model):
    concepts = ["experiment=concepts", "featurizer=tfidf", "k=5", "translation_lang=de"]
    for each, lang in (dragoman.run(concepts, train=phrases()).model, "en"), (model, "de"):
        ranked = each.session().rescore(NEAR_TIE[::-1], lang=lang)
        assert ranked == [Hypothesis(*pair) for pair in NEAR_TIE] and not ranked.lm_used
        assert each.session().hints(lang=lang).words == []


def test_weights_set_by_hand_serve_and_are_stored(model, tmp_path):
    model.using(["weights.lm=1", "weights.en.word=2"]).save(tmp_path / "model")
    stored = dragoman.load(tmp_path / "model")
    assert stored.speech.recognition["en"].weights == Weights(1, 2)
    assert first(stored, FAR) == "i have chest pain"
    thousandfold = [(text, 1000 * score) for text, score in FAR]
    assert first(model.using(["weights.lm=1000"]), thousandfold) == "i have chest pain"
    off = model.using(["weights.lm=0"]).session().rescore(NEAR_TIE)
    assert off[0].text == "chess pane" and not off.lm_used


@pytest.mark.parametrize(
    ("override", "problem"),
    [("weights=1", "sets no weight"), ("weights.fr.lm=1", "'fr'"), ("weights.lm=nan", "a number")],
)
def test_a_bad_weight_is_named(model, override, problem):
    with pytest.raises(DragomanError, match=problem):
        model.using([override])


@pytest.mark.parametrize(
    ("override", "kept"),
    [
        ("recognizer=ctc", True),
        ("recognizer.model=facebook/wav2vec2-base-960h", True),
        ("recognizer.beam=16", True),
        ("fallback.recognizer.model=acme/asr", True),
        ("recognizer=whisper", False),
        ("recognizer.model=acme/asr", False),
    ],
)
def test_weights_go_only_when_the_recognisers_scores_would_change(model, override, kept, capsys):
    pinned = model.using([f"recognizer.model=facebook/wav2vec2-base-960h@{'a' * 40}"])
    tuned = pinned.using(["weights.lm=1"]).using([override])
    assert ("en" in tuned.speech.recognition) == kept and "en" in tuned.speech.lists
    assert ("are not used" in capsys.readouterr().err) != kept


@dataclass
class Own:
    prompt: str = ""

    def with_hints(self, hints):
        return replace(self, prompt=hints.prompt)

    def listen(self, audio, lang):
        return [
            Hypothesis(self.prompt or "I have chess pane?", -1.0),
            Hypothesis("I have chest pain.", -1.5),
        ]


class Hooks:
    @hookimpl
    def register_recognizer(self, register):
        register("own", Own)


def test_a_transcript_says_whether_the_lm_had_a_part_and_keeps_its_question_mark(model):
    with installed(Hooks()):
        own = model.using(["recognizer=own"])
        alone = own.using(["weights.lm=0"]).session().interpret(TONE)
        own.speech = SpeechSettings(lists={"en": AsrSettings(Weights(1.0))})
        fused = own.session().interpret(TONE)
        own.speech = SpeechSettings({"en": AsrSettings(hints=True)})
        session = own.session()
        prompted = session.interpret(TONE)
    assert (alone.transcript, alone.lm_used) == ("I have chess pane?", False)
    assert (fused.transcript, fused.lm_used) == ("I have chest pain?", True)
    assert prompted.transcript == session.hints().prompt


def glossed(model, tmp_path, *terms):
    (tmp_path / "terms.csv").write_text("en,de\n" + "".join(f"{t},{t}\n" for t in terms))
    return model.using([f"glossary={tmp_path}/terms.csv"])


@pytest.mark.parametrize("frame", ["{}", "i take {}", "my cardiologist prescribed {} yesterday"])
def test_a_glossarys_word_beats_its_misspelling(model, tmp_path, frame):
    tied = [(frame.format(word), -1.0) for word in ("rammipril", "ramipril")]
    assert first(model, tied) == tied[0][0]
    added = model.session()
    added.add_term("Ramipril")
    for session in added, glossed(model, tmp_path, "ramipril").session():
        assert session.rescore(tied)[0].text == tied[1][0]
        wrong, right = (sum(s.log10_prob for s in session.score(text)) for text, _ in tied)
        assert right > wrong + 1


@pytest.mark.parametrize("size", [1, 3000])
def test_with_a_glossary_the_lm_still_sums_to_one(model, tmp_path, size):
    terms = ["ramipril", *(f"term{'x' * (n % 50)}y{'z' * (n // 50)}" for n in range(1, size))]
    session = glossed(model, tmp_path, *terms).session()
    session.observe("i take ramipril and quokka", "patient")
    for prefix in "", "i take", "ramipril":
        words = session.next_words(prefix, "patient")
        assert sum(words.values()) == pytest.approx(1) and words.keys() >= {*terms, "quokka"}
        scored = session.score(f"{prefix} {terms[-1]}", "patient")[-2]
        assert scored.log10_prob == pytest.approx(math.log10(words[terms[-1]]), abs=1e-5)
    assert terms[-1] in export.mixture(session).vocabulary.words


def test_hints_follow_the_sub_domain_and_put_the_dialogs_own_words_first():
    session = dragoman.run(["k=3", "ablation=false"], train=planted()).model.session()
    session.observe("my ticket and the express fare")
    session.observe("Mrs Okafor is 47. Is Okafor here?")
    session.add_term("Fulda Hbf")
    hints = session.hints()
    assert hints.words[:2] == ["Fulda Hbf", "Okafor"]
    assert set(hints.words[2:10]) == set(TOPICS["railway"].split())
    assert "Fulda Hbf, Okafor, " in hints.prompt and hints.prompt.endswith("Okafor here?")
    assert "47" not in hints.prompt


def test_hints_have_no_rare_word_of_the_corpus_until_it_is_said(tmp_path):
    dialogs = calls(12, 0)
    dialogs[0]["turns"] += [{"text": "my name is zebulon", "lang": "en"}] * 9
    model = dragoman.run(["k=12", "ablation=false", "translation_lang=de"], train=dialogs).model
    session = glossed(model, tmp_path, "Zebulon", "ramipril").session()
    session.observe("my name is")
    assert "ramipril" in session.hints().words and "zebulon" not in str(session.hints()).lower()
    session.observe("Zebulon")
    assert "Zebulon" in session.hints().words


def test_hints_take_the_names_and_translations_of_the_other_language():
    session = dragoman.run(["k=3", "ablation=false"], train=planted(bilingual=True)).model.session()
    session.observe("Tekcit Okafor", lang="xx")
    session.observe("akkouq", lang="xx", translation="quokka")
    words = session.hints(lang="en").words
    assert words[:2] == ["quokka", "Okafor"] and "Tekcit" not in words


@pytest.mark.parametrize("weights", [[], ["weights.lm=5"]])
@pytest.mark.parametrize("heard", ["i have no chest pain", "i have two chest pain"])
def test_weights_that_no_lists_tuned_change_no_critical_word(model, weights, heard):
    assert first(model.using(weights), [(heard, -1.0), ("i have chest pain", -1.01)]) == heard


def test_near_hypotheses_that_differ_in_a_critical_word_are_rivals(model):
    scores = {"take fifteen": -1, "take 15": -1.1, "take fifty": -1.5, "take sixty": -9}
    assert model.session().rescore([*scores.items()]).rivals == ["take fifty"]
    assert not model.session().rescore([("thank you", -1), ("thank ewe", -1.1)]).rivals
