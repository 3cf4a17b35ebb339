"""The shape of a tree that is given as each node's parent, with parents before children."""

from typing import NamedTuple

import numpy as np

from whytree._engine import layout_fields
from whytree._runtime.arrays import Array


class Layout(NamedTuple):
    depth: Array
    size: Array  # nodes in the subtree, the node included
    branch: Array  # the node's number among its siblings
    n_children: Array
    preorder: Array  # the node's place in preorder


def lay_out(parent: Array) -> Layout:
    return Layout(*layout_fields(parent.astype(np.int64, copy=False)))
