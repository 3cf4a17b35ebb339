"""A model's survival curves, from the life tables of its trees."""

from typing import TYPE_CHECKING, Any

import numpy as np

from whytree._model.router import Router
from whytree._model.tree import Tree
from whytree._runtime import arguments
from whytree._runtime.arrays import Array
from whytree._statistics.life_table import KaplanMeier, entries_before, survival_by_part
from whytree._wording.phrases import Message

if TYPE_CHECKING:
    from whytree._model.model import Model


def checked_horizons(given: Any) -> Array:
    """One time or many, as numbers or as text with commas."""
    try:
        parts = [str(each).replace("，", ",").split(",") for each in np.ravel(given).tolist()]
        times = np.array([part for each in parts for part in each], np.float64)
    except ValueError:
        times = np.empty(0)
    if not (len(times) and np.all((times >= 0) & (times < np.inf))):
        arguments.refuse(Message("The times"), given, Message("finite numbers of 0 or more"))
    return times


def curves_of(tree: Tree, nodes: Array) -> list[KaplanMeier]:
    assert tree.life_table is not None
    own = tree.rows * tree.is_leaf
    rows_before = (own.cumsum() - own)[nodes]
    starts, stops = entries_before(tree.life_table, [rows_before, rows_before + tree.rows[nodes]])
    return [KaplanMeier(tree.life_table[a:b]) for a, b in zip(starts, stops, strict=True)]


def survival_by_leaf(tree: Tree, times: Array) -> Array:
    """[node, time], of which only the leaves' count."""
    assert tree.life_table is not None
    return survival_by_part(tree.life_table, tree.rows * tree.is_leaf, times)


def survival_at(model: "Model", matrix: Array, times: Array) -> Array:
    """[row, time]: the curve of the row's leaf, or the mean of those in a forest's trees."""
    total = np.zeros((len(matrix), len(times)))
    for tree in model.all_trees:
        total += survival_by_leaf(tree, times)[Router(tree).leaves(matrix)[0]]
    return total / len(model.all_trees)
