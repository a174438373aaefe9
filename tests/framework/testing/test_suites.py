"""Each suite passes a sound plugin, and fails a faulty one for the right reason."""

import subprocess
import sys

import numpy as np
import pytest

from dragoman import testing
from dragoman.data import Audio
from tests.framework.testing import faulty

TONE = Audio(np.sin(np.arange(16_000) * 2 * np.pi * 440 / 16_000).astype(np.float32), 16_000)
SAMPLES = {"Reader": {"utterances": "yes\nno\nyes\n"}, "Recognizer": {"audio": TONE}}

SEED, GLOBAL = "same result for every seed", "global random state"
MEMBERSHIPS = "gives_labels_or_normalised_memberships"
# By kind: the fault, the check that finds it, and what that check says.
FAULTS = {
    "Clusterer": [
        ("unseeded", "repeats", "Two runs with one seed differ"),
        ("counts its calls", "repeats", "Two runs with one seed differ"),
        ("global numpy", "repeats", GLOBAL),
        ("global random", "repeats", GLOBAL),
        ("seeds the global generator", "repeats", GLOBAL),
        ("fixed seed", "follows_the_seed", SEED),
        ("fixed seed, imported by name", "follows_the_seed", SEED),
        ("fixed RandomState", "follows_the_seed", SEED),
        ("fixed Random", "follows_the_seed", SEED),
        ("fixed in scikit-learn", "follows_the_seed", SEED),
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
        ("weighs by the batch", "a_vector_depends_on_its_text_alone", "depends on the other texts"),
        ("divides by length", "gives_features_for_any_text", "empty text to encode.*finite"),
        ("csr_matrix", "gives_features_for_any_text", "not a csr_matrix of float64"),
        ("int keys", "survives_saving", "other results after saving"),
        ("attribute", "survives_saving", "does not survive saving: AttributeError"),
        ("untagged", "survives_saving", "Untagged cannot be stored"),
        ("taken tag", "survives_saving", "but to dragoman.placement.LinearPlacer"),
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
        ("needs folds", "works_with_nothing_to_tune_on", "no folds.*IndexError"),
        ("fixed seed", "follows_the_seed", SEED),
    ],
    "Classifier": [
        ("distances", "examples_are_nearest_their_own_concepts", "higher is closer"),
        ("scales by the batch", "a_score_depends_on_its_text_alone", "depend on the other texts"),
        ("counts concepts itself", "scores_any_text", "concepts with no examples.*shape"),
    ],
    "Tokenizer": [
        ("splits at spaces", "gives_tokens_without_white_space", "holds white space"),
        ("by a set", "repeats_in_another_process", "differ between processes"),
    ],
    "Reader": [
        ("ids repeat", "gives_items", "Ids must be strings that differ"),
        ("opens the file itself", "reads_gzipped_files", "gzipped.*UnicodeDecodeError"),
        ("opens the file itself", "bad_input_gets_a_clear_error", "missing file.*traceback"),
        ("gives nothing", "bad_input_gets_a_clear_error", "missing file.*no items"),
    ],
    "Translator": [
        ("costs", "gives_ranked_lists", "best must come first"),
        ("ignores n", "gives_ranked_lists", "for n=3"),
        ("sorts the batch", "a_translation_depends_on_its_text_alone", "depends on the other"),
        ("KeyError", "an_unknown_language_gets_a_clear_error", "UnsupportedLanguage.*KeyError"),
    ],
    "Recognizer": [
        ("assumes a rate", "takes_any_rate", "44100 Hz.*hears other words"),
        ("decodes in place", "copes_with_any_audio", "`decode` changed its input"),
        ("scales in place", "copes_with_any_audio", "changed its input"),
    ],
    "Synthesizer": [
        ("16-bit", "speaks_any_text", "from −1 to 1"),
        ("another default", "the_first_voice_is_the_default", "default first"),
        ("speaks any language", "a_language_with_no_voice_gets_a_clear_error", "It spoke"),
    ],
}


def suite(kind, plugin, **settings):
    base = getattr(testing, f"{kind}Suite")
    return type("Tested", (base,), {"plugin": plugin, **SAMPLES.get(kind, {}), **settings})()


@pytest.mark.parametrize("kind", FAULTS)
def test_a_sound_plugin_passes(kind):
    tested = suite(kind, getattr(faulty, kind)())
    checks = [name for name in dir(tested) if name.startswith("test_")]
    assert {f"test_{check}" for _, check, _ in FAULTS[kind]} <= set(checks)
    for check in checks:
        getattr(tested, check)()


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(
    ("kind", "fault", "check", "message"),
    [(kind, *row) for kind, rows in FAULTS.items() for row in rows],
)
def test_a_fault_is_found(kind, fault, check, message):
    with pytest.raises(AssertionError, match=message):
        getattr(suite(kind, getattr(faulty, kind)(fault)), f"test_{check}")()


def test_an_author_can_say_whether_a_plugin_is_random():
    deterministic, fixed = faulty.Clusterer("deterministic"), faulty.Clusterer("fixed seed")
    suite("Clusterer", deterministic).test_follows_the_seed()
    suite("Clusterer", fixed, random=False).test_follows_the_seed()
    suite("Clusterer", faulty.Clusterer(), random=True).test_follows_the_seed()
    with pytest.raises(AssertionError, match=SEED):
        suite("Clusterer", deterministic, random=True).test_follows_the_seed()


@pytest.mark.parametrize(
    ("plugin", "check", "message"),
    [
        (faulty.HoldsACounter(), "test_options_fit_a_config", "Hydra cannot hold"),
        (faulty.Undocumented(), "test_can_be_registered", "no docstring"),
        (faulty.Distance, "test_can_be_registered", "to an instance"),
        (faulty.Clusterer(), "test_can_be_registered", "needs the method table"),
    ],
)
def test_a_class_that_is_no_plugin(plugin, check, message):
    with pytest.raises(AssertionError, match=message):
        getattr(suite("Distance", plugin), check)()


def test_a_reader_with_a_string_for_suffixes_is_refused():
    with pytest.raises(AssertionError, match="must be a tuple"):
        suite("Reader", faulty.OneSuffix()).test_can_be_registered()


def test_imports_need_neither_pytest_nor_a_plugin():
    code = "import sys, dragoman.testing; print(*{name.split('.')[0] for name in sys.modules})"
    imported = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "dragoman" in imported and not {"pytest", "dragoman_plugins"} & set(imported)
