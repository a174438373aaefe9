"""TMX and XLIFF files. Every sample is model-written."""

import pytest

from dragoman.data import Turn
from dragoman.errors import DragomanError
from dragoman.memory.exchange import read_memory, tell_unused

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
<trans-unit id="1"><source>Grüß Gott</source>
<target>Good<x id="1" ctype="lb"/>day</target></trans-unit>
</body></file></xliff>"""
XLIFF_2 = """<xliff xmlns="urn:oasis:names:tc:xliff:document:2.0" srcLang="en" trgLang="de">
<file id="f"><unit id="1">
<segment state="final"><source>Take <pc id="1">one</pc> tablet &amp; rest.</source>
  <target>Eine Tablette nehmen &amp; ruhen.</target></segment>
<ignorable><source> </source></ignorable>
<segment state="initial"><source>Draft</source><target>Entwurf</target></segment>
<segment><source>Unstated</source><target>Offen</target></segment>
<segment state="reviewed"><source>Good day</source><target>Grüß Gott</target></segment>
</unit></file></xliff>"""


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8", languages=("en", "de")):
        (tmp_path / "memory.xml").write_text(text, encoding=encoding)
        return [(t.text, t.translation) for t in read_memory(tmp_path / "memory.xml", languages)]

    return read


@pytest.mark.parametrize(
    "declared, saved",
    [("utf-8", "utf-16"), ("utf-16", "utf-8"), ("utf-16", "utf-16-le"), ("iso-8859-1", "latin-1")],
)
def test_tmx(read, declared, saved):
    assert read("\n" * (saved == "utf-8") + TMX.format(declared), saved) == PAIRS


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


def xliff(units, header=""):
    """Make a file of XLIFF 1.2 whose first unit is finished, and whose others start in line 3."""
    return f"""<xliff xmlns:sdl="http://sdl.com/FileTypes/SdlXliff/1.0" xmlns:mq="MQXliff"
    xmlns:m="http://www.memsource.com/mxlf/2.0"><file source-language="en" target-language="de">\
    {header}<trans-unit><source>Yes</source><target>Ja</target></trans-unit>
    {units}</file></xliff>"""


@pytest.mark.parametrize(
    "unit, target, is_kept",
    [
        ("", 'state="final" state-qualifier="mt-suggestion"', True),
        ("", 'state="translated" state-qualifier="fuzzy-match"', True),
        ('approved="yes"', 'state-qualifier="fuzzy-match"', True),
        ('mq:status="Proofread" translate="no"', "", True),
        ("", 'state-qualifier="fuzzy-match"', False),
        ("", 'state="translated" state-qualifier="tm-suggestion"', False),
        ("", 'state="final" state-qualifier="rejected-inaccurate"', False),
        ("", 'state="x-on-hold"', False),
        ("", 'equiv-trans="no"', False),
        ('approved="yes"', 'state="needs-review-l10n"', False),
        ('approved="no"', 'state="translated"', False),
        ('translate="no"', "", False),
        ('mq:status="PreTranslated"', "", False),
        ('m:confirmed="0"', "", False),
    ],
)
def test_states(read, unit, target, is_kept):
    text = f"<trans-unit {unit}><source>Lift</source><target {target}>Aufzug</target></trans-unit>"
    assert read(xliff(text))[1:] == [("Lift", "Aufzug")] * is_kept


def paragraph(targets, levels=()):
    def marked(texts):
        marks = (f'<mrk mtype="seg" mid="{n}">{x}</mrk>' for n, x in enumerate(texts) if x != "-")
        return f'<g id="9">{" ".join(marks)}</g>'

    defs = "".join(f'<sdl:seg id="{n}" {level}/>' for n, level in enumerate(levels))
    return xliff(
        f"<trans-unit><source>Come in. Lie down.</source>"
        f"<seg-source>{marked(['Come in.', 'Lie down.'])}</seg-source>"
        f"<target>{marked(targets)}</target><sdl:seg-defs>{defs}</sdl:seg-defs></trans-unit>"
    )


@pytest.mark.parametrize(
    "second, levels",
    [
        ("", []),
        ("-", []),
        ("Aufstehen.", ['conf="Translated"', 'conf="RejectedSignOff"']),
        ("Aufstehen.", ['conf="ApprovedSignOff"', 'origin="mt"']),
    ],
)
def test_half_a_paragraph_stands_only_for_its_half(read, second, levels):
    assert read(paragraph(["Herein.", second], levels))[1:] == [("Come in.", "Herein.")]


def test_a_finished_paragraph_gives_its_segments_and_itself(read):
    assert read(paragraph(["Herein.", "Hinlegen."], ['conf="Translated"'] * 2))[1:] == [
        ("Come in.", "Herein."),
        ("Lie down.", "Hinlegen."),
        ("Come in. Lie down.", "Herein. Hinlegen."),
    ]


TRADOS_HEADER = (
    '<header xmlns="http://sdl.com/FileTypes/SdlXliff/1.0"><fmt-defs><fmt-def id="4">'
    '<value key="TextPosition">Superscript</value></fmt-def></fmt-defs><tag-defs>'
    '<tag id="up"><bpt>&lt;cf></bpt><fmt id="4"/></tag>'
    '<tag id="flat"><bpt>&lt;cf superscript=False strikethrough="off"></bpt></tag>'
    '<tag id="tab"><ph>&lt;tab/></ph></tag><tag id="field"><ph>&lt;field/></ph></tag>'
    '<tag id="shy"><ph>&lt;softhyphen/></ph></tag></tag-defs></header>'
)


@pytest.mark.parametrize(
    "markup, text",
    [
        ('<mrk mtype="x-sdl-deleted">k<g id="1">a</g>lt</mrk><mrk mtype="x">warm</mrk>', "warm"),
        ('<mrk mtype="x-mq-tc" mq:tctype="del">nicht <x id="1"/></mrk>essen', "essen"),
        ('1<mrk mtype="x-sdl-deleted">0</mrk><mrk mtype="x-sdl-added">5</mrk> ml', "15 ml"),
        ('10<g id="up">-6</g> g', "10⁻⁶ g"),
        ('4 m<g id="flat">2</g>', "4 m2"),
        ('1<g id="up">er</g> Stock', "1er Stock"),
        ('2 m<g id="1" ctype="x-sup"><g id="2">2</g></g> 5', "2 m² 5"),
        ('10<bpt id="1">{\\super </bpt>9<ept id="1">}</ept>/l 2', "10⁹/l 2"),
        ('10<ph id="1">&lt;sup></ph>9<ph id="2">&lt;/sup></ph> 2', "10⁹ 2"),
        ('CO<bpt id="1">&lt;sub></bpt>2<ept id="1">&lt;/sub></ept>', "CO2"),
        ('Auf<x id="shy"/>zug<x id="tab"/>links', "Aufzug links"),
        ('10<g id="1">6</g> g', None),
        ('10<g id="up">1,5</g>', None),
        ('<g id="1" ctype="x-strikethrough">nicht</g> essen', None),
        ('Um <x id="field"/> Uhr', None),
        ('Um <ph id="1">%s</ph> Uhr', None),
        ('Um <x id="1"/> Uhr', None),
        ('Ab <x id="1" equiv-text="{weight-lb}"/> Pfund', None),
    ],
)
def test_inline_codes(read, markup, text):
    unit = f"<trans-unit><source>a</source><target>{markup}</target></trans-unit>"
    assert read(xliff(unit, TRADOS_HEADER))[1:] == ([("a", text)] if text else [])


def test_xliff_2_keeps_its_codes_markup_apart(read):
    data = '<originalData><data id="d">&lt;sup></data><data id="e">&lt;br/></data></originalData>'
    codes = '10<pc id="1" dataRefStart="d">4</pc><ph id="2" dataRef="e"/>Gott'
    text = XLIFF_2.replace('<unit id="1">', f'<unit id="1">{data}').replace("Grüß Gott", codes)
    assert read(text)[1] == ("Good day", "10⁴ Gott")


def test_tmx_is_judged_by_its_own_two_languages_and_by_trados(read):
    text = TMX.format("utf-8").replace("un comprimé", "<ph>{0}</ph>")
    assert read(text) == PAIRS
    assert read(text.replace('"x">no text', '"x-ConfirmationLevel">Draft')) == PAIRS[1:]


def test_the_user_is_told_what_was_left_out(read, capsys):
    unit = "<trans-unit><source>a</source><target {}>b{}</target></trans-unit>\n"
    structure = '<trans-unit translate="no"><source><x id="1"/></source></trans-unit>'
    read(xliff(unit.format('state="new"', "") * 2 + unit.format("", "<x/>") + structure))
    assert capsys.readouterr().err.endswith(
        "left out 3 of its segments: 2 unfinished, as new (first in line 3); "
        "1 with a placeholder (first in line 5).\n"
    )
    tell_unused([Turn("Yes"), Turn("No"), Turn("So")], {"Yes": "Ja", "So": None})
    assert "leaves out 2 of the 3 segments" in capsys.readouterr().err
