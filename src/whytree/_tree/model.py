"""A fitted tree with the names and types that make it readable. Every output starts here."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, TypeAlias

import numpy as np

from whytree._engine.jit import Array
from whytree._table.schema import Column, Schema
from whytree._tree.router import Router
from whytree._tree.tree import Tree, best_classes
from whytree._tree.view import TreeView

LeafRule: TypeAlias = Literal["mean", "median", "constrained"]


@dataclass(frozen=True, eq=False)
class Model:
    schema: Schema
    target: Column
    classes: Array | None  # in the dtype that `predict` returns; None for regression
    tree: Tree
    source: str | None = None  # the digest of the table that the command line drew its rows from
    leaf_rule: LeafRule = "mean"  # follows from the estimator's arguments, and is not saved

    @cached_property
    def router(self) -> Router:
        return Router(self.tree)

    @cached_property
    def view(self) -> TreeView:
        return TreeView(self.tree, len(self.schema))

    @cached_property
    def node_classes(self) -> Array:
        return best_classes(self.tree.value)

    @cached_property
    def value_range(self) -> tuple[float, float]:
        """The lowest and the highest prediction of a regression tree."""
        values = self.tree.value[self.tree.is_leaf, 0]
        return float(values.min()), float(values.max())

    def predict(self, matrix: Array) -> Array:
        codes = self.predict_codes(matrix)
        return codes if self.classes is None else self.classes[codes]

    def predict_codes(self, matrix: Array) -> Array:
        """Class numbers, or the predicted numbers themselves."""
        if self.classes is None:
            return self.router.outputs(matrix)[:, 0]
        arrival = self.router.arrive(matrix)
        predicted = self.node_classes[arrival.leaves]
        predicted[arrival.spread] = best_classes(arrival.blended)
        return predicted

    def node_prediction(self, node: int) -> Any:
        """What the node predicts, as a plain Python value."""
        if self.classes is None:
            return float(self.tree.value[node, 0])
        return self.target.categories[self.node_classes[node]]

    def departs_from_rows(self, node: int) -> bool:
        """Whether weights or constraints made the node predict other than its real rows would."""
        tally = self.tree.tally[node]
        if self.leaf_rule == "median" or not self.tree.rows[node]:  # the tally cannot tell
            return False
        if self.classes is None:
            scale = abs(tally[0]) + np.sqrt(tally[1])
            return bool(abs(tally[0] - self.tree.value[node, 0]) > 1e-9 * scale)
        return bool(self.node_classes[node] != tally.argmax())

    def importances(self) -> Array:
        splits = ~self.tree.is_leaf
        gains = np.bincount(self.tree.feature[splits], self.tree.gain[splits], len(self.schema))
        return gains / (gains.sum() or 1.0)
