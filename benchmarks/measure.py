"""What the benchmarks share."""

import json
import subprocess
import sys
import time
from collections.abc import Callable
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.datasets import make_classification

ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared" / "data"


def seconds(work: Callable[[], Any], repeats: int = 5, budget: float = 3.0) -> float:
    """The best of `repeats` runs, or of fewer once they have taken `budget` seconds."""
    times: list[float] = []
    while len(times) < repeats and sum(times) < budget:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


_PROBE = """
import re, time
def megabytes(field):
    return int(re.search(field + r":\\s+(\\d+)", open("/proc/self/status").read())[1]) / 1024
{setup}
open("/proc/self/clear_refs", "w").write("5")  # resets the peak
before, start = megabytes("VmRSS"), time.perf_counter()
{work}
print(time.perf_counter() - start, megabytes("VmHWM") - before)
"""


def in_new_process(setup: str, work: str) -> tuple[float, float]:
    """The seconds and the peak extra resident megabytes of `work`. Needs Linux."""
    command = [sys.executable, "-W", "ignore", "-c", _PROBE.format(setup=setup, work=work)]
    elapsed, peak = subprocess.check_output(command, text=True, cwd=ROOT).split()
    return float(elapsed), float(peak)


def heading(*names: str) -> None:
    print()
    row(*names)
    row(*["---"] * len(names))


def row(*cells: Any) -> None:
    texts = (
        f"{cell:.3g}"
        if isinstance(cell, float) and cell < 999
        else f"{cell:,.0f}"
        if isinstance(cell, int | float)
        else cell
        for cell in cells
    )
    print(f"| {' | '.join(texts)} |", flush=True)


def is_installed(package: str) -> bool:
    if any(distributions(name=package)):
        return True
    print(f"\nSkipped in part: it needs {package}, from the dependency group `peers`.")
    return False


def classes(n_rows: int, n_columns: int = 20, n_classes: int = 2) -> tuple[Any, Any]:
    """The synthetic table, in float32, which scikit-learn takes without a copy."""
    X, y = make_classification(
        n_rows, n_columns, n_informative=10, n_classes=n_classes, flip_y=0.05, random_state=0
    )
    return X.astype(np.float32), y


def shared_facts() -> dict[str, Any]:
    if not SHARED.exists():
        print("\nSkipped in part: it needs the tables in ../shared/data.")
        return {}
    return json.loads((SHARED / "tables.json").read_text(encoding="utf-8"))


def shared_table(facts: dict[str, Any]) -> tuple[pd.DataFrame, pd.Series]:
    table = pd.read_csv(SHARED / facts["file"], keep_default_na=False, na_values=[""])
    return table.drop(columns=[*facts["ignore"], facts["target"]]), table[facts["target"]]


def one_hot(X: pd.DataFrame) -> Any:
    """The ready array that scikit-learn gets, made outside its timing."""
    return pd.get_dummies(X).to_numpy("float32")
