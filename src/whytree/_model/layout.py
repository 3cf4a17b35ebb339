"""The shape of a tree that is given as each node's parent, with parents before children."""

from typing import NamedTuple

import numpy as np

from whytree._runtime.arrays import Array, read_only
from whytree._runtime.jit import kernel, sized


class Layout(NamedTuple):
    depth: Array
    size: Array  # nodes in the subtree, the node included
    branch: Array  # the node's number among its siblings
    n_children: Array
    preorder: Array  # the node's place in preorder


def lay_out(parent: Array) -> Layout:
    *fields, n_below = np.zeros((len(Layout._fields) + 1, len(parent)), np.int64)
    _lay_out(read_only(parent.astype(np.int64, copy=False)), layout := Layout(*fields), n_below)
    return layout


@kernel
@sized(lambda parent, *_: len(parent) / 50)
def _lay_out(parent: Array, layout: Layout, n_below: Array) -> None:
    depth, size, branch, n_children, preorder = layout
    for node in range(len(parent) - 1, -1, -1):
        size[node] += 1
        if parent[node] >= 0:
            size[parent[node]] += size[node]
    n_placed = 0
    for node in range(len(parent)):
        above = parent[node]
        if above < 0:  # one of several roots, where trees are joined
            preorder[node] = n_placed
            n_placed += size[node]
            continue
        depth[node] = depth[above] + 1
        branch[node] = n_children[above]
        n_children[above] += 1
        preorder[node] = preorder[above] + 1 + n_below[above]
        n_below[above] += size[node]
