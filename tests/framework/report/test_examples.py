from dragoman.evaluation.measures import translation_measures, word_error_rate
from dragoman.evaluation.replay import Refusal
from dragoman.report.examples import before_and_after, refused
from dragoman.report.page import render
from dragoman.report.sections import Report


def test_examples_show_the_worst_turns_and_call_no_wrong_one_the_most_improved():
    turns = [  # said, before, after
        ("<b>yes</b>", "no", "no"),
        ("left arm", "lift on", "lift harm"),
        ("a b c", "x y z", "a y z"),
        ("two tablets daily", "two tablets daily", "ten tablets daily"),
        ("one every other day", "won a very odd way", "one every odd day"),
        ("chest pain", "chess pain", "chest pain"),
        ("thank you", "thank you", "thank you"),
    ]
    said, before, after = zip(*turns, strict=True)
    wer = word_error_rate(said, str.split)
    section = before_and_after("", "WER", wer, {"said": said}, before, after)
    assert "3 got better, 1 worse, and 3 neither" in section.finding
    examples = section.figure().examples
    assert [example.lines[0][1][0][0] for example in examples] == list(said[:6])
    groups = ["furthest"] * 3 + ["harmed", "Typical", "improved"]
    assert all(word in example.group for word, example in zip(groups, examples, strict=True))
    assert examples[3].lines[2] == ("after", [(" ten", True), (" tablets daily", False)])


def test_a_turn_with_no_reference_is_not_counted_as_unchanged():
    chrf = translation_measures(["ja", None], "de")["chrf"]
    section = before_and_after("", "chrF", chrf, {"said": "ab"}, ["nein", "x"], ["ja", "y"])
    assert section.finding.startswith("Of 1 test turn with a reference, by chrF, 1 got better")


def test_refusals_are_listed_with_their_drafts_as_text():
    refusal = Refusal("room 246", "<b>Zimmer 260</b>", "The translation was refused: it has '260'.")
    section = refused("Refused", {"after adapting": [refusal], "before": []}, 9)
    assert section.rows == [["after adapting", "room 246", "<b>Zimmer 260</b>", "it has '260'."]]
    page = render(Report("", [], [section], ""))
    assert "for 1 after adapting and 0 before" in page and "<b>Zimmer" not in page
