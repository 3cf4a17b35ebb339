"""Summing up a node, and laying out its rows' amounts for the scans."""

import math
from typing import NamedTuple

import numpy as np

from whytree._growth.binary.excess import sum_deviances
from whytree._growth.binary.options import Scaled
from whytree._growth.binary.records import NO_GAIN, Level, Rows, Settings
from whytree._growth.criteria import ENTROPY, EPSILON, NOISE, POISSON, TIE, class_impurity
from whytree._runtime.arrays import Array, Record, read_only
from whytree._runtime.jit import inlined, kernel


class Truth(NamedTuple):
    """By row. One of the first two is empty, so that one compiled kernel serves both targets."""

    classes: Array
    numbers: Array
    weights: Array


_NO_CLASSES, _NO_NUMBERS = read_only(np.empty(0, np.int32)), read_only(np.empty(0))


def truth_of(scaled: Scaled, n_classes: int) -> Truth:
    target = read_only(scaled.target)
    targets = (target, _NO_NUMBERS) if n_classes else (_NO_CLASSES, target)
    return Truth(*targets, scaled.weights)


@inlined
def _open_if_splittable(node: Record, mixed: bool, settings: Settings) -> None:
    node["feature"], node["leader"] = -1, NO_GAIN
    node["open"] &= (
        mixed
        and node["stop"] - node["start"] >= settings.min_split_rows
        and node["weight"] >= 2 * settings.min_leaf_weight
    )


@inlined
def _describe_classes(node: Record, weights: Array, counts: Array, settings: Settings) -> None:
    weight = 0.0
    n_present = 0
    for label in range(len(weights)):
        weight += weights[label]
        n_present += counts[label] > 0
    is_entropy = settings.criterion == ENTROPY
    node["weight"] = weight
    node["impurity"] = class_impurity(weights, weight, settings.criterion)
    node["tie"] = TIE
    node["noise"] = NOISE * weight * (1 if is_entropy else node["impurity"])
    _open_if_splittable(node, n_present > 1, settings)
    if len(weights) == 2:  # scanned as a 0/1 target, of whose variance Gini impurity is twice
        node["mean"] = second = weights[1] / weight
        # The gain in nats is at most the chi-squared statistic.
        node["curvature"] = 1 / (weights[0] / weight * second * math.log(2)) if is_entropy else 2.0


@inlined
def _describe_numbers(
    node: Record, weight: float, error: float, mixed: bool, settings: Settings
) -> None:
    """Fill in a node that has its mean, from its weight and its sum of squared errors."""
    node["weight"] = weight
    node["impurity"] = error / weight
    node["curvature"] = 1.0
    # A target far from zero was itself rounded, and that must not decide a tie.
    rounding = 8 * EPSILON * abs(node["mean"]) / math.sqrt(error / weight) if error > 0 else 0.0
    node["tie"] = min(max(TIE, rounding), 1e-6)
    node["noise"] = NOISE * error
    _open_if_splittable(node, mixed, settings)


@kernel
def describe_level(level: Level, is_classes: bool, settings: Settings) -> None:
    """Fill in nodes whose rows were summed elsewhere.

    For classes, the level has their values. Otherwise the nodes have a weight, mean and impurity.
    """
    for index in range(len(level.nodes)):
        node = level.nodes[index]
        if is_classes:
            _describe_classes(node, level.values[index], level.tallies[index], settings)
        else:
            error = node["weight"] * node["impurity"]
            _describe_numbers(node, node["weight"], error, error > 0, settings)


@kernel
def sum_level(level: Level, order: Array, truth: Truth, rows: Rows, settings: Settings) -> None:
    for index in range(len(level.nodes)):
        figures = level.values[index], level.tallies[index]
        sum_node(level.nodes[index], figures, order, truth, rows, settings)


@inlined
def sum_node(
    node: Record,
    figures: tuple[Array, Array],
    order: Array,
    truth: Truth,
    rows: Rows,
    settings: Settings,
) -> None:
    """Fill in the node, its values and tallies, which must be zeros, and its part of `rows`."""
    places = slice(node["start"], node["stop"])
    own = Rows(rows.slots[places], rows.amounts[places], rows.weights[places])
    if len(truth.classes):
        _sum_classes(node, figures, order[places], truth, own, settings)
    else:
        _sum_numbers(node, figures, order[places], truth, own, settings)
    if settings.criterion == POISSON:
        sum_deviances(node, own.amounts, own.weights)


@inlined
def _sum_classes(
    node: Record,
    figures: tuple[Array, Array],
    order: Array,
    truth: Truth,
    rows: Rows,
    settings: Settings,
) -> None:
    (sums, counts), (slots, amounts, weights) = figures, rows
    if len(sums) == 2:  # in registers, where one row's sums need not wait for the last's
        n_second, first, second = 0, 0.0, 0.0
        for at in range(len(order)):
            slots[at] = label = truth.classes[order[at]]
            n_second += label
            if settings.weighted:
                weights[at] = weight = truth.weights[order[at]]
                first, second = first + (weight - label * weight), second + label * weight
        counts[0], counts[1] = len(order) - n_second, n_second
        sums[0], sums[1] = (first, second) if settings.weighted else (counts[0], counts[1])
    else:
        for at in range(len(order)):
            slots[at] = truth.classes[order[at]]
            if settings.weighted:
                weights[at] = truth.weights[order[at]]
            counts[slots[at]] += 1
            sums[slots[at]] += weights[at]
    _describe_classes(node, sums, counts, settings)
    if len(sums) == 2 and node["open"]:
        first, second = sums[0] / node["weight"], node["mean"]
        for at in range(len(amounts)):
            amounts[at] = weights[at] * (first if slots[at] else -second)


@inlined
def _sum_numbers(
    node: Record,
    figures: tuple[Array, Array],
    order: Array,
    truth: Truth,
    rows: Rows,
    settings: Settings,
) -> None:
    (values, tallies), (_, amounts, weights) = figures, rows
    # Measuring from one of the node's own targets removes any offset exactly.
    origin = truth.numbers[order[0]]
    weight = mean = plain_mean = 0.0
    mixed = False
    for at in range(len(order)):
        distance = amounts[at] = truth.numbers[order[at]] - origin
        if settings.weighted:
            weights[at] = truth.weights[order[at]]
        weight += weights[at]
        mean += weights[at] * distance
        plain_mean += distance
        mixed |= distance != 0
    mean /= weight
    plain_mean /= len(order)

    error = plain_error = 0.0
    for at in range(len(order)):
        distance = amounts[at]
        amounts[at] = weights[at] * (distance - mean)
        error += amounts[at] * (distance - mean)
        plain_error += (distance - plain_mean) ** 2

    values[0] = node["mean"] = origin + mean
    tallies[0], tallies[1] = origin + plain_mean, plain_error / len(order)
    _describe_numbers(node, weight, error, mixed, settings)
