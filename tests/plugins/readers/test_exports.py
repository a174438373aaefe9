"""Meeting and chat exports. Every sample is model-written."""

import docx
import pytest

from dragoman.corpus.formats import CorpusFiles, read_items
from dragoman.errors import DragomanError
from dragoman_plugins.readers import Otter, PlainText, Teams, WhatsApp, Zoom

TEXTS = ["Good morning.", "One thing: we land at 10:30", "Is 2 x 500 mg right?", "Yes, thank you."]
NAMES = [
    ("Ines Roth", "Speaker 2"),
    ("Roth, Ines (she/her)", "Dr. Jo van der Berg | Hill Road Surgery Ltd"),
    ("front desk", "+49 151 0000 0000"),
    ("山田 太郎", "ليلى 🌷"),
]
OTTER_TITLE = (
    "Visit\nMon, Mar 09, 2026 9:10AM • 12:34\n\nSUMMARY KEYWORDS\ndose\n\nSPEAKERS\nA, B\n\n"
)
TEAMS_TITLE = "Visit-Meeting Recording\n9. März 2026, 09:00\n12m 3s\n\n{a} started transcription\n"
NOTICE = "Messages and calls are end-to-end encrypted."
# The reader, what stands above the turns, a turn, and what stands below.
LAYOUTS = {
    "otter": ("otter", "", "{name}  0:0{n}  \n{text}\n\n", "Transcribed by https://example.com\n"),
    "otter, titled": ("otter", OTTER_TITLE, "{name}  1:02:0{n}\n{text}\n\n", ""),
    "otter, copied": ("otter", "Visit, 9 March 17:00\n\n", "{name} 00:0{n}\n{text}\n\n", ""),
    "teams": ("teams", TEAMS_TITLE, "\n{name}   0:0{n}\n{text}\n", "{a} stopped transcription\n"),
    "teams, older": ("teams", "", "0:0:{n}.0 --> 0:0:{n}.90\n{name}\n{text}\n", ""),
    "teams, spaced": ("teams", "", "00:00:0{n}.000 --> 00:00:0{n}.900\n\n{name}\n\n{text}\n\n", ""),
    "zoom captions": ("zoom", "", "[{name}] 14:02:1{n}\n{text}\n\n", ""),
    "zoom chat": ("zoom", "", "14:02:1{n} From {name} to Everyone:\n\t{text}\n", ""),
    "zoom chat, dated": (
        "zoom",
        "",
        "2026-03-09 14:02:1{n} Von {name} an Alle:\n\t{text}\n\n",
        '2026-03-09 14:03:00 Von {a} an Alle:\n\tHat auf "Yes, thank..." mit 👍 reagiert\n',
    ),
    "zoom chat, older": ("zoom", "", "14:02:1{n}\t From  {name} : {text}\n", ""),
    "zoom cloud chat": ("zoom", "", "00:58:0{n}\t{name}:\t{text}\n", ""),
    "zoom's vtt": ("webvtt", "WEBVTT\n\n", "0{n}:00.000 --> 0{n}:03.000\n{name}: {text}\n\n", ""),
    "android": (
        "whatsapp",
        f"3/9/26, 9:01\u202fAM - {NOTICE}\n",
        "3/9/26, 9:1{n}\u202fAM - {name}: {text}\n",
        '3/9/26, 9:20\u202fPM - {a} changed the subject to "Trip: May"\n'
        "3/9/26, 9:21\u202fPM - {a}: <Medien ausgeschlossen>\n"
        "3/9/26, 9:22\u202fPM - {a}: IMG-1.jpg (file attached)\n"
        "3/9/26, 9:23\u202fPM - {a}: This message was deleted\n",
    ),
    "iphone": (
        "whatsapp",
        f"[09.03.26, 09:01:00] Trip: \u200e{NOTICE}\n",
        "[09.03.26, 09:1{n}:05] {name}: {text} \u200e<Diese Nachricht wurde bearbeitet.>\n",
        "\u200e[09.03.26, 09:20:00] {a}: \u200eBild weggelassen\n"
        "\u200e[09.03.26, 09:21:00] {a}: \u200e<attached: 00000012-PHOTO.jpg>\n"
        "\u200e[09.03.26, 09:22:00] {a}: a.pdf • \u200e3 pages \u200edocument omitted\n",
    ),
    "script": ("text", "", "{name}: {text}\n", ""),
    "script, timed": ("timestamped", "", "00:00:0{n} {name}: {text}\n", ""),
    "script, timed after": ("timestamped", "", "{name} (00:0{n}):\n{text}\n\n", ""),
}
STAMPS = [
    "09/03/2026, 21:10 -",
    "09.03.26, 9:10 vorm. –",
    "09/03/2026, 12:10 meio-dia —",
    "09/03/2026 à 09:10 -",
    "2026-03-09 9 h 10 -",
    "9/3/26 9:10 a.\xa0m. -",
    "09-03-2026 09.10 -",
    "2026. 3. 9. 오전 9:10 -",
    "2026/3/9 上午9:10 -",
    "\u200f٩\u200f/٣\u200f/٢٠٢٦، ٩:١٠ ص -",
    "09:10, 09/03/2026 -",
    "9 Mar 2026, 09:10 -",
    "[9.3.2026 klo 14.08.18]",
    "[3/9/26, 9:10:05 PM]",
    "[9:10 AM, 3/9/2026]",
    "3/9/26, 9:10:05 AM:",
]


