"""Each suite passes a sound plugin, and fails a faulty one for the right reason."""

import subprocess
import sys
from pathlib import Path
from unittest import SkipTest

import numpy as np
import pytest

from dragoman import testing
from dragoman.data import Audio
from tests.framework.testing import faulty
from tests.needs import DOES_NOT_APPLY

TONE = Audio(np.sin(np.arange(16_000) * 2 * np.pi * 440 / 16_000).astype(np.float32), 16_000)
SETTINGS = {
    "Clusterer": {"random": True},
    "Reader": {"utterances": "yes\nno\nyes\n"},
    "Recognizer": {"audio": TONE},
}

SEED, GLOBAL = "same result for every seed", "global random state"
UNKNOWN = "refuses_an_unknown_language"
MEMBERSHIPS = "gives_labels_or_normalised_memberships"
EXPERTS = "experts_are_normalised_and_causal"
PIN, FIT = "pin_fixes_what_it_loads", "fit_gives_an_engine_that_survives_saving"
CONTEXT = "a_context_stays_with_its_turn"
ADAPTABLE = [
    ("any language", UNKNOWN, "never try its fallback"),
    ("pins no option", PIN, "TypeError.*commit"),
    ("pins another model", PIN, "other results"),
    ("pins anew", PIN, "changes them again"),
    ("adds to the corpus", FIT, "changed its input"),
    ("fits a table", FIT, "it needs the method"),
    ("fits at random", FIT, "Two fits to one corpus differ"),
    ("needs a speaker", CONTEXT, "an empty context.*AttributeError"),
    ("keeps the context", CONTEXT, "leaks between sessions"),
]
# By kind: the fault, the check that finds it, and what that check says.
FAULTS = {
    "Stage": [
        ("needs a word", "copes_with_any_turn", "IndexError"),
        ("counts its calls", "keeps_nothing_between_turns", "calls before"),
        ("changes a dose", "is_not_overruled", "took back"),
        ("drops a negation", "is_not_overruled", "took back"),
        ("fits no stage", "fit_gives_a_stage_that_survives_saving", "is no stage"),
    ],
    "Feature": [
        ("skips blanks", "gives_a_number_for_any_hypothesis", "shape"),
        ("gives the rank", "a_number_stays_with_its_hypothesis", "order"),
    ],
    "Clusterer": [
        ("unseeded", "repeats", "Two runs with one seed differ"),
        ("counts its calls", "repeats", "Two runs with one seed differ"),
        ("global numpy", "repeats", GLOBAL),
        ("global random", "repeats", GLOBAL),
        ("seeds the global generator", "repeats", GLOBAL),
        ("fixed seed", "follows_the_seed", SEED),
        ("unnormalised", MEMBERSHIPS, "memberships must be normalised"),
        ("float labels", MEMBERSHIPS, "must be integers"),
        ("dense only", MEMBERSHIPS, r"Given vectors \(sparse\)"),
        ("divides by norms", MEMBERSHIPS, "Given some zero vectors.*finite"),
        ("needs distinct points", MEMBERSHIPS, "Given identical points.*ValueError"),
        ("needs k < n", MEMBERSHIPS, "n=24 and k=24"),
        ("centres in place", MEMBERSHIPS, "changed its input"),
        ("bare placer", "a_placer_fits_its_clusters_and_survives_saving", "Bare cannot be stored"),
    ],
    "Featurizer": [
        ("hash", "repeats_in_another_process", "differ between processes"),
        ("constant", "tells_texts_apart", "the same features"),
        ("weighs by the batch", "a_vector_depends_on_its_text_alone", "depends on the other texts"),
        ("divides by length", "gives_features_for_any_text", "empty text to encode.*finite"),
        ("csr_matrix", "gives_features_for_any_text", "not a csr_matrix of float64"),
        ("int keys", "survives_saving", "other results after saving"),
        ("attribute", "survives_saving", "does not survive saving: AttributeError"),
        ("untagged", "survives_saving", "Untagged cannot be stored"),
        ("taken tag", "survives_saving", "but to dragoman.*LinearPlacer"),
        ("defined late", "survives_saving", "Opening a model would not find .*Late"),
    ],
    "Distance": [
        ("one-sided", "gives_a_symmetric_table", "not symmetric"),
        ("similarities", "copies_are_nearest", "not similarities"),
        ("sparse differs", "sparse_and_dense_agree", "different tables"),
    ],
    "LM": [
        ("forgets the prior's mass", "members_are_normalised", "must be normalised"),
        ("new words count as unknown", "members_are_normalised", "must be normalised"),
        ("unsmoothed", "members_are_normalised", "has probability 0"),
        ("predicts <s>", "members_are_normalised", "never predicted"),
        ("mixes up its members", "members_learn_from_their_own_sentences", "not likeliest"),
        ("no order", "has_an_order", "needs an `order`"),
        ("untagged", "survives_saving", "cannot be stored"),
        ("peeks", "does_not_see_the_future", "later words of its turn"),
    ],
    "Policy": [
        ("later words", "does_not_see_later_words", "later words of its turn"),
        ("earlier sentences", "does_not_see_later_words", "other sentences of the same query"),
        ("the words asked for", "does_not_see_later_words", "other words the query asks for"),
        ("remembers queries", "scoring_changes_nothing", "once it has been scored"),
        ("changes the state", "does_not_see_later_turns", "later turns change"),
        ("keeps the dialog in the adapter", "does_not_see_later_turns", "later turns change"),
        ("learns across dialogs", "does_not_see_other_dialogs", "leaks between dialogs"),
        ("keeps held-out words", "keeps_no_held_out_text", "leaks held-out dialogs"),
        ("keeps held-out words aside", "keeps_no_held_out_text", "leaks held-out dialogs"),
        ("changes the background", "leaves_the_training_data_alone", "changed the training data"),
        ("drops new words", "scorers_are_normalised", "zebra.*must be normalised"),
        ("strangers", "scorers_are_normalised", "someone new.*must be normalised"),
        ("unnormalised weights", "scorers_are_normalised", "weights must be normalised"),
        ("needs its language", "scorers_are_normalised", "another language.*KeyError"),
        ("keeps a set", "survives_saving", "A set cannot be stored"),
        ("half an expert", EXPERTS, "must be normalised"),
        ("a signal of the next word", EXPERTS, "leaks the future"),
        ("a signal for each word", EXPERTS, "The signals must be .* of shape"),
        ("keeps a set", EXPERTS, "A set cannot be stored"),
        ("needs folds", "works_with_nothing_to_tune_on", "no folds.*IndexError"),
    ],
    "Classifier": [
        ("distances", "examples_are_nearest_their_own_concepts", "higher is closer"),
        ("scales by the batch", "a_score_depends_on_its_text_alone", "depend on the other texts"),
        ("keeps sets", "survives_saving", "A set cannot be stored"),
        ("counts concepts itself", "scores_any_text", "concepts with no examples.*shape"),
    ],
    "Tokenizer": [
        ("splits at spaces", "gives_tokens_without_white_space", "holds white space"),
        ("by a set", "repeats_in_another_process", "differ between processes"),
    ],
    "Reader": [
        ("no dot", "suffixes", "must be a tuple in lower case"),
        ("ids repeat", "gives_items", "has the id .* too"),
        ("opens the file itself", "reads_gzipped_files", "gzipped.*UnicodeDecodeError"),
        ("opens the file itself", "bad_input_gets_a_clear_error", "missing file.*traceback"),
        ("names no file", "bad_input_gets_a_clear_error", "missing file.*must name the file"),
    ],
    "Translator": [
        ("costs", "gives_ranked_lists", "best must come first"),
        ("ignores n", "gives_ranked_lists", "for n=3"),
        ("sorts the batch", "a_translation_depends_on_its_text_alone", "depends on the other"),
        ("KeyError", UNKNOWN, "UnsupportedLanguage.*KeyError"),
        *ADAPTABLE,
    ],
    "Recognizer": [
        *ADAPTABLE,
        ("assumes a rate", "takes_any_rate", "44100 Hz.*hears other words"),
        ("decodes in place", "copes_with_any_audio", "`decode` changed its input"),
        ("scales in place", "copes_with_any_audio", "changed its input"),
        ("keeps its hints", "hints_serve_one_turn", "Give a copy"),
    ],
    "Rescorer": [
        ("costs", "learns_a_plain_habit", "Higher scores are better"),
        ("drops empty texts", "scores_any_list", "empty text.*every hypothesis"),
        ("needs many lists", "copes_with_few_lists", "0 lists.*IndexError"),
        ("counts its calls", "a_list_is_scored_alike_at_any_time", "keep nothing between calls"),
        ("loses its words", "survives_saving", "other results after saving"),
    ],
    "ExternalLM": [
        *ADAPTABLE,
        ("log(0)", "scores_any_text", "empty text.*finite"),
        ("costs", "the_likelier_text_scores_higher", "not costs"),
        ("normalises over the texts", "a_score_depends_on_its_text_alone", "the other texts"),
    ],
    "Verifier": [
        ("refuses all", "passes_what_is_right", "refuses `translation`"),
        ("all differ", "passes_what_is_right", "differs from itself"),
        ("passes all", "refuses_what_is_wrong", "passes `mistranslation`"),
        ("all the same", "refuses_what_is_wrong", "means the same"),
        ("gives a verdict", "copes_with_any_text", "a list of Mismatch"),
        ("needs a word", "copes_with_any_text", "empty text.*IndexError"),
        ("pins anew", PIN, "changes them again"),
    ],
    "Synthesizer": [
        ("pins anew", PIN, "changes them again"),
        ("16-bit", "speaks_any_text", "from −1 to 1"),
        ("another default", "the_first_voice_is_the_default", "default first"),
        ("any language", UNKNOWN, "never try its fallback"),
    ],
}
# Likewise, for faults that no option can turn on.
MISFITS = [
    ("Distance", faulty.HoldsACounter(), "options_fit_a_config", "Hydra cannot hold"),
    ("Distance", faulty.Undocumented(), "can_be_registered", "no docstring"),
    ("Distance", faulty.Distance, "can_be_registered", "to an instance"),
    ("Distance", faulty.Clusterer(), "can_be_registered", "needs the method table"),
    ("Reader", faulty.OneSuffix(), "can_be_registered", "must be a tuple"),
    ("Translator", faulty.UntaggedTranslator(), FIT, "cannot be stored"),
    ("Tokenizer", faulty.UntaggedTokenizer(), "survives_saving", "cannot be stored"),
]


