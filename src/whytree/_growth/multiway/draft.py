"""Putting a `Tree` together from the batches of ID3 and C4.5."""

import numpy as np

from whytree._engine import J48_EPSILON, Branching, impurities
from whytree._model.builder import build_tree
from whytree._model.split import SPREAD
from whytree._model.tree import Tree
from whytree._runtime.arrays import Array
from whytree._table.schema import Schema


class Draft:
    """The nodes found so far, as one array per batch."""

    def __init__(self, root_sums: Array) -> None:
        self.n_nodes = 1
        self.settled_weight = 0.0
        self.nodes = [(np.array([-1]), np.zeros(1), np.zeros(1, bool), root_sums)]
        self.splits = [(np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0))]

    def add(self, ids: Array, features: Array, thresholds: Array, children: Branching) -> Array:
        """Record the splits of the nodes `ids`, and return the ids of their children."""
        is_split = features >= 0
        self.splits.append((ids[is_split], features[is_split], thresholds[is_split]))
        parents = ids[children.parents]
        self.nodes.append((parents, children.values, children.has_blanks, children.class_sums))
        self.n_nodes += len(parents)
        return np.arange(self.n_nodes - len(parents), self.n_nodes)

    def finish(self, schema: Schema, criterion: int) -> Tree:
        categorical = schema.is_kind("category", "ordered")
        parent, code, has_blanks, sums = map(np.concatenate, zip(*self.nodes, strict=True))
        ids, features, thresholds = map(np.concatenate, zip(*self.splits, strict=True))
        # Each categorical split gets a last child, for any other value, with the split's shares.
        multiway = ids[categorical[features]]
        size = len(parent) + len(multiway)
        feature, threshold = np.full(size, -1), np.full(size, np.nan)
        feature[ids] = features
        threshold[ids] = np.where(categorical[features], np.nan, thresholds)
        saw_blank = np.zeros(size, bool)
        saw_blank[parent[has_blanks]] = True

        weight = sums.sum(axis=1)
        value = sums / weight[:, np.newaxis]
        # As in J48, a branch that holds next to nothing predicts what its parent does.
        negligible = np.flatnonzero(weight[1:] < J48_EPSILON) + 1
        value[negligible] = value[parent[negligible]]
        value = np.concatenate([value, value[multiway]])

        listed = np.flatnonzero(np.isnan(threshold[parent[1:]])) + 1
        first_sibling = np.maximum.accumulate(
            np.where(np.diff(parent, prepend=-2) != 0, np.arange(len(parent)), 0)
        )
        listing = parent[listed], code[listed].astype(np.int64), listed - first_sibling[listed]
        return build_tree(
            schema,
            np.column_stack(listing),
            parent=np.append(parent, multiway),
            feature=feature,
            threshold=threshold,
            blank_branch=np.full(size, SPREAD),
            saw_blank=saw_blank,
            unseen_branch=np.bincount(parent[listed], minlength=size),
            weight=np.append(weight, np.zeros(len(multiway))),
            value=value,
            impurity=impurities(value, criterion),
        )
