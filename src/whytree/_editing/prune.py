"""`prune`: cutting a fitted tree back with validation rows."""

from dataclasses import replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from whytree._decision.intervals import without_intervals
from whytree._description.tree_wording import TreeWording
from whytree._estimators.unwrap import tree_model_of, with_model
from whytree._model.conditions import walk
from whytree._model.given_rows import rows_given
from whytree._pruning.reduced_error import prune_by_validation
from whytree._runtime import arguments
from whytree._wording.docstrings import documented
from whytree._wording.phrases import Language, Translator


@documented
def prune(
    model: Any,
    X_val: Any,
    y_val: Any,
    method: Literal["post", "pre"] = "post",
    *,
    cut_on_tie: bool = False,
    sample_weight: Any = None,
    exposure: Any = None,
    lang: Language = "en",
) -> Any:
    """Prune a tree by its errors on validation rows.

    The model's `class_weight` applies to those rows too. With a cut-off, a missed positive costs as
    much as makes that cut-off break even. What was set by hand is kept.

    Parameters
    ----------
    X_val : table
        The validation rows.
    y_val : array-like
        Their target.
    method : {"post", "pre"}
        "post" works from the bottom up, and cuts a subtree if that lowers the error. "pre" works
        from the top down, and keeps a split only if it lowers the error.
    cut_on_tie : bool
        With "post", whether to cut also where the error stays the same.

    Returns
    -------
    estimator
        A pruned copy. Its `pruning_steps_` lists each decision, with the score before and after.

    Examples
    --------
    >>> import whytree
    >>> tree = whytree.DecisionTreeClassifier().fit({"x": [1, 2, 9]}, ["ok", "ok", "ill"])
    >>> whytree.prune(tree, {"x": [1, 9]}, ["ok", "ok"]).get_n_leaves()
    1
    """
    arguments.one_of("method", method, ("post", "pre"))
    fitted = tree_model_of(model)
    sample = fitted.learner.weigh(
        fitted.sample(*rows_given(fitted, X_val, y_val, sample_weight, exposure=exposure)[0])
    )
    if (cut := fitted.target.cut_off) and 0 < cut.threshold < 1:
        costs = np.where(sample.y == cut.positive, cut.cost or 1 / cut.threshold - 1, 1.0)
        sample = replace(sample, weights=sample.weights * costs)
    is_post = method == "post"
    tree, steps = prune_by_validation(fitted, sample, is_post, cut_on_tie)

    wording = TreeWording(fitted, Translator(lang))
    decided = {step.node for step in steps}
    pruned = replace(without_intervals(fitted), tree=tree, fidelity=None)
    wording.unnamed = {at for at in range(len(fitted.schema)) if pruned.has_private_values(at)}
    rules = {s.node: wording.rule(s.rule.values()) for s in walk(fitted.tree) if s.node in decided}
    verbs = ("keep", "prune") if is_post else ("stop", "split")
    table = pd.DataFrame(
        [(node, rules[node], old, new, verbs[is_made]) for node, old, new, is_made in steps],
        columns=["node", "rule", "score_before", "score_after", "decision"],
    )
    return with_model(model, replace(pruned, pruning_steps=table))
