"""Fitting on a cluster: a pass to agree on bins, a pass to fill them, and then the levels."""

from collections.abc import Hashable
from dataclasses import replace
from functools import partial
from typing import Any

import dask.dataframe as dd
import numpy as np
import pandas as pd

from whytree._cluster import parts, survey
from whytree._cluster.rows import ClusterRows
from whytree._cluster.tasks import for_each, gather, keep, merged, wait_for
from whytree._engine import Team
from whytree._estimators.cart import DecisionTreeClassifier, DecisionTreeRegressor
from whytree._growth.binary.options import settings_for
from whytree._growth.binned.grower import BinnedGrower
from whytree._growth.cart import Cart
from whytree._model.counting import leaf_sums, with_sums
from whytree._model.design import DesignColumns, DesignRecord
from whytree._model.sample import Outline, check_row_count
from whytree._model.targets.classes.target import Classes
from whytree._model.targets.classes.weights import class_factors
from whytree._model.targets.number.target import Number
from whytree._model.targets.target import Target
from whytree._model.tree_model import TreeModel
from whytree._pruning.cost_complexity import prune_at
from whytree._pruning.shrinkage import shrunk
from whytree._runtime import arguments
from whytree._runtime.progress import progress_within
from whytree._statistics.weighting import kish_rows
from whytree._table.encoding import categorical_mask
from whytree._table.headers import Naming
from whytree._table.names import key_of, suggestion
from whytree._table.schema import Column
from whytree._wording.findings import WhytreeError


def cluster_learner(estimator: Any) -> Cart:
    """The learner of an estimator, if a cluster can grow its tree."""
    if not isinstance(estimator, DecisionTreeClassifier | DecisionTreeRegressor):
        raise WhytreeError(
            "not_on_a_cluster",
            "A cluster grows whytree's DecisionTreeClassifier or DecisionTreeRegressor, not "
            "{estimator}.",
            estimator=type(estimator).__name__,
        )
    learner = estimator._learner()
    if learner.criterion in ("absolute_error", "poisson"):
        raise WhytreeError(
            "not_on_a_cluster",
            "A cluster does not support criterion={criterion!r}.",
            criterion=learner.criterion,
        )
    goal = estimator._decision and estimator._decision[1]
    if learner.merge_categories or goal not in (None, "cost", "threshold"):  # which need the rows
        raise WhytreeError(
            "not_on_a_cluster",
            "A cluster does not support {name}.",
            name="merge_categories" if learner.merge_categories else goal,
        )
    if learner.max_bins is None:
        raise WhytreeError(
            "not_on_a_cluster", "A cluster grows binned trees. Set max_bins, for example to 255."
        )
    learner.check()
    return learner


def check_frame(frame: Any, needed: list[Hashable]) -> None:
    if not isinstance(frame, dd.DataFrame):
        raise TypeError(f"Expected a Dask DataFrame, not {type(frame).__name__}.")
    if not frame.columns.is_unique:
        repeated = list(frame.columns[frame.columns.duplicated()])
        raise WhytreeError(
            "repeated_column_name",
            "The frame has more than one column named {columns:some}.",
            columns=repeated,
        )
    for name in needed:
        if not isinstance(name, str | int):
            raise TypeError(f"Expected the name of a column, not a {type(name).__name__}.")
        if name not in frame.columns:
            nearest = suggestion(str(name), list(map(str, frame.columns)))
            raise WhytreeError(
                "no_such_column",
                "The frame has no column {column!r}. {hint}",
                column=name,
                hint=nearest,
            )


