import numpy as np
import pytest

from dragoman.data import Hypothesis
from dragoman.errors import DragomanError
from dragoman.interfaces import Context
from dragoman_plugins.distances.between_lms import Jsd, Kld
from dragoman_plugins.distances.cosine import Cosine
from dragoman_plugins.featurizers.nbest import NbestLM, NbestTfidf
from dragoman_plugins.featurizers.nbest_filtered import NbestFiltered
from dragoman_plugins.tokenizers.words import Words

LISTS = {
    "where does it hurt": ["Wo tut es weh?", "Wo sind die Schmerzen?"],
    "show me the pain": ["Wo sind die Schmerzen?", "Zeigen Sie die Schmerzen."],
    "where does it stop": ["Welche Haltestelle?", "Wann hält er?"],
}
CONTEXT = Context(
    0,
    "en",
    Words(),
    nbest=lambda texts: [[Hypothesis(h, -1.0) for h in LISTS.get(text, [])] for text in texts],
)
PAIRS = [(NbestLM(), Jsd()), (NbestLM(3), Kld()), (NbestTfidf(), Cosine())]
PAIRS += [(NbestFiltered(source_weight=0), Cosine())]


def table(featurizer, distance, texts):
    return distance.table(featurizer.fit(texts, CONTEXT).encode(texts))


@pytest.mark.parametrize(("featurizer", "distance"), PAIRS)
def test_translations_and_not_words_decide(featurizer, distance):
    found = table(featurizer, distance, list(LISTS))
    assert found[0, 1] < found[0, 2]


@pytest.mark.parametrize(("featurizer", "distance"), PAIRS)
def test_texts_with_empty_lists_stay_apart(featurizer, distance):
    found = table(featurizer, distance, ["one thing", "another", "one thing", "", "😀", *LISTS])
    assert np.isfinite(found).all()
    assert found[0, 2] < 1e-6 < found[0, 1]


@pytest.mark.parametrize("featurizer", [NbestLM(), NbestTfidf()])
def test_a_translator_is_asked_for(featurizer):
    with pytest.raises(DragomanError, match="translator=neural"):
        featurizer.fit(["hello"], Context(0, "en", Words()))


def test_there_is_one_lm_for_each_text():
    assert len(NbestLM().fit([], CONTEXT).encode([*LISTS, ""])) == 4


def test_filtering_drops_one_off_words_and_weighs_the_others_by_their_information():
    encoder = NbestFiltered(source_weight=0).fit(list(LISTS), CONTEXT)
    [row] = encoder.encode(["where does it hurt"]).toarray()
    weights = {stem: row[n] for (_, stem), n in encoder.columns.items() if row[n]}
    # Each stem's share of this list, and its shares summed over all lists.
    shares = {"wo": (1, 1.5), "sind": (0.5, 1), "die": (0.5, 1.5), "schme": (0.5, 1.5)}
    expected = {stem: own**0.5 * -np.log(total / 4) for stem, (own, total) in shares.items()}
    length = np.linalg.norm(list(expected.values()))
    assert weights == pytest.approx({stem: each / length for stem, each in expected.items()})
