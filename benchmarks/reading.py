"""read_table against pandas.read_csv on clean files of 20 columns."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.measure import heading, in_new_process, row


def table(kind: str, n_rows: int) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(n_rows, 20)).round(6)).add_prefix("x")
    if kind == "mixed":  # 5 whole numbers, 5 of text, a date, and 9 decimals with blanks
        frame = frame.mask(rng.random(frame.shape) < 0.05)
        for at in range(5):
            frame[f"x{at}"] = rng.integers(0, 10_000, n_rows)
            frame[f"x{at + 5}"] = rng.choice(["north", "south", "east, far", "西部"], n_rows)
        frame["x10"] = np.datetime64("2015-01-01") + rng.integers(0, 3650, n_rows)
    return frame


def run() -> None:
    heading("file", "seconds", "times pandas", "MB", "times pandas")
    for kind in ("numbers", "mixed"):
        for n_rows in (100_000, 1_000_000):
            with tempfile.TemporaryDirectory() as folder:
                path = Path(folder) / "table.csv"
                table(kind, n_rows).to_csv(path, index=False)
                (ours, our_peak), (theirs, their_peak) = (
                    min(in_new_process(setup, f"read({str(path)!r})") for _ in range(3))
                    for setup in (
                        "from whytree import read_table as read",
                        "from pandas import read_csv as read",
                    )
                )
            row(f"{kind}, {n_rows:,} rows", ours, ours / theirs, our_peak, our_peak / their_peak)
