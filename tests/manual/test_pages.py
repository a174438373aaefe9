import os
import re
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import unquote, urlsplit

import pytest

from tests.manual.follow import follow
from tests.manual.pages import PAGES, inlines, tokens

pytestmark = pytest.mark.slow  # they follow the manual

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)


@pytest.fixture(scope="module")
def followed(request, tmp_path_factory):
    """The chosen pages are followed side by side, since each is a run of single-core commands."""
    tests = [test for test in request.session.items if test.function is test_the_examples_run]
    pages = [test.callspec.params["page"] for test in tests]
    pool = ThreadPoolExecutor(min(os.cpu_count(), 4))
    yield {page: pool.submit(follow, page, tmp_path_factory.mktemp(page.stem)) for page in pages}
    pool.shutdown(cancel_futures=True)


@each_page
def test_the_examples_run(page, followed):
    if skipped := followed[page].result():
        pytest.skip(f"The other blocks ran. {'; '.join(skipped)}")


@each_page
def test_links_lead_somewhere(page):
    assert not broken_links(page)


def broken_links(page):
    links = [span.attrs.get("href") or span.attrs.get("src") for _, span in inlines(page)]
    html = [token for token in tokens(page) if token.type == "html_block"]
    html += [span for _, span in inlines(page) if span.type == "html_inline"]
    links += re.findall(r'(?:href|src)="([^"]+)"', "".join(token.content for token in html))
    broken = []
    for link in filter(None, links):
        if not (parts := urlsplit(link)).scheme:
            target = page.parent / unquote(parts.path) if parts.path else page
            anchor = unquote(parts.fragment)
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(link)
    return broken


def anchors(page):
    """As GitHub makes them."""
    found, parsed = [], tokens(page)
    for number, token in enumerate(parsed):
        if token.type == "heading_open":
            title = "".join(span.content for span in parsed[number + 1].children)
            found.append(re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-"))
    return {f"{a}-{n}" if (n := found[:i].count(a)) else a for i, a in enumerate(found)}
