"""How soon the workbench shows an edit's result. Needs Chromium."""

import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

from benchmarks.measure import SHARED, heading, row, shared_facts

# From the edit until the frame after the page has been redrawn.
EDIT = """async ([edit, given]) => {
  const [start, made] = [performance.now(), state.made];
  attempt(edit, () => given);
  do await new Promise(requestAnimationFrame);
  while (document.getElementById("results").ariaBusy === "true");
  if (state.made !== made + 1) throw Error(`${edit} was not made`);
  return performance.now() - start;
}"""
_PROGRAM = [sys.executable, "-c", "from whytree._cli.main import main; main()"]


def _edits(turn: int) -> dict[str, tuple[str, dict]]:
    """Each turn's differ, so that none is remembered. The root, the slowest node, is picked."""
    return {
        "move a cut": ("split", {"node": 0, "column": f"age <= {30 + turn}", "keep_below": True}),
        "round": ("round", {}),
        "collapse": ("collapse", {"node": 1}),
        "grow two levels": ("grow", {"node": 1, "max_depth": 3, "max_leaf_nodes": None}),
        "best split": ("split", {"node": 0, "column": "occupation"}),
    }


def _milliseconds(chromium: str, flags: list[str]) -> list[float]:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as driver:
        model, data = Path(folder) / "model.json", SHARED / "adult.csv.gz"
        subprocess.run([*_PROGRAM, "fit", data, "--save", model, *flags], capture_output=True)
        command = [*_PROGRAM, "edit", model, data, "--no-browser"]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
            try:
                address = re.search(r"http://[\d.:]+", server.stdout.readline().decode())[0]
                browser, times = driver.chromium.launch(executable_path=chromium), []
                for turn in range(5):
                    page = browser.new_page()
                    page.goto(address)
                    page.wait_for_selector(".card")
                    times.append([page.evaluate(EDIT, edit) for edit in _edits(turn).values()])
                    page.close()
                return np.median(times, axis=0).tolist()
            finally:
                server.terminate()


def run() -> None:
    if (chromium := shutil.which("chromium")) and shared_facts():
        heading("median ms on adult", *_edits(0))
        for name, flags in {
            "the default tree, 32 leaves": [],
            "CART, 300 leaves": ["--max-leaf-nodes", "300"],
        }.items():
            row(name, *_milliseconds(chromium, flags))
