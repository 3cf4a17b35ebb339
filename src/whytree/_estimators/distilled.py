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
from whytree._wording.findings import WhytreeError


class _Rivals(NamedTuple):
    teacher: Teacher
    plain: TreeModel  # CART with as many leaves


class _Distilled(TreeEstimator):
    _learner_class = Distilled
    _takes_several = True
    _not_pickled = (*TreeEstimator._not_pickled, "_rivals")

    def fit(self, X: Any, y: Any, sample_weight: Any = None, check_input: bool = True) -> Self:
        """Fit the teacher unless it is fitted, and then the tree."""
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
        """A loaded tree that is given its teacher again can be edited too."""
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
        """On held-out rows: the `fidelity`; the skill of the `tree`, its `teacher` and a plain
        `cart` of its size; and `lead_kept`, the tree's share of the teacher's lead over CART.

        Skill is 1 minus the squared error over that of the training mean.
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


class DistilledTreeClassifier(TreeClassifier, _Distilled):
    """An ordinary small tree that is grown on a teacher's probabilities, and so overfits less.

    The teacher labels the real rows and many that are made up from them. Every count that people
    read is of real rows, with the tree's estimate beside it.

    Parameters
    ----------
    max_leaf_nodes : int or None
    teacher : an estimator, or None
        By default, the mean of two forests and boosting. Anything with `predict_proba` or `predict`
        will do. One that is fitted is used as it is, so the tree explains it; any other is cloned
        and fitted first. The tree takes over its cut-off, if it has one.
    random_state : int, RandomState or None
        Seeds our own teacher and the made-up rows.
    min_samples_leaf : int or float
        The fewest real rows in a leaf.

    The other arguments are those of `DecisionTreeClassifier`.

    Examples
    --------
    >>> rows = [{"sky": "sun"}, {"sky": "rain"}] * 50
    >>> DistilledTreeClassifier().fit(rows, ["go", "stay"] * 50).predict({"sky": "sun"}).tolist()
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


class DistilledTreeRegressor(TableRegressor[TreeModel], _Distilled):
    """`DistilledTreeClassifier` for numbers."""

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
