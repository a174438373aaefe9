"""A third party's engines learn from the corpus, see the dialog, and take part in rescoring."""

import json
import shutil
from dataclasses import dataclass, field, replace

import numpy as np
import pytest

import dragoman
from dragoman import DragomanError, hookimpl
from dragoman.config import compose
from dragoman.data import Audio, Hypothesis, Term
from dragoman.errors import UnsupportedLanguage
from dragoman.stored import Stored
from dragoman.verification import Mismatch
from dragoman.watch import Watched
from tests.framework.experiments.test_speech import DEV, TEST, TRAIN, confused, spoken
from tests.samples import phrases
from tests.third_party import installed

LMS = ["policy=static", "k=1"]
CONCEPTS = ["experiment=concepts", "featurizer=tfidf", "k=5", "translation_lang=de"]
SPEECH = ["experiment=speech", *LMS, "compare=none", "cheating=false"]
TONE = Audio(np.sin(np.arange(8000) / 5).astype(np.float32) / 2, 16000)
SEEN = []  # every context that an engine was given
HUB = {}  # the commit that each model has been downloaded at


@dataclass
class Memory(Stored, tag="acme.memory"):
    pairs: dict

    def nbest(self, texts, source, target, n):
        return [[Hypothesis(self.pairs[t], 0.0)] if t in self.pairs else [] for t in texts]


@dataclass
class Learner:
    stored: bool = True

    def fit(self, corpus):
        turns = (turn for dialog in corpus.train for turn in dialog.turns)
        pairs = {turn.text: turn.translation for turn in turns if turn.translation}
        return (Memory(pairs) if pairs else None) if self.stored else self

    def nbest(self, texts, source, target, n):
        return [[Hypothesis("Unbekannt.", 0.0)] for _ in texts]


@dataclass
class Listens:
    """Translates and recognises by the length of the dialog so far."""

    said: str = "nothing"

    def with_context(self, context):
        SEEN.append(context)
        return replace(self, said="la " * len(context.turns) + "fin")

    def nbest(self, texts, source, target, n):
        return [[Hypothesis(self.said, 0.0)] for _ in texts]

    def listen(self, audio, lang):
        return [Hypothesis(self.said, 0.0)]


@dataclass
class Voice:
    def voices(self, lang):
        return ["a", "b"]

    def speak(self, text, lang, voice=None):
        return TONE


@dataclass
class Hosted:
    model: str = "acme/mt"
    fit: str = "tight"  # options may be named like the optional methods
    with_context: bool = True

    def pin(self, languages):
        return {"model": f"{self.model}@{HUB[self.model]}"} if self.model in HUB else {}

    def nbest(self, texts, source, target, n):
        commit = self.model.partition("@")[2] or HUB.setdefault(self.model, "old")
        return [[Hypothesis(commit, 0.0)] for _ in texts]


@dataclass
class Knows:
    """An LM that is far from normalised, and knows the references."""

    langs: list[str] = field(default_factory=lambda: ["en", "xx"])
    score: float = 20.0

    def log_probs(self, texts, lang):
        if lang not in self.langs:
            raise UnsupportedLanguage(lang)
        right = {turn[key] for turn in spoken(DEV + TEST) for key in ("text", "translation")}
        return [self.score * (text in right) for text in texts]


@dataclass
class Lenient:
    mode: str = "pass"

    def verify(self, source, translation, source_lang, target_lang):
        answers = {"pass": [], "refuse": [Mismatch("term", "you", "du")], "forget": None}
        return answers[self.mode]

    def differences(self, text, wording, lang):
        return []


class Hooks:
    @hookimpl
    def register_translator(self, register):
        for plugin in Learner, Listens, Hosted:
            register(plugin.__name__.lower(), plugin)

    @hookimpl
    def register_recognizer(self, register):
        register("listens", Listens)

    @hookimpl
    def register_synthesizer(self, register):
        register("voice", Voice)

    @hookimpl
    def register_external_lm(self, register):
        register("knows", Knows)

    @hookimpl
    def register_verifier(self, register):
        register("lenient", Lenient)


