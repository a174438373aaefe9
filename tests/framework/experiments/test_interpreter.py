"""`experiment=interpreter`, mostly with no MT or with a translator that a test scripts."""

import json
import pickle
from dataclasses import asdict, dataclass, replace

import pytest
import sacrebleu

import dragoman
from dragoman.cli import main
from dragoman.data import Dialog, Hypothesis, Turn
from dragoman.errors import DragomanError, UnsupportedLanguage
from dragoman.experiments.trainer import Trainer
from dragoman.stored import Stored
from tests.framework.concepts.reviewers import Book, holding
from tests.plugins.translators.chat_server import chat_server, completion
from tests.third_party import installed

# Model-written.
COMMON = [
    ("en", "Where does it hurt?", "Wo tut es weh?"),
    ("de", "Ich habe Fieber.", "I have a fever."),
    ("en", "Take 2 tablets.", "Nehmen Sie 2 Tabletten."),
    ("en", "Do you smoke?", "Rauchen Sie?"),
    ("en", "I am sorry.", "Es tut mir leid."),
]
ONCE = [
    ("en", "It is free.", "Es ist kostenlos."),
    ("en", "It is free.", "Es ist frei."),
    ("en", "Take 4 drops.", "Nehmen Sie 40 Tropfen."),
    ("en", "Thank you.", "Danke, Okonkwo."),
    ("en", "Where does it hurt, Mr. Okonkwo?", "Wo tut es weh, Herr Okonkwo?"),
    ("en", "The ward is closed.", "Die Abteilung ist geschlossen."),
]
TRAIN = [
    Dialog(str(n), tuple(Turn(text, None, lang, other) for lang, text, other in [*COMMON, own]))
    for n, own in enumerate(ONCE)
]
TMX = """<tmx><body><tu><tuv xml:lang="en"><seg>Mind the step.</seg></tuv>
<tuv xml:lang="de"><seg>Vorsicht, Stufe!</seg></tuv></tu></body></tmx>"""
PLAIN = {
    "Wo tut es weh?": "Where is it sore?",
    "Where does it hurt?": "Wo schmerzt es?",
    "It is free.": "Es ist gratis.",
    "Good night.": "Gute Nacht.",
    "Good morning.": "Guten Morgen.",
    "Good evening.": "Guten Abend.",
}
LEARNED = {
    "Good night.": "Gute Nacht!",
    "Good morning.": "Guten Morgen, Okonkwo.",
    "Good evening.": "Guten Abend!",
    "Good day.": "Guten Tag!",
    "Wo tut es weh?": "Where does it hurt?",
}


def lists(table, texts):
    return [[Hypothesis(table[text], -1.0)] if text in table else [] for text in texts]


@dataclass
class Learned(Stored, tag="tests.interpreter.learned"):
    def nbest(self, texts, source, target, n):
        return lists(LEARNED, texts)

    def in_domain(self, text, source, target):
        return text not in ("Good evening.", "Good day.")


@dataclass
class Scripted:
    sources: str = "en de"

    def nbest(self, texts, source, target, n):
        if source not in self.sources.split():
            raise UnsupportedLanguage(f"There is no model from {source} to {target}.")
        return lists(PLAIN, texts)

    def fit(self, corpus):
        return Learned()


class Hooks:
    @dragoman.hookimpl
    def register_translator(self, register):
        register("scripted", Scripted)


@pytest.fixture(scope="module", autouse=True)
def scripted():
    with installed(Hooks()):
        yield


def run(*overrides, train=TRAIN, **parts):
    if not any("translator" in override for override in overrides):
        overrides = ("~translator", *overrides)
    return dragoman.run(["experiment=interpreter", "k=1", *overrides], train=train, **parts)


@pytest.fixture(scope="module")
def without_mt(tmp_path_factory):
    folder = tmp_path_factory.mktemp("without_mt")
    (folder / "memory.tmx").write_text(TMX)
    run(f"memory={folder / 'memory.tmx'}", f"out={folder}")
    return dragoman.load(folder / "model")


