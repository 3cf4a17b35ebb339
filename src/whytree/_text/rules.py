"""`rules`: a row per leaf, with real counts, and a check on held-out rows."""

from typing import Any

import numpy as np
import pandas as pd

from whytree._analysis.verdicts import (
    Evidence,
    judge_means,
    judge_rates,
    mean_interval,
    wilson_interval,
)
from whytree._estimators.unwrap import tree_model_of
from whytree._model.conditions import leaf_rules
from whytree._model.model import TreeModel
from whytree._model.tree import Tree
from whytree._runtime.arrays import Array
from whytree._table.encoding import digest
from whytree._table.identity import UNSEEN
from whytree._text.wording import Wording
from whytree._words import Language, Translator, notify


def rules(
    model: Any, X: Any = None, y: Any = None, positive: Any = None, *, lang: Language = "en"
) -> pd.DataFrame:
    """A row per leaf, indexed by node id. Counts and rates are of real rows, never of weights.

    `rate` is that of the `positive` class, or else of the class that the leaf predicts. With
    held-out X and y, the figures come again as `test_rows` and so on, with a `verdict`.
    """
    fitted, say = tree_model_of(model), Translator(lang)
    if (X is None) != (y is None):
        raise ValueError("To check the rules, pass both X and y.")
    wording, held_out = Wording(fitted, say), None
    if X is not None:
        sample = fitted.sample(X, y)
        held_out = fitted.count(sample).tree
        is_same = np.allclose(held_out.tally, fitted.tree.tally, rtol=1e-9, atol=0)
        if is_same or (fitted.source and fitted.source == digest(sample.matrix)):
            notify(
                "The tree was grown from these very rows, so the verdicts flatter it. Check the "
                "rules on other rows; `whytree fit --report` does so on those that it holds out."
            )
        wording.also_blank = set(np.flatnonzero(np.isnan(sample.matrix).any(axis=0)).tolist())
        wording.also_unseen = set(np.flatnonzero((sample.matrix == UNSEEN).any(axis=0)).tolist())

    leaves = np.flatnonzero(fitted.tree.is_leaf)
    rated = _rated_classes(fitted, leaves, positive)
    figures, train = _figures(fitted, fitted.tree, leaves, rated)
    table: dict[str, Any] = {
        "rule": [wording.rule(rule) for _, rule in leaf_rules(fitted.tree)],
        "prediction": [
            fitted.target.label(fitted.node_prediction(leaf)) for leaf in leaves.tolist()
        ],
        **figures,
    }
    if held_out is not None:
        figures, test = _figures(fitted, held_out, leaves, rated)
        table |= {f"test_{name}": values for name, values in figures.items()}
        if rated is None:
            verdicts = judge_means(train, test, figures["std"], np.sqrt(held_out.tally[0, 1]))
        else:
            verdicts = judge_rates(train, test, held_out.rows[0])
        words = say("holds"), say("does not hold"), say("too few rows")
        table["verdict"] = [words[verdict] for verdict in verdicts]
    if any(notes := [wording.departure(leaf) for leaf in leaves.tolist()]):
        table["note"] = notes
    return pd.DataFrame(table, index=pd.Index(leaves, name="node"))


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
