"""Each leaf's real figures, in training and on held-out rows, with verdicts on its rule."""

from typing import Any

import numpy as np

from whytree._model.model import Model
from whytree._model.sample import Sample
from whytree._model.tree import Tree
from whytree._model.tree_model import TreeModel
from whytree._runtime.arrays import Array
from whytree._statistics import verdicts
from whytree._statistics.verdicts import Verdict
from whytree._wording.findings import warn
from whytree._wording.phrases import Translator

VERDICT_COLUMNS = "verdict", "rate_check", "mean_check", "risk_check", "decision_check"


def leaf_figures(model: TreeModel, held_out: Sample | None, positive: Any) -> dict[str, Array]:
    """Columns with an entry for each leaf. The `VERDICT_COLUMNS` hold codes."""
    leaves, rated = np.flatnonzero(model.tree.is_leaf), model.target.rated(model.node_answers)
    rated = (
        rated[leaves] if positive is None else np.full(len(leaves), model.target.index_of(positive))
    )
    table = _figures(model, model.tree, leaves, rated)
    if held_out is None:
        return table
    warn_if_known(model, held_out)
    tested = model.count(held_out).tree
    table |= {f"test_{name}": each for name, each in _figures(model, tested, leaves, rated).items()}
    if held_out.design.amounts is not None:
        flagged = model.require_positive_class("amount", positive)
        predictions = model.predictions(held_out)
        assert predictions.leaves is not None
        money = predictions.money(flagged, predictions.leaves, len(tested))
        table |= {f"test_{name}": each[leaves] for name, each in money.items()}
    claims, sides, checks = model.scoring.check_leaves(model, tested, leaves, rated)
    return (
        table | {"verdict": verdicts.overall(claims, sides, tested.effective_rows[leaves])} | checks
    )


def _figures(model: TreeModel, counted: Tree, leaves: Array, rated: Array) -> dict[str, Array]:
    figures = {"rows": counted.rows[leaves]}
    if counted.design_rows is not None:
        figures["effective_rows"] = counted.effective_rows[leaves]
    figures["share"] = counted.weighted_rows[leaves] / counted.weighted_rows[0]
    figures |= model.scoring.leaf_figures(counted, leaves, rated)
    if model.tree.spreads_blanks:
        figures["spread_rows"] = counted.spread_rows[leaves]
    return figures


def warn_if_known(model: Model, held_out: Sample) -> None:
    if model.was_grown_on(held_out):
        warn(
            "scored_on_training_rows",
            "The tree was grown from these very rows, or some, so the verdicts flatter it. Check "
            "the rules on other rows; `whytree fit --report` does so on those that it holds out.",
        )
    else:
        model.warn_of_known_groups(held_out.design)


def verdict_words(say: Translator) -> dict[Verdict, str]:
    return {
        Verdict.TOO_FEW: say("too few rows"),
        Verdict.AS_CLAIMED: say("as claimed"),
        Verdict.HIGHER: say("higher than claimed"),
        Verdict.LOWER: say("lower than claimed"),
        Verdict.RIGHT: say("right"),
        Verdict.PROBABLY_RIGHT: say("probably right"),
        Verdict.PROBABLY_WRONG: say("probably wrong"),
        Verdict.WRONG: say("wrong"),
        Verdict.HOLDS: say("holds"),
        Verdict.FAILS: say("does not hold"),
    }
