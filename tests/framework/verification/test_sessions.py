"""What a session withholds under default settings. The sentences are model-written."""

import pytest

from dragoman.verification.source_text import as_meant
from dragoman_plugins.verifiers.rules import Rules
from tests.scripted import scripted

pytestmark = pytest.mark.slow  # they need models

ORDER = "Do not take more than 20 mg of this medicine."
# A right translation, and one without the negation.
ORDERS = {
    "de": ("Nehmen Sie nicht mehr als 20 mg von diesem Medikament.", "nicht ", ""),
    "fr": ("Ne prenez pas plus de 20 mg de ce médicament.", "Ne prenez pas", "Prenez"),
    "es": ("No tome más de 20 mg de este medicamento.", "No tome", "Tome"),
    "pt": ("Não tome mais de 20 mg deste medicamento.", "Não tome", "Tome"),
    "it": ("Non prenda più di 20 mg di questo farmaco.", "Non prenda", "Prenda"),
    "nl": ("Neem niet meer dan 20 mg van dit medicijn.", "niet ", ""),
    "pl": ("Nie należy brać więcej niż 20 mg tego leku.", "Nie należy", "Należy"),
    "cs": ("Neužívejte více než 20 mg tohoto léku.", "Neužívejte", "Užívejte"),
    "ru": ("Не принимайте больше 20 мг этого лекарства.", "Не принимайте", "Принимайте"),
    "uk": ("Не приймайте більше ніж 20 мг цих ліків.", "Не приймайте", "Приймайте"),
    "tr": ("Bu ilaçtan 20 mg'dan fazla almayın.", "almayın", "alın"),
    "ar": ("لا تأخذ أكثر من 20 ملغ من هذا الدواء.", "لا تأخذ", "خذ"),
    "fa": ("بیش از 20 میلی‌گرم از این دارو مصرف نکنید.", "نکنید", "کنید"),
    "zh": ("这种药不要服用超过20毫克。", "不要", "要"),
    "ja": ("この薬は20mgを超えて服用しないでください。", "しないで", "して"),
    "ko": ("이 약을 20mg 넘게 복용하지 마세요.", "복용하지 마세요", "복용하세요"),
    "hi": ("इस दवा की 20 मिलीग्राम से अधिक मात्रा न लें।", " न ", " "),
}


@pytest.fixture(scope="module")
def translate():
    with scripted() as translate:
        yield translate


@pytest.fixture(scope="module")
def encoder():
    if "meaning" not in Rules().checked("en", "de"):
        pytest.skip("needs the embed extra, and its multilingual encoder")


def kinds(result):
    assert result.text is None and result.problem
    return {mismatch.kind for mismatch in result.mismatches}


@pytest.mark.parametrize("lang", ORDERS)
@pytest.mark.parametrize("is_into_english", [False, True])
def test_a_dose_and_a_negation_are_kept(translate, lang, is_into_english):
    def result(text):
        case = (text, ORDER, lang, "en") if is_into_english else (ORDER, text, "en", lang)
        return translate(*case)

    right, *negation = ORDERS[lang]
    assert result(right).text and {"number", "negation"} <= set(result(right).checked)
    assert "number" in kinds(result(right.replace("20", "200")))
    assert "negation" in kinds(wrong := result(right.replace(*negation))) and not wrong.confirmable


@pytest.mark.parametrize(
    ("target", "translation", "kind"),
    [
        ("ar", "I am sorry, but I cannot give advice about that.", "untranslated"),
        ("th", "Please wait in the room at the end of the corridor.", "untranslated"),
        ("de", "Espere en la sala al final del pasillo, por favor.", "language"),
        ("ar", "نعم.", "cut"),
        ("sw", "Ndiyo.", "cut"),
    ],
)
def test_any_pair_withholds_another_language_and_another_length(
    translate, target, translation, kind
):
    text = "Please wait in the room at the end of the corridor."
    assert kind in kinds(translate(text, translation, "en", target))


def test_something_else_is_a_doubt_that_comes_with_its_back_translation(translate, encoder):
    text, wrong = "The pharmacy is across the street.", "Моя сестра очень любит старые фильмы."
    result = translate(text, wrong, "en", "ru", back=["My sister loves old films very much."])
    assert kinds(result) == {"meaning"} and result.confirmable and result.draft == wrong
    assert result.back == "My sister loves old films very much."
    assert translate(text, [wrong, "Аптека находится через дорогу."], "en", "ru").text[0] == "А"


def test_a_contradiction_cannot_be_released(translate):
    result = translate("Take 5 mg.", "Tome 50 mg.", "en", "es", back=["Take 50 mg."])
    assert not result.confirmable and result.back is None


def test_checked_leaves_out_what_cannot_be_compared(translate):
    checked = translate("Good morning.", "Salaam aleekum.", "en", "wo").checked
    assert {"digits", "length"} <= set(checked)
    assert not {"negation", "number", "meaning"} & set(checked)
    assert "meaning" not in Rules(encoder=None).checked("en", "de")


@pytest.mark.parametrize(
    ("text", "stated", "other"),
    [
        ("Do not drink any milk.", "de", "en"),
        ("Ich vertrage keine Milch.", "en", "de"),
        ("I have no fever.", "ar", "en"),
    ],
)
def test_text_in_the_listeners_language_stays_as_it_is(translate, text, stated, other):
    result = translate(text, "Anything.", stated, other)
    assert (result.text, result.other_language, result.weak) == (text, other, False)


@pytest.mark.parametrize(
    ("text", "stated", "other"),
    [
        ("Mir ist seit gestern übel. I have not eaten anything since.", "de", "en"),
        ("I think that I have keine problems with the new tablets.", "de", "en"),
        ("I think that I have had Halsschmerzen since the weekend.", "de", "en"),
        ("I think that I have had a fever since the weekend لا", "ar", "en"),
    ],
)
def test_text_that_is_partly_in_that_language_is_withheld(translate, text, stated, other):
    result = translate(text, "Anything.", stated, other)
    assert (result.text, result.draft, result.other_language) == (None, None, other)


def test_a_loan_word_with_a_hyphen_is_not_untranslated(translate):
    assert translate(
        "What is your e-mail address?", "Qual é o seu endereço de e-mail?", "en", "pt"
    ).text


@pytest.mark.parametrize("text", ["OK.", "Taxi!", "Ich mag Star Wars.", "Das Baby hat Stress."])
def test_names_and_loan_words_are_not_another_language(translate, text):
    assert translate(text, "Anything.", "de", "en").other_language is None


@pytest.mark.parametrize(
    ("lang", "text", "meant"),
    [
        ("en", "Day 4\n200 mg", "Day 4; 200 mg"),
        ("en", "Do not eat\nbefore the scan.", "Do not eat before the scan."),
        ("en", "Well done 🎉 Come back soon.", "Well done. Come back soon."),
        ("en", "WHERE IS THE EXIT?", "Where is the exit?"),
        ("en", "The code is four four nine one.", "The code is 4 4 9 1."),
        ("de", "Ich komme am 2.5.", "Ich komme am 2. Mai."),
        ("de", "Das ist die 2. Dosis.", "Das ist die zweite Dosis."),
        ("en", "Write to INFO@example.org.", "Write to INFO@example.org."),
    ],
)
def test_the_source_is_understood_before_mt(lang, text, meant):
    assert as_meant(text, lang) == meant
