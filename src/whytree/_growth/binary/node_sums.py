"""Summing up the nodes of a level, and laying out their rows' amounts for the scans."""

import math

from whytree._growth.binary.records import NO_GAIN, Rows, Settings
from whytree._growth.criteria import ENTROPY, EPSILON, NOISE, TIE, class_impurity
from whytree._runtime.arrays import Array, Record
from whytree._runtime.jit import helper, kernel


@helper
def _open_if_splittable(node: Record, mixed: bool, settings: Settings) -> None:
    node["feature"], node["leader"] = -1, NO_GAIN
    node["open"] &= (
        mixed
        and node["stop"] - node["start"] >= settings.min_split_rows
        and node["weight"] >= 2 * settings.min_leaf_weight
    )


@helper
def _describe_classes(
    node: Record, shares: Array, counts: Array, settings: Settings, sums: Array
) -> None:
    """Fill in a node from its class weights, and turn those into `shares`."""
    weight = 0.0
    n_present = 0
    for label in range(len(shares)):
        weight += shares[label]
        n_present += counts[label] > 0
    is_entropy = settings.criterion == ENTROPY
    node["weight"] = weight
    node["impurity"] = class_impurity(shares, weight, settings.criterion)
    node["tie"] = TIE
    node["noise"] = NOISE * weight * (1 if is_entropy else node["impurity"])
    _open_if_splittable(node, n_present > 1, settings)
    for label in range(len(shares)):
        if len(shares) > 2:
            sums[label] = shares[label]
        shares[label] /= weight
    if len(shares) == 2:  # scanned as a 0/1 target, of whose variance Gini impurity is twice
        node["mean"] = shares[1]
        # The gain in nats is at most the chi-squared statistic.
        node["curvature"] = 1 / (shares[0] * shares[1] * math.log(2)) if is_entropy else 2.0


@helper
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
def describe_level(
    level: Array, is_classes: bool, settings: Settings, values: Array, tallies: Array, sums: Array
) -> None:
    """Fill in nodes whose rows were summed elsewhere.

    For classes, `values` holds their weights. Otherwise the nodes have a weight, mean and impurity.
    """
    for index in range(len(level)):
        node = level[index]
        if is_classes:
            _describe_classes(node, values[index], tallies[index], settings, sums[index])
        else:
            error = node["weight"] * node["impurity"]
            _describe_numbers(node, node["weight"], error, error > 0, settings)


@kernel
def sum_classes(
    level: Array,
    order: Array,
    classes: Array,
    row_weights: Array,
    rows: Rows,
    settings: Settings,
    values: Array,
    tallies: Array,
    sums: Array,
) -> None:
    """Fill in class shares (`values`), real row counts (`tallies`) and the scans' `sums`."""
    n_classes = values.shape[1]
    for index in range(len(level)):
        node, shares, counts = level[index], values[index], tallies[index]
        places = slice(node["start"], node["stop"])
        node_rows, slots, weights = order[places], rows.slots[places], rows.weights[places]
        for at in range(len(node_rows)):
            slots[at] = classes[node_rows[at]]
            if settings.weighted:
                weights[at] = row_weights[node_rows[at]]
        if n_classes == 2:  # in registers, where one row's sums need not wait for the last's
            n_second, first, second = 0, 0.0, 0.0
            for at in range(len(slots)):
                n_second += slots[at]
                of_second = slots[at] * weights[at]
                first, second = first + (weights[at] - of_second), second + of_second
            counts[0], counts[1] = len(slots) - n_second, n_second
            shares[0], shares[1] = first, second
        else:
            for at in range(len(slots)):
                counts[slots[at]] += 1
                shares[slots[at]] += weights[at]
        _describe_classes(node, shares, counts, settings, sums[index])
        if n_classes == 2:
            first, second = shares[0], shares[1]
            amounts = rows.amounts[places]
            for at in range(len(amounts)):
                amounts[at] = weights[at] * (slots[at] * first - (1 - slots[at]) * second)


@kernel
def sum_numbers(
    level: Array,
    order: Array,
    target: Array,
    row_weights: Array,
    rows: Rows,
    settings: Settings,
    values: Array,
    tallies: Array,
    sums: Array,
) -> None:
    """Fill in means (`values`), the real rows' mean and variance (`tallies`), and amounts.

    `sums` stays zero, since amounts are measured from the node's mean.
    """
    for index in range(len(level)):
        node = level[index]
        places = slice(node["start"], node["stop"])
        node_rows, amounts, weights = order[places], rows.amounts[places], rows.weights[places]
        # Measuring from one of the node's own targets removes any offset exactly.
        origin = target[node_rows[0]]
        weight = mean = plain_mean = 0.0
        mixed = False
        for at in range(len(node_rows)):
            distance = amounts[at] = target[node_rows[at]] - origin
            if settings.weighted:
                weights[at] = row_weights[node_rows[at]]
            weight += weights[at]
            mean += weights[at] * distance
            plain_mean += distance
            mixed |= distance != 0
        mean /= weight
        plain_mean /= len(node_rows)

        error = plain_error = 0.0
        for at in range(len(node_rows)):
            distance = amounts[at]
            amounts[at] = weights[at] * (distance - mean)
            error += amounts[at] * (distance - mean)
            plain_error += (distance - plain_mean) ** 2

        values[index, 0] = node["mean"] = origin + mean
        tallies[index, 0] = origin + plain_mean
        tallies[index, 1] = plain_error / len(node_rows)
        _describe_numbers(node, weight, error, mixed, settings)