def export(layout, names):
    _, above, turn, below = LAYOUTS[layout]
    turns = [(names[n % 2], text) for n, text in enumerate(TEXTS)]
    body = "".join(turn.format(n=n, name=name, text=text) for n, (name, text) in enumerate(turns))
    return above.format(a=names[0]) + body + below.format(a=names[0]), turns


@pytest.mark.parametrize("names", NAMES, ids=lambda names: names[0])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_an_export_is_one_dialog_of_its_speakers_words(write, said, layout, names):
    text, turns = export(layout, names)
    files = CorpusFiles()
    found = files.read(path := write(text, "visit.txt"), "utterances")
    assert [(u.speaker, u.text) for u in found] == turns
    assert said(path) == [turns] and list(files.used) == [LAYOUTS[layout][0]]


@pytest.mark.parametrize("stamp", STAMPS)
def test_whatsapps_dates_may_have_any_form(write, said, stamp):
    text = f"{stamp} Ines: Two dates\n\n1.4. 10:30 - the dentist\n{stamp} Jo: Noted.\n"
    turns = [("Ines", "Two dates 1.4. 10:30 - the dentist"), ("Jo", "Noted.")]
    assert said(write(text, "chat.txt")) == [turns]


@pytest.mark.parametrize("layout", ["teams", "teams, older", "otter, titled"])
def test_a_word_document_is_read_as_its_text(tmp_path, said, layout):
    text, turns = export(layout, NAMES[1])
    document = docx.Document()
    for paragraph in text.split("\n\n"):
        document.add_paragraph(f"{paragraph}\n")
    document.save(path := tmp_path / "visit.docx")
    assert said(path) == [turns]
    path.write_bytes(path.read_bytes()[:-40])
    with pytest.raises(DragomanError, match=r"not a readable \.docx"):
        said(path)


@pytest.mark.parametrize(
    "turn",
    [
        "{name} 0:0{n}\n{text}\n",
        "{name} - 10:0{n}\n{text}\n",
        "{name}: (00:0{n})\n{text}\n\n",
        "{name}: 00:00:0{n}\n{text}\n",
        "{name} [00:00:0{n}] {text}\n\n",
        "[00:0{n}.000 --> 00:0{n}.900] [{name}]: {text}\n",
    ],
)
def test_other_places_for_the_time(write, said, turn):
    turns = [(NAMES[0][n % 2], text) for n, text in enumerate(TEXTS)]
    text = "".join(turn.format(n=n, name=name, text=text) for n, (name, text) in enumerate(turns))
    assert said(write(text, "visit.txt")) == [turns]


def test_zooms_captions_may_name_nobody(write, said):
    for text in "14:02:10\nHello.\n\n14:02:14\nYes.\n", "14:02:10 Hello.\n14:02:14 Yes.\n":
        assert said(write(text, "captions.txt")) == [[(None, "Hello."), (None, "Yes.")]]


@pytest.mark.parametrize(
    "lines",
    [
        ["Wake me at 7:00", "Set an alarm for 8:30", "Cancel it"],
        ["Wake me at 7:00", "", "Set an alarm for 8:30", "", "Book it for 9:00"],
        ["Wake me at 7:00", "please"],
        ["text, please", "call me", "10:30 suits me", "1/2/26 suits me"],
    ],
)
def test_sentences_with_times_are_no_export(write, lines):
    found = read_items(write("\n".join(lines), "lines.txt"), "utterances")
    assert [u.text for u in found] == list(filter(None, lines))


def test_opening_hours_do_not_make_a_script_an_export(write, said):
    text = "A: Hi.\nB: When?\nA: We open on\nMonday  9:00\nB: And?\nA: On\nFriday  10:30\nB: So.\n"
    [turns] = said(write(text, "visit.txt"))
    assert turns[2] == ("A", "We open on Monday 9:00") and len(turns) == 6


