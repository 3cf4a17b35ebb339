"""Handing a model to tools that take only scikit-learn's own classes.

Filling a scikit-learn tree takes its private state, which is touched nowhere else.
"""

from decimal import Decimal
from typing import Any

import numpy as np

from whytree._estimators.unwrap import model_of
from whytree._model.model import Model, TreeModel
from whytree._model.tree import Tree
from whytree._runtime.arrays import Array
from whytree._table.names import some_of
from whytree._words import notify

_LEAF, _UNDEFINED = -1, -2
_MOST_TYPED_DIGITS = 13  # a threshold with more comes from measured floats, which seldom tie


def to_sklearn(model: Any, X: Any = None) -> Any:
    """A scikit-learn tree or forest with the same splits and predictions.

    Scikit-learn casts its input to float32. A warning tells where that is too coarse for a
    threshold or, given rows X, how many of them it would move.
    """
    import sklearn.ensemble
    import sklearn.tree

    fitted = model_of(model)
    _refuse_what_it_cannot_carry(fitted)
    _warn_of_float32(fitted, X)
    kind = "Classifier" if fitted.target.is_classes else "Regressor"
    trees = []
    for tree in fitted.all_trees:
        trees.append(_like(getattr(sklearn.tree, f"DecisionTree{kind}"), fitted))
        trees[-1].tree_, trees[-1].max_features_ = _filled(tree, fitted), len(fitted.schema)
    if isinstance(fitted, TreeModel):
        return trees[0]
    forest = _like(getattr(sklearn.ensemble, f"RandomForest{kind}"), fitted)
    for each in trees:  # as a forest hands its trees arrays, and the numbers of the classes
        vars(each).pop("feature_names_in_", None)
        if fitted.target.is_classes:
            each.classes_ = np.arange(fitted.target.n_classes, dtype=np.float64)
    forest.estimators_, forest.estimator_ = trees, type(trees[0])()
    return forest.set_params(n_estimators=len(trees))


def _refuse_what_it_cannot_carry(model: Model) -> None:
    other = [column.name for column in model.schema if column.kind != "number"]
    problems = {
        "boosting, which it keeps in other classes": getattr(model, "start", None) is not None,
        f"columns that are not numbers: {some_of(other)}": other,
        "blanks that go down every branch": any(tree.spreads_blanks for tree in model.all_trees),
        "a cut-off": model.target.cut_off,
        "a class that was set by hand": model.target.is_classes and model.all_trees[0].decided,
    }
    if problem := next((text for text, applies in problems.items() if applies), None):
        raise ValueError(
            f"Scikit-learn's trees cannot carry {problem}. Use export_onnx or export_python."
        )


def _single(values: Array) -> Array:
    with np.errstate(over="ignore"):
        return values.astype(np.float32).astype(np.float64)


def _warn_of_float32(model: Model, X: Any) -> None:
    features, thresholds = (
        np.concatenate([getattr(tree, name) for tree in model.all_trees])
        for name in ("feature", "threshold")
    )
    matrix, names = None if X is None else model.encode(X), []
    is_moved = np.zeros(0 if matrix is None else len(matrix), bool)
    for at in np.flatnonzero(model.is_used).tolist():
        cuts = np.unique(thresholds[(features == at) & np.isfinite(thresholds)])
        if matrix is None:
            is_affected = any(map(_is_too_fine, cuts.tolist()))
        else:
            values = matrix[:, at].astype(np.float64)
            crosses = np.searchsorted(cuts, values) != np.searchsorted(
                _single(cuts), _single(values)
            )
            is_moved, is_affected = is_moved | crosses, crosses.any()
        names += [model.schema[at].name] * bool(is_affected)
    if names and matrix is None:
        notify(
            "Float32 is too coarse for some cuts of {names}, so rows may move.",
            names=some_of(names),
        )
    elif names:
        notify(
            "Float32 moves {n:,} of these rows across a cut of {names}.",
            n=int(is_moved.sum()),
            names=some_of(names),
        )


def _is_too_fine(threshold: float) -> bool:
    """A threshold is the short midpoint of two values, so its digits tell how close those are."""
    _, digits, exponent = Decimal(repr(threshold)).normalize().as_tuple()
    spacing = abs(threshold) * 2.0**-23
    is_typed = len(digits) <= _MOST_TYPED_DIGITS or abs(threshold) > 2**24
    return abs(threshold) > 3e38 or (is_typed and spacing >= 5 * 10.0 ** int(exponent))


def _like(kind: Any, model: Model) -> Any:
    """An estimator with the arguments that it shares with the model, and the model's columns."""
    estimator, own = kind(), model.learner.arguments
    shared = {name: own[name] for name in estimator.get_params() if name in own}
    shared.pop("categorical_features", None)
    if hasattr(shared.get("monotonic_cst"), "items") or shared.get("criterion") == "errors":
        shared = {k: v for k, v in shared.items() if k not in ("monotonic_cst", "criterion")}
    estimator.set_params(**shared)
    estimator.n_features_in_, estimator.n_outputs_ = len(model.schema), 1
    estimator.is_categorical_ = estimator._categorical_encoder = estimator._preprocessor = None
    if model.schema.is_named:
        estimator.feature_names_in_ = np.array(model.schema.names, object)
    if model.target.is_classes:
        estimator.classes_, estimator.n_classes_ = model.target.classes, model.target.n_classes
    return estimator


def _filled(tree: Tree, model: Model) -> Any:
    filled = _empty(len(model.schema), max(1, model.target.n_classes))
    state, splits = filled.__getstate__(), np.flatnonzero(~tree.is_leaf)
    nodes = np.zeros(len(tree), state["nodes"].dtype)
    nodes["left_child"] = nodes["right_child"] = _LEAF
    nodes["feature"] = nodes["threshold"] = _UNDEFINED
    nodes["left_child"][splits] = splits + 1
    nodes["right_child"][splits] = splits + 1 + tree.layout.size[splits + 1]
    nodes["feature"][splits] = tree.feature[splits]
    nodes["threshold"][splits] = np.maximum(tree.threshold, _single(tree.threshold))[splits]
    nodes["missing_go_to_left"][splits] = tree.blank_branch[splits] == 0
    nodes["impurity"], nodes["n_node_samples"] = tree.impurity, tree.rows
    nodes["weighted_n_node_samples"] = tree.weight
    values = np.ascontiguousarray(tree.value[:, np.newaxis])
    filled.__setstate__(
        state | {"max_depth": tree.depth, "node_count": len(tree), "nodes": nodes, "values": values}
    )
    return filled


def _empty(n_columns: int, n_classes: int) -> Any:
    from sklearn.tree._tree import Tree as Theirs

    shape = n_columns, np.array([n_classes], np.intp), 1
    try:
        return Theirs(*shape)
    except TypeError:  # from the version that takes categories, which has a count for each column
        return Theirs(*shape, np.full(n_columns, -1, np.intp))