@pytest.fixture(autouse=True)
def acme(tmp_path, monkeypatch):
    monkeypatch.setenv("DRAGOMAN_CACHE", str(tmp_path / "cache"))
    SEEN.clear()
    HUB.clear()
    with installed(Hooks()):
        yield


def trained(out, *overrides, train=TRAIN, **parts):
    dragoman.run([*overrides, f"out={out}"], train=train, **parts)
    return dragoman.load(out / "model")


def test_a_stored_model_keeps_what_its_translator_learned_and_no_held_out_turn(tmp_path):
    model = trained(tmp_path, *LMS, "translator=learner", "verifier=lenient", dev=DEV, test=TEST)
    turn = spoken(TRAIN)[0]
    assert model.session().translate(turn["text"], lang="en").text == turn["translation"]
    [memory] = model.engines.of("translator")
    assert set(memory.pairs) == {turn["text"] for dialog in TRAIN for turn in dialog["turns"]}


def test_a_run_with_nothing_to_learn_keeps_what_the_other_half_learned(tmp_path):
    dialogs = [{"turns": [{"lang": "en", **row} for row in phrases()]}]
    trained(tmp_path, *LMS, "translator=learner", "translation_lang=de", train=dialogs)
    texts = [row["text"] for row in phrases()]
    model = trained(tmp_path, *CONCEPTS, "translator=learner", train=texts)
    assert model.session().translate(texts[0], concepts=False).text == "Wo tut es weh?"
    plain = model.using(["translator=hosted", "verifier=lenient"])
    assert plain.session().translate(texts[0], concepts=False).text == "old"


def test_an_engine_that_cannot_be_stored_is_refused():
    with pytest.raises(DragomanError, match="translator=learner fitted is unusable"):
        dragoman.run([*LMS, "translator=learner", "translator.stored=false"], train=TRAIN)


def test_engines_see_the_dialog_so_far_the_speaker_and_the_glossary(tmp_path):
    stages = ["translator=listens", "+recognizer=listens", "+synthesizer=voice", "verifier=lenient"]
    model = trained(tmp_path, *LMS, *stages)
    session = model.session()
    session.observe("my fever", "guest", "en", "ym revef")
    session.add_term("fever", "wrong", "en")
    session.add_term("fever", "revef", "en")
    for each in session, session.copy(), model.session(session.to_json()):
        SEEN.clear()
        heard = each.interpret(TONE, "clerk", "en")
        assert (heard.transcript, heard.translation.text) == ("La fin.", "la fin")
        assert {(c.turns, c.speaker, c.glossary) for c in SEEN} == {
            (tuple(session.turns), "clerk", (Term("fever", "en", "revef"),))
        }
    assert model.session().translate("fever").text == "fin"


def test_in_an_experiment_the_context_is_the_systems_own_earlier_output():
    stages = ["translator=listens", "recognizer=listens", "synthesizer=voice", "verifier=lenient"]
    dragoman.run([*SPEECH, *stages], train=TRAIN, dev=DEV[:2], test=TEST[:2])
    assert {len(context.turns) for context in SEEN} == {0, 2, 4}  # the English turns
    earlier = [(n, t) for c in SEEN for n, t in enumerate(c.turns) if t.lang == "en"]
    assert {t.translation for n, t in earlier if n == 2} == {None, "la la fin"}
    assert any(t.text.lower().startswith("la la fin") for n, t in earlier if n == 2)


@pytest.fixture
def lists(tmp_path):
    for seed, (part, dialogs) in enumerate({"dev": DEV, "test": TEST}.items()):
        confused([turn["text"] for turn in spoken(dialogs)], tmp_path / part, seed)
    return [*SPEECH, "~translator", f"lists.dev={tmp_path}/dev", f"lists.test={tmp_path}/test"]


