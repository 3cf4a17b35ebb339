"""C4.5 against J48's own reported build time, and both learners on tables that can blow up."""

import re
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import whytree
from benchmarks.measure import heading, in_new_process, row, seconds, shared_facts, shared_table

WEKA = Path("/usr/share/java/weka.jar")


def j48_seconds(table: pd.DataFrame) -> float:
    lines = ["@relation table"]
    for name, cells in table.items():
        kind = "numeric" if cells.dtype.kind in "if" else f"{{{','.join(cells.dropna().unique())}}}"
        lines.append(f"@attribute {name} {kind}")
    with tempfile.TemporaryDirectory() as folder:
        arff = Path(folder) / "table.arff"
        rows = table.to_csv(header=False, index=False, na_rep="?")
        arff.write_text("\n".join([*lines, "@data", rows]))
        command = ["java", "-cp", WEKA, "weka.classifiers.trees.J48", "-t", arff, "-no-cv"]
        reports = [subprocess.check_output(command, text=True) for _ in range(3)]
    return min(float(re.search(r"build model: ([\d.]+)", report)[1]) for report in reports)


def hard_table(kind: str, n_rows: int) -> tuple[pd.DataFrame, np.ndarray]:
    """Five numeric and five text columns, with a noisy target."""
    rng = np.random.default_rng(0)
    numbers, codes = rng.normal(size=(5, n_rows)), rng.integers(0, 4, (5, n_rows))
    y = numbers[0] + numbers[1] + (codes[0] == 1) + rng.normal(size=n_rows) > 0
    X = pd.DataFrame(dict(zip("abcdefghij", [*numbers, *codes.astype(str)], strict=True)))
    if kind == "30% blanks":
        return X.mask(rng.random(X.shape) < 0.3), y
    return X.assign(many=(rng.permutation(n_rows) // 2).astype(str)), y


def run() -> None:
    if not WEKA.exists():
        print("\nSkipped in part: it needs Debian's weka.")
    elif facts := shared_facts():
        X, y = shared_table(facts["adult"])
        whytree.C45Classifier().fit(X, y)
        ours = seconds(lambda: whytree.C45Classifier().fit(X, y))
        theirs = j48_seconds(X.assign(income=y))
        heading("table", "C4.5 s", "J48 s", "times faster")
        row("adult", ours, theirs, theirs / ours)

    heading("table", "learner", "10,000 rows: s", "MB", "100,000 rows: s", "MB")
    for kind in ("a value for every two rows", "30% blanks"):
        for learner in ("ID3Classifier", "C45Classifier"):
            figures = []
            for n_rows in (10_000, 100_000):
                setup = (
                    "import whytree; from benchmarks.multiway import hard_table\n"
                    f"X, y = hard_table({kind!r}, {n_rows})\n"
                    f"whytree.{learner}().fit(X[:300], y[:300])"
                )
                figures += in_new_process(setup, f"whytree.{learner}().fit(X, y)")
            row(kind, learner, *figures)