def suite(kind, plugin, **settings):
    base = getattr(testing, f"{kind}Suite")
    return type("Tested", (base,), {"plugin": plugin, **SETTINGS.get(kind, {}), **settings})()


def assert_fails(tested, check, message):
    with pytest.raises((AssertionError, SkipTest)) as raised:  # or a skip would skip this test
        getattr(tested, f"test_{check}")()
    assert raised.type is AssertionError and raised.match(message)


def checks(kind):
    return {name[5:] for name in dir(getattr(testing, f"{kind}Suite")) if name.startswith("test_")}


@pytest.mark.parametrize("kind", FAULTS)
def test_a_sound_plugin_passes(kind):
    tested = suite(kind, getattr(faulty, kind)())
    # Of the sound plugins, only the clusterer is random.
    for check in sorted(checks(kind) - ({"follows_the_seed"} if kind != "Clusterer" else set())):
        try:
            getattr(tested, f"test_{check}")()
        except SkipTest as skipped:
            pytest.fail(f"{check} was skipped. {skipped}")


def test_every_check_is_shown_to_fail():
    assert sorted(f"{kind}Suite" for kind in FAULTS) == sorted(testing.__all__)

    def code(kind, check):
        return getattr(getattr(testing, f"{kind}Suite"), f"test_{check}")

    shown = {code(kind, check) for kind, rows in FAULTS.items() for _, check, _ in rows}
    shown |= {code(kind, check) for kind, _, check, _ in MISFITS}
    assert not {code(kind, check) for kind in FAULTS for check in checks(kind)} - shown


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(
    ("kind", "fault", "check", "message"),
    [(kind, *row) for kind, rows in FAULTS.items() for row in rows],
)
def test_a_fault_is_found(kind, fault, check, message):
    assert_fails(suite(kind, getattr(faulty, kind)(fault)), check, message)


