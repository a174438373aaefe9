import pytest

from dragoman.errors import DragomanError
from dragoman.memory.exchange import read_memory

PAIRS = [("Take one tablet & rest.", "Eine Tablette nehmen & ruhen."), ("Good day", "Grüß Gott")]
TMX = """<?xml version="1.0" encoding="{}"?>
<!DOCTYPE tmx SYSTEM "tmx14.dtd">
<tmx version="1.4"><header srclang="de-AT"/><body>
<tu><prop type="x">no text</prop>
  <tuv xml:lang="DE-AT"><seg><hi>Eine</hi> Tablette nehmen &amp; ruhen.</seg></tuv>
  <tuv xml:lang="fr"><seg>Prenez un comprimé.</seg></tuv>
  <tuv xml:lang="en-GB"><seg>Take <bpt i="1">&lt;b></bpt>one<ept i="1">&lt;/b></ept>
    tablet &amp; rest.</seg></tuv></tu>
<tu><tuv xml:lang="en"><seg>Only English.</seg></tuv><tuv xml:lang="de"><seg/></tuv></tu>
<tu><tuv lang="en"><seg>Good<ph>&lt;br/></ph>day</seg></tuv>
  <tuv lang="de"><seg>Grüß <!-- so -->Gott</seg></tuv></tu>
</body></tmx>"""
XLIFF_1 = """<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">
<file source-language="en" target-language="de"><body><group>
<trans-unit id="1"><source>Take <g id="1">one</g> tablet &amp; rest.</source>
  <target state="final">Eine Tablette nehmen &amp; ruhen.</target>
  <alt-trans><target>Zwei Tabletten.</target></alt-trans></trans-unit></group>
<trans-unit id="2"><source>New</source><target state="needs-translation">New</target></trans-unit>
<trans-unit id="3"><source>None</source></trans-unit></body></file>
<file source-language="de" target-language="en"><body>
<trans-unit id="1"><source>Grüß Gott</source><target>Good<x id="1"/>day</target></trans-unit>
</body></file></xliff>"""
XLIFF_2 = """<xliff xmlns="urn:oasis:names:tc:xliff:document:2.0" srcLang="en" trgLang="de">
<file id="f"><unit id="1">
<segment><source>Take <pc id="1">one</pc> tablet &amp; rest.</source>
  <target>Eine Tablette nehmen &amp; ruhen.</target></segment>
<ignorable><source> </source></ignorable>
<segment state="initial"><source>Draft</source><target>Entwurf</target></segment>
<segment state="reviewed"><source>Good day</source><target>Grüß Gott</target></segment>
</unit></file></xliff>"""


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8", languages=("en", "de")):
        (tmp_path / "memory.xml").write_text(text, encoding=encoding)
        return [(t.text, t.translation) for t in read_memory(tmp_path / "memory.xml", languages)]

    return read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "iso-8859-1"])
def test_tmx(read, encoding):
    assert read(TMX.format(encoding), encoding) == PAIRS


@pytest.mark.parametrize("text", [XLIFF_1, XLIFF_2])
def test_xliff_without_its_unfinished_units(read, text):
    assert read(text, "utf-8-sig") == PAIRS


@pytest.mark.parametrize(
    "text, message",
    [
        (TMX.format("utf-8").replace("&amp; ruhen", "& ruhen"), "line 5: this is not well-formed"),
        (TMX.format("utf-8").replace(' xml:lang="fr"', ""), "line 6: a <tuv> needs an xml:lang"),
        (XLIFF_2.replace(' trgLang="de"', ""), "line 3: this unit's languages are not stated"),
        ("<html/>", "line 1: its root is <html>"),
        ("en,de\na,b\n", "line 1: this is not well-formed"),
    ],
)
def test_a_fault_names_its_line(read, text, message):
    with pytest.raises(DragomanError, match=message):
        read(text)


def test_a_memory_in_other_languages_names_its_own(read):
    with pytest.raises(DragomanError, match="in both en and es; its text is in de, en"):
        read(XLIFF_2, languages=("en", "es"))


def test_no_other_file_is_read(read, tmp_path):
    (tmp_path / "private").write_text("Gott")
    start = f'<!DOCTYPE xliff [<!ENTITY other SYSTEM "{tmp_path / "private"}">]>'
    with pytest.raises(DragomanError, match="not well-formed"):
        read(start + XLIFF_2.replace("Gott", "&other;"))
