"""A fitted tree with the names and types that make it readable. Every output starts here."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from whytree._model.router import Router
from whytree._model.target import Target
from whytree._model.tree import Tree
from whytree._model.view import TreeView
from whytree._runtime.arrays import Array
from whytree._table.encoding import encode
from whytree._table.schema import Schema


@dataclass(frozen=True, eq=False)
class Model(ABC):
    """What one fitted tree and an ensemble of them have in common."""

    schema: Schema
    target: Target
    # The digest of the table that the command line drew its rows from.
    source: str | None = field(default=None, kw_only=True)

    @property
    @abstractmethod
    def training_tally(self) -> Array:
        """The real training rows by class, or their mean and variance."""

    @property
    @abstractmethod
    def is_used(self) -> Array:
        """By column: whether a split asks about it."""

    def encode(self, table: Any) -> Array:
        """Encode a table whose columns are known to be the model's."""
        return encode(table, self.schema, self.is_used)

    @abstractmethod
    def outputs(self, matrix: Array) -> Array:
        """Each row's class shares, or its predicted number in a column of its own."""

    @abstractmethod
    def importances(self) -> Array: ...

    @abstractmethod
    def unseen(self, matrix: Array) -> Array:
        """[row, column]: whether the model met a category there that training did not show it."""


@dataclass(frozen=True, eq=False)
class TreeModel(Model):
    tree: Tree
    is_resampled: bool = False  # whether its weights only count how often a forest drew each row

    @cached_property
    def router(self) -> Router:
        return Router(self.tree)

    @cached_property
    def is_used(self) -> Array:
        return np.bincount(self.tree.feature[~self.tree.is_leaf], minlength=len(self.schema)) > 0

    @cached_property
    def view(self) -> TreeView:
        return TreeView(self.tree, len(self.schema))

    @cached_property
    def node_classes(self) -> Array:
        """Each node's encoded answer."""
        return self.target.choose(self.tree.value)

    @cached_property
    def value_range(self) -> tuple[float, float]:
        """The lowest and the highest prediction of a regression tree."""
        values = self.tree.value[self.tree.is_leaf, 0]
        return float(values.min()), float(values.max())

    @property
    def training_tally(self) -> Array:
        return self.tree.tally[0]

    def outputs(self, matrix: Array) -> Array:
        return self.router.outputs(matrix)

    def unseen(self, matrix: Array) -> Array:
        return self.router.unseen(matrix)

    def predict(self, matrix: Array) -> Array:
        return self.target.decode_all(self.predict_codes(matrix))

    def predict_codes(self, matrix: Array) -> Array:
        """Class numbers, or the predicted numbers themselves."""
        arrival = self.router.arrive(matrix)
        predicted = self.node_classes[arrival.leaves]
        predicted[arrival.spread] = self.target.choose(arrival.blended)
        return predicted

    def node_prediction(self, node: int) -> Any:
        """What the node predicts, as a plain Python value."""
        return self.target.decode(self.node_classes[node])

    def departs_from_rows(self, node: int) -> bool:
        """Whether weights or constraints made the node predict other than its real rows would."""
        tally = self.tree.tally[node]
        if self.target.leaf_rule == "median" or not self.tree.rows[node]:  # the tally cannot tell
            return False
        if not self.target.is_classes:
            scale = abs(tally[0]) + np.sqrt(tally[1])
            return bool(abs(tally[0] - self.tree.value[node, 0]) > 1e-9 * scale)
        return bool(self.node_classes[node] != tally.argmax())

    def gains(self) -> Array:
        """How much each column's splits lower the impurity of the whole tree."""
        splits = ~self.tree.is_leaf
        return np.bincount(self.tree.feature[splits], self.tree.gain[splits], len(self.schema))

    def importances(self) -> Array:
        gains = self.gains()
        return gains / (gains.sum() or 1.0)