@pytest.fixture(scope="module")
def with_mt():
    return run("translator=scripted").model


@pytest.mark.parametrize(
    "text, lang, expected",
    [
        ("Ich habe Fieber.", "de", "I have a fever."),
        ("I have a fever.", "en", "Ich habe Fieber."),
        ("wo tut es weh?", "de", "Where does it hurt?"),
        ("I'm sorry.", "en", "Es tut mir leid."),
        ("Vorsicht, Stufe!", "de", "Mind the step."),
        ("The ward is closed.", "en", "Die Abteilung ist geschlossen."),
        ("Take 3 tablets.", "en", "Nehmen Sie 3 Tabletten."),
        ("Did you smoke?", "en", None),
        ("I have a fever?", "en", None),
        ("It is free.", "en", None),  # its translations conflict
        ("It's free", "en", None),
        ("Take 4 drops.", "en", None),  # its row fails the check
        ("Thank you.", "en", None),  # its row has a name
    ],
)
def test_the_memory_needs_no_mt(without_mt, text, lang, expected):
    for concepts in True, False:
        result = without_mt.session().translate(text, lang=lang, concepts=concepts)
        assert result.text == expected and bool(result.problem) != bool(expected)
        assert "Okonkwo" not in repr(result)
    assert result.route == ("mt" if expected else "none") and result.back is None


def test_every_turn_is_in_the_memory_though_some_were_held_out(without_mt):
    assert {text for _, text, _ in ONCE} - without_mt.memory.entries["en"].keys() == {
        "Take 4 drops."
    }


@pytest.mark.parametrize(
    "text, expected",
    [
        ("Where does it hurt?", "Wo tut es weh?"),  # an exact match
        ("It is free.", "Es ist gratis."),  # a conflict is left to MT
        ("Good night.", "Gute Nacht!"),  # in the domain
        ("Good evening.", "Guten Abend."),  # outside it
        ("Good day.", "Guten Tag!"),  # outside it, but the plain model has nothing
        ("Good morning.", "Guten Morgen."),  # the fitted model brings in a name
    ],
)
def test_who_translates(with_mt, text, expected):
    assert with_mt.session().translate(text).text == expected


def test_back_is_the_plain_models_and_is_made_when_asked_for(with_mt, monkeypatch):
    result = with_mt.session().translate("Where does it hurt?")
    monkeypatch.setitem(PLAIN, "Wo tut es weh?", "Where is the pain?")
    assert result.back == "Where is the pain?"
    assert "back" not in json.dumps(asdict(result)) and pickle.loads(pickle.dumps(result)) == result


def test_the_glossary_changes_without_training_and_holds_for_every_route(without_mt, tmp_path):
    (tmp_path / "terms.csv").write_text("en,de\nward,Station\n")
    without_mt.using([f"glossary={tmp_path / 'terms.csv'}"]).save(tmp_path / "model")
    model = dragoman.load(tmp_path / "model")
    refused = model.session().translate("The ward is closed.")
    assert refused.text is None and not refused.suggestions
    assert model.using(["glossary=null"]).session().translate("The ward is closed.").text
    session = model.session()
    session.add_term("ward", "Abteilung")
    assert model.session(session.to_json()).translate("The ward is closed.").text


def test_reviews_of_both_phrasebooks_hold_and_overrule_the_memory(tmp_path):
    settings = "concepts.k=9", "concepts.outliers=false", f"out={tmp_path}"
    run(*settings)
    Book(tmp_path / "phrasebook.xlsx").set("Do you smoke?", "drop", "yes")
    reverse = tmp_path / "phrasebook.reverse.xlsx"
    Book(reverse).approve("Ich habe Fieber.", "I am feverish.")
    main(["review", str(tmp_path / "model"), str(reverse)])
    reviewed = dragoman.load(tmp_path / "model")
    for model in reviewed, run(*settings).model, run(*settings, "lang=de").model:
        result = model.session().translate("Ich habe Fieber.", lang="de")
        assert (result.text, result.route, result.approved) == ("I am feverish.", "concept", True)
        assert bool(model.session().translate("Do you smoke?", lang="en").text) == (
            model is reviewed
        )


