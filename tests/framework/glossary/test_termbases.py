"""TBX and OmegaT glossaries. Every sample is model-written."""

import pytest

from dragoman.errors import DragomanError
from dragoman.glossary.reader import read_glossary

MARKED = "# Glossary in tab-separated format -*- coding: {} -*-\n"
OF_2008 = "martif", "termEntry", "langSet"
OF_2019 = 'tbx xmlns="urn:iso:std:iso:30042:ed-2"', "conceptEntry", "langSec"
NOTE = '<termNote type="administrativeStatus">{}</termNote>'
# The root, a concept, a language's section, a term's group, and a status.
DIALECTS = {
    "2008": (*OF_2008, "<tig>{}</tig>", NOTE),
    "2008, nested": (*OF_2008, "<ntig><termGrp>{}</termGrp></ntig>", NOTE),
    "2019": (*OF_2019, "<termSec>{}</termSec>", NOTE),
    "2019, DCT": (*OF_2019, "<termSec>{}</termSec>", '<usageStatus xmlns="urn:x">{}</usageStatus>'),
}
CRUTCH = {("crutch", "en", "Krücke"), ("Krücke", "de", "crutch")}


def tbx(*concepts, dialect="2008"):
    """Write concepts, a line each from line 2. A term is "text" or "text/status"."""
    root, entry, section, group, status = DIALECTS[dialect]

    def term(written):
        text, _, note = written.partition("/")
        return group.format(f"<term>{text}</term>{note and status.format(f'{note}Term-admn-sts')}")

    def sections(concept):
        for tag, terms in concept.items():
            yield f'<{section} xml:lang="{tag}">{"".join(map(term, terms))}</{section}>'

    body = "\n".join(f"<{entry}>{''.join(sections(each))}</{entry}>" for each in concepts)
    return f"<{root}><text><body>\n{body}</body></text></{root.split()[0]}>"


@pytest.fixture
def read(tmp_path):
    def read(text, name="terms.tbx", encoding="utf-8", languages=("en", "de")):
        (tmp_path / name).write_text(text, encoding=encoding)
        terms = read_glossary(tmp_path / name, languages).terms
        return {(term.text, term.lang, term.translation) for term in terms}

    return read


@pytest.mark.parametrize("dialect", DIALECTS)
def test_each_usable_term_gets_the_preferred_one(read, dialect, capsys):
    german = ["Stock/deprecated", "Gehhilfe/admitted", "Krücke/preferred"]
    text = tbx(
        {"fr": ["béquille"], "de-AT": german, "EN-gb": ["crutch"]},
        {"en": ["sling"], "de": ["Binde/superseded"]},
        dialect=dialect,
    )
    assert read(text, "terms.xml", "utf-16") == {*CRUTCH, ("Gehhilfe", "de", "crutch")}
    told = "3 of its terms: 2 deprecated (first in line 2); 1 with no translation (first in line 3)"
    assert told in capsys.readouterr().err


def test_a_term_of_two_concepts_is_left_to_mt(read, capsys):
    expected = {("Gips", "de", "cast"), ("Besetzung", "de", "cast")}
    text = tbx({"en": ["cast"], "de": ["Gips"]}, {"en": ["cast"], "de": ["Besetzung"]})
    assert read(text) == read("cast\tGips\ncast\tBesetzung\n", "glossary.txt") == expected
    assert capsys.readouterr().err.count("1 with several translations") == 2


@pytest.mark.parametrize(
    "text, name, encoding",
    [
        ("crutch\tKrücke\n", "glossary.utf8", "utf-8-sig"),
        (
            '# ours\n\n\t\nKrücke \tcrutch\t"not\tstick\r\nsling\t\tto do\n',
            "GLOSSARY.TXT",
            "utf-16",
        ),
        (MARKED.format("windows-1252") + "crutch\tKrücke\tnote\n", "glossary.tab", "cp1252"),
        ("Our terms\t2026\nid\ten-GB\tde-DE\n1\tcrutch\tKrücke\n", "table.txt", "utf-8"),
    ],
)
def test_omegat(read, text, name, encoding):
    assert read(text, name, encoding) == CRUTCH


def test_omegats_terms_are_no_header(read):
    found = read(MARKED.format("utf-8") + "source\tQuelle\nGerman\tDeutsch\n", "glossary.txt")
    assert {("source", "en", "Quelle"), ("German", "en", "Deutsch")} <= found


def test_one_dictionary_tells_which_language_comes_first(read):
    assert ("crutch", "en", "拐杖") in read("拐杖\tcrutch\n", "a.txt", languages=("en", "zh"))


@pytest.mark.parametrize(
    "text, name, message",
    [
        (tbx({"en": ["cast"]}, {"en": ["ml"], "de": ["Liter"]}), "a.tbx", "line 3: .* cannot tra"),
        ("# ours\ncast\tGips\nml\tLiter\n", "a.txt", "line 3: .* cannot translate"),
        ("cast\tGips\n\tKrücke\n", "a.txt", "line 2: the term is missing"),
        ("en\tfr\ncast\tplâtre\n", "a.txt", "line 1: no column is named"),
        (MARKED.format("klingon") + "cast\tGips\n", "a.txt", "line 1: its encoding, klingon"),
        (tbx({"en": ["cast"], "fr": ["plâtre"]}), "a.tbx", "no term is in both en and de"),
        (tbx({"": ["cast"]}), "a.tbx", "line 2: a <langSet> needs an xml:lang"),
        (tbx({"en": ["R & D"]}), "a.tbx", "line 2: this is not well-formed"),
        ("<tmx/>", "a.tmx", "its root is <tmx>"),
    ],
)
def test_a_fault_names_its_place(read, text, name, message):
    with pytest.raises(DragomanError, match=message):
        read(text, name)
