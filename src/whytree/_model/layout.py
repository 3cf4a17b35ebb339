"""The shape of a tree that is given as each node's parent, with parents before children."""

from typing import NamedTuple

import numpy as np

from whytree._runtime.arrays import Array, read_only
from whytree._runtime.jit import kernel


class Layout(NamedTuple):
    depth: Array
    size: Array  # nodes in the subtree, the node included
    branch: Array  # the node's number among its siblings
    n_children: Array
    preorder: Array  # the node's place in preorder


def lay_out(parent: Array) -> Layout:
    layout = Layout(*np.zeros((len(Layout._fields), len(parent)), np.int64))
    _lay_out(read_only(parent.astype(np.int64, copy=False)), layout, np.ones(len(parent), np.int64))
    return layout


@kernel
def _lay_out(parent: Array, layout: Layout, next_offset: Array) -> None:
    depth, size, branch, n_children, preorder = layout
    for node in range(len(parent) - 1, -1, -1):
        size[node] += 1
        if node:
            size[parent[node]] += size[node]
    for node in range(1, len(parent)):
        above = parent[node]
        depth[node] = depth[above] + 1
        branch[node] = n_children[above]
        n_children[above] += 1
        preorder[node] = preorder[above] + next_offset[above]
        next_offset[above] += size[node]
