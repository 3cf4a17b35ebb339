"""Start-up of the command line, against importing scikit-learn's tree and pandas."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.measure import ROOT, heading, row, seconds


def run() -> None:
    whytree = shutil.which("whytree", path=Path(sys.executable).parent) or "whytree"
    fit = [whytree, "fit", str(ROOT / "examples" / "weather.csv")]

    def call(command: list[str], **environment: str) -> None:
        subprocess.run(command, env=os.environ | environment, check=True, capture_output=True)

    def first_run() -> None:
        with tempfile.TemporaryDirectory() as empty:
            call(fit, NUMBA_CACHE_DIR=empty)

    call(fit)
    peer = seconds(lambda: call([sys.executable, "-c", "import sklearn.tree, pandas"]), budget=9)
    heading("command", "seconds", f"times the import ({peer:.2f} s)")
    for name, work in {
        "`whytree --help`": lambda: call([whytree, "--help"]),
        "`whytree fit weather.csv`": lambda: call(fit),
        "the same, compiling first": first_run,
    }.items():
        ours = seconds(work, budget=9)
        row(name, ours, ours / peer)
