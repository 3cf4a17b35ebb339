"""Start-up of the command line, against importing scikit-learn's tree and pandas."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.measure import ROOT, heading, row, seconds

_LARGER = "credit_synthetic.csv"


def run() -> None:
    whytree = shutil.which("whytree", path=Path(sys.executable).parent) or "whytree"

    def call(command: list[str], **environment: str) -> None:
        subprocess.run(command, env=os.environ | environment, check=True, capture_output=True)

    def fit(table: str, **environment: str) -> None:
        call([whytree, "fit", str(ROOT / "examples" / table)], **environment)

    def first_fit(table: str) -> None:
        with tempfile.TemporaryDirectory() as empty:
            fit(table, NUMBA_CACHE_DIR=empty)

    fit(_LARGER)
    peer = seconds(lambda: call([sys.executable, "-c", "import sklearn.tree, pandas"]), budget=9)
    heading("command", "seconds", f"times the import ({peer:.2f} s)")
    for name, work in {
        "`whytree --help`": lambda: call([whytree, "--help"]),
        "the first `whytree fit`, of 14 rows": lambda: first_fit("weather.csv"),
        "the first, of 4,000 rows, which compiles": lambda: first_fit(_LARGER),
        "a later one, of 4,000 rows": lambda: fit(_LARGER),
    }.items():
        ours = seconds(work, budget=9)
        row(name, ours, ours / peer)
