"""Using the pages as a person does, in a real browser."""

import json
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect
from websockets.sync.client import connect

from tests.support import need

LAPTOP, PHONE = {"width": 1280, "height": 720}, {"width": 390, "height": 800}
SCRIPT = "</script><script>alert(1)</script><img src=x onerror=alert(2)>"


@contextmanager
def served(*arguments):
    """Run a command that serves a page on a loopback port, and give its address."""
    program = [sys.executable, "-c", "from whytree._cli.main import main; main()"]
    command = [*program, *map(str, arguments), "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
        try:
            yield re.search(rb"http://127.0.0.1:\d+/", server.stdout.readline())[0].decode()
        finally:
            server.terminate()


class Firefox:
    """The few methods of Playwright's page that work here too. It cannot drive this build."""

    def __init__(self, socket):
        self.socket, self.errors = socket, []
        self._send("session.new", capabilities={})
        self._send("session.subscribe", events=["log.entryAdded"])
        self.tab = {"context": self._send("browsingContext.create", type="tab")["context"]}

    def _send(self, method, **params):
        self.socket.send(json.dumps({"id": 1, "method": method, "params": params}))
        while (message := json.loads(self.socket.recv(120)))["type"] == "event":
            if message["params"]["level"] == "error":
                self.errors.append(message["params"]["text"])
        assert message["type"] == "success", message
        return message["result"]

    def goto(self, url):
        self._send("browsingContext.navigate", **self.tab, url=url, wait="complete")

    def reload(self):
        self._send("browsingContext.reload", **self.tab, wait="complete")

    def evaluate(self, function, argument=None):
        call = f"Promise.resolve(({function})({json.dumps(argument)}))"
        script = f"{call}.then(value => JSON.stringify(value ?? null))"
        found = self._send("script.evaluate", expression=script, target=self.tab, awaitPromise=True)
        assert found["type"] == "success" and self.errors == [], found
        return json.loads(found["result"]["value"])


@contextmanager
def firefox(profile):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    need(program, "Firefox on the PATH")
    command = [program, "--headless", "--remote-debugging-port=0", "--profile", profile]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            address = next(line.split()[-1] for line in process.stderr if "ws://" in line)
            with connect(f"{address}/session", proxy=None) as socket:
                yield Firefox(socket)
        finally:
            process.terminate()


def settled(page):
    expect(page.locator("#results")).to_have_attribute("aria-busy", "false", timeout=120_000)
    expect(page.locator("#trouble")).to_be_hidden()
    return page


def card(page, node):
    return page.locator(f"#tree .card[data-node='{node}']")


def focused_node(page):
    return page.evaluate("Number(document.activeElement.dataset.node ?? -1)")


def tab_to(page, selector):
    """Press Tab until the focus gets there, which a trap on the way would prevent."""
    for _ in range(120):
        page.keyboard.press("Tab")
        if page.evaluate("wanted => document.activeElement.matches(wanted)", selector):
            return
    raise AssertionError(f"Tab never reached {selector}")


def smallest_text(page):
    """In the tree, as pixels on the screen."""
    sizes = "texts => texts.map(t => parseFloat(getComputedStyle(t).fontSize) * t.getScreenCTM().a)"
    return min(page.eval_on_selector_all("#tree text", sizes))


def assert_usable(page):
    """Nothing is wider than the screen, and axe-core finds no fault."""
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
    found = Axe().run(page).response["violations"]
    assert [(each["id"], each["nodes"][0]["html"][:200]) for each in found] == []


def english_in(page, allowed=""):
    """The lower-case Latin words that a reader sees, besides code."""
    text = page.evaluate(
        """() => {
            const copy = document.body.cloneNode(true);
            copy.querySelectorAll("script, style, pre, code, wbr").forEach(part => part.remove());
            copy.normalize();
            const walker = document.createTreeWalker(copy, NodeFilter.SHOW_TEXT), parts = [];
            while (walker.nextNode()) parts.push(walker.currentNode.data);
            return parts.join(" ");
        }"""
    )
    return set(re.findall(r"\b[a-z_]{3,}\b", re.sub("`.*?`", "", text))) - set(allowed.split())
