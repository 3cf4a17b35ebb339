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
from whytree._wording.findings import warn
from whytree._wording.formats import printable
from whytree._wording.phrases import Language, Translator
from whytree._wording.sections import SectionedResult, keeping_findings


@dataclass(frozen=True, repr=False, eq=False)
class Evaluation(SectionedResult):
    """It prints as text. A table that was not asked for, or does not apply, is empty."""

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
    """Score a model on held-out rows: `scores`, `gains`, `calibration`, and the comparisons below.

    Parameters
    ----------
    positive : a class
        By default that of the model's decision; or else, of two classes, 1 or the rarer.
    by : a column of X, or a value for each row
        Compare these groups. X may hold the column even if the model does not know it.
    against : the same
        An existing decision, as the model's classes or as true for a flag.
    cost : float
        How many false alarms a missed positive costs. By default, as in the model's decision.
    sample_weight : a column of X, a value for each row, or 1
        How many of the population each row stands for. A model that was fitted with unequal
        weights needs it; 1 says that these rows have none.
    frequency : bool
        Whether `sample_weight` counts identical rows instead.
    groups : a column of X, or a value for each row
        Whose row each is. Intervals allow for the rows of a group being alike.
    time : the same
        Give the scores and the drift of each period.
    exposure : the same
        For a model of rates: over how much each row's y was counted.
    amount : the same
        The money at stake, which `gains`, `swaps` and `rules` then add up.
    horizons : a list of times
        For a survival model: when to score its curves. By default, a few round times.

    A column of X that `fit` used in one of those roles is used so again. With several targets, each
    table has the `target` as its first index.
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
