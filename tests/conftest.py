import os
import shutil
import sys
import warnings
from typing import NamedTuple

import pytest

from whytree._cli.main import main
from whytree._wording.findings import Finding

pytest.register_assert_rewrite("tests.support", "tests.browsing")
os.environ["LANGUAGE"] = "en"  # which comes before the machine's locale, in subprocesses too
os.environ.pop("WHYTREE_TRACEBACK", None)
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as the tests already fill every core


@pytest.fixture(autouse=True)
def quiet_notices():
    """A test that cares about a notice asks for it with `pytest.warns`."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", Finding)
        yield


class Run(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture
def cli(monkeypatch, capsys, tmp_path):
    """Run the command line in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, code=0):
        monkeypatch.setattr(sys, "argv", ["whytree", *map(str, arguments)])
        with pytest.raises(SystemExit) as ending:
            main()
        result = Run(ending.value.code, *capsys.readouterr())
        assert result.code == code, result.err
        return result

    return run


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    from tests.support import need

    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    need(chromium, "Chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser):
    """A page that must end with no error, no dialog, and no request that leaves the machine."""
    page, problems = browser.new_page(viewport={"width": 1280, "height": 720}), []

    def note(message):  # a request that failed is for the page to explain
        if message.type == "error" and "Failed to load resource" not in message.text:
            problems.append(message.text)

    def answer(dialog):  # the workbench may ask before it is left
        if dialog.type != "beforeunload":
            problems.append(dialog.message)
        dialog.accept()

    page.on("console", note)
    page.on("pageerror", problems.append)
    page.on("dialog", answer)
    local = "file:", "data:", "blob:", "http://127.0.0.1:"
    page.on(
        "request", lambda request: request.url.startswith(local) or problems.append(request.url)
    )
    yield page
    page.close()
    assert problems == []
