"""How quickly the playground answers a slider, and how large the report is."""

import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from playwright.sync_api import sync_playwright
from sklearn.model_selection import train_test_split

import whytree
from benchmarks.measure import SHARED, heading, row, seconds, shared_facts, shared_table

# From the slider's event until the frame after the page has been redrawn.
SLIDE = """async (depth) => {
  const slider = document.querySelector("[name=max_depth]"), start = performance.now();
  slider.value = depth;
  slider.dispatchEvent(new Event("input", { bubbles: true }));
  do await new Promise(requestAnimationFrame);
  while (document.getElementById("results").ariaBusy === "true");
  return performance.now() - start;
}"""


def slider_milliseconds(chromium: str, *data: Path) -> list[float]:
    program = [sys.executable, "-c", "from whytree._cli.main import main; main()"]
    command = [*program, "playground", *data, "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server, sync_playwright() as driver:
        try:
            page = driver.chromium.launch(executable_path=chromium).new_page()
            page.goto(re.search(r"http://[\d.:]+", server.stdout.readline().decode())[0])
            page.wait_for_timeout(1000)  # in which the page draws its first tree
            return [page.evaluate(SLIDE, depth) for depth in [*range(1, 13)] * 3]
        finally:
            server.terminate()


def _report(chromium: str, model: Any, rows: list[Any]) -> tuple[float, float, int]:
    X, X_test, y, y_test = rows
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as driver:
        path = Path(folder) / "report.html"
        elapsed = seconds(lambda: whytree.report(model, X, y, path, X_test, y_test), 1)
        page = driver.chromium.launch(executable_path=chromium).new_page()
        page.goto(path.as_uri())
        return elapsed, path.stat().st_size / 1e6, page.evaluate("document.body.scrollHeight")


def run() -> None:
    if not (chromium := shutil.which("chromium")):
        print("\nSkipped: it needs Chromium.")
        return
    facts = shared_facts()
    heading("the depth slider, 1 to 12", "median ms", "slowest ms")
    scenes = {"500 points": []} | ({"titanic": [SHARED / "titanic.csv"]} if facts else {})
    for name, data in scenes.items():
        times = slider_milliseconds(chromium, *data)
        row(name, float(np.median(times)), float(max(times)))
    if facts:
        rows = train_test_split(*shared_table(facts["adult"]), random_state=0)
        heading("report on adult", "leaves", "seconds", "MB", "height in pixels")
        for most in 16, 300, None:
            model = whytree.DecisionTreeClassifier(max_leaf_nodes=most).fit(rows[0], rows[2])
            name = f"max_leaf_nodes={most}"
            row(name, model.get_n_leaves(), *_report(chromium, model, rows))
