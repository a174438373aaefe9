import json
import re

import pytest

import dragoman
from dragoman.runtime.reuse import with_kept
from dragoman.watch import Watched
from tests.framework.server.hosting import hosted, new_session
from tests.samples import planted, write_jsonl

# Model-written, and the people are made up.
USUAL = {
    "do you have a fever": "haben sie fieber",
    "my name is on the card": "mein name ist auf der karte",
    "i have a cough": "ich habe husten",
    "where does it hurt": "wo tut es weh",
}
PRIVATE = {
    "my name is ingrid quarles and i have syphilis": "ich bin ingrid quarles und ich habe lues",
    "do you have a fever quarles": "haben sie fieber quarles",
    "quarles has a cough": "quarles hat husten",
    "does it hurt": "tut es weh schatzi",
    "does it twinge again": "zwickt es wieder",
}
SECRETS = {"ingrid", "quarles", "syphilis", "lues", "schatzi"}


def dialogs():
    """One patient has two dialogs, each saved twice, among 12 that are like anyone's."""

    def dialog(pairs, speaker, extra=()):
        turns = [
            {"speaker": ["nurse", speaker][n % 2], "lang": "en", "text": text, "translation": other}
            for n, (text, other) in enumerate(pairs.items())
        ]
        return {"turns": [*turns, *({**turn, "speaker": "nurse"} for turn in extra)]}

    german = [{"lang": "de", "text": "ich habe husten", "translation": "i have a cough"}]
    usual = [dialog(USUAL, "patient", german * n) for n in range(12)]
    return usual + [dialog(PRIVATE, "Ingrid Quarles", german * n) for n in (0, 0, 1, 1)]


@pytest.fixture(scope="module")
def clinic(tmp_path_factory):
    lms = dragoman.run(["k=3", "ablation=false"], train=dialogs(), test=dialogs()[:2]).model
    english = [{"turns": [t for t in d["turns"] if t["lang"] == "en"]} for d in dialogs()]
    for n, dialog in enumerate(english[:12]):
        dialog["turns"] += dialog["turns"][:1] * n
    path = write_jsonl(tmp_path_factory.mktemp("clinic") / "dialogs.jsonl", english)
    config = ["experiment=concepts", "featurizer=tfidf", "k=9", "translation_lang=de"]
    model = dragoman.run([*config, "outliers=false"], train=path).model
    model.concepts.matcher.held_out[:] = 0  # all is in scope, so only the filter hides anything
    model.concepts.matcher.min_suggested = None
    return with_kept(model, lms)


def as_format_1(model, folder):
    """Open a model as one that was trained in format 1, which had no word counts."""
    model.save(folder / "model")
    manifest = json.loads((path := folder / "model/manifest.json").read_text())
    for entry in manifest["objects"]:
        entry.get("fields", {}).pop("word_counts", None)
    path.write_text(json.dumps(manifest | {"format": 7}))
    return dragoman.load(folder / "model")


@pytest.fixture(scope="module")
def http(clinic):
    with hosted(clinic) as http:
        yield http


def secrets_in(*replies):
    return SECRETS.intersection(re.findall(r"\w+", json.dumps(replies, default=vars).lower()))


def post(http, path, **body):
    return http.post(path, json=body).raise_for_status().json()


ASKED = ["my name is", "i have", "do you have a fever", "has a cough", "does it hurt you"]


@pytest.mark.parametrize("has_counts", [True, False])
def test_no_reply_has_a_rare_word_though_the_model_has_them(clinic, has_counts, tmp_path):
    stored = clinic if has_counts else as_format_1(clinic, tmp_path)
    assert stored.privacy.counts.are_lower_bounds != has_counts
    session = clinic.session()
    matches = clinic.concepts.matcher.match(ASKED, clinic.engines.verifier)
    assert secrets_in(matches) >= {"quarles", "lues"}
    assert not secrets_in([stored.session().translate(t).suggestions for t in ASKED])
    assert secrets_in(clinic.lms.terms) and "name ingrid quarles" in clinic.lms.lexicon.roles.keys
    assert secrets_in(session.next_words(), session.next_words(lang="de")) == SECRETS
    with hosted(stored) as http:
        post(http, f"{new_session(http)}/observe", text=" ".join(SECRETS))  # another caller
        path, replies = new_session(http), [http.get("/api/model").json()]
        for text in [*ASKED, "and", "mein name ist"]:
            for lang in "en", "de":
                replies += [
                    post(http, f"{path}/translate", text=text, lang=lang),
                    post(http, f"{path}/observe", text=text, lang=lang),
                    post(http, f"{path}/next-words", prefix=text, lang=lang, top=None),
                    http.get(f"{path}/weights").json(),
                ]
            chat = {"model": "en-de", "messages": [{"role": "user", "content": text}]}
            replies += [
                post(http, "/v1/chat/completions", **chat),
                http.post("/translate", json={"q": text, "source": "en", "target": "de"}).json(),
            ]
    assert not secrets_in(*replies)


