"""How quickly the playground answers a slider, and how large the report is."""

import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright
from sklearn.model_selection import train_test_split

import whytree
from benchmarks.measure import heading, row, shared_facts, shared_table

# From the slider's event until the frame after the page has been redrawn.
SLIDE = """async (depth) => {
  const slider = document.querySelector("[name=max_depth]"), start = performance.now();
  slider.value = depth;
  slider.dispatchEvent(new Event("input", { bubbles: true }));
  do await new Promise(requestAnimationFrame);
  while (document.getElementById("results").ariaBusy === "true");
  return performance.now() - start;
}"""


def slider_milliseconds(chromium: str) -> list[float]:
    program = [sys.executable, "-c", "from whytree._cli.main import main; main()"]
    command = [*program, "playground", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server, sync_playwright() as driver:
        try:
            page = driver.chromium.launch(executable_path=chromium).new_page()
            page.goto(re.search(r"http://[\d.:]+", server.stdout.readline().decode())[0])
            page.score_rows(SLIDE, 3)
            return [page.score_rows(SLIDE, depth) for depth in [*range(1, 13)] * 3]
        finally:
            server.terminate()


def run() -> None:
    if chromium := shutil.which("chromium"):
        times = slider_milliseconds(chromium)
        heading("playground, 500 points", "median ms", "slowest ms")
        row("the depth slider, 1 to 12", float(np.median(times)), float(max(times)))
    else:
        print("\nSkipped in part: it needs Chromium.")
    if facts := shared_facts():
        X, X_test, y, y_test = train_test_split(*shared_table(facts["adult"]), random_state=0)
        heading("report on adult", "leaves", "MB")
        tree = whytree.DecisionTreeClassifier()
        for name, model in ("tuned", whytree.TunedTreeCV(tree)), ("unpruned", tree):
            with tempfile.TemporaryDirectory() as folder:
                path = Path(folder) / "report.html"
                whytree.report(model.fit(X, y), X, y, path, X_test, y_test)
                row(name, model.get_n_leaves(), path.stat().st_size / 1e6)
