"""Model-written sentences, with sacreBLEU's public functions as the oracle."""

import numpy as np
import pytest
import sacrebleu

from dragoman.evaluation.measures import signatures, translation_measures, word_error_rate
from dragoman_plugins.tokenizers.words import Words

# Each reference, and the same with one character changed.
UNSPACED = {
    "ja": ("どこがいたいですか。", "どこがかたいですか。"),
    "zh-CN": ("请每天吃两片药。", "请每天吃三片药。"),
    "cmn_Hant": ("請每天吃兩片藥。", "請每天吃三片藥。"),
    "yue": ("你邊度唔舒服呀", "佢邊度唔舒服呀"),
    "th": ("คุณเจ็บตรงไหน", "คุณเก็บตรงไหน"),
    "lo": ("ເຈົ້າເຈັບບ່ອນໃດ", "ເຈົ້າເກັບບ່ອນໃດ"),
    "km": ("តើអ្នកឈឺត្រង់ណា", "តើអ្នកឈឺក្រង់ណា"),
    "my": ("ဘယ်နေရာမှာနာလဲ", "ဘယ်နေရာမှာလာလဲ"),
    "bo": ("ག་པར་ན་གི་འདུག", "ག་པར་མ་གི་འདུག"),
    "ko": ("어디가 아프세요?", "어디가 고프세요?"),
}


def scores(references, outputs, lang):
    return {name: m.overall(outputs) for name, m in translation_measures(references, lang).items()}


@pytest.mark.parametrize("named", [True, False])
@pytest.mark.parametrize("lang", UNSPACED)
def test_scripts_without_spaces_are_scored_by_character(lang, named):
    right, wrong = UNSPACED[lang]
    tag = lang if named else "und"
    assert scores([right], [right], tag) == pytest.approx({"bleu": 100, "chrf": 100, "ter": 0})
    found = scores([right], [wrong], tag)
    assert found["ter"] == pytest.approx(100 / len(right.replace(" ", "")))
    expected = sacrebleu.corpus_bleu([wrong], [[right]], tokenize="char").score
    assert 0 < found["bleu"] == pytest.approx(expected)


@pytest.mark.parametrize("lang", UNSPACED)
def test_one_wrong_character_is_not_a_whole_wrong_sentence(lang):
    right, wrong = UNSPACED[lang]
    assert 0 < word_error_rate([right], Words()).overall([wrong]) <= 0.5


@pytest.mark.parametrize(
    ("lang", "reference", "tokens"),
    [
        ("de", "Herr 王小明 wartet draußen vor der Tür.", "13a"),
        ("ja-Latn", "Doko ga itai desu ka?", "13a"),
        ("hi", "आपको दर्द कहाँ हो रहा है?", "13a"),
        ("zh_TW", "請到 Starbucks 等我。", "zh"),
        ("ja", "本日休診。", "char"),
    ],
)
def test_the_signature_names_the_tokenizer(lang, reference, tokens):
    expected = sacrebleu.BLEU(tokenize=tokens)
    expected.corpus_score([reference], [[reference]])
    found = signatures(translation_measures([reference, None], lang))
    assert found["bleu"] == str(expected.get_signature())
    assert f"tok:{'char' if tokens == 'char' else 'tercom'}" in found["ter"]


def test_perfect_short_answers_score_100():
    answers = ["Ja.", "Guten Tag!"]
    assert scores(answers, answers, "de")["bleu"] == 100
    assert "eff:yes" in signatures(translation_measures(answers, "de"))["bleu"]


def test_dialogs_without_references_are_no_evidence():
    bleu = translation_measures(["Wo tut es Ihnen weh?", None, None], "de")["bleu"]
    ours, theirs = (
        bleu.by_dialog([text, "a", "b"], np.arange(3)) for text in ("Wo tut es Ihnen weh?", "Wo?")
    )
    summary = bleu.summary("bleu", ours, theirs, 0)
    assert summary == {"bleu": 100, "bleu_interval": None, "bleu_p": None}