@pytest.mark.parametrize("layout", [name for name, x in LAYOUTS.items() if x[0] != "text"])
@pytest.mark.parametrize("items", ["dialogs", "utterances"])
def test_the_text_reader_refuses_what_it_would_misread(write, layout, items):
    path = write(export(layout, NAMES[0])[0], "visit.txt")
    with pytest.raises(DragomanError, match=r"(?i)leave out reader=text"):
        read_items(path, items, PlainText())
    assert read_items(path, "dialogs", PlainText(speakers=[]))


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("10:02 Ines Roth\nHello.\n10:03 Jo\nYes.\n", "write each turn as 'Speaker: words'"),
        ("2026-03-09 10:02 <ines> hello\n2026-03-09 10:03 <jo> yes\n", "with no date"),
        ("1\tInes\tHello.\n1\tJo\tYes.\n", "give it a header row"),
        ('{"words": "Hello."}\n', r"end in \.json"),
    ],
)
def test_an_unknown_layout_is_refused(write, text, advice):
    for items in "dialogs", "utterances":
        with pytest.raises(DragomanError, match=f"line 1: .*{advice}"):
            read_items(write(text, "visit.txt"), items)


def test_names_without_times_are_read_as_the_advice_says(write, said):
    turns = [(NAMES[0][n % 2], text) for n, text in enumerate(["Hello.", "Yes.", "So.", "No."])]
    path = write("".join(f"{name}\n{text}\n\n" for name, text in turns), "visit.txt")
    with pytest.raises(DragomanError, match="add reader=otter"):
        said(path)
    assert said(path, Otter()) == [turns]


@pytest.mark.parametrize("reader", [Otter(), Teams(), WhatsApp(), Zoom()])
def test_a_reader_refuses_another_layout(write, said, reader):
    with pytest.raises(DragomanError, match="no turn was found"):
        said(write("A: Hello.\nB: Yes.\n", "visit.txt"), reader)


def test_a_folder_may_mix_exports(write, said, tmp_path):
    for layout in "otter", "android", "teams":
        text, turns = export(layout, NAMES[0])
        write(text, f"{layout}.txt")
    assert said(tmp_path) == [turns] * 3


@pytest.mark.parametrize(
    ("heading", "reaction", "reply"),
    [
        ("Da {} a Tutti", 'Ha reagito a "{}" con ❤️', 'In risposta a "{}"'),
        ("Od {} do Wszyscy", "Usunięto reakcję 👍 z „{}”", "Odpowiedź na „{}”"),
        ("開始 {} に 全員", "「{}」に 👍 で反応しました", "「{}」に返信"),
    ],
)
def test_zooms_notices_are_known_in_any_language(write, said, heading, reaction, reply):
    chat = [
        ("Ines Roth", "The lift is\n\tout of order today."),
        ("Jo", reaction.format("The lift is\nout...")),
        ("Jo", "Oh!"),
        ("Ines Roth", reply.format("Oh!") + "\n\t\n\tTake the stairs."),
        ("Jo", 'Say "please..." 😀'),
        ("Jo", 'You wrote "Oh!"'),
    ]
    text = "".join(f"09:00:00 {heading.format(name)}:\n\t{words}\n" for name, words in chat)
    assert said(write(text, "chat.txt")) == [
        [
            ("Ines Roth", "The lift is out of order today."),
            chat[2],
            ("Ines Roth", "Take the stairs."),
            *chat[4:],
        ]
    ]


@pytest.mark.parametrize(
    ("message", "words"),
    [
        ("Live-Standort wird geteilt.", None),
        ("Bu mesaj silindi", None),
        ("<メディアなし>", None),
        ("Bu mesaj silindi mi?", "Bu mesaj silindi mi?"),
        ("ENCUESTA:\n¿Cuándo?\nOPCIÓN: Hoy (2 votos)", "¿Cuándo?"),
        ("Take it <not with milk> <Mensagem editada>", "Take it <not with milk>"),
        ("Ask for <NAME>", "Ask for <NAME>"),
    ],
)
def test_whatsapps_notices_go_and_what_was_typed_stays(write, said, message, words):
    path = write(f"9.3.26, 09:10 - Ines: Hi.\n9.3.26, 09:11 - Jo: {message}\n", "chat.txt")
    assert said(path)[0][1:] == ([("Jo", words)] if words else [])


def test_a_word_documents_tracked_changes_are_accepted(tmp_path, said):
    document = docx.Document()
    document.add_paragraph("Ines Roth  0:01")
    paragraph = document.add_paragraph("Take ")
    for change, text in ("w:del", "two"), ("w:ins", "three"):
        paragraph._p.append(tracked := docx.oxml.OxmlElement(change))
        tracked.append(paragraph.add_run(text)._r)
    document.save(path := tmp_path / "visit.docx")
    assert said(path) == [[("Ines Roth", "Take three")]]
