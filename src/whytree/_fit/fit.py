"""`fit`: from a table to a checked model, for Python and for the command line."""

from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np
from pandas.api.types import is_hashable

from whytree._decision.intervals import check_intervals
from whytree._estimators.unwrap import estimator_of
from whytree._files.reading import TableFile
from whytree._files.writing import as_written, output_format, write_table
from whytree._fit.by_hand import ByHand
from whytree._fit.decision import Decision, positive_in
from whytree._fit.flags import called, first_given, settings_of
from whytree._fit.from_settings import estimator_from, goal_of, hand_of, rule_arguments, sizing_from
from whytree._fit.inputs import (
    check_outputs,
    is_path,
    open_table,
    refuse_reading_flags,
    roles_from,
)
from whytree._fit.procedure import Procedure
from whytree._fit.result import FitResult
from whytree._fit.review import review_fit, suggest_textbook_variant
from whytree._fit.settings import FitSettings
from whytree._fit.training import ScoredModel, train_and_score
from whytree._fit.validation import check_plan
from whytree._model.targets.several.target import Several
from whytree._model.targets.survival.curves import checked_horizons
from whytree._model.targets.target import Target
from whytree._report.path import check_report_path
from whytree._runtime import arguments
from whytree._runtime.arrays import Array
from whytree._runtime.progress import stage
from whytree._table.names import suggestion
from whytree._wording.docstrings import documented
from whytree._wording.findings import WhytreeError, collect_findings
from whytree._wording.phrases import Message, Translator, locale_language

_SKLEARN_NAMES = {
    "random_state": "seed",
    "cv": "folds",
    "monotonic_cst": "monotonic",
    "sample_weight": "weight",
    "frequency": "count",
}


@documented
def fit(data: Any, target: Any = None, **settings: Any) -> FitResult:
    """Read a table, grow a tree, and score it on rows that it has not seen.

    This is the command `whytree fit` as a call, and makes the same model.

    Parameters
    ----------
    data : path or table
        A file is read as by `read_table`. A table in memory keeps its types, so of the settings for
        reading it takes only `keep_rows`, which counts from 1. Empty text in its target is missing,
        and classes that are not whole numbers become text.
    target : column name, list of names, or None
        What to predict. By default, the last column.
    **settings : dict
        The command's flags, so `--max-depth 3` is `max_depth=3`. A flag's list can be a list.
        `class_weight`, `monotonic`, `ordered`, `labels` and `round` can be dicts, and `test` and
        `validation` can be tables.

    Returns
    -------
    FitResult
        The model, its evaluation and the findings.

    Examples
    --------
    >>> import whytree
    >>> table = {"sky": ["sun", "rain"] * 50, "plan": ["go", "stay"] * 50}
    >>> result = whytree.fit(table, max_depth=2)
    >>> result.model.predict({"sky": "sun"}).tolist()
    ['go']
    """
    is_list = isinstance(target, list) and all(isinstance(name, str) for name in target)
    if not (is_hashable(target) or is_list):
        raise WhytreeError(
            "target_not_a_name",
            "target is the name of a column of data. To fit X and y, pass X.assign(y=y).",
        )
    known = {each.name: each for each in settings_of(FitSettings)}
    values = {"target": target, "lang": locale_language()}
    for name, value in settings.items():
        if name not in known:
            raise WhytreeError(
                "no_such_setting",
                "fit has no setting {name!r}. {hint}",
                name=name,
                hint=suggestion(_SKLEARN_NAMES.get(name, name), list(known)),
            )
        values |= {} if value is None else {name: known[name].checked(value)}
    with collect_findings():  # which the result keeps
        return fit_with(data, called(FitSettings, values))


def fit_with(data: Any, settings: FitSettings, command: str = "") -> FitResult:
    """It also writes the files that the settings name."""
    say = Translator(settings.lang)
    _check(data, settings)
    with collect_findings(passes_on=True) as findings:
        if settings.cluster.apply_to(data):
            _check_for_cluster(data, settings)
            from whytree._fit.cluster_training import fit_folder  # which needs Dask

            scored = fit_folder(str(data), settings, say)
        else:
            scored = _fit_here(data, settings, say)
        review_fit(scored)
        if settings.learner.algorithm == "c45" and settings.learner.variant is None:
            suggest_textbook_variant(scored.trained)
        parts = estimator_of(scored.trained.model), scored.evaluation, findings, scored.test_index
        result = FitResult(*parts, scored, settings, command)
        if settings.save:
            result.save(settings.save)
        if settings.picture:
            result.draw(settings.picture)
        if settings.report:
            result.report(settings.report)
    return result


def _fit_here(data: Any, settings: FitSettings, say: Translator) -> ScoredModel:
    columns, reading, save_test = settings.columns, settings.reading, settings.save_test
    is_rule_set, hand = settings.learner.algorithm == "rules", hand_of(settings.by_hand)
    goal = None if is_rule_set else goal_of(settings.decision)
    sizing = sizing_from(settings.learner, settings.validation is not None)
    with stage(say("Reading")):
        has_codes = columns.has_codes or settings.sample.group is not None
        file = open_table(data, reading, has_codes or save_test is not None)
        dataset = roles_from(columns, settings.sample, file).read(
            file, drops_mistyped=sizing.is_automatic
        )
        test, validation = (
            None if other is None else open_table(other, reading.for_other_file(), True, label)
            for label, other in (("test", settings.test), ("validation", settings.validation))
        )
    dataset.horizons = settings.horizons
    _check_for_target(dataset.kind, settings)
    estimator = estimator_from(dataset, settings.learner)
    if is_rule_set:
        estimator.set_params(**rule_arguments(dataset, settings.decision, hand))
        hand = ByHand(None)
    decision = Decision(positive_in(dataset, settings.decision.positive), goal) if goal else None
    procedure = Procedure(
        dataset, estimator, sizing, validation, decision, hand, say.lang, settings.interval
    )
    scored = train_and_score(procedure, settings, test)
    if save_test is not None:
        _save_test(file, scored.test_index, dataset.design.columns.count, save_test)
    return scored