def test_an_external_lm_gets_a_weight_and_lowers_the_wer(lists):
    def run(*overrides):
        metrics = dragoman.run([*lists, *overrides], train=TRAIN, dev=DEV, test=TEST).metrics
        weight = metrics["weights"]["adapted"]["recognition"]["external"]
        return weight, metrics["conditions"]["adapted"]["wer"]

    (none, alone), (weight, helped) = run(), run("external_lm=knows")
    assert none == 0 < weight and helped == 0 < alone
    assert run("external_lm=knows", "external_lm.langs=[de]")[1] == pytest.approx(alone, abs=0.02)


def test_a_score_that_is_not_finite_is_an_error(lists):
    with pytest.raises(DragomanError, match="one finite score for each text"):
        overrides = [*lists, "external_lm=knows", "external_lm.score=nan"]
        dragoman.run(overrides, train=TRAIN, dev=DEV, test=TEST)


def test_a_session_rescores_translations_with_the_external_lm(tmp_path):
    turns = list({turn["text"]: turn for turn in spoken(DEV + TEST)}.values())
    (tmp_path / "source").write_text("".join(turn["text"] + "\n" for turn in turns))
    references = [turn["translation"] for turn in turns]
    firsts = confused(references, tmp_path / "lists", 2, spell=lambda word: word[::-1])
    files = [f"translator.path={tmp_path}/lists", f"translator.source={tmp_path}/source"]
    stages = ["~recognizer", "translator=nbest_file", *files, "external_lm=knows"]
    model = trained(tmp_path / "out", *SPEECH, *stages, dev=DEV, test=TEST)
    for session in model.session(), model.using(files).session():  # which changes nothing
        # The LM cannot tell a turn's own reference from another's, which a short list may hold.
        said = [session.translate(turn["text"]).text for turn in turns]
        assert set(said) <= set(references) and not set(firsts) <= set(references)
        assert sum(a != b for a, b in zip(said, references, strict=True)) <= len(turns) / 50
    moved = shutil.copy(tmp_path / "lists", tmp_path / "moved")
    assert model.rerankers and not model.using([f"translator.path={moved}"]).rerankers


@pytest.mark.parametrize(
    ("mode", "problem"),
    [("refuse", "has 'du' for 'you'"), ("forget", "verifier failed"), ("fail", "verifier failed")],
)
def test_nothing_is_said_unless_the_verifier_passes_it(mode, problem):
    model = dragoman.run([*CONCEPTS, "translator=hosted"], train=phrases()).model
    assert model.session().translate("where does it hurt").route == "concept"
    session = model.using(["verifier=lenient", f"verifier.mode={mode}"]).session()
    result = session.translate("where does it hurt")
    assert result.text is None and not result.suggestions and problem in result.problem


def test_a_later_run_that_names_no_verifier_keeps_the_models(tmp_path):
    trained(tmp_path, *CONCEPTS, "verifier=lenient", train=phrases())
    model = trained(tmp_path, *LMS, train=[{"turns": phrases()}])
    assert model.engines.of("verifier") == [Lenient()]


def test_a_stored_model_does_not_follow_the_installed_presets(tmp_path, monkeypatch):
    trained(tmp_path / "out", *LMS)
    conf = shutil.copytree(compose.CONF, tmp_path / "conf")
    preset = conf / "experiment/speech.yaml"
    preset.write_text(preset.read_text().replace("/recognizer: ctc", "/recognizer: listens"))
    monkeypatch.setattr(compose, "CONF", conf)
    assert dragoman.run(LMS, train=TRAIN).model.engines.of("recognizer")[0] == Listens()
    engines = dragoman.load(tmp_path / "out/model").engines
    assert [type(each).__name__ for each in engines.of("recognizer")] == ["Ctc", "Whisper"]


