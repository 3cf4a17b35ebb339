"""The steps of growing a boosted tree.

A second-order step is a regression on -gradient / hessian with the hessians as weights (Friedman,
Hastie and Tibshirani 2000), so histograms and scans are those of CART, about a centre of 0.
"""

import math

import numpy as np

from whytree._growth.binary.histogram_scan import Scan, describe, scan_histogram
from whytree._growth.binary.records import Settings
from whytree._growth.criteria import TIE
from whytree._runtime.arrays import Array, Record
from whytree._runtime.jit import inlined, kernel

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


@inlined
def search_leaf(
    node: Record, histogram: Array, columns: Array, sums: Array, settings: Settings, scan: Scan
) -> int:
    """Sum a node up and, if it is open, search it. Returns the best split's column, or -1."""
    describe(histogram[: scan.layout.starts[1]], 0.0, False, settings, node, sums)
    if not (node["open"] and node["weight"] > 0):
        return -1
    node["leader"] = least = _LEAST_GAIN * node["noise"]
    winner = scan_histogram(histogram, 0.0, columns, node, sums, settings, scan)
    return winner if node["leader"] > least else -1


@inlined
def take_step(node: Record, rate: float, l2: float, order: Array, scores: Array) -> float:
    """The node's value, which a leaf adds to the `scores` of its rows."""
    if abs(node["mean"]) < TIE * math.sqrt(node["impurity"]):
        node["mean"] = 0.0  # so that classes which tie stay tied
    value = rate * node["mean"] * (node["weight"] / (node["weight"] + l2))
    node["impurity"] *= rate * rate
    if node["feature"] < 0:
        for row in order[node["start"] : node["stop"]]:
            scores[row] += value
    return value