def _save_test(file: TableFile, positions: Array, count: str | None, path: Path) -> None:
    """A line that counts several rows is written with as many as were held out."""
    if not len(positions):
        raise WhytreeError(
            "no_rows_held_out", "--save-test needs held-out rows. Pass --test-size 0.25."
        )
    lines, counts = np.unique(positions, return_counts=True)
    table = as_written(file, output_format(path)).iloc[lines]
    if count is not None:
        table = table.assign(**{table.columns[file.names.index(count)]: counts})
    write_table(table, path)


def _check(data: Any, settings: FitSettings) -> None:
    """Refuse, before any work, the settings that do not go together."""
    test, learner = settings.test, settings.learner
    check_plan(settings)
    if settings.horizons is not None:
        checked_horizons(settings.horizons)
        if settings.columns.event is None:
            raise WhytreeError("flag_needs_another", "--horizons goes with --event.")
    if isinstance(test, Real):
        arguments.refuse("test", test, Message("a path or a table (a share is test_size)"))
    _check_reading(data, settings)
    if settings.save_test is not None and (test is not None or settings.test_size == 0):
        raise WhytreeError(
            "no_rows_held_out",
            "--save-test writes the rows that are held out of DATA, but none would be.",
        )
    flag = _flag_for_one_tree(settings) or first_given({"picture": settings.picture})
    if learner.is_ensemble and flag:
        raise WhytreeError(
            "needs_one_tree",
            "{flag} needs a single tree, but --algorithm {algorithm} grows many.",
            flag=flag,
            algorithm=learner.algorithm,
        )
    check_outputs(
        [settings.save, settings.picture, settings.report, settings.save_test],
        [data, test, settings.validation, settings.columns.labels],
    )
    if settings.save_test is not None:
        output_format(settings.save_test)
    if settings.report is not None:
        check_report_path(settings.report)
    if settings.picture is not None:
        from whytree._pictures.saving import picture_format  # which loads matplotlib

        picture_format(settings.picture)


def _check_for_target(kind: type[Target], settings: FitSettings) -> None:
    if settings.interval is not None:
        check_intervals(kind, settings.interval, "--interval")
    learner = settings.learner
    unsuited = (
        {name: getattr(settings, name) for name in ("report", "steps", "validation")}
        | {
            "validate": settings.validate not in (None, "holdout"),
            "class_weight": learner.class_weight,
        }
        | {"prune": learner.prune in ("pre", "post"), "scoring": learner.scoring}
        | vars(settings.by_hand)
        | vars(settings.decision)
    )
    if issubclass(kind, Several) and (flag := first_given(unsuited)):
        raise WhytreeError(
            "flag_does_not_apply",
            "{flag} does not apply to {what}.",
            flag=flag,
            what=Message("several targets"),
        )


def _check_reading(data: Any, settings: FitSettings) -> None:
    idle = {"skip_rows": settings.reading.skip_rows}  # which is of `data` alone
    if not any(map(is_path, (settings.test, settings.validation))):
        idle = vars(settings.reading) | {"keep_rows": None}
    if not is_path(data) and (flag := first_given(idle)):
        raise WhytreeError(
            "setting_needs_a_file",
            "{flag} applies to a file. A table in memory is taken as it is typed.",
            flag=flag,
        )


def _flag_for_one_tree(settings: FitSettings) -> str | None:
    """The first that takes one tree, and its rows in this process."""
    learner = settings.learner
    validation = settings.validation if learner.algorithm != "boosting" else None
    return first_given(
        {"steps": settings.steps, "validation": validation}
        | vars(settings.by_hand)
        | ({"round": None} if learner.algorithm == "rules" else {})
        | {"scoring": learner.scoring, "max_leaves": learner.max_leaves}
        | {"rule": learner.rule != "one_se", "prune": learner.prune not in (None, "none")}
    )


def _check_for_cluster(data: Any, settings: FitSettings) -> None:
    if not is_path(data) or not (settings.test is None or is_path(settings.test)):
        raise WhytreeError(
            "cluster_needs_a_path",
            "A cluster reads a Parquet folder or file. For a Dask DataFrame, use whytree.dask.fit.",
        )
    refuse_reading_flags(settings.reading)
    local: dict[str, Any] = {"report": settings.report, "save_test": settings.save_test} | vars(
        settings.sample
    )
    local["interval"] = settings.interval
    local["validate"] = settings.validate not in (None, "holdout")
    local_flag = _flag_for_one_tree(settings) or first_given(
        local
        | {"ordered": settings.columns.ordered, "event": settings.columns.event}
        | vars(settings.decision)
    )
    if local_flag or settings.learner.name != "cart":
        raise WhytreeError(
            "not_on_a_cluster",
            "A cluster does not support {flag}. It grows one binned CART tree.",
            flag=local_flag or f"--algorithm {settings.learner.name}",
        )
