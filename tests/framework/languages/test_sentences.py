import pytest

from dragoman.languages.segmentation import sentences


@pytest.mark.parametrize(
    "lang, wanted",
    [
        ("de", ["Wir öffnen am 9. November.", "Es dauert ca. 2 Stunden.", "Prof. Lange kommt."]),
        ("en-GB", ["See Prof. Hart in bed No. 2.", "He left on Feb. 3."]),
        ("hi", ["मुझे बुखार है।", "आप कैसे हैं?"]),
        ("ar", ["كيف حالك؟", "أنا بخير."]),
        ("und", ["मुझे बुखार है।", "كيف حالك؟", "Fine."]),
        ("zh-CN", ["你好。", "谢谢！"]),
    ],
)
def test_sentences(lang, wanted):
    assert sentences(" ".join(wanted), lang) == wanted
