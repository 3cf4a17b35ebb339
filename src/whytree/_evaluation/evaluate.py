"""`evaluate`: how a model does on rows whose truth is known."""

from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any

import pandas as pd

from whytree._description.rule_list import rule_section
from whytree._description.tree_wording import TreeWording
from whytree._estimators.pipelines import through_pipelines
from whytree._estimators.unwrap import model_of
from whytree._evaluation import comparisons
from whytree._evaluation.bands import groups_of
from whytree._evaluation.periods import period_table, rule_periods
from whytree._evaluation.risk_tables import RiskTables
from whytree._evaluation.sections import EvaluationSections
from whytree._model.conditions import leaf_rules
from whytree._model.design import Design
from whytree._model.given_rows import is_own_column, rows_given
from whytree._model.lost_columns import check_for_lost_columns
from whytree._model.model import Model, is_rule_set
from whytree._model.predictions import Predictions
from whytree._model.sample import Sample
from whytree._model.targets.classes.scores import FlagCounts
from whytree._model.tree_model import TreeModel
from whytree._rules.rule_set import rule_table
from whytree._runtime import arguments
from whytree._table.names import key_of
from whytree._wording.docstrings import documented
from whytree._wording.findings import warn
from whytree._wording.formats import printable
from whytree._wording.phrases import Language, Translator
from whytree._wording.sections import SectionedResult, keeping_findings


@dataclass(frozen=True, repr=False, eq=False)
class Evaluation(SectionedResult):
    """What `evaluate` returns. It prints as text, and shows itself in a notebook.

    A table that was not asked for, or does not apply, is empty. Every `low` and `high` is an end of
    a 95% interval. With several targets, each table has the `target` as its first index.

    Attributes
    ----------
    scores : DataFrame
        Each score's `value`, `low`, `high` and `baseline`. For classes: `accuracy`, `sensitivity`,
        `specificity`, `ppv`, `npv`, `auc`, `ks` and `brier`. With many classes and no positive one:
        `accuracy`, their mean `auc` and their summed `brier`. For numbers: `rmse`, `mae` and `r2`.
    gains : DataFrame
        A row for each leaf, or each tenth of an ensemble's predictions, riskiest first. It has
        `predicted`, `flagged`, `rows`, `positives`, `rate`, `low`, `high`, `lift` and `rule`. For
        flagging down to that line, it has `cumulative_share`, `caught`, `ks` and the `cost` per
        row. Of leaves with one probability, only the last has those two. With weights it has
        `share`, and with amounts `cumulative_amount` and `amount_caught`.
    calibration : DataFrame
        For up to ten bands of probability, `predicted` against the observed `rate`. For numbers it
        is by leaf, against the `actual` mean or quantile. With no positive class, it is of each
        row's predicted class.
    groups : DataFrame
        For each value of `by`: `predicted`, `rate`, `flag_rate` with `low` and `high`, `missed`,
        `false_alarms` and each score. `flag_ratio` is its flag rate over the highest. `pass_ratio`
        is the same for unflagged rows, which the four-fifths rule asks about. For numbers,
        `rmse_ratio` is over the lowest.
    swaps : DataFrame
        With `against`: the `rows`, `share`, `positives` and `rate` of those flagged by `both`,
        `model only`, `existing only` or `neither`.
    periods : DataFrame
        For each period of `time`: the figures of a group, an interval of the AUC or of a number's
        main score, and the drift since training as `psi` and `verdict`.
    horizons : DataFrame
        For survival: the predicted and observed survival, and the Brier score, at each horizon.
    rules : DataFrame
        For a rule set: each rule's figures, as `whytree.rules` gives them.
    rule_periods : DataFrame
        For a rule set with `time`: each rule by period.
    findings : list of Finding
        What was also raised as warnings.

    Examples
    --------
    >>> import whytree
    >>> tree = whytree.DecisionTreeClassifier().fit({"x": [1, 9]}, ["ok", "ill"])
    >>> X, y = {"x": [2, 3, 8, 7]}, ["ok", "ill", "ill", "ill"]
    >>> found = whytree.evaluate(tree, X, y, positive="ill")
    >>> found.scores.loc["sensitivity", ["value", "low", "high"]].round(2).tolist()
    [0.67, 0.12, 0.98]
    """

    scores: pd.DataFrame
    gains: pd.DataFrame
    calibration: pd.DataFrame
    groups: pd.DataFrame
    swaps: pd.DataFrame
    periods: pd.DataFrame
    horizons: pd.DataFrame
    _decision: dict[str, Any] | None
    rules: pd.DataFrame = field(default_factory=pd.DataFrame)  # of a rule set
    rule_periods: pd.DataFrame = field(default_factory=pd.DataFrame)


