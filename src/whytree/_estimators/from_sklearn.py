"""Turning a fitted scikit-learn tree into a whytree model."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import is_classifier
from sklearn.utils.validation import check_is_fitted

from whytree._estimators.cart import DecisionTreeClassifier, DecisionTreeRegressor
from whytree._model.builder import build_tree
from whytree._model.cut_off import CLASS_TIE
from whytree._model.targets.classes.target import Classes
from whytree._model.targets.number.target import Number
from whytree._model.targets.target import Target
from whytree._model.tree import Tree
from whytree._model.tree_model import TreeModel
from whytree._runtime.arrays import Array
from whytree._table.identity import Plain, plain
from whytree._table.schema import Column, Schema
from whytree._wording.docstrings import documented
from whytree._wording.findings import WhytreeError, warn

_BY_BITSET = 1  # the `split_kind` of a split that lists the categories of its left side


@documented
def from_sklearn(tree: Any, X: Any = None, y: Any = None) -> Any:
    """Convert a fitted scikit-learn tree, so that it has whytree's rules, pictures and exports.

    Scikit-learn casts its input to float32, so each threshold moves to where that cast changes the
    answer. Categorical splits are converted too, but those of `splitter="random"` are refused.

    Parameters
    ----------
    tree : scikit-learn DecisionTreeClassifier or DecisionTreeRegressor
        The fitted tree.
    X : table or None
        Its training rows. Pass them if it had sample weights, so that counts are of real rows.
    y : array-like or None
        Their target.

    Returns
    -------
    estimator
        A whytree tree with the same predictions.

    Examples
    --------
    >>> import whytree
    >>> import sklearn.tree
    >>> theirs = sklearn.tree.DecisionTreeClassifier().fit([[1.0], [2.0]], ["a", "b"])
    >>> whytree.rules(whytree.from_sklearn(theirs))["rule"].tolist()
    ['feature_0 <= 1.5000000596046448', 'feature_0 > 1.5000000596046448']
    """
    from sklearn.tree import BaseDecisionTree

    source = getattr(tree, "best_estimator_", tree)
    if not isinstance(source, BaseDecisionTree):
        raise TypeError(f"Expected a fitted scikit-learn tree, not {type(source).__name__}.")
    check_is_fitted(source)
    if source.n_outputs_ != 1:
        raise WhytreeError(
            "several_targets",
            "from_sklearn takes a tree of one output. Fit a whytree tree on all the outputs.",
        )

    names = getattr(source, "feature_names_in_", None)
    categories = _categories(source)
    estimator: Any = DecisionTreeRegressor()
    target: Target = Number("y", "number")
    if is_classifier(source):
        estimator = DecisionTreeClassifier()
        target, _ = Classes.learn(pd.Series(source.classes_))
    saw_blank = _saw_blank(source.tree_)
    with_blanks = set(source.tree_.feature[saw_blank].tolist())
    columns = tuple(
        Column(
            f"feature_{i}" if names is None else names[i],
            "category" if i in categories else "number",
            categories.get(i, ()),
            i in with_blanks,
        )
        for i in range(source.n_features_in_)
    )
    schema = Schema(columns, names is not None)
    converted = _convert(source.tree_, schema, target, saw_blank)
    settings = {key: getattr(source, key) for key in estimator.get_params() if hasattr(source, key)}
    if settings["criterion"] not in target.criteria:  # a criterion object
        del settings["criterion"]
    learner = estimator.set_params(**settings)._learner()
    model = TreeModel(schema, target, learner, converted)

    if X is not None:
        sample = model.sample(X, y)
        if target.has_unseen(sample.y):
            raise WhytreeError("unknown_class", "y holds a class that the tree does not have.")
        return estimator._adopt(model.count(sample).profiled(sample))
    tally, is_real = (
        _class_rows(converted) if is_classifier(source) else _moments(converted, source)
    )
    if not is_real:
        warn(
            "no_real_rates",
            "This scikit-learn tree does not hold its real rates, so rules will show estimates. "
            "Pass the training rows, from_sklearn(tree, X, y), to count them.",
        )
    return estimator._adopt(replace(model, tree=replace(converted, tally=tally)))


def _categories(source: Any) -> dict[int, tuple[Plain, ...]]:
    """The values of each categorical column, in the order of their codes. Scikit-learn 1.10 began
    to take categories, and keeps them private."""
    if (mask := getattr(source, "is_categorical_", None)) is None:
        return {}
    columns = np.flatnonzero(mask).tolist()
    try:
        encoder, counts = source._categorical_encoder, source.tree_._n_categories
    except AttributeError:
        raise _unreadable() from None
    # A forest's trees have no encoder, and take the codes themselves.
    listed = encoder.categories_ if encoder else [range(counts[at]) for at in columns]
    found = {at: list(values)[: counts[at]] for at, values in zip(columns, listed, strict=True)}
    for at, values in found.items():
        if (
            pd.Series(values, dtype=object).isna().any()
            or len(set(map(plain, values))) < counts[at]
        ):
            raise WhytreeError(
                "ambiguous_category",
                "Column {position} of the tree has None as a category, or one value in two types, "
                "which whytree cannot tell apart. Use NaN for a missing value, and fit again.",
                position=at,
            )
    return {at: tuple(map(plain, values)) for at, values in found.items()}


def _listing(source: Any, nodes: Array, schema: Schema) -> Array:
    """The node, code and branch of each category of these categorical splits."""
    if not len(nodes):
        return np.empty((0, 3), np.int64)
    if not hasattr(source, "_left_cat_bitset") or np.any(source.split_kind[nodes] != _BY_BITSET):
        raise _unreadable()
    counts = schema.n_categories[source.feature[nodes]]
    owner, code = np.repeat(nodes, counts), np.concatenate(list(map(np.arange, counts)))
    return np.column_stack(
        [owner, code, 1 - (source._left_cat_bitset[owner, code // 32] >> code % 32 & 1)]
    )


def _saw_blank(source: Any) -> Array:
    """Without blanks in training, scikit-learn sends them to the child with more rows."""
    left, right = (
        source.n_node_samples[at] for at in (source.children_left, source.children_right)
    )
    is_learnt = (source.threshold == np.inf) | (source.missing_go_to_left == (left <= right))
    return is_learnt & (source.children_left >= 0)


def _convert(source: Any, schema: Schema, target: Target, saw_blank: Array) -> Tree:
    size, splits = source.node_count, np.flatnonzero(source.children_left >= 0)
    left, right = source.children_left[splits], source.children_right[splits]
    parent, feature = np.full((2, size), -1)
    parent[left] = parent[right] = splits
    feature[splits] = source.feature[splits]
    threshold = np.full(size, np.nan)
    by_category = schema.is_kind("category")[feature] & (feature >= 0)
    cuts = splits[~by_category[splits]]
    threshold[cuts] = _before_float32_cast(source.threshold[cuts])
    blank_branch = 1 - source.missing_go_to_left.astype(np.int64)

    value = source.value[:, 0].copy()
    if value.shape[1] > 1:  # where rounding broke a tie for scikit-learn, widen that class's lead
        tied = np.flatnonzero(target.choose(value) != value.argmax(axis=1))
        value[tied, value[tied].argmax(axis=1)] += 2 * CLASS_TIE * value.shape[1]
        value[tied] /= value[tied].sum(axis=1, keepdims=True)
    return build_tree(
        schema,
        _listing(source, np.flatnonzero(by_category), schema),
        parent=parent,
        feature=feature,
        threshold=threshold,
        blank_branch=blank_branch,
        saw_blank=saw_blank,
        unseen_branch=blank_branch * by_category,
        weight=source.weighted_n_node_samples,
        value=value,
        impurity=np.maximum(source.impurity, 0),
        rows=source.n_node_samples,
        tally=value,
    )


def _before_float32_cast(threshold: Array) -> Array:
    """The largest x for which float32(x) <= threshold, which is what scikit-learn tests."""
    below = threshold.astype(np.float32)
    below = np.where(below > threshold, np.nextafter(below, np.float32(-np.inf)), below)
    halfway = below.astype(np.float64) / 2 + np.nextafter(below, np.float32(np.inf)) / np.float64(2)
    return np.where(halfway.astype(np.float32) == below, halfway, np.nextafter(halfway, -np.inf))


def _class_rows(tree: Tree) -> tuple[Array, bool]:
    """Each node's rows by class. Class weights can be undone: they solve a linear system."""
    weighted = tree.value * tree.weight[:, np.newaxis]
    for rows_per_weight in (1.0, np.linalg.lstsq(weighted, tree.rows)[0]):
        counts = weighted * rows_per_weight
        whole = np.rint(counts)
        if abs(counts - whole).max() < 1e-3 and np.array_equal(whole.sum(axis=1), tree.rows):
            return whole, True
    running = np.rint(np.cumsum(tree.value, axis=1) * tree.rows[:, np.newaxis])
    return tree.sum_subtrees(np.diff(running, prepend=0) * tree.is_leaf[:, np.newaxis]), False


def _moments(tree: Tree, source: Any) -> tuple[Array, bool]:
    is_real = (
        source.criterion in ("squared_error", "friedman_mse")
        and source.monotonic_cst is None
        and np.allclose(tree.weight / tree.weight[0], tree.rows / tree.rows[0], rtol=1e-9, atol=0)
    )
    return np.column_stack([tree.value[:, 0], tree.impurity]), is_real


def _unreadable() -> WhytreeError:
    return WhytreeError(
        "unreadable_splits",
        "The tree has categorical splits that whytree cannot read: those of splitter='random', or "
        "of a newer scikit-learn. Fit whytree's own tree on the same table instead.",
    )
