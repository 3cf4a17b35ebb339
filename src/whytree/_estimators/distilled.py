"""Small trees that are taught by an ensemble, or by any other model."""

from dataclasses import replace
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from whytree._estimators.table_estimator import TableRegressor
from whytree._estimators.tree_estimator import TreeClassifier, TreeEstimator
from whytree._growth.cart import Cart
from whytree._growth.distilled.learner import Distilled
from whytree._growth.distilled.teachers import Teacher
from whytree._growth.fitting import fit_tree
from whytree._model.tree_model import TreeModel
from whytree._runtime.arrays import Array
from whytree._statistics.scores import r2, squared_error_skill
from whytree._wording.docstrings import documented, documented_like
from whytree._wording.findings import WhytreeError


class _Rivals(NamedTuple):
    teacher: Teacher
    plain: TreeModel  # CART with as many leaves


class _Distilled(TreeEstimator):
    _learner_class = Distilled
    _takes_several = True
    _not_pickled = (*TreeEstimator._not_pickled, "_rivals")

    def fit(self, X: Any, y: Any, sample_weight: Any = None, check_input: bool = True) -> Self:
        """Fit the teacher, unless it is fitted already, and then the tree.

        Returns
        -------
        self
        """
        learner = self._learner()
        sample = learner.prepare(X, y, sample_weight).for_many_fits()
        model, transfer_set = fit_tree(learner, sample), learner.transfer_set(learner.weigh(sample))
        real, taught = transfer_set.real, transfer_set.outputs[: len(transfer_set.real.y)]
        scales = real.target.output_scales(real.y, real.weights)
        fidelity = _fidelity(model.outputs(real.matrix) / scales, taught / scales, real.weights)
        self._adopt_grown(replace(model, fidelity=fidelity), sample)
        limits = {
            "max_depth": None,
            "min_samples_leaf": 1,
            "max_leaf_nodes": max(2, model.tree.n_leaves),
        }
        criterion = real.target.criteria[0]
        plain = fit_tree(Cart(learner.name, {"criterion": criterion, **limits}), real)
        self._rivals = _Rivals(transfer_set.teacher, plain)
        return self

    def set_params(self, **params: Any) -> Self:
        """Set arguments. A loaded tree that is given its teacher again can be edited too.

        Parameters
        ----------
        **params : dict
            The new values.

        Returns
        -------
        self
        """
        if (
            "teacher" in params
            and self.__sklearn_is_fitted__()
            and self._model.learner.lacks_teacher
        ):
            learner = self._model.learner.with_arguments(teacher=params["teacher"])
            self._model = replace(self._model, learner=learner)
        return super().set_params(**params)

    @property
    def fidelity_(self) -> float:
        """The share of the variance in the teacher's outputs that the tree keeps, in training."""
        if (fidelity := self._fitted().fidelity) is None:
            raise AttributeError("A tree that was pruned or tuned afterwards has no fidelity_.")
        return fidelity

    def compare_with_teacher(self, X: Any, y: Any, sample_weight: Any = None) -> pd.Series:
        """Compare the tree with its teacher and with plain CART, on held-out rows.

        Returns
        -------
        Series
            The `fidelity` to the teacher; the skill of the `tree`, its `teacher` and a `cart` of
            its size; and `lead_kept`, the tree's share of the teacher's lead over CART. Skill is 1
            minus the squared error over that of the training mean.
        """
        model = self._fitted()
        if not hasattr(self, "_rivals"):
            raise WhytreeError(
                "teacher_not_saved",
                "The teacher is not saved or pickled with the tree. Fit it again.",
            )
        sample, (teacher, plain) = model.sample(X, y, sample_weight), self._rivals
        truths, weights = model.target.as_outputs(sample.y), sample.design.relative_weights
        outputs = {
            "tree": model.outputs(sample.matrix),
            "teacher": teacher.outputs(sample.matrix, model.table(X)),
            "cart": plain.outputs(sample.matrix),
        }
        skills = {
            name: squared_error_skill(truths, each, plain.tree.value[0], weights)
            for name, each in outputs.items()
        }
        lead = skills["teacher"] - skills["cart"]
        kept = (skills["tree"] - skills["cart"]) / lead if lead > 0 else np.nan
        fidelity = _fidelity(outputs["tree"], outputs["teacher"], weights)
        return pd.Series({"fidelity": fidelity, **skills, "lead_kept": kept})


