"""Start-up of the command line, against importing scikit-learn's tree and pandas."""

import compileall
import os
import shutil
import subprocess
import sys
import tempfile
import time
from importlib.resources import files
from pathlib import Path

from benchmarks.measure import ROOT, heading, row, seconds

_LARGER = "credit_synthetic.csv"


def run() -> None:
    whytree = shutil.which("whytree", path=Path(sys.executable).parent) or "whytree"
    package = str(files("whytree"))

    def call(command: list[str], **environment: str) -> None:
        subprocess.run(command, env=os.environ | environment, check=True, capture_output=True)

    def fit(table: str, **environment: str) -> None:
        call([whytree, "fit", str(ROOT / "examples" / table)], **environment)

    def first_fit() -> float:
        """Of a copy of the package as an installer leaves it, in a home with no caches."""
        with tempfile.TemporaryDirectory() as folder:
            copy = Path(folder, "whytree")
            shutil.copytree(package, copy, ignore=shutil.ignore_patterns("__pycache__"))
            compileall.compile_dir(copy, quiet=1)
            start = time.perf_counter()
            fit(_LARGER, PYTHONPATH=folder, HOME=folder, XDG_CACHE_HOME=folder)
            return time.perf_counter() - start

    fit(_LARGER)
    peer = seconds(lambda: call([sys.executable, "-c", "import sklearn.tree, pandas"]), budget=9)
    heading("command", "seconds", f"times the import ({peer:.2f} s)")
    for name, ours in {
        "`whytree --help`": seconds(lambda: call([whytree, "--help"]), budget=9),
        "`whytree fit`, of 14 rows": seconds(lambda: fit("weather.csv"), budget=9),
        "of 4,000 rows, the first after installing": min(first_fit() for _ in range(3)),
        "of 4,000 rows, a later one": seconds(lambda: fit(_LARGER), budget=9),
    }.items():
        row(name, ours, ours / peer)