def test_what_learns_from_one_language_is_tested_on_both():
    said = ([Turn(t.text, None, "en") for t in d.turns if t.lang == "en"] for d in TRAIN)
    english = [Dialog(str(n), tuple(turns)) for n, turns in enumerate(said)]
    metrics = run(
        "translator=scripted", "translation_lang=de", train=english, test=TRAIN[:2]
    ).metrics
    assert metrics["turns"] == {"en-de": 10, "de-en": 2}
    assert metrics["directions"]["en-de"]["adapted"]["chrf"] > 0


def test_erasing_someone(tmp_path):
    run(f"out={tmp_path}")
    assert {"manifest.json", "phrasebook.reverse.xlsx"} <= holding(tmp_path, "Okonkwo")
    run(f"out={tmp_path}", train=[d for d in TRAIN if "Okonkwo" not in repr(d)])
    assert not holding(tmp_path, "Okonkwo")


def test_no_other_experiment_takes_an_interpreter_apart(tmp_path):
    run(f"out={tmp_path}")
    with pytest.raises(DragomanError, match="holds an interpreter"):
        dragoman.run(["k=1", f"out={tmp_path}"], train=TRAIN)


def test_metrics_are_those_of_live_sessions_with_a_refusal_as_empty():
    pairs = [("Good night.", "Gute Nacht!"), ("Hello.", "Hallo, wie geht es Ihnen?"), COMMON[2][1:]]
    test = [Dialog(f"t{n}", (Turn(a, None, "en", b),)) for n, (a, b) in enumerate(pairs)]
    result = run("translator=scripted", dev=TRAIN[:1], test=test)
    scores, references = result.metrics["directions"]["en-de"], [[b for _, b in pairs]]
    outputs = [result.model.session().translate(text).text or "" for text, _ in pairs]
    assert scores["adapted"]["bleu"] == pytest.approx(
        sacrebleu.corpus_bleu(outputs, references).score
    )
    plain = sacrebleu.corpus_chrf(["Gute Nacht.", "", ""], references).score
    assert scores["alone"]["chrf"] == pytest.approx(plain)
    assert [round(3 * each["refused"]) for each in scores.values()] == [2, 2, 1, 1, 1]
    assert result.metrics["turns"] == {"en-de": 3, "de-en": 3}  # as nobody spoke German


def untranslated(dialogs, lang=None):
    def turns(dialog):
        return (replace(t, translation=None) for t in dialog.turns if lang in (None, t.lang))

    return [replace(dialog, turns=tuple(turns(dialog))) for dialog in dialogs]


@pytest.mark.parametrize(
    "train, overrides",
    [
        (untranslated(TRAIN), []),
        (untranslated(TRAIN, "en"), ["translation_lang=de"]),
        (untranslated(TRAIN, "de"), ["translation_lang=en"]),
        ([*untranslated(TRAIN[1:]), replace(TRAIN[0], turns=TRAIN[0].turns[1:3])], []),
        (TRAIN[-1:], []),
    ],
)
def test_few_translations_or_none_still_give_both_directions(train, overrides, tmp_path):
    run("translator=scripted", f"out={tmp_path}", *overrides, train=train)
    session = dragoman.load(tmp_path / "model").session()
    for text, lang in ("Good evening.", "en"), ("Wo tut es weh?", "de"):
        session.observe(
            text, lang=lang, translation=(said := session.translate(text, lang=lang).text)
        )
        assert said


