"""Putting a column's values into their bins."""

import numpy as np

from whytree._runtime.arrays import Array
from whytree._runtime.jit import kernel

_BLOCK = 64


def search_tree(edges: Array) -> Array:
    """Ascending edges as a full binary tree, in which the children of i are 2i and 2i + 1.

    A step down it is an addition. That of a plain binary search compiles to an unpredictable
    branch, and is five times slower.
    """
    height = len(edges).bit_length()
    padded = np.full(1 << height, np.inf)
    padded[1 : len(edges) + 1] = edges
    levels = [padded[1 << above :: 2 << above] for above in reversed(range(height))]
    return np.concatenate([padded[:1], *levels])


@kernel
def assign_bins(
    values: Array, weights: Array, tree: Array, codes: Array, lowest: Array, highest: Array
) -> None:
    """Give each value the first bin whose edge is not below it, and widen that bin's range.

    Blanks get the last bin of `lowest`. A block's rows step in turn, so that their steps overlap.
    """
    for start in range(0, len(values), _BLOCK):
        block, places = values[start : start + _BLOCK], codes[start : start + _BLOCK]
        for at in range(len(block)):
            places[at] = 1
        while places[0] < len(tree):
            for at in range(len(block)):
                places[at] += places[at] + np.uint32(tree[places[at]] < block[at])
        for at in range(len(block)):
            value, code = block[at], np.uint32(places[at] - len(tree))
            if value != value:
                code = np.uint32(len(lowest) - 1)
            elif weights[start + at] > 0:
                lowest[code], highest[code] = min(lowest[code], value), max(highest[code], value)
            places[at] = code
