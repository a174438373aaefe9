"""What the figures hold, and what they cost."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.manifold import trustworthiness
from sklearn.metrics import silhouette_score

import dragoman
from dragoman.arrays import unit_rows
from dragoman.clustering.pipeline import Pipeline
from dragoman.concepts.calibration import HeldOut
from dragoman.config.compose import compose_config, resolve
from dragoman.data import Hypothesis
from dragoman.evaluation.concepts import confusions, held_out_curve
from dragoman.report import clusters, terminal
from dragoman.report.axis import Axis
from dragoman.report.clusters import tsne
from dragoman.report.items import Items
from dragoman.report.page import render
from dragoman.report.sections import Report, Section, excerpt
from dragoman_plugins.translators.neural import Neural
from tests.samples import PHRASES, TOPICS, dialog, phrases, planted


def blobs(sizes, dimensions=40):
    rng, labels = np.random.default_rng(0), np.repeat(np.arange(len(sizes)), sizes)
    points = rng.normal(size=(len(sizes), dimensions))[labels]
    return unit_rows(points + 0.7 * rng.normal(size=points.shape)).astype("f4"), labels


def items_of(vectors, labels, texts=None):
    ids = [f"u{n}" for n in range(len(labels))]
    pipeline = Pipeline.of(resolve(compose_config([], None)))
    return Items("utterances", ids, texts or ids, labels, vectors, pipeline)


def figure(report, title):
    [found] = [section.figure for section in report.sections if section.title == title]
    return found() if callable(found) else found


def test_the_projection_is_seeded_and_keeps_neighbours_together():
    vectors, labels = blobs([10] * 12)
    table = cdist(vectors, vectors, "cosine")
    points = tsne(table, 20, 0)
    assert trustworthiness(vectors, points) > 0.98 and silhouette_score(points, labels) > 0.8
    assert (points == tsne(table, 20, 0)).all() and (points != tsne(table, 20, 1)).any()


@pytest.mark.parametrize("n", [1, 2, 3, 5, 60])
@pytest.mark.parametrize("distance", [0, 1])
def test_a_table_with_no_structure_still_projects(n, distance):
    assert np.isfinite(tsne(distance * (1 - np.eye(n)), min(n / 2, 10), 0)).all()


def test_a_sample_is_even_and_ordered_by_cluster():
    items = items_of(*blobs([4, 500, 60]))
    rows = items.sample(44)
    assert items.cluster_of[rows].tolist() == [1] * 20 + [2] * 20 + [0] * 4
    assert len(set(rows)) == 44 and np.ptp(rows[:20]) > 250


def test_the_heat_map_puts_alike_clusters_together():
    vectors, labels = blobs([20, 20])
    halves = labels + 2 * (np.arange(40) % 2)  # 0 and 2 are one blob, and 1 and 3 the other
    order = [cluster for cluster, _, _ in clusters.heat_map(items_of(vectors, halves)).blocks]
    assert sorted(order[:2]) in ([0, 2], [1, 3]) and len(order) == 4


def test_typical_items_are_the_medoids():
    vectors, labels = blobs([30, 20])
    [_, card] = clusters.cards(items_of(vectors, labels), {0: 30, 1: 20}, {}).cards
    sums = cdist(vectors[30:], vectors[30:], "cosine").sum(axis=1)
    assert card.typical == [f"u{30 + row}" for row in sums.argsort()[:3]]


def test_a_large_corpus_gives_a_small_page():
    vectors, labels = blobs([25] * 600)
    rng = np.random.default_rng(0)
    texts = [" ".join(f"слово{n}" for n in row) for row in rng.integers(999, size=(15_000, 30))]
    items = items_of(vectors, labels, texts)
    cards = clusters.cards(items, Counter(labels.tolist()), dict.fromkeys(range(600), texts[:2]))
    sections = [
        clusters.map_section(items),
        clusters.heat_section(items),
        Section("", figure=cards),
    ]
    page = render(Report("", [], sections, ""))
    assert len(page.encode()) < 2e6 and "1,000 of the 15,000" in page
    assert page.count('id="cluster-') == 600


def test_figures_wait_for_the_page(monkeypatch, capsys):
    calls = []
    monkeypatch.setattr(Items, "sample", lambda self, most: calls.append(most) or np.arange(9))
    result = dragoman.run(["policy=static", "k=3", "featurizer=lsa"], train=planted())
    terminal.show(result)
    assert not calls and "Sub-domains" in capsys.readouterr().out
    render(result)
    assert calls


@pytest.mark.parametrize("featurizer", ["tfidf", "lsa"])
def test_top_terms_are_whole_words_of_the_topic(featurizer):
    result = dragoman.run(["policy=static", "k=3", f"featurizer={featurizer}"], train=planted())
    found = {frozenset(card.terms) for card in figure(result, "Sub-domains").cards}
    assert found == {frozenset(words.split()) for words in TOPICS.values()}


def test_a_stem_is_shown_as_its_commonest_word():
    train = [dialog("a restaurant", "restaurants, restaurants")] * 3
    model = dragoman.run(["policy=static", "k=1", "featurizer.stop_words=true"], train=train).model
    assert model.lms.terms == [["restaurants"]]


def test_the_gain_chart_has_the_metrics():
    result = dragoman.run(["policy=posterior", "k=3"], train=planted())
    [language], chart = result.metrics["languages"].values(), figure(result, "Gain by turn")
    assert [name for _, name in chart.x.ticks] == ["1", "2", "3–4", "5–8"]
    assert chart.lines[0].points == list(enumerate(g["change"] for g in language["by_turn"]))
    first, *later = language["by_turn"]
    assert first["interval"] is None  # nothing adapts before the first turn, so nothing varies
    assert chart.lines[0].intervals[1:] == [tuple(g["interval"]) for g in later]


def test_the_replays_tracks_add_up_when_there_are_many_subdomains():
    result = dragoman.run(["policy=posterior", "k=12"], train=planted())
    tracks = figure(result, "A dialog replayed").tracks
    assert (len(tracks), tracks[-1].name) == (8, "the other 5")
    np.testing.assert_allclose(np.sum([track.weights for track in tracks], axis=0), 1, atol=1e-3)


def test_the_speech_report_has_the_dialog_figures(tmp_path, monkeypatch):
    dialogs = planted(30, bilingual=True)
    turns = [turn for each in dialogs for turn in each["turns"] if turn["lang"] == "en"]
    said = {turn["text"]: [Hypothesis(turn["translation"], 0.0)] for turn in turns}
    monkeypatch.setattr(Neural, "nbest", lambda self, texts, *_: [said.get(t, []) for t in texts])
    monkeypatch.setenv("DRAGOMAN_CACHE", str(tmp_path))
    overrides = ["experiment=speech", "~recognizer", "policy=posterior", "k=3"]
    result = dragoman.run(overrides, train=dialogs)
    chart = figure(result, "Gain by turn")
    assert {line.name for line in chart.lines} == {"en", "xx"}
    assert all(line.points[2][1] < 0 for line in chart.lines)
    assert len(figure(result, "A dialog replayed").tracks) == 3
    assert render(result).count("data-id=") == result.metrics["dialogs"]["train"]


def test_a_featurizer_that_gives_lms_is_drawn_from_its_table(tmp_path):
    lines = [f"{i} ||| {item['translation']} ||| f= 0 ||| 0\n" for i, item in enumerate(phrases())]
    (tmp_path / "lists.txt").write_text("".join(lines))
    lists = ["translator=nbest_file", f"translator.path={tmp_path}/lists.txt"]
    result = dragoman.run(["experiment=concepts_paper", "k=5", *lists], train=phrases())
    dots = figure(result, "Map of the clusters").dots
    assert silhouette_score([dot[:2] for dot in dots], [dot.cluster for dot in dots]) > 0.8
    assert [rows for _, rows, _ in figure(result, "Distance table").blocks] == [5] * 5
    for card in figure(result, "Concepts").cards:
        assert {card.heading[0], *card.typical} == set(PHRASES[card.heading[1]])


def test_confusions_count_both_ways_and_spare_a_concept_with_no_example_left():
    concept_of = np.array([9, 0, 1, 1, 2, 2, 0])
    scores = np.array([[0, 5, 0], [4, 0, 0], [0, 9, 0], [0, 3, 1], [2, 0, -np.inf], [8, 0, 0]])
    held_out = HeldOut(np.arange(1, 7), scores)
    assert list(confusions(held_out, concept_of).items()) == [((0, 1), [1, 2]), ((1, 2), [4])]
    curve = held_out_curve(held_out, concept_of)
    assert [point["precision"] for point in curve] == [1, 1, 2 / 3, 2 / 4, 2 / 5, 2 / 6]


def test_concepts_that_were_split_apart_are_the_confusable_ones():
    train = phrases() + [
        {"text": f"do you have a fever {n}", "label": f"{n % 2}"} for n in range(12)
    ]
    overrides = ["experiment=concepts", "featurizer=tfidf", "clusterer=reference", "k=7"]
    result = dragoman.run([*overrides, "outliers=false"], train=train)
    [rows] = [s.rows for s in result.sections if s.title == "Confusable concepts"]
    assert all("fever" in cell for cell in rows[0][:3]) and int(rows[0][3]) > 2


@pytest.mark.parametrize(
    ("values", "percent", "labels"),
    [
        ([0, 1], True, "0% 20% 40% 60% 80% 100%"),
        ([-0.012, 0], True, "−1.5% −1.0% −0.5% 0.0%"),
        ([3, 2900, np.nan], False, "0 1,000 2,000 3,000"),
        ([0], False, "−0.10 −0.05 0.00 0.05 0.10"),
    ],
)
def test_an_axis_has_round_ticks(values, percent, labels):
    assert [label for _, label in Axis.over(values, percent=percent).ticks] == labels.split()


def test_an_excerpt_ends_between_words_where_it_can():
    assert [excerpt(t, 9) for t in ("a\n b", "three four five", "字" * 12)] == [
        "a b",
        "three…",
        "字" * 8 + "…",
    ]


@pytest.mark.parametrize("width", [30, 60, 80, 200])
def test_the_terminal_cuts_no_name_or_figure(capsys, monkeypatch, width):
    monkeypatch.setenv("COLUMNS", str(width))
    columns = ["corpus", "clusterer", "featurizer.min_terms", "terms", "interval of Δ", "p"]
    row = ["bcontrast", "spkmeans", "50", "予約する pizza " * 9, "+2.19 to +2.94", "<0.001*"]
    section = Section("", columns, [row], headline=True, text_columns=(0, 1, 2, 3))
    terminal.show(Report("", [], [section], ""))
    out = capsys.readouterr().out
    assert [cell for cell in [*columns, *row[:3], *row[4:]] if cell not in out] == []
    assert (out.count("予約する"), out.count("pizza")) == (9, 9)


def test_users_text_cannot_steer_the_terminal(capsys):
    text = "[red]a\x1b[2J\u202eb"
    section = Section("Table", [text], [[text]], headline=True)
    terminal.show(Report("", [text], [section, replace(section, title=text)], ""))
    assert capsys.readouterr().out.count("[red]a [2J b") == 6
