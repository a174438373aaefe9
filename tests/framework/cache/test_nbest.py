import os
import subprocess
import sys
from dataclasses import dataclass

import pytest

from dragoman.cache.nbest import cached_nbest
from dragoman.data import Hypothesis


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("DRAGOMAN_CACHE", str(tmp_path))


@dataclass
class Shouter:
    model: str = "loud"

    def __post_init__(self):
        self.asked, self.stop_at = [], None

    def nbest(self, texts, source, target, n):
        if self.stop_at in texts:
            raise KeyboardInterrupt
        self.asked += texts
        return [[Hypothesis(text.upper(), -0.1)] if text else [] for text in texts]


def test_each_text_is_translated_once():
    texts, translator = ["b😀", "", "a", "b😀"], Shouter()
    for _ in range(2):
        assert cached_nbest(translator, texts, "en", "de", 5) == Shouter().nbest(texts, "", "", 5)
    assert sorted(translator.asked) == ["", "a", "b😀"]


def test_an_interrupted_run_resumes():
    texts, first, second = list("abcdefgh"), Shouter(), Shouter()
    first.stop_at = "f"
    with pytest.raises(KeyboardInterrupt):
        cached_nbest(first, texts, "en", "de", 200)
    cached_nbest(second, texts, "en", "de", 200)
    assert first.asked
    assert first.asked + second.asked == texts


def test_any_change_of_setting_translates_again(tmp_path):
    (folder := tmp_path / "model").mkdir()
    translator, other = Shouter(str(folder)), Shouter()
    for setting in ("en", "de", 5), ("en", "fr", 5), ("ro", "de", 5), ("en", "de", 6):
        cached_nbest(translator, ["a"], *setting)
    for content in "one", "two", "two":
        (folder / "weights").write_text(content)
        cached_nbest(translator, ["a"], "en", "de", 5)
    cached_nbest(other, ["a"], "en", "de", 5)
    assert (len(translator.asked), len(other.asked)) == (6, 1)


def test_a_file_includes_the_settings_beside_it(tmp_path):
    (tmp_path / "model[1].onnx").write_text("weights")
    translator = Shouter(str(tmp_path / "model[1].onnx"))
    for content in "slow", "fast", "fast":
        (tmp_path / "model[1].onnx.json").write_text(content)
        cached_nbest(translator, ["a"], "en", "de", 5)
    assert len(translator.asked) == 2


PLUGIN = """
from dataclasses import dataclass
from pathlib import Path

import dragoman
from dragoman.data import Hypothesis

@dataclass
class Table:
    def nbest(self, texts, source, target, n):
        return [[Hypothesis(Path(__file__).with_name("answer").read_text(), 0.0)]]

@dragoman.hookimpl
def register_translator(register):
    register("table", Table)
"""
ASK = """
from dragoman.cache.nbest import cached_nbest
from dragoman.registry import build
print(cached_nbest(build("translator", {"name": "table"}), ["a"], "en", "de", 1)[0][0].text)
"""


def test_an_upgrade_or_an_edit_of_the_plugin_translates_again(tmp_path):
    (info := tmp_path / "site/acme.dist-info").mkdir(parents=True)
    (info / "entry_points.txt").write_text("[dragoman]\nacme = acme\n")

    def ask(version, code, answer):
        (info / "METADATA").write_text(f"Name: acme\nVersion: {version}\n")
        (tmp_path / "site/acme.py").write_text(code)
        (tmp_path / "site/answer").write_text(answer)
        env = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
        return subprocess.check_output([sys.executable, "-c", ASK], env=env, text=True).strip()

    assert ask("1.0", PLUGIN, "first") == ask("1.0", PLUGIN, "not asked") == "first"
    assert ask("2.0", PLUGIN, "upgraded") == "upgraded"
    assert ask("2.0", PLUGIN + "# mended", "edited") == "edited"


def test_a_translator_may_opt_out():
    translator = Shouter()
    translator.cacheable = False
    for _ in range(2):
        cached_nbest(translator, ["a"], "en", "de", 5)
    assert translator.asked == ["a", "a"]


def test_a_damaged_entry_is_translated_again(tmp_path):
    translator = Shouter()
    first = cached_nbest(translator, ["a"], "en", "de", 5)
    [entry] = tmp_path.rglob("*.zip")
    entry.write_text("not an archive")
    assert cached_nbest(translator, ["a"], "en", "de", 5) == first
    assert translator.asked == ["a", "a"]