@pytest.mark.parametrize(("kind", "plugin", "check", "message"), MISFITS)
def test_a_fault_of_the_class_is_found(kind, plugin, check, message):
    assert_fails(suite(kind, plugin), check, message)


@pytest.mark.parametrize(
    ("kind", "fault", "settings", "check"),
    [
        ("Clusterer", "fixed seed", {"random": False}, "follows_the_seed"),
        ("Featurizer", "", {}, "follows_the_seed"),
        ("Clusterer", "labels alone", {}, "a_placer_fits_its_clusters_and_survives_saving"),
        ("Reader", "", {"utterances": Path(__file__).parent}, "reads_gzipped_files"),
        ("Translator", "", {"texts": ["one text"]}, "a_translation_depends_on_its_text_alone"),
        ("Translator", "any language", {"any_language": True}, UNKNOWN),
        ("Translator", "learns nothing", {}, FIT),
        ("Recognizer", "any language", {"any_language": True}, UNKNOWN),
        ("Synthesizer", "any language", {"any_language": True}, UNKNOWN),
    ],
)
def test_a_check_that_does_not_apply_is_skipped(kind, fault, settings, check):
    with pytest.raises(SkipTest, match=f"^{DOES_NOT_APPLY}"):
        getattr(suite(kind, getattr(faulty, kind)(fault), **settings), f"test_{check}")()


def test_the_suites_refuse_to_run_without_assertions():
    done = subprocess.run([sys.executable, "-OBc", "import dragoman.testing"], capture_output=True)
    assert b"python -O" in done.stderr


def test_imports_need_neither_pytest_nor_a_plugin():
    code = "import sys, dragoman.testing; print(*{name.split('.')[0] for name in sys.modules})"
    imported = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "dragoman" in imported and not {"pytest", "dragoman_plugins"} & set(imported)
