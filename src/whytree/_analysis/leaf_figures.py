"""Each leaf's real figures, in training and on held-out rows, with a verdict on its rule."""

from typing import Any

import numpy as np

from whytree._analysis.verdicts import (
    Evidence,
    judge_means,
    judge_rates,
    mean_interval,
    wilson_interval,
)
from whytree._model.model import TreeModel
from whytree._model.sample import Sample
from whytree._model.tree import Tree
from whytree._runtime.arrays import Array
from whytree._table.encoding import digest
from whytree._words import notify


def leaf_figures(model: TreeModel, held_out: Sample | None, positive: Any) -> dict[str, Array]:
    """Columns with an entry for each leaf. `verdict` holds the codes of `verdicts`."""
    tested = None if held_out is None else _count_held_out(model, held_out)
    leaves = np.flatnonzero(model.tree.is_leaf)
    rated = _rated_classes(model, leaves, positive)
    table, train = _figures(model, model.tree, leaves, rated)
    if tested is None:
        return table
    figures, test = _figures(model, tested, leaves, rated)
    table |= {f"test_{name}": values for name, values in figures.items()}
    if rated is None:
        overall_std = np.sqrt(tested.tally[0, 1])
        return table | {"verdict": judge_means(train, test, figures["std"], overall_std)}
    return table | {"verdict": judge_rates(train, test, tested.rows[0])}


def _count_held_out(model: TreeModel, sample: Sample) -> Tree:
    tested = model.count(sample).tree
    is_same = np.allclose(tested.tally, model.tree.tally, rtol=1e-9, atol=0)
    if is_same or (model.source and model.source == digest(sample.matrix)):
        notify(
            "The tree was grown from these very rows, so the verdicts flatter it. Check the "
            "rules on other rows; `whytree fit --report` does so on those that it holds out."
        )
    return tested


def _rated_classes(model: TreeModel, leaves: Array, positive: Any) -> Array | None:
    if not model.target.is_classes:
        if positive is not None:
            raise ValueError("positive names a class, but this model predicts a number.")
        return None
    if positive is None:
        return model.node_classes[leaves]
    return np.full(len(leaves), model.target.index_of(positive))


def _figures(
    model: TreeModel, counted: Tree, leaves: Array, rated: Array | None
) -> tuple[dict[str, Array], Evidence]:
    rows, tally = counted.rows[leaves], counted.tally
    figures = {"rows": rows, "share": rows / counted.rows[0]}
    if rated is None:
        level, variance = np.where(rows > 0, tally[leaves].T, np.nan)
        overall = np.full(len(leaves), tally[0, 0])
        figures |= {"mean": level, "std": np.sqrt(variance)}
        low, high = mean_interval(level, figures["std"], rows)
    else:
        hits, overall = tally[leaves, rated], tally[0, rated] / counted.rows[0]
        low, high = wilson_interval(hits, rows)
        with np.errstate(all="ignore"):
            level = hits / rows
            figures |= {"rate": level, "rate_low": low, "rate_high": high, "lift": level / overall}
    if model.tree.spreads_blanks:
        figures["spread_rows"] = counted.spread_rows[leaves]
    return figures, Evidence(rows, level, low, high, overall)
