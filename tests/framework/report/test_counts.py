"""The concepts' report says how many utterances each figure is of."""

import dragoman
from dragoman.report.page import render

SETTINGS = ["experiment=concepts", "featurizer=tfidf", "clusterer=reference", "outliers=false"]


def utterances(*verbs, topics=range(10)):
    return [{"text": f"{verb} topic{n} thing{n}", "label": n} for n in topics for verb in verbs]


TRAIN = utterances("buy", "sell", "find", "rent")


def test_a_sample_is_counted_and_not_its_corpus():
    test = utterances("get", "see", "use")
    result = dragoman.run([*SETTINGS, "k=10", "sample.test=7"], train=TRAIN, test=test)
    assert result.corpus.endswith("a sample: 40 train + 7 test.")
    assert "100% of 7 test utterances" in result.conclusion and "30 test" not in render(result)


def test_a_share_of_few_is_a_count():
    test = [*utterances("get"), {"text": "get topic3"}, *utterances("buy", topics=[0])]
    result = dragoman.run([*SETTINGS, "k=10"], train=TRAIN, test=test)
    rows = [row[1:] for row in result.sections[0].rows]
    labels = [row[0] for row in result.sections[0].rows]
    # The exact interval of n hits in n starts at 0.025^(1/n).
    assert rows[labels.index("classifier accuracy")] == ["1.000", "11", "0.715 to 1.000"]
    passed = labels.index("that also pass the meaning check")
    assert rows[passed][:2] == ["0.083", "12"]
    assert rows[passed + 1] == ["1 of 1", "1", "0.025 to 1.000"]
    [line] = result.sections[1].figure.lines
    assert min(coverage for coverage, _ in line.points) == 6 / 11


def test_with_no_dev_or_test_file_a_sweep_chooses_on_other_utterances_than_it_tests():
    wrong = [{"text": f"{verb} topic0 thing0", "label": 1} for verb in ("a", "b", "c")]
    result = dragoman.run([*SETTINGS, "k=10"], train=TRAIN + wrong)
    tested, everything = result.estimates()[0], result.metrics["cases"]["accuracy"]
    assert 10 < tested.cases < everything - 10
    hits = tested.value * tested.cases + result.score * (everything - tested.cases)
    assert round(hits, 6) == round(result.metrics["classifier"]["accuracy"] * everything, 6) == 40
