"""Dividing the items of ID3's and C4.5's nodes among their branches.

`list_branches` works out every child without building it. `build_children` then builds a few at
a time, since with blanks all the children together can be far larger than their parent.
"""

import numpy as np

from whytree._engine.branch_scan import J48_EPSILON, Batch, Columns
from whytree._engine.cells import BLANK_RANK, ROW_MASK
from whytree._engine.jit import Array, kernel

CHILD = np.dtype(
    [
        ("parent", "i8"),  # within the batch
        ("value", "f8"),  # its category's code, or its lowest value
        ("share", "f8"),  # of each blank item's weight
        ("n_known", "i8"),
        ("n_blank", "i8"),
    ]
)

# Where an item goes. A blank has child -1, and its place is among the blanks.
DESTINATION = np.dtype([("child", "i4"), ("place", "i4")])


@kernel
def list_branches(
    batch: Batch,
    columns: Columns,
    features: Array,
    thresholds: Array,
    blanks: Array,
    destinations: Array,
    children: Array,
    sums: Array,
) -> int:
    """Write the children and their class `sums`, and return how many there are.

    A node whose split would not divide its items gets feature -1. `blanks` is scratch space.
    """
    n_children = 0
    for node in range(len(features)):
        column = features[node]
        cells = batch.cells[max(column, 0), batch.bounds[node] : batch.bounds[node + 1]]
        if column < 0 or cells[0] >> 32 == cells[-1] >> 32:
            features[node] = -1
            continue
        values = columns.values[columns.offsets[column] :]
        first = n_children
        for label in range(len(blanks)):
            blanks[label] = 0.0
        n_blank, known_weight = 0, 0.0
        limit = -np.inf  # the highest value that the current child takes
        for cell in cells:
            item = cell & ROW_MASK
            destination, label, weight = (
                destinations[item],
                batch.classes[item],
                batch.weights[item],
            )
            if cell >> 32 == BLANK_RANK:
                destination["child"], destination["place"] = -1, n_blank
                blanks[label] += weight
                n_blank += 1
                continue
            value = values[cell >> 32]
            if value > limit or n_children == first:
                limit = thresholds[node] if value <= thresholds[node] else np.inf
                if columns.categorical[column]:
                    limit = value
                child = children[n_children]
                child["parent"], child["value"] = node, value
                child["share"] = child["n_known"] = 0
                for slot in range(len(blanks)):
                    sums[n_children, slot] = 0.0
                n_children += 1
            child = children[n_children - 1]
            destination["child"], destination["place"] = n_children - 1, child["n_known"]
            child["n_known"] += 1
            child["share"] += weight
            sums[n_children - 1, label] += weight
            known_weight += weight

        if n_children - first < 2:
            features[node], n_children = -1, first
        for index in range(first, n_children):
            child = children[index]
            share = child["share"] / known_weight
            child["share"] = share if share > J48_EPSILON else 0.0
            child["n_blank"] = n_blank if share > J48_EPSILON else 0
            for label in range(len(blanks)):
                sums[index, label] += child["share"] * blanks[label]
    return n_children


@kernel
def build_children(
    batch: Batch,
    features: Array,
    destinations: Array,
    children: Array,
    wanted: Array,
    node_of_child: Array,
    cursors: Array,
    built: Batch,
) -> None:
    """Fill `built` with the `wanted` children. `node_of_child` maps them to its nodes, else -1."""
    first = 0
    while first < len(wanted):
        parent = children[wanted[first]]["parent"]
        last = first
        while last < len(wanted) and children[wanted[last]]["parent"] == parent:
            last += 1
        for column in range(len(batch.cells)):
            cells = batch.cells[column, batch.bounds[parent] : batch.bounds[parent + 1]]
            target = built.cells[column]
            if cells[0] >> 32 == cells[-1] >> 32:  # constant: only its ends are ever read
                for node in range(first, last):
                    target[built.bounds[node]] = target[built.bounds[node + 1] - 1] = cells[0]
                continue
            for node in range(first, last):
                cursors[node] = built.bounds[node]
            copy_items = column == features[parent]
            for cell in cells:
                item = cell & ROW_MASK
                destination = destinations[item]
                is_blank = destination["child"] < 0
                only = node_of_child[max(destination["child"], 0)]
                for node in range(first if is_blank else only, last if is_blank else only + 1):
                    if node < 0:
                        break
                    new_item, share = built.bounds[node] + destination["place"], 1.0
                    if is_blank:
                        child = children[wanted[node]]
                        if child["n_blank"] == 0:
                            continue
                        new_item, share = new_item + child["n_known"], child["share"]
                    target[cursors[node]] = cell - item + new_item
                    cursors[node] += 1
                    if copy_items:
                        built.classes[new_item] = batch.classes[item]
                        built.weights[new_item] = batch.weights[item] * share
        first = last