def _fidelity(outputs: Array, taught: Array, weights: Array | None) -> float:
    scale, usual = abs(taught).max() or 1.0, np.average(taught, 0, weights)
    error, spread = (
        np.average(np.sum((each / scale) ** 2, axis=1), weights=weights).round(24)
        for each in (outputs - taught, taught - usual)
    )
    return float(r2(error, spread, 2))


@documented
class DistilledTreeClassifier(TreeClassifier, _Distilled):
    """A small tree that is grown on the predictions of a larger model, its teacher.

    A greedy tree chooses its lower splits on few rows, and so fits noise. The teacher's predictions
    are steadier. The result is an ordinary tree, for rules, pictures and exports. Its counts, rates
    and gains are those of the real rows, with its own estimate beside them.

    Parameters
    ----------
    max_leaf_nodes : int or None
        The most leaves.
    teacher : estimator or None
        Anything with `predict_proba` or `predict`, which gets rows with the names and types of X. A
        fitted one is used as it is, so that the tree explains it. Any other is cloned and fitted.
        The tree takes over its cut-off, such as that of a `FixedThresholdClassifier`. None uses the
        built-in teacher.
    min_samples_leaf : int or float
        The fewest real rows in a leaf. A float is a share of all rows.

    Attributes
    ----------
    fidelity_ : float
        The R² of the tree's outputs against the teacher's, on the training rows.

    Notes
    -----
    The built-in teacher is the mean of a forest, extremely randomised trees and, for up to 10
    classes, boosting. It learns from at most 200,000 rows. It labels the real rows and up to 15,000
    synthetic ones. Each of those is a real row with some cells taken from a near neighbour, so
    every value is real and related columns stay related. The real rows keep at least 40% of the
    weight.

    CART then grows on the teacher's outputs, by entropy for classes, with `merge_categories`. A
    split with too few real rows on one side is removed. A leaf's estimate is the teacher's mean
    there. With the built-in teacher, it moves towards the leaf's own rate as the leaf grows, and is
    halfway at 300 rows. With your own teacher it does not, and the importances are shares of the
    variance in the estimates, so they describe that teacher. With several numeric targets, each is
    first divided by its standard deviation.

    The teacher is not saved. After `load`, your own reads "not saved", and the tree can be fitted
    or edited again only after `set_params(teacher=...)`.

    Examples
    --------
    >>> import whytree
    >>> X, y = {"sky": ["sun", "rain"] * 50}, ["go", "stay"] * 50
    >>> tree = whytree.DistilledTreeClassifier().fit(X, y)
    >>> tree.predict({"sky": "sun"}).tolist()
    ['go']
    """

    __module__ = "whytree"

    def __init__(
        self,
        max_leaf_nodes: int | None = 16,
        teacher: Any = None,
        random_state: Any = 0,
        *,
        max_depth: int | None = None,
        min_samples_leaf: float = 1,
        ccp_alpha: float = 0.0,
        class_weight: Any = None,
        categorical_features: Any = "from_dtype",
        n_jobs: int | None = None,
        monotonic_cst: Any = None,
    ) -> None:
        self._keep(locals())


@documented_like(DistilledTreeClassifier)
class DistilledTreeRegressor(TableRegressor[TreeModel], _Distilled):
    """A small regression tree that is grown on a teacher's predictions.

    See `DistilledTreeClassifier` for the method.

    Attributes
    ----------
    fidelity_ : float
        The R² of the tree's outputs against the teacher's, on the training rows.

    Examples
    --------
    >>> import whytree
    >>> tree = whytree.DistilledTreeRegressor().fit({"sky": ["sun", "rain"] * 50}, [10, 4] * 50)
    >>> tree.predict({"sky": "sun"}).round().tolist()
    [10.0]
    """

    __module__ = "whytree"

    def __init__(
        self,
        max_leaf_nodes: int | None = 16,
        teacher: Any = None,
        random_state: Any = 0,
        *,
        max_depth: int | None = None,
        min_samples_leaf: float = 1,
        ccp_alpha: float = 0.0,
        categorical_features: Any = "from_dtype",
        n_jobs: int | None = None,
        monotonic_cst: Any = None,
    ) -> None:
        self._keep(locals())
