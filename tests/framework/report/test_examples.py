from dragoman.evaluation.refusals import Refusal
from dragoman.evaluation.speech.measures import word_error_rate
from dragoman.report.examples import before_and_after, refused
from dragoman.report.page import render
from dragoman.report.sections import Report


def test_examples_show_harm_as_well_as_gain():
    said = ["chest pain", "two tablets", "thank you", "<b>yes</b>"]
    before = ["chess pane", "two tablets", "thank you", "no"]
    after = ["chest pain", "ten tablets", "thank you", "nay"]
    section = before_and_after(
        "", "WER", word_error_rate(said, str.split), {"said": said}, before, after
    )
    assert "1 got better, 1 worse, and 2 neither" in section.finding
    better, worse = section.figure().examples
    assert (better.group, better.lines[0]) == (
        "The most improved",
        ("said", [("chest pain", False)]),
    )
    assert worse.group == "The most harmed"
    assert worse.lines[2] == ("after", [(" ten", True), (" tablets", False)])


def test_refusals_are_listed_with_their_drafts_as_text():
    refusal = Refusal("room 246", "<b>Zimmer 260</b>", "The translation was refused: it has '260'.")
    section = refused("Refused", {"after adapting": [refusal], "before": []}, 9)
    assert section.rows == [["after adapting", "room 246", "<b>Zimmer 260</b>", "it has '260'."]]
    page = render(Report("", [], [section], ""))
    assert "for 1 after adapting and 0 before" in page and "<b>Zimmer" not in page