def test_common_words_are_still_shown(http, clinic):
    path = new_session(http)
    assert http.get("/api/model").json()["roles"] == ["nurse", "patient"]
    found = post(http, f"{path}/translate", text="do you have any fever")
    assert found["suggestions"][0]["text"] == "haben sie fieber"
    words = post(http, f"{path}/next-words", prefix="my name is", top=None)
    assert words["on"] == clinic.session().next_words("my name is")["on"]
    assert sum(words.values()) == pytest.approx(1, abs=1e-5)
    assert any(subdomain["terms"] for subdomain in http.get(f"{path}/weights").json())


def test_a_rare_word_scores_as_one_that_training_never_saw(http, clinic):
    def replies(name):
        path, text = new_session(http), f"my name is {name} and i have a cough"
        before = post(http, f"{path}/score", text=text)
        after = post(http, f"{path}/next-words", prefix=f"my name is {name}", top=None)
        return [(token["log10_prob"], token["oov"]) for token in before], after

    assert replies("ingrid") == replies("zelda")
    assert not clinic.session().score("ingrid")[0].oov


def test_what_the_session_said_is_shown_to_it_alone(http):
    def shown(path):
        found = post(http, f"{path}/translate", text="do you have a high fever")
        return secrets_in(found), secrets_in(post(http, f"{path}/next-words", top=None))

    path = new_session(http)
    post(http, f"{path}/observe", text="I am Ms Quarles.")
    assert shown(path) == ({"quarles"}, {"quarles"})
    assert shown(new_session(http)) == (set(), set())


def concept_of(model, wording):
    return next(c for c in model.concepts.matcher.inventory.concepts if c.wording == wording)


def test_an_approved_concept_is_shown(http, clinic, monkeypatch):
    monkeypatch.setattr(concept_of(clinic, "do you have a fever quarles"), "approved", True)
    path = new_session(http)
    found = post(http, f"{path}/translate", text="do you have a high fever")
    assert secrets_in(found["suggestions"]) == {"quarles"}
    assert not secrets_in(post(http, f"{path}/next-words", top=None))


def test_the_callers_own_words_are_translated_without_the_stored_source(http, clinic, monkeypatch):
    said = "does it throb again"
    monkeypatch.setattr(concept_of(clinic, "does it twinge again"), "paraphrases", [said])
    found = post(http, f"{new_session(http)}/translate", text=said)
    assert (found["text"], found["route"], found["source"]) == (
        "zwickt es wieder",
        "concept",
        said,
    )
    assert found["suggestions"][0]["concept"] == found["concept"]
    assert "twinge" not in json.dumps(found)


def test_a_name_cannot_be_spelled_out_in_common_characters():
    usual = ["我叫车", "小王", "明天", "王国"]
    train = [{"turns": [{"text": text} for text in usual * n]} for n in range(1, 5)]
    train.append({"turns": [{"text": "我叫王小明"}] * 9})
    config = ["k=1", "lang=zh", "policy=static", "ablation=false"]
    model = dragoman.run(config, train=train, test=train[:2]).model
    words = model.session().next_words("我叫")
    assert words["王"] > 10 * words["国"]
    with hosted(model) as http:
        for prefix in "我叫", "我 叫":
            shown = post(http, f"{new_session(http)}/next-words", prefix=prefix, top=None)
            assert shown.keys() == {"车", "</s>", "<unk>"}


@pytest.mark.parametrize(("clusterer", "any_common"), [("spkmeans", True), ("random", False)])
def test_counts_derived_for_format_1_are_never_too_high(clusterer, any_common, tmp_path):
    train = planted(30) + [{"turns": [{"text": "fever quarles"}]}] * 9
    config = ["k=4", f"clusterer={clusterer}", "policy=static", "ablation=false"]
    model = dragoman.run(config, train=train, test=planted(2)).model
    true = model.lms.word_counts
    derived = as_format_1(model, tmp_path).lms.word_counts
    assert derived.words.keys() == true.words.keys()
    assert all(n <= true.words[word] for word, n in derived.words.items())
    assert derived.is_common("please") == any_common


def test_a_model_that_fails_to_load_is_not_quoted(clinic, tmp_path, monkeypatch):
    clinic.save(folder := tmp_path / "model")
    watched, manifest = Watched(folder), folder / "manifest.json"
    sound = manifest.read_bytes()
    monkeypatch.setattr("dragoman.watch.warm", lambda model: {}["quarles"])
    with hosted(watched) as http:
        for content, problem in (sound + b"\xff", "damaged"), (sound + b" ", "KeyError"):
            manifest.write_bytes(content)
            assert not watched.refresh()
            about = http.get("/api/model").json()
            assert problem in about["problem"] and not secrets_in(about)
