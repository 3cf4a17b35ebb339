"""What `--report` adds to a default `fit`, each in a new process."""

import tempfile
from pathlib import Path

import pandas as pd

from benchmarks.measure import ROOT, classes, heading, in_new_process, row

_SETUP = "import whytree; fit = whytree.fit"


def run() -> None:
    heading(
        "table", "fit s", "with the report", "times", "peak MB above the imports", "with the report"
    )
    with tempfile.TemporaryDirectory() as folder:
        paths = {"the credit example": ROOT / "examples" / "credit_synthetic.csv"}
        for shape in (20_000, 20), (10_000, 200):
            X, y = classes(*shape)
            paths["{:,} x {}".format(*shape)] = path = Path(folder, f"{shape[1]}.csv")
            pd.DataFrame(X.round(3)).add_prefix("x").assign(y=y).to_csv(path, index=False)
        for name, path in paths.items():
            plain, reported = (
                min(
                    in_new_process(_SETUP, f"fit({str(path)!r}, report={page!r})") for _ in range(2)
                )
                for page in (None, str(Path(folder, "review.html")))
            )
            row(name, plain[0], reported[0], reported[0] / plain[0], plain[1], reported[1])