@documented
@keeping_findings
@through_pipelines
def evaluate(
    model: Any,
    X: Any,
    y: Any,
    *,
    positive: Any = None,
    by: Any = None,
    against: Any = None,
    cost: float | None = None,
    sample_weight: Any = None,
    frequency: bool = False,
    groups: Any = None,
    time: Any = None,
    exposure: Any = None,
    amount: Any = None,
    horizons: Any = None,
    lang: Language = "en",
) -> Evaluation:
    """Score a model on held-out rows, with intervals, gains and calibration.

    It warns if the rows grew the model. A column of X that was the weight, count, group, time,
    exposure or amount in `fit` has that role again.

    Parameters
    ----------
    by : column name, array-like or None
        Compare these groups of rows. X may hold the column even if the model does not use it. Dates
        are cut into periods. Over 20 different numbers are cut into about fifths, at round values.
    against : column name, array-like or None
        An existing decision to compare with, as the model's classes or as true for flagged.
    cost : float or None
        How many false alarms a missed positive costs. By default it is that of the model's cut-off,
        or else 1.
    time : column name, array-like or None
        Give the scores and the drift of each period. Dates are cut by the first of these that gives
        few enough: the hours of one day, 14 days, 9 weeks, 18 months, 20 quarters, 24 years, or
        else decades.
    horizons : list of float or None
        For a survival model: when to score its curves. By default, a few round times.

    Returns
    -------
    Evaluation
        Its parts are DataFrames.

    Examples
    --------
    >>> import whytree
    >>> tree = whytree.DecisionTreeClassifier().fit({"x": [1, 9]}, ["ok", "ill"])
    >>> found = whytree.evaluate(tree, {"x": [2, 3, 8, 7]}, ["ok", "ill", "ill", "ill"])
    >>> float(found.scores.loc["accuracy", "value"])
    0.75
    """
    fitted = model_of(model, takes_several=True).with_horizons(horizons)
    design = sample_weight, frequency, groups
    rows, columns = rows_given(
        fitted, X, y, *design, time=time, exposure=exposure, amount=amount, by=by, against=against
    )
    sample, by = fitted.sample(*rows), columns.get("by")
    check_for_lost_columns(fitted, sample.matrix)
    found = [
        evaluate_sample(part, own, Translator(lang), positive, cost, by, columns.get("against"))
        for part, own in zip(fitted.parts, sample.parts, strict=True)
    ]
    predictions, evaluation = found[0][0], joined(fitted, [each for _, each in found])
    by_leaf = None
    if isinstance(fitted, TreeModel) and predictions.leaves is not None:
        by_leaf = predictions.weighting.counts(predictions.leaves, len(fitted.tree))
    if fitted.was_grown_on(sample, by_leaf):
        warn(
            "scored_on_training_rows",
            "The model was grown from these very rows, or some, so the figures flatter it.",
        )
    else:
        fitted.warn_of_known_groups(sample.design)
    if by is not None and not is_own_column(fitted.schema, by.name):
        from whytree._screening.proxies import warn_of_proxies  # which grows trees

        warn_of_proxies(fitted.parts[0], sample.matrix, by)
    return evaluation


def joined(model: Model, by_target: list[Evaluation]) -> Evaluation:
    if not model.target.is_several:
        return by_target[0]
    named = {own.name: each for own, each in zip(model.target.parts, by_target, strict=True)}
    sections = [
        replace(own, name=f"{own.name}_{number}", title=f"{printable(name)}: {own.title}")
        for number, (name, each) in enumerate(named.items(), 1)
        for own in each._sections
    ]
    tables: Any = {
        own.name: pd.concat({n: getattr(e, own.name) for n, e in named.items()}, names=["target"])
        for own in fields(Evaluation)
        if isinstance(getattr(by_target[0], own.name), pd.DataFrame)
    }
    return Evaluation(sections, **tables, _decision=None)


