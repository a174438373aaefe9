import numpy as np
import pytest
from scipy import stats

from dragoman.evaluation.estimate import Estimate, ratio
from dragoman.sweep.pooling import difference, holm, pool


def mean_of(values, items=None, population=()):
    statistics = np.column_stack([values, np.ones(len(values))])
    return Estimate.over(
        "mean", "number", items or range(len(values)), statistics, ratio, None, population
    )


def test_one_seed_gives_the_paired_t_test():
    rng = np.random.default_rng(0)
    theirs = rng.normal(5, 3, 40)
    ours = theirs + rng.normal(0.3, 1, 40)
    expected = stats.ttest_rel(ours, theirs)
    found = pool([difference(mean_of(ours), mean_of(theirs))])
    low, high = expected.confidence_interval()
    assert found.interval == pytest.approx((low, high), abs=0.03 * (high - low))
    assert np.log(found.p) == pytest.approx(np.log(expected.pvalue), rel=0.15)


def test_figures_of_a_whole_population_give_the_t_test_over_seeds():
    values = [0.71, 0.74, 0.69, 0.75]
    found = pool([Estimate("nmi", "share", value, "") for value in values])
    expected = stats.ttest_1samp(values, 0)
    assert found.interval == pytest.approx(tuple(expected.confidence_interval()))
    assert found.p == pytest.approx(expected.pvalue)


def test_runs_pair_by_an_items_content_and_not_by_its_place():
    values, names = np.arange(8.0), list("abcdefgh")
    gap = difference(mean_of(values, names), mean_of(values[::-1], names[::-1]))
    assert np.abs(gap.errors).max() < 1e-9 < np.std(mean_of(values, names).errors)


def test_samples_of_one_population_are_paired_where_they_overlap():
    values, everyone = np.random.default_rng(0).normal(size=100), range(100)
    first, second = (mean_of(values[r], r, everyone) for r in (range(60), range(15, 75)))
    assert np.corrcoef(first.errors, second.errors)[0, 1] == pytest.approx(45 / 60, abs=0.1)
    assert np.std(first.errors) == pytest.approx(stats.sem(values[:60]), rel=0.1)


def test_repeating_a_deterministic_run_adds_no_confidence():
    run = mean_of(np.random.default_rng(1).normal(size=30))
    assert pool([run] * 5).interval == pytest.approx(pool([run]).interval)


def test_seeds_that_agree_by_luck_do_not_hide_the_items_error():
    first, second = np.random.default_rng(1).normal(size=(2, 30))
    second += first.mean() - second.mean()
    assert pool([mean_of(first), mean_of(second)]).interval == pytest.approx(
        pool([mean_of((first + second) / 2)]).interval
    )


def test_one_item_gives_no_interval():
    assert pool([mean_of([3.0]), mean_of([4.0])]).interval is None


@pytest.mark.parametrize(("by_seed", "by_item"), [(0.5, 0), (0, 1), (0.2, 1)])
def test_intervals_hold_the_truth_95_times_in_100(by_seed, by_item):
    """Three seeds on 20 items, whether it is the seed or the item that matters most."""
    rng = np.random.default_rng(2)
    # A mean's resampling errors are near enough linear in the items to be made once.
    unit = np.array([mean_of(row).errors for row in np.eye(20)])
    held = 0
    for _ in range(600):
        values = rng.normal(0, 0.3, (3, 20)) + rng.normal(0, by_seed, (3, 1))
        values += rng.normal(0, by_item, 20)
        seeds = [Estimate("mean", "number", v.mean(), "", 20, v @ unit) for v in values]
        low, high = pool(seeds).interval
        held += low < 0 < high
    assert 0.925 < held / 600 < 0.985


def test_holm_steps_down():
    assert holm([0.04, 0.01, 0.03, 0.5]) == pytest.approx([0.09, 0.04, 0.09, 0.5])
    assert holm([0.7, 0.6]) == [1, 1]


def test_no_p_is_below_the_chance_that_all_items_agree():
    assert pool([mean_of([1.0, 1.01, 0.99, 1.02, 0.98])]).p == 2 / 2**5


def test_items_with_no_reference_are_no_cases():
    statistics = np.array([[1, 2], [0, 0], [3, 4], [3, 4]])
    found = Estimate.over("mean", "number", "abcc", statistics, ratio)
    assert (found.items, found.cases) == (2, 3)
