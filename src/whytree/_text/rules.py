"""`rules`: a row per leaf, with real counts, and a check on held-out rows."""

from typing import Any

import numpy as np
import pandas as pd

from whytree._analysis.leaf_figures import leaf_figures
from whytree._analysis.verdicts import (
    FAILS,
    HOLDS,
    TOO_FEW,
)
from whytree._estimators.unwrap import tree_model_of
from whytree._model.conditions import leaf_rules
from whytree._table.identity import UNSEEN
from whytree._text.wording import Wording
from whytree._words import Language, Translator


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
    wording, held_out = Wording(fitted, say), None if X is None else fitted.sample(X, y)
    if held_out is not None:
        wording.also_blank = set(np.flatnonzero(np.isnan(held_out.matrix).any(axis=0)).tolist())
        wording.also_unseen = set(np.flatnonzero((held_out.matrix == UNSEEN).any(axis=0)).tolist())

    leaves = np.flatnonzero(fitted.tree.is_leaf).tolist()
    table: dict[str, Any] = {
        "rule": [wording.rule(rule) for _, rule in leaf_rules(fitted.tree)],
        "prediction": [fitted.target.label(fitted.node_prediction(leaf)) for leaf in leaves],
        **leaf_figures(fitted, held_out, positive),
    }
    if "verdict" in table:
        words = {HOLDS: say("holds"), FAILS: say("does not hold"), TOO_FEW: say("too few rows")}
        table["verdict"] = [words[verdict] for verdict in table["verdict"]]
    if any(notes := [wording.departure(leaf) for leaf in leaves]):
        table["note"] = notes
    return pd.DataFrame(table, index=pd.Index(leaves, name="node"))
