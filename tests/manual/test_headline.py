"""The README's headline figures are what a default run gives."""

import re

import pytest

import dragoman
from tests.manual.pages import ROOT

pytestmark = pytest.mark.slow  # they follow the manual


def test_the_perplexity_on_bcontrast(shared_data):
    lines = (ROOT / "README.md").read_text(encoding="utf-8").splitlines()
    [row] = [line for line in lines if "perplexity" in line.lower() and "BConTrasT" in line]
    english, german = map(int, re.search(r"−(\d+)% and −(\d+)% on BConTrasT", row).groups())
    overrides = ["corpus=bcontrast", f"corpus.root={shared_data}", "ablation=false"]
    sides = dragoman.run(overrides).metrics["languages"]
    found = {lang: -100 * side["conditions"]["adapted"]["change"] for lang, side in sides.items()}
    # Half a point for the README's rounding, and a little for another processor's.
    assert found == pytest.approx({"en": english, "de": german}, abs=0.7)
