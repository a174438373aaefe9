"""Progress where standard error is a file."""

from itertools import count

from dragoman import progress


def test_a_log_gets_a_line_now_and_then(monkeypatch, capsys):
    monkeypatch.setattr(progress, "monotonic", count(0, 20).__next__)
    assert list(progress.track(range(5), "Working")) == [0, 1, 2, 3, 4]
    assert capsys.readouterr().err.splitlines() == [
        "Working: 40% done, and 1.0 minutes to go.",
        "Working: 80% done, and 0.3 minutes to go.",
    ]
