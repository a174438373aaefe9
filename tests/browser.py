"""Chromium and WebKit, for the tests of pages. Import their fixtures by name."""

import os
import shutil
import subprocess

import pytest

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
expect.set_options(timeout=120_000)

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"]


@pytest.fixture(scope="module")
def chromium():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if not path:
        pytest.skip("Chromium is not on PATH")
    with playwright.sync_playwright() as driver:
        yield lambda *flags: driver.chromium.launch(executable_path=path, args=[*QUIET, *flags])


@pytest.fixture(scope="module")
def browser(chromium):
    return chromium()


@pytest.fixture
def webkit():
    """WebKitGTK through Selenium, on a screen of its own. `wait` repeats a call until it works."""
    webdriver = pytest.importorskip("selenium.webdriver")
    from selenium.common import WebDriverException
    from selenium.webdriver.support.wait import WebDriverWait

    if not (path := shutil.which("WebKitWebDriver")) or not shutil.which("Xvfb"):
        pytest.skip("WebKitWebDriver or Xvfb is not on PATH")
    with subprocess.Popen(["Xvfb", "-displayfd", "1"], stdout=subprocess.PIPE, text=True) as screen:
        try:
            display = {"DISPLAY": f":{screen.stdout.readline().strip()}"}
            service = webdriver.WebKitGTKService(path, env=os.environ | display)
            with webdriver.WebKitGTK(webdriver.WebKitGTKOptions(), service) as driver:
                driver.wait = WebDriverWait(driver, 60, 0.1, [WebDriverException]).until
                yield driver
        finally:
            screen.terminate()
