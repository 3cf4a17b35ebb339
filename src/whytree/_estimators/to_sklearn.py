"""Handing a model to tools that take only scikit-learn's own classes.

Filling a scikit-learn tree takes its private state, which is touched nowhere else.
"""

from collections.abc import Mapping
from decimal import Decimal
from functools import partial
from typing import TYPE_CHECKING, Any, cast

import numpy as np
from sklearn.base import is_classifier

from whytree._estimators.unwrap import model_of
from whytree._model.model import Model
from whytree._model.targets.classes.target import Classes
from whytree._model.targets.number.target import Number
from whytree._model.tree_model import TreeModel
from whytree._runtime import arguments
from whytree._runtime.arrays import Array
from whytree._wording.docstrings import documented
from whytree._wording.findings import WhytreeError, warn
from whytree._wording.phrases import Message

if TYPE_CHECKING:
    from whytree._model.ensemble import Ensemble

_UNKNOWN_DRAWS = "estimators_samples_, as the rows that whytree drew for each tree are not known"
_LEAF, _UNDEFINED = -1, -2
_MOST_TYPED_DIGITS = 13  # a threshold with more comes from measured floats, which seldom tie


@documented
def to_sklearn(model: Any, X: Any = None) -> Any:
    """Convert a tree or a forest to scikit-learn's own class, for tools such as dtreeviz.

    It refuses what those classes cannot carry: categories, dates, multiway splits, missing values
    that are spread, a cut-off, a class that was set by hand, and boosting.

    Parameters
    ----------
    X : table or None
        Scikit-learn casts its input to float32, which can move a row across a threshold. A warning
        counts the rows of X that move or, without X, names the columns at risk.

    Returns
    -------
    scikit-learn estimator
        It has the same splits and predictions.

    Notes
    -----
    A forest keeps its out-of-bag figures. Its `estimators_samples_` holds the rows that were drawn,
    numbered without those of weight 0. That raises AttributeError if rows were drawn by weights, if
    the model was saved without an int as `random_state`, or once the converted forest is pickled.

    Examples
    --------
    >>> import whytree
    >>> tree = whytree.DecisionTreeClassifier().fit([[1.0], [2.0]], ["a", "b"])
    >>> whytree.to_sklearn(tree).predict([[2.0]]).tolist()
    ['b']
    """
    fitted = model_of(model)
    _refuse_what_it_cannot_carry(fitted)
    _warn_of_float32(fitted, X)
    return _tree(fitted) if isinstance(fitted, TreeModel) else _forest(cast("Ensemble", fitted))


def _tree(model: TreeModel) -> Any:
    import sklearn.tree

    tree = _like(getattr(sklearn.tree, model.target.estimators["cart"]), model)
    tree.max_features_ = arguments.column_count(tree.max_features, len(model.schema))
    tree.tree_ = _filled(model)
    return tree


def _forest(model: "Ensemble") -> Any:
    import sklearn.ensemble

    trees = list(map(_tree, model.members()))
    forest = _like(getattr(sklearn.ensemble, model.target.estimators["forest"]), model)
    for each in trees:  # as a forest hands its trees arrays, and the numbers of the classes
        vars(each).pop("feature_names_in_", None)
        if is_classifier(forest):
            each.classes_ = np.arange(model.target.n_outputs, dtype=np.float64)
    forest.estimators_, forest.estimator_ = trees, type(trees[0])()

    first, counts = model.trees[0], (sum(each.rows) for each in model.profiles.values())
    forest._n_samples, forest._sample_weight = next(counts, int(first.rows[0])), None
    forest._n_samples_bootstrap = round(float(first.weight[0])) if forest.bootstrap else None
    if forest.bootstrap:
        forest._get_estimators_indices = _Draws(forest, model)
    if model.oob_score is not None:
        forest.oob_score_ = model.oob_score
    if model.out_of_bag is not None and is_classifier(forest):
        forest.oob_decision_function_ = model.out_of_bag.copy()
    elif model.out_of_bag is not None:
        forest.oob_prediction_ = model.out_of_bag[:, 0].copy()
    return forest.set_params(n_estimators=len(trees))


