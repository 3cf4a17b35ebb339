"""The alpha at which cost-complexity pruning collapses each node, in one pass.

A *block* is a set of splits that collapse together, at alpha = their gain / the leaves they add.
Going up the tree, a split absorbs each block below it that would outlast it, strongest first,
which a mergeable max-heap supplies (a skew heap; Sleator and Tarjan 1986).
"""

import numpy as np

from whytree._runtime.arrays import Array, read_only
from whytree._runtime.jit import helper, kernel

_BLOCK = np.dtype(
    [("gain", "f8"), ("leaves", "f8"), ("alpha", "f8"), ("left", "i8"), ("right", "i8")]
)


def collapse_alphas(parent: Array, gain: Array, leaves_added: Array) -> Array:
    """Alphas never rise from a parent to its child. A node that adds no leaves has alpha 0."""
    blocks = np.zeros(len(parent), _BLOCK)
    blocks["gain"], blocks["leaves"] = gain, leaves_added
    _collapse(read_only(parent), blocks, np.full(len(parent), -1, np.int64))
    return blocks["alpha"].copy()


@kernel
def _collapse(parent: Array, blocks: Array, heap_below: Array) -> None:
    for node in range(len(parent) - 1, -1, -1):
        block, heap = blocks[node], heap_below[node]
        if block["leaves"] == 0:
            continue
        while heap >= 0 and blocks[heap]["alpha"] > block["gain"] / block["leaves"]:
            strongest = blocks[heap]
            block["gain"] += strongest["gain"]
            block["leaves"] += strongest["leaves"]
            heap = _merge(blocks, strongest["left"], strongest["right"])
        block["alpha"] = block["gain"] / block["leaves"]
        block["left"], block["right"] = heap, -1
        if node:
            heap_below[parent[node]] = _merge(blocks, heap_below[parent[node]], node)
    for node in range(1, len(parent)):
        blocks[node]["alpha"] = min(blocks[node]["alpha"], blocks[parent[node]]["alpha"])


@helper
def _merge(blocks: Array, first: int, second: int) -> int:
    root = tail = -1
    while first >= 0 or second >= 0:
        if first < 0 or (second >= 0 and blocks[second]["alpha"] > blocks[first]["alpha"]):
            first, second = second, first
        if tail < 0:
            root = first
        else:
            blocks[tail]["left"] = first
        if second < 0:
            break
        tail, first = first, blocks[first]["right"]
        blocks[tail]["right"] = blocks[tail]["left"]
    return root
