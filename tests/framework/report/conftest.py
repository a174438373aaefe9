from contextlib import contextmanager

import pytest

from dragoman.report.page import render


@pytest.fixture
def opened(browser, tmp_path):
    """Opens a report from a file. Any other request, error or console message fails the test."""

    @contextmanager
    def open_report(report, **options):
        path = tmp_path / "report.html"
        path.write_bytes(render(report).encode())
        with browser.new_context(offline=True, **options) as context:
            page, problems, requests = context.new_page(), [], []
            page.on("pageerror", lambda error: problems.append(error))
            page.on("console", lambda message: problems.append(message.text))
            page.on("request", lambda request: requests.append(request.url))
            page.goto(path.as_uri())
            yield page
            assert not problems
            assert [url for url in requests if not url.startswith("data:")] == [path.as_uri()]

    return open_report
