"""How a fit's time and peak memory grow with the rows. Each fit has a process of its own."""

from benchmarks.measure import heading, in_new_process, row

_SETUP = """
import ctypes, whytree
from benchmarks.measure import classes
X, y = classes({n_rows})
tree = whytree.DecisionTreeClassifier(max_depth={depth}).fit(X[:99], y[:99])
ctypes.CDLL(None).malloc_trim(0)  # or the fit would reuse freed memory unseen
"""


def run() -> None:
    heading("rows x 20", "depth", "seconds", "peak extra MB", "times the table as float64")
    for n_rows, depth in ((200_000, None), (200_000, 8), (2_000_000, 8)):
        setup = _SETUP.format(n_rows=n_rows, depth=depth)
        elapsed, peak = min(in_new_process(setup, "tree.fit(X, y)") for _ in range(3))
        row(n_rows, depth or "any", elapsed, peak, peak * 2**20 / (n_rows * 20 * 8))
