"""docs/plugins.md and `dragoman plugins` say what the code has."""

from dataclasses import dataclass, field, fields

import pytest

from dragoman.cli.plugins import defaults, main
from dragoman.registry import KINDS, Plugin, registry
from tests.manual import reference


@dataclass
class Base:
    # What is left of a turn
    # after each later one.
    decay: float = 0.5


@dataclass
class Sample(Base):
    """A plugin whose summary
    has two lines.

    More about it.
    """

    sizes: list[int] = field(default_factory=lambda: [1, 8])  # multiples of k
    lang: str | None = None


def test_the_page_is_current():
    page = reference.PAGE.read_text(encoding="utf-8")
    assert page == reference.page(), "Run `python -m tests.manual.reference`."


@pytest.mark.parametrize("kind", KINDS)
def test_an_entry_names_every_option(kind):
    for plugin in reference.built_ins(kind):
        entry = reference.entry(plugin)
        assert all(f"`{option.name}" in entry for option in fields(plugin.cls)), entry


def test_an_entry_has_the_summary_and_the_defaults():
    entry = reference.entry(Plugin("policy", "sample", Sample, "acme 1"))
    assert entry == (
        "- **`sample`**: A plugin whose summary has two lines. "
        "`decay=0.5`, `sizes=[1,8]`, `lang=null`"
    )


@pytest.mark.parametrize(
    ("kind", "first"),
    [
        ("policy", "policy.decay=0.5"),
        ("stage", "stage.sample.decay=0.5"),
        ("feature", "feature.sample.decay=0.5"),
        ("experiment", "decay=0.5"),
    ],
)
def test_a_default_is_written_as_its_override(kind, first):
    assert defaults(Plugin(kind, "sample", Sample, "acme 1"))[0] == first


def test_the_command_explains_each_option_by_its_comment(monkeypatch, capsys):
    plugin = Plugin("policy", "sample", Sample, "acme 1")
    monkeypatch.setitem(registry().plugins, "policy", {"sample": plugin})
    monkeypatch.setattr("dragoman.cli.plugins.register_configs", lambda: None)
    main(["policy"])
    assert capsys.readouterr().out.splitlines()[:8] == [
        "policy=sample  (acme 1)",
        "    A plugin whose summary",
        "    has two lines.",
        "",
        "    More about it.",
        "    policy.decay=0.5  # What is left of a turn after each later one.",
        "    policy.sizes=[1,8]  # multiples of k",
        "    policy.lang=null",
    ]