def evaluate_sample(
    model: Model,
    sample: Sample,
    say: Translator,
    positive: Any = None,
    cost: float | None = None,
    by: pd.Series | None = None,
    against: pd.Series | None = None,
) -> tuple[Predictions, Evaluation]:
    code, cut = model.positive_class(positive), model.target.cut_off
    for name, given in {"cost": cost, "against": against, "amount": sample.design.amounts}.items():
        if given is not None:
            model.require_positive_class(name, positive)
    if cost is not None:
        cost = arguments.positive("cost", cost)
    elif cut and cut.positive == code:
        cost = cut.cost

    marks, names = (None, []) if by is None else groups_of(by)
    if against is not None and code is not None:
        marks = comparisons.decisions_of(against, model.target, code) + (
            0 if marks is None else 3 * marks
        )
    predictions = model.predictions(sample, marks)
    groups = swaps = pd.DataFrame()
    if (marks := predictions.marks) is not None and against is not None and code is not None:
        swaps, marks = comparisons.swap_table(predictions, code, marks % 3), marks // 3
    if marks is not None and by is not None:
        groups = comparisons.group_table(
            predictions, code, marks, _group_index(model, by, names, say)
        )

    periods = period_table(model, sample, code, say)
    found = evaluation_of(predictions, sample.design, code, cost, say, (groups, swaps, periods), by)
    if is_rule_set(model):
        own = rule_section(model, rule_table(model, sample, say), say)
        by_period = rule_periods(model, sample, say)
        sections = [*found._sections, *(each for each in (own, by_period) if not each.table.empty)]
        found = replace(found, _sections=sections, rules=own.table, rule_periods=by_period.table)
    return predictions, found


def evaluation_of(
    predictions: Predictions,
    design: Design,
    positive: int | None,
    cost: float | None,
    say: Translator,
    compared: tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame] | None = None,
    by: pd.Series | None = None,
) -> Evaluation:
    """`compared` has the tables of groups, swap sets and periods."""
    model, compared = (
        predictions.model,
        compared or (pd.DataFrame(), pd.DataFrame(), pd.DataFrame()),
    )
    risks, scores = RiskTables(predictions, positive), model.scoring.scores(predictions, positive)
    table = pd.DataFrame(scores.values(), pd.Index(list(scores), name="score"))
    tables = (
        table,
        _with_rules(risks.gains(cost or 1.0), model, say),
        risks.calibration(),
        *compared,
        model.scoring.over_time(predictions),
    )
    sections = EvaluationSections(predictions, design, positive, cost, say).of(*tables, by)
    return Evaluation(sections, *tables, _decision(predictions, positive, cost))


def _group_index(model: Model, by: pd.Series, values: list[Any], say: Translator) -> pd.Index:
    if (name := key_of(by.name)) in model.schema.names:
        values = list(map(model.schema[model.schema.position(name)].label, values))
    return pd.Index([*values[:-1], say("(missing)")], object, name="group")


def _with_rules(gains: pd.DataFrame, model: Model, say: Translator) -> pd.DataFrame:
    if gains.index.name != "node" or not isinstance(model, TreeModel):
        return gains
    wording, rules = TreeWording(model, say), dict(leaf_rules(model.tree))
    return gains.assign(rule=[wording.rule(rules[leaf]) for leaf in gains.index])


def _decision(
    predictions: Predictions, positive: int | None, cost: float | None
) -> dict[str, Any] | None:
    """As plain data, for JSON. The counts are of real rows, and the rest is by weight."""
    if positive is None:
        return None
    model, flags = predictions.model, FlagCounts.of(predictions, positive)
    real = FlagCounts.of_real_rows(predictions, positive)
    cut = (
        model.target.cut_off
        if model.target.cut_off and model.target.cut_off.positive == positive
        else None
    )
    names = "cost_per_row", "cost_of_flagging_all", "cost_of_flagging_none"
    return {
        "positive": model.target.decode(positive),
        "threshold": cut and cut.threshold,
        "aim": cut and cut.aim and asdict(cut.aim),
        **asdict(real),
        "missed": real.missed,
        "false_alarms": real.false_alarms,
        "flagged_share": flags.flagged / flags.rows,
        "cost": cost,
        **dict(zip(names, [None] * 3 if cost is None else flags.costs(cost), strict=True)),
    }
