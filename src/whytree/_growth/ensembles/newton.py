"""The steps of growing a boosted tree.

A second-order step is a regression on -gradient / hessian with the hessians as weights (Friedman,
Hastie and Tibshirani 2000), so histograms and scans are those of CART, about a centre of 0.
"""

import numpy as np

from whytree._growth.binary.records import Settings
from whytree._growth.binned.histogram_scan import Scan, describe, scan_histogram
from whytree._growth.binned.splitting import adopt_split
from whytree._runtime.arrays import Array
from whytree._runtime.jit import kernel

_LEAST_CURVATURE = 1e-8  # keeps the step finite where a probability has reached 0 or 1
_LEAST_GAIN = 100.0  # times the noise of rounding


@kernel
def class_steps(
    probability: Array, classes: Array, label: int, weights: Array, factor: float, pairs: Array
) -> None:
    """Write each row's (hessian, step) for the log loss of one class."""
    for row in range(len(pairs)):
        share = probability[row]
        curvature = max(factor * share * (1 - share), _LEAST_CURVATURE)
        pairs[row, 0] = weights[row] * curvature
        pairs[row, 1] = (np.float64(classes[row] == label) - share) / curvature


@kernel
def search_leaf(
    nodes: Array,
    index: int,
    histogram: Array,
    columns: Array,
    settings: Settings,
    scan: Scan,
    sums: Array,
    listed: Array,
) -> tuple[float, int]:
    """Sum a node up and, if it is open, find its best split. Returns the gain and the listed."""
    node, starts = nodes[index], scan.layout.starts
    describe(histogram[: starts[1]], 0.0, False, settings, node, sums)
    winner, n_rows = -1, node["stop"] - node["start"]
    if node["open"] and n_rows >= settings.min_split_rows and node["weight"] > 0:
        node["leader"] = least = _LEAST_GAIN * node["noise"]
        winner = scan_histogram(histogram, 0.0, columns, node, sums, settings, scan)
        winner = winner if node["leader"] > least else -1
    n_listed = adopt_split(node, 0, winner, scan, listed)
    return node["leader"] if winner >= 0 else 0.0, n_listed


@kernel
def add_to_scores(leaves: Array, values: Array, order: Array, scores: Array) -> None:
    for index in range(len(leaves)):
        for row in order[leaves[index]["start"] : leaves[index]["stop"]]:
            scores[row] += values[index]