class _Draws:
    """Gives `estimators_samples_` the rows that were really drawn, where it would draw others."""

    def __init__(self, forest: Any, model: "Ensemble") -> None:
        self.forest, self.model, self.first = forest, model, forest.estimators_[0]

    def __call__(self) -> Any:
        forest, model = self.forest, self.model
        if forest.estimators_[0] is not self.first:  # scikit-learn has fitted it anew
            return type(forest)._get_estimators_indices(forest)
        unknown = AttributeError(f"The forest has no {_UNKNOWN_DRAWS}.")
        if model.seed is None and not arguments.is_whole(forest.random_state):  # it was not saved
            raise unknown
        seed = arguments.seed(forest.random_state) if model.seed is None else model.seed
        n_rows, n_draws = forest._n_samples, forest._n_samples_bootstrap
        draws = [
            np.random.default_rng([seed, number]).integers(n_rows, size=n_draws)
            for number in range(len(model.trees))
        ]
        sizes = [each.tree_.n_node_samples[0] for each in forest.estimators_]
        if [len(np.unique(rows)) for rows in draws] != sizes:  # they were drawn by weights
            raise unknown
        return draws

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle must open without whytree, so in one this only raises an AttributeError."""
        return partial, (getattr, None, _UNKNOWN_DRAWS)


def _refuse_what_it_cannot_carry(model: Model) -> None:
    other = [column.name for column in model.schema if column.kind != "number"]
    problems = {
        Message("boosting, which it keeps in other classes"): model.learner.is_boosted,
        Message("this kind of target"): model.target.task not in (Classes.task, Number.task),
        Message("splits with more than two branches"): not all(
            t.is_binary for t in model.all_trees
        ),
        Message("columns that are not numbers: {columns:some}", columns=other): other,
        Message("missing values that go down every branch"): any(
            t.spreads_blanks for t in model.all_trees
        ),
        Message("a cut-off"): model.target.cut_off,
        Message("a class that was set by hand"): model.target.categories
        and model.all_trees[0].decided,
    }
    if problem := next((text for text, applies in problems.items() if applies), None):
        raise WhytreeError(
            "not_for_sklearn",
            "Scikit-learn's trees cannot carry {problem}. Use export_onnx or export_python.",
            problem=problem,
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
            is_moved, is_affected = is_moved | crosses, bool(crosses.any())
        names += [model.schema[at].name] * bool(is_affected)
    if names and matrix is None:
        warn(
            "float32_too_coarse",
            "Float32 is too coarse for some cuts of {columns:some}, so rows may move.",
            columns=names,
        )
    elif names:
        warn(
            "float32_too_coarse",
            "Float32 moves {n:,} of these rows across a cut of {columns:some}.",
            n=int(is_moved.sum()),
            columns=names,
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
    if shared.get("criterion") == "errors":
        del shared["criterion"]
    if isinstance(by_name := shared.get("monotonic_cst"), Mapping):
        signs = {model.schema.position(name): sign for name, sign in by_name.items()}
        shared["monotonic_cst"] = [signs.get(at, 0) for at in range(len(model.schema))]
    estimator.set_params(**shared)
    estimator.n_features_in_, estimator.n_outputs_ = len(model.schema), 1
    estimator.is_categorical_ = estimator._categorical_encoder = estimator._preprocessor = None
    estimator._categorical_counts = None
    if model.schema.is_named:
        estimator.feature_names_in_ = np.array(model.schema.names, object)
    if isinstance(model.target, Classes):
        estimator.classes_, estimator.n_classes_ = model.target.classes, model.target.n_outputs
    return estimator


def _filled(model: TreeModel) -> Any:
    tree, filled = model.tree, _empty(len(model.schema), model.target.n_outputs)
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


def _empty(n_columns: int, width: int) -> Any:
    from sklearn.tree._tree import Tree as Theirs

    shape = n_columns, np.array([width], np.intp), 1
    try:
        return Theirs(*shape)
    except TypeError:  # from the version that takes categories, which has a count for each column
        return Theirs(*shape, np.full(n_columns, -1, np.intp))
