import csv
import io

import numpy as np
import pytest

from dragoman.evaluation.estimate import Estimate, ratio
from dragoman.report.page import render
from dragoman.sweep import present
from dragoman.sweep.compare import compare
from dragoman.sweep.job_record import JobRecord

HARDNESS = np.random.default_rng(0).normal(10, 3, 30)


def job(dev, shift, corpus="a", maximised=False, **overrides):
    noise = np.random.default_rng([int(100 * dev), int(overrides.get("seed", 0))])
    losses = np.column_stack([HARDNESS + shift + noise.normal(0, 0.2, 30), np.ones(30)])
    loss = Estimate.over("loss", "number", [(corpus, n) for n in range(30)], losses, ratio)
    return JobRecord("s", 0, "0", overrides, dev=dev, maximised=maximised, estimates=[loss])


def test_rows_are_compared_with_the_best_on_dev_even_if_another_is_better_on_test():
    settings = {"a": (2, -1), "b": (1, 0), "c": (3, 0)}
    [table] = compare([job(*v, x=x, seed=s) for x, v in settings.items() for s in "012"])
    assert [(row.settings, len(row.jobs)) for row in table] == [({"x": x}, 3) for x in "bac"]
    best, better, same = table
    assert best.gap is None
    assert better.gap.value == pytest.approx(-1, abs=0.1) and better.adjusted_p < 0.01
    assert same.gap.interval[0] < 0 < same.gap.interval[1] and same.adjusted_p > 0.05


def test_a_higher_dev_score_wins_where_it_is_an_accuracy():
    [table] = compare([job(dev, 0, maximised=True, x=str(dev)) for dev in (0.5, 0.9)])
    assert table[0].dev == 0.9


def test_different_test_sets_are_never_compared():
    tables = compare([job(1, 0, corpus, c=corpus, x=x) for corpus in "ab" for x in "yz"])
    assert [[row.settings["c"] for row in table] for table in tables] == [["a", "a"], ["b", "b"]]


def test_a_failed_seed_leaves_the_others_paired():
    jobs = [job(2, 0, s, x="a", seed=s) for s in "01"] + [job(1, 5, "1", x="b", seed="1")]
    jobs.append(JobRecord("s", 3, "3", {"x": "b", "seed": "0"}, error="It broke."))
    [[whole, partial]] = tables = compare(jobs)
    assert whole.settings == {"x": "a"} and partial.gap.value == pytest.approx(5, abs=0.2)
    assert "It broke." in render(present.report(tables, jobs))


def test_a_repeated_trial_counts_once():
    [table] = compare([job(1, 0, x="a"), job(1, 0, x="a"), job(2, 0, x="b")])
    assert [len(row.jobs) for row in table] == [1, 1]


def test_settings_stay_text():
    values = ["=1+1", "<b>x</b>", "-0.5", "-x.csv"]
    jobs = [job(n + 1, 0, x=value) for n, value in enumerate(values)]
    tables = compare(jobs)
    cells = [line["x"] for line in csv.DictReader(io.StringIO(present.as_csv(tables)))]
    assert cells == ["'=1+1", "<b>x</b>", "-0.5", "'-x.csv"]
    page = render(present.report(tables, jobs))
    assert "&lt;b&gt;x" in page and "<b>x" not in page


@pytest.mark.parametrize(
    ("name", "unit", "values", "least", "most"),
    [
        ("perplexity", "number", (20, 31), 1, np.inf),
        ("perplexity_change", "change", (-0.2, -0.5), -1, np.inf),
        ("bleu", "number", (70, 90), 0, 100),
        ("accuracy", "share", (0.7, 0.9), 0, 1),
        ("wer", "share", (0.6, 1.1), 0, np.inf),
    ],
)
def test_two_seeds_that_disagree_give_an_interval_of_possible_values(
    name, unit, values, least, most
):
    jobs = [
        JobRecord("s", 0, "0", {"seed": str(v)}, dev=1, estimates=[Estimate(name, unit, v, "")])
        for v in values
    ]
    [[row]] = compare(jobs)
    low, high = row.figures()[name][0].interval
    assert least < low < min(values) < max(values) < high < most


def test_items_that_all_score_alike_give_no_interval():
    alike = Estimate.over("loss", "number", range(30), np.tile([0.3, 7], (30, 1)), ratio)
    [[row]] = compare([JobRecord("s", 0, "0", {}, dev=1, estimates=[alike])])
    assert row.figures()["loss"][0].interval is None


@pytest.mark.parametrize(
    ("shift", "maximised", "result", "says"),
    [
        (1, False, "worse", "(lower is better), which beats that of x=b by more than noise"),
        (0, False, "within noise", "which is within noise of that of x=b"),
        (-1, False, "better on test", "which is worse than that of x=b, by more than noise"),
        (-1, True, "worse", "(higher is better), which beats that of x=b"),
    ],
)
def test_the_conclusion_names_the_winner_and_weighs_the_noise(shift, maximised, result, says):
    devs = (2, 1) if maximised else (1, 2)
    settings = zip("ab", devs, (0, shift), strict=True)
    jobs = [job(d, s, maximised=maximised, x=x, seed=n) for x, d, s in settings for n in "012"]
    report = present.report(compare(jobs), jobs)
    assert report.conclusion.startswith("x=a wins on dev") and says in report.conclusion
    assert [row[1] for row in report.sections[0].rows] == ["winner", result]


def test_a_setting_with_a_failed_job_is_placed_by_the_seeds_that_it_has():
    # Seed 1 is the hard one, so b's mean over its one seed looks the worst of all.
    devs = {"a": (1, 9), "b": (None, 8), "c": (2, 10)}
    jobs = [
        job(dev, 0, x=x, seed=str(seed))
        if dev
        else JobRecord("s", 3, "3", {"x": x, "seed": str(seed)}, error="It broke.")
        for x, each in devs.items()
        for seed, dev in enumerate(each)
    ]
    report = present.report(tables := compare(jobs), jobs)
    assert [(row[0], row[2]) for row in report.sections[0].rows] == [
        ("a", "2"),
        ("b", "1 (1 failed)"),
        ("c", "2"),
    ]
    assert "though x=b did better on dev in the seeds that did not fail" in report.conclusion
    assert [line["failed"] for line in csv.DictReader(io.StringIO(present.as_csv(tables)))] == [
        "",
        "3",
        "",
    ]
