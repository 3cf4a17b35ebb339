"""`prune`: cutting a fitted tree back with validation rows."""

from dataclasses import replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from whytree._estimators.unwrap import tree_model_of, with_model
from whytree._model.conditions import walk
from whytree._pruning.reduced_error import decide_bottom_up, decide_top_down
from whytree._runtime import arguments
from whytree._text.wording import Wording
from whytree._words import Language, Translator


def prune(
    model: Any,
    X_val: Any,
    y_val: Any,
    method: Literal["post", "pre"] = "post",
    *,
    cut_on_tie: bool = False,
    sample_weight: Any = None,
    lang: Language = "en",
) -> Any:
    """A pruned copy of the model, with each decision listed in `pruning_steps_`.

    "post" works bottom up, and cuts where the validation error strictly falls, or also where it
    stays the same with `cut_on_tie`. "pre" works top down, and keeps a split only where it
    strictly helps. The model's `class_weight` applies to the validation rows too.
    """
    arguments.one_of("method", method, ("post", "pre"))
    fitted = tree_model_of(model)
    sample = fitted.learner.weigh(fitted.sample(X_val, y_val, sample_weight))
    rows = sample.matrix, sample.y, sample.weights
    is_post = method == "post"
    decisions = (
        decide_bottom_up(fitted, *rows, cut_on_tie) if is_post else decide_top_down(fitted, *rows)
    )

    collapsed = np.zeros(len(fitted.tree), bool)
    collapsed[[decision.node for decision in decisions if decision.is_made == is_post]] = True

    wording = Wording(fitted, Translator(lang))
    decided = {decision.node for decision in decisions}
    rules = {s.node: wording.rule(s.rule.values()) for s in walk(fitted.tree) if s.node in decided}
    verbs = ("keep", "prune") if is_post else ("stop", "split")
    table = pd.DataFrame(
        [(node, rules[node], old, new, verbs[is_made]) for node, old, new, is_made in decisions],
        columns=["node", "rule", "score_before", "score_after", "decision"],
    )
    return with_model(model, replace(fitted, tree=fitted.tree.cut(collapsed), pruning_steps=table))