@pytest.mark.parametrize("downloaded", ["before training", "at first use"])
def test_a_stored_model_does_not_follow_the_hub(downloaded, tmp_path):
    if downloaded == "before training":
        HUB["acme/mt"] = "old"
    model = trained(tmp_path / "out", *LMS, "translator=hosted", "verifier=lenient")
    manifest = (tmp_path / "out/model/manifest.json").read_text()
    assert ("acme/mt@old" in manifest) == (downloaded == "before training")
    assert model.session().translate("fever").text == "old"

    HUB["acme/mt"] = "new"  # as on another machine, later
    copy = dragoman.load(shutil.copytree(tmp_path / "out/model", tmp_path / "copy"))
    copy.save(tmp_path / "saved")
    served = Watched(tmp_path / "copy").model
    for each in copy, copy.using(["synthesizer=voice"]), dragoman.load(tmp_path / "saved"), served:
        assert each.session().translate("fever").text == "old"


def test_an_option_alone_changes_the_models_own_engine_and_keeps_the_rest_of_it(tmp_path):
    HUB["acme/big"] = "old"
    stages = ["translator=hosted", "translator.model=acme/big", "+recognizer=listens"]
    spare = ["+translator@fallback.translator=listens", "fallback.translator.said=spare"]
    model = trained(tmp_path, *LMS, *stages).using(spare)
    HUB["acme/big"] = "new"
    model = model.using(["translator.fit=loose"]).using(["recognizer.said=hello"])
    assert model.engines.of("translator") == [Hosted("acme/big@old", "loose"), Listens("spare")]
    assert model.engines.of("recognizer") == [Listens("hello")]
    model = model.using(["fallback.translator.said=other"])
    assert model.engines.of("translator") == [Hosted("acme/big@old", "loose"), Listens("other")]
    assert model.using(["translator=hosted"]).engines.of("translator")[0] == Hosted()
    with pytest.raises(DragomanError, match=r"translator\.beam"):
        model.using(["translator.beam=2"])


def test_a_new_fallback_leaves_the_other_fallbacks_as_they_are(tmp_path):
    model = trained(tmp_path, *LMS).using(["fallback.recognizer.model=acme/asr"])
    model = model.using(["+translator@fallback.translator=hosted", "recognizer=listens"])
    assert model.engines.of("recognizer")[1].model == "acme/asr"


def test_one_entry_of_an_option_can_be_set(tmp_path):
    voices = ["+synthesizer=piper", "synthesizer.models=[en_US-john-medium,fr_FR-siwis-low]"]
    model = trained(tmp_path, *LMS, *voices).using(["synthesizer.models.0=en_GB-cori-high"])
    assert model.engines.of("synthesizer")[0].models == ["en_GB-cori-high", "fr_FR-siwis-low"]


def test_an_option_does_not_discard_what_an_engine_learned(tmp_path):
    model = trained(tmp_path, *LMS, "translator=learner")
    [memory] = model.using(["translator.stored=true"]).engines.of("translator")
    assert isinstance(memory, Memory)
    with pytest.raises(DragomanError, match="learned from the corpus, so its options are fixed"):
        model.using(["translator.stored=false"])
    swapped = model.using(["translator=learner", "translator.stored=false"])
    assert swapped.engines.of("translator") == [Learner(stored=False)]


def test_damaged_revisions_are_named_and_not_ignored(tmp_path):
    model = trained(tmp_path, *LMS, "translator=hosted", "verifier=lenient")
    (tmp_path / "model/revisions.json").write_text(json.dumps([1]))
    result = model.session().translate("fever")
    assert result.text is None and "revisions.json: it is damaged" in result.problem


@pytest.mark.parametrize("overrides", [[], ["synthesizer=voice"]])
def test_a_served_models_engines_are_pinned_at_first_use_also_after_a_reload(overrides, tmp_path):
    stages = ["translator=hosted", "verifier=lenient"]
    trained(tmp_path, *LMS, *stages)
    watched = Watched(tmp_path / "model", overrides)  # which loads the translator
    (tmp_path / "model/revisions.json").unlink()
    HUB.clear()
    trained(tmp_path, *LMS, *stages, train=DEV)
    assert watched.refresh() and "acme/mt@old" in (tmp_path / "model/revisions.json").read_text()
