from pathlib import Path

import numpy as np
import pytest

from dragoman.cli import main
from dragoman.ngram import BOS, Query
from dragoman.runtime.export import outlook
from tests.samples import planted, write_jsonl

TEXTS = [turn["text"] for dialog in planted(6, seed=9) for turn in dialog["turns"]] + ["a zebra is"]


@pytest.mark.parametrize(
    "overrides", [["lm.order=1"], ["lm.order=5", "clusterer=vmf"], ["lm=witten_bell"]]
)
def test_a_single_lm_scores_in_kenlm_as_it_does_here(kenlm, train, overrides):
    _, model = train("policy=static", *overrides)
    session = model.session()
    assert main(["export", "out/model", "--arpa", "all.arpa.gz"]) == 0
    assert main(["export", "out/model", "--arpa", "one.arpa", "--cluster", "2"]) == 0
    assert Path("all.arpa.gz").read_bytes()[:2] == b"\x1f\x8b"
    background, cluster = kenlm.Model("all.arpa.gz"), kenlm.Model("one.arpa")
    for text in TEXTS:
        query = Query.sentences(session.encoder.sentence(text.split(), "en"))
        here = [s.log10_prob for s in session.score(text)]
        assert [s[0] for s in background.full_scores(text)] == pytest.approx(here, abs=1e-5)
        here = np.log10(model.lms.banks["en"].members(query)[:, 2])
        assert [s[0] for s in cluster.full_scores(text)] == pytest.approx(here, abs=1e-5)


@pytest.mark.parametrize(("policy", "caches"), [("mixture", True), ("posterior", False)])
def test_a_history_gives_a_normalised_mixture_that_suits_it(
    kenlm, train, sums_in_kenlm, policy, caches
):
    _, model = train(f"policy={policy}")
    said = "zorro the fever and cough tablet"
    Path("so_far.txt").write_text(f"guest: {said}\n")
    assert main(["export", "out/model", "--arpa", "all.arpa"]) == 0
    assert main(["export", "out/model", "--arpa", "h.arpa", "--history", "so_far.txt"]) == 0
    background, adapted = kenlm.Model("all.arpa"), kenlm.Model("h.arpa")
    assert ("zorro" in adapted) == caches
    assert adapted.score("my pain doctor dose") > background.score("my pain doctor dose") + 0.3
    assert sums_in_kenlm(Path("h.arpa"), f"{said} zebra my suite") == pytest.approx(1, abs=1e-5)
    session = model.session()
    session.observe(said, "guest")
    query = Query.after([BOS], session.encoder.ids(["fever"], "en"))
    exact = np.log10(outlook(session, None, "en")(query)[0])
    assert adapted.score("fever", eos=False) == pytest.approx(exact, abs=1e-5)


def test_the_other_language_and_a_speaker(kenlm, train):
    train("policy=speaker", bilingual=True)
    write_jsonl(Path("h.jsonl"), planted(1, bilingual=True))
    options = ["--lang", "xx", "--history", "h.jsonl", "--speaker"]
    for name in ("guest", "clerk"):
        assert main(["export", "out/model", "--arpa", name, *options, name]) == 0
    assert "revef" in kenlm.Model("guest")
    assert Path("guest").read_text() != Path("clerk").read_text()


def test_mistakes_are_named_and_lose_nothing(train, capsys):
    train("policy=static")
    before = write_jsonl(Path("two.jsonl"), planted(2)).read_text()
    for options, message in {
        "--arpa x --cluster 3": "from 0 to 2",
        "--arpa x --lang fr": "Unknown language",
        "--arpa x --history two.jsonl": "2 dialogs",
        "--arpa two.jsonl --history two.jsonl": "one of the inputs",
        "--arpa out/model/manifest.json": "one of the inputs",
        "--arpa nowhere/x": "folder does not exist",
        "--arpa out": "not a plain file",
    }.items():
        assert main(["export", "out/model", *options.split()]) == 1
        assert message in capsys.readouterr().err
    assert Path("two.jsonl").read_text() == before and not Path("x").exists()
