"""`rules`: a row per leaf, with real counts, and a check on held-out rows."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from whytree._description.tree_wording import TreeWording
from whytree._estimators.pipelines import through_pipelines
from whytree._estimators.unwrap import model_of, tree_model_of
from whytree._model.conditions import leaf_rules
from whytree._model.given_rows import rows_given
from whytree._model.labels import renamed
from whytree._model.model import is_rule_set
from whytree._model.sample import Sample
from whytree._model.tree_model import TreeModel
from whytree._rules.leaf_figures import VERDICT_COLUMNS, leaf_figures, verdict_words, warn_if_known
from whytree._rules.rule_set import rule_table
from whytree._table.identity import UNSEEN
from whytree._wording.docstrings import documented
from whytree._wording.findings import WhytreeError
from whytree._wording.phrases import Language, Translator


@documented
@through_pipelines
def rules(
    model: Any,
    X: Any = None,
    y: Any = None,
    positive: Any = None,
    *,
    sample_weight: Any = None,
    frequency: bool = False,
    groups: Any = None,
    exposure: Any = None,
    amount: Any = None,
    lang: Language = "en",
    feature_names: Sequence[str] | None = None,
) -> pd.DataFrame:
    """List a model's rules with their figures, and check them on held-out rows.

    Conditions on one column are merged, list only the categories that can reach the leaf, and say
    where missing values go. Counts are of real rows. Rates, means and shares follow sampling
    weights, and never a class weight.

    Parameters
    ----------
    X : table or None
        Held-out rows. The arguments from `sample_weight` to `amount` describe these.
    y : array-like or None
        Their target.
    positive : class label or None
        The class whose rate is given. By default it is that of the model's cut-off, or else each
        leaf's own prediction.

    Returns
    -------
    DataFrame
        A row for each leaf, by its number; for several targets, one for each leaf and `target`. It
        has the `rule` and its `prediction`; its training `rows` and their `share`; `rate`, with the
        95% interval from `rate_low` to `rate_high`, and `lift`; or for a number, `mean` and `std`.
        With weights or groups it has `effective_rows`, and for a shrunk or distilled tree the
        `estimate`. `also_takes` names the missing and unseen values that end there too. A `note`
        tells why a leaf predicts other than its rows would.

        With X and y, the figures come again as `test_rows` and so on. `rate_check` (or `mean_check`
        or `risk_check`) and `decision_check` lead to a `verdict`.

    Notes
    -----
    A rule set has a row for each rule, in which `caught` is its share of all positives. The same
    figures with `added_` are of the rows that no earlier rule covers, and with `only_` of those
    that no other rule covers. A rule's decision is right if its held-out rate is above that of all
    those rows, or pays for the model's `cost`.

    Examples
    --------
    >>> import whytree
    >>> tree = whytree.DecisionTreeClassifier().fit({"x": [1, 2, 9]}, ["ok", "ok", "ill"])
    >>> whytree.rules(tree)[["rule", "prediction", "rows"]]
              rule prediction  rows
    node
    1     x <= 5.5         ok     2
    2      x > 5.5        ill     1
    """
    fitted, say = model_of(model, takes_several=True), Translator(lang)
    fitted = fitted if is_rule_set(fitted) else tree_model_of(fitted, takes_several=True)
    if (X is None) != (y is None):
        raise WhytreeError("needs_rows", "To check the rules, pass both X and y.")
    held_out = None
    if X is not None:
        design = sample_weight, frequency, groups
        held_out = fitted.sample(
            *rows_given(fitted, X, y, *design, exposure=exposure, amount=amount)[0]
        )
    if is_rule_set(fitted):
        if held_out:
            warn_if_known(fitted, held_out)
        return rule_table(renamed(fitted, feature_names, None), held_out, say)
    if not fitted.target.is_several:
        return _rules(fitted, held_out, positive, feature_names, say)
    samples = held_out.parts if held_out else [None] * len(fitted.parts)
    tables = {
        part.target.name: _rules(part, sample, positive, feature_names, say)
        for part, sample in zip(fitted.parts, samples, strict=True)
    }
    return pd.concat(tables, names=["target"]).reset_index("target").sort_index(kind="stable")


def _rules(
    fitted: TreeModel,
    held_out: Sample | None,
    positive: Any,
    feature_names: Sequence[str] | None,
    say: Translator,
) -> pd.DataFrame:
    wording = TreeWording(renamed(fitted, feature_names, None), say)
    if held_out is not None:
        cells = held_out.matrix[:, (used := np.flatnonzero(fitted.is_used))]
        wording.also_blank = set(used[np.isnan(cells).any(axis=0)].tolist())
        wording.also_unseen = set(used[(cells == UNSEEN).any(axis=0)].tolist())

    leaves = np.flatnonzero(fitted.tree.is_leaf).tolist()
    conditions = [rule for _, rule in leaf_rules(fitted.tree)]
    table: dict[str, Any] = {
        "rule": list(map(wording.rule, conditions)),
        "prediction": [fitted.target.label(fitted.node_prediction(leaf)) for leaf in leaves],
        **leaf_figures(fitted, held_out, positive),
    }
    words = verdict_words(say)
    table |= {
        name: [words[code] for code in table[name]] for name in VERDICT_COLUMNS if name in table
    }
    checks = {name: table.pop(name) for name in VERDICT_COLUMNS[1:] if name in table}
    if fitted.intervals:
        ends = fitted.tree.value[leaves] + np.outer(
            np.take(fitted.intervals.margins, leaves), [-1, 1]
        )
        table |= {"prediction_low": ends[:, 0], "prediction_high": ends[:, 1]}
    if any(notes := [wording.why_not_plain(leaf) or wording.by_hand(leaf) for leaf in leaves]):
        table["note"] = notes
    table |= checks | {"also_takes": list(map(wording.also_taken, conditions))}
    return pd.DataFrame(table, index=pd.Index(leaves, name="node"))