def fit_on_cluster(
    learner: Cart, frame: Any, target: Hashable, weight: Hashable | None
) -> tuple[TreeModel, survey.Survey]:
    """The model, and what the first pass found."""
    request, naming = _request(learner, frame, target, weight)
    partitions = frame.to_delayed()
    with progress_within(0, 0.3):
        surveys = for_each(survey.survey_partition, partitions, shared=(request,))
        found = gather(surveys, partial(survey.merge_surveys, request.max_bins))
    if found is None:
        raise WhytreeError("no_rows", "The frame has no rows.")
    check_row_count(found.n_rows)
    agreed = _agree(learner, request, found, naming)
    schema, n_classes = agreed.schema, len(agreed.target.categories)
    learner.options(
        Outline(schema, found.n_rows, agreed.target.n_outputs)
    )  # to fail before the second pass

    with progress_within(0.3, 0.6):
        both = for_each(parts.bin_partition, partitions, shared=(agreed,))
        kept = keep([pair[half] for half in (0, 1) for pair in both])
        wait_for(kept)
    binned, reach = kept[: len(both)], merged(kept[len(both) :], parts.merge_reaches)
    if reach is None:
        raise WhytreeError(
            "bad_weights", "Every sample weight is zero; at least one must be positive."
        )
    options = learner.seeded_options(Outline(schema, reach.n_rows, agreed.target.n_outputs))
    units, settings = settings_for(reach.extent, options)
    rows = ClusterRows(binned, parts.Setup(reach.bins, n_classes, units, settings))
    facts = schema, n_classes, options, units, settings
    with progress_within(0.6, 1):
        tree = BinnedGrower(rows, reach.bins, *facts, Team()).grow()
    tree = shrunk(prune_at(tree, learner.ccp_alpha), learner.shrinkage)
    model = TreeModel(schema, agreed.target, learner, tree)
    return model if weight is None else _weighed(model, partitions, request), found


def _weighed(model: TreeModel, partitions: Any, request: survey.Request) -> TreeModel:
    """With its rates by sampling weight, which take a third pass."""
    sums = gather(for_each(_leaf_sums, partitions, shared=(model, request)), sum)
    tree = with_sums(model.tree, model.target, sums)
    n_draws = float(kish_rows(*sums[:, :, 1].sum(axis=1)))
    if np.isclose(n_draws, tree.rows[0], 1e-12):  # as the weights are equal
        return model
    columns = DesignColumns(weight=key_of(request.weight))
    return replace(
        model,
        tree=tree,
        design=DesignRecord(columns, n_draws, tuple(model.training_tally.tolist())),
    )


def _leaf_sums(partition: pd.DataFrame, model: TreeModel, request: survey.Request) -> Any:
    if not (weights := request.weights_in(partition)).any():
        return 0
    sample = model.sample(partition[request.features], partition[request.target], weights).present()
    return leaf_sums(model.tree, model.router.leaves(sample.matrix)[0], sample, sample.weights)


def _request(
    learner: Cart, frame: Any, target: Hashable, weight: Hashable | None
) -> tuple[survey.Request, Naming]:
    others = [target] if weight is None else [target, weight]
    check_frame(frame, others)
    features = [name for name in frame.columns if name not in others]
    if not features:
        raise WhytreeError(
            "no_features",
            "The frame has no column to learn from besides {columns:some}.",
            columns=others,
        )
    naming = Naming.of(pd.DataFrame(columns=features))
    # All that can be checked without the rows is checked before any is read.
    blind = naming.schema(Column(name, "number") for name in naming.names)
    learner.options(Outline(blind, 1, 1))
    if learner.class_weight is not None:
        class_factors(learner.class_weight, np.empty(0), Classes("y", "category"))
    is_forced = categorical_mask(learner.categorical_features, naming)
    request = survey.Request(
        features,
        is_forced,
        target,
        weight,
        issubclass(learner.kind, Classes),
        arguments.bin_count(learner.max_bins),
    )
    return request, naming


def _agree(
    learner: Cart, request: survey.Request, found: survey.Survey, naming: Naming
) -> parts.Agreement:
    agree = partial(survey.agree, n_rows=found.n_rows, max_bins=request.max_bins)
    columns, edges = zip(*map(agree, found.columns, naming.names, request.is_forced), strict=True)
    target_name = request.target if isinstance(request.target, str) else "y"
    target: Target = Number(target_name, "number")
    factors = None
    if found.class_rows is not None:
        target, codes = learner.kind.learn(found.class_rows.index.to_series(name=target_name))
        if learner.class_weight is not None:
            counts = np.bincount(codes, found.class_rows)
            factors = class_factors(learner.class_weight, counts, target)
    return parts.Agreement(request, naming.schema(columns), list(edges), target, factors)