def test_bad_input_is_refused_before_any_training(tmp_path, monkeypatch):
    monkeypatch.setattr(Trainer, "__init__", None)
    (tmp_path / "bad").write_text("en,de\nward,Station,x\n")
    for overrides, train, message in [
        (["translator=scripted", "translator.sources=en"], TRAIN, "no model from de to en"),
        ([f"glossary={tmp_path / 'bad'}"], TRAIN, "bad, line 2"),
        ([f"memory=[{tmp_path / 'bad'}]"], TRAIN, "bad, line 1"),
        ([], untranslated(TRAIN, "en"), "needs two languages, and this corpus names en"),
    ]:
        with pytest.raises(DragomanError, match=message):
            run(*overrides, f"out={tmp_path / 'out'}", train=train)
    assert not (tmp_path / "out").exists()


def test_an_llm_sees_no_rare_word_and_may_bring_in_no_name(without_mt):
    pytest.importorskip("openai")
    with chat_server() as server:
        session = without_mt.using(["translator=openai", f"translator.url={server.url}"]).session()
        server.answers = [completion("Wo tut es jetzt weh, Okonkwo?")] * 9
        result = session.translate("Where does it hurt now?")
        assert result.text is None and "Okonkwo" not in repr(result)
        assert "Wo tut es weh?" in str(server.requests) and "Okonkwo" not in str(server.requests)
        session.observe("I am Mr. Okonkwo.", translation="Ich bin Herr Okonkwo.")
        session.translate("Where does it hurt now?")
        assert "Wo tut es weh, Herr Okonkwo?" in str(server.requests[-1])


def test_over_http(with_mt):
    pytest.importorskip("fastapi_offline")
    from tests.framework.server.hosting import hosted, new_session

    with hosted(with_mt) as http:
        path = new_session(http)
        body = {"text": "Where does it hurt?"}
        assert http.post(f"{path}/translate", json=body).json()["back"] is None
        found = http.post(f"{path}/translate", json=body | {"back": True}).json()
        assert (found["text"], found["back"]) == ("Wo tut es weh?", "Where is it sore?")
        term = {"text": "hurt", "translation": "schmerzt"}
        assert http.post(f"{path}/terms", json=term).json() == {"terms": 1}
        assert http.post(f"{path}/translate", json=body).json()["text"] == "Wo schmerzt es?"
        assert http.post(f"{path}/terms", json={"text": " "}).is_client_error


def test_the_report_has_examples_refusals_and_each_parts_cost():
    turns = [*COMMON, ("en", "Good day.", "Guten Tag!"), ("en", "Who is next?", "Wer ist dran?")]
    test = [
        Dialog(f"t{n}", tuple(Turn(t, None, lang, o) for lang, t, o in turns)) for n in range(2)
    ]
    result = run("translator=scripted", test=test)
    sections = {section.title: section for section in result.sections}
    scores = result.metrics["directions"]["en-de"]
    before, after = (scores[name]["bleu"] for name in ("alone", "adapted"))
    assert f"from {before:.1f} to {after:.1f} for en-de (on 2 dialogs, too" in " ".join(
        result.notes
    )
    examples = sections["Before and after, en-de"].figure().examples
    shown = [{k: "".join(t for t, _ in v).strip() for k, v in each.lines} for each in examples]
    hurt = {"said": COMMON[0][1], "before": "Wo schmerzt es?", "after": COMMON[0][2]}
    assert hurt | {"reference": COMMON[0][2]} in shown
    refused = [row[1] for row in sections["Refused, en-de"].rows if row[0] == "after adapting"]
    assert refused == ["Who is next?"] * 2
    # Only the fine-tuned translator knows "Good day.", and the memory what no phrasebook has.
    costs = {part: c["cost"] for part, c in result.metrics["ablation"]["en-de"].items()}
    assert min(costs.pop("finetuning"), costs.pop("memory")) > 0
    assert costs == {"reranking": 0, "dialog": 0}
    [skipped] = [s for s in run("ablation=false").sections if s.title == "Ablation"]
    assert not skipped.rows and "ablation=false" in skipped.if_empty
