"""Random forests, with scikit-learn's arguments."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np
from scipy import sparse
from sklearn.base import clone

from whytree._estimators.cart import DecisionTreeClassifier
from whytree._estimators.ensemble_estimator import EnsembleClassifier, EnsembleEstimator
from whytree._estimators.table_estimator import TableRegressor
from whytree._growth.ensembles.forest import Forest
from whytree._model.design import PLAIN
from whytree._model.ensemble import Ensemble
from whytree._model.widening import with_unused_values
from whytree._runtime.arrays import Array
from whytree._wording.docstrings import documented_like


class _Forest(EnsembleEstimator):
    _learner_class = Forest
    _takes_several = True
    _not_pickled = (*EnsembleEstimator._not_pickled, "_draw")
    _out_of_bag: ClassVar[tuple[str, slice | int]]  # the attribute, and the outputs that it holds

    warm_start: bool

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Grow the trees.

        Returns
        -------
        self
        """
        learner, earlier = self._learner(), None
        if self.warm_start and self.__sklearn_is_fitted__():
            learner.check()
            earlier = replace(with_unused_values(self._model, X), learner=learner).with_cut_off(
                None
            )
            given = earlier.unweighed_training_sample(
                X, y, PLAIN if sample_weight is None else sample_weight
            )
        else:
            given = learner.prepare(X, y, sample_weight)
        sample = learner.weigh(given)
        with self._progress():
            self._adopt_grown(learner.grow(sample, earlier).profiled(sample), given)
        self._draw = learner.row_drawer(sample)
        return self

    def decision_path(self, X: Any) -> tuple[sparse.csr_matrix, Array]:
        """Find the nodes that each row passes through.

        Returns
        -------
        tuple
            The trees' sparse matrices side by side; and where each starts, and the last ends.
        """
        matrix = self._fitted().encode(X, keeps_sparse=True)
        paths = [tree.tree_.decision_path(matrix) for tree in self]
        return sparse.hstack(paths, "csr"), np.cumsum([0, *(each.shape[1] for each in paths)])

    @property
    def estimator_(self) -> Any:
        """An unfitted tree with the settings of these."""
        return clone(self[0])

    @property
    def estimators_samples_(self) -> list[Array]:
        """The rows that each tree drew, in order. They are not saved or pickled."""
        draw, model = self._draw, self._model
        draws = (draw(np.random.default_rng([model.seed or 0, n])) for n in range(len(self)))
        return [np.repeat(np.arange(len(times), dtype=np.int32), times) for times in draws]

    def __len__(self) -> int:
        return len(self.estimators_)

    def __getitem__(self, index: int) -> Any:
        return self.estimators_[index]

    def __iter__(self) -> Iterator[Any]:
        return iter(self.estimators_)

    def __bool__(self) -> bool:
        """Or else it would be asked for its length, which it lacks until it is fitted."""
        return True

    @property
    def oob_score_(self) -> float:
        """The score on the training rows, each judged by the trees that did not draw it."""
        if (score := self._fitted().oob_score) is None:
            raise AttributeError("oob_score_ needs oob_score=True, and some rows out of bag.")
        return score

    def _adopt(self, model: Ensemble) -> Self:
        name, outputs = self._out_of_bag
        self.__dict__.pop(name, None)
        if model.out_of_bag is not None:
            found = [each[:, outputs] for each in model.target.split_outputs(model.out_of_bag)]
            is_ragged = len({each.shape for each in found}) > 1
            several = found if is_ragged else np.stack(found, axis=-1)
            setattr(self, name, several if model.target.is_several else found[0])
        return super()._adopt(model)


@documented_like(DecisionTreeClassifier)
class RandomForestClassifier(_Forest, EnsembleClassifier):
    """A random forest: the mean probabilities of CART trees, each grown on a resample of the rows.

    The arguments and defaults are scikit-learn's. The table is sorted or binned once for all trees.

    Parameters
    ----------
    n_estimators : int
        The number of trees.
    bootstrap : bool
        Whether each tree draws its rows with replacement. A row's chance follows its weight, with
        any class weight, and each draw counts once.
    max_samples : int, float or None
        How many rows, or what share of them, each tree draws. None means as many as there are.
    oob_score : bool or callable
        Whether to score each row by the trees that did not draw it. A callable is the `metric(y,
        predicted)` to use in place of accuracy or R². For classes it gets their numbers.
    class_weight : dict, {"balanced", "balanced_subsample"} or None
        The weight of each class. "balanced_subsample" balances each tree's own draw.
    splitter : {"best", "random"}
        "random" gives extremely randomised trees, which usually go with `bootstrap=False`.
    warm_start : bool
        Whether `fit` keeps the existing trees and adds more. The rows may differ, but must hold no
        new category or class.

    Attributes
    ----------
    estimators_ : list
        The trees, each an ordinary fitted estimator. Their row counts are of distinct rows.
    oob_score_ : float
        With `oob_score`: the out-of-bag score.
    oob_decision_function_ : ndarray
        With `oob_score`: each row's out-of-bag probabilities. They are NaN if every tree drew it.

    Examples
    --------
    >>> import whytree
    >>> X, y = {"sky": ["sun", "rain"] * 10}, ["go", "stay"] * 10
    >>> forest = whytree.RandomForestClassifier(random_state=0).fit(X, y)
    >>> forest.predict({"sky": "sun"}).tolist(), len(forest.estimators_)
    (['go'], 100)
    """

    __module__ = "whytree"
    _out_of_bag = "oob_decision_function_", slice(None)

    def __init__(
        self,
        n_estimators: int = 100,
        *,
        criterion: str = "gini",
        max_depth: int | None = None,
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        min_weight_fraction_leaf: float = 0.0,
        max_features: Any = "sqrt",
        max_leaf_nodes: int | None = None,
        min_impurity_decrease: float = 0.0,
        bootstrap: bool = True,
        oob_score: bool | Callable[..., float] = False,
        n_jobs: int | None = None,
        random_state: Any = None,
        verbose: int = 0,
        class_weight: Any = None,
        ccp_alpha: float = 0.0,
        max_samples: float | None = None,
        monotonic_cst: Any = None,
        categorical_features: Any = "from_dtype",
        max_bins: int | None = None,
        splitter: str = "best",
        warm_start: bool = False,
    ) -> None:
        self._keep(locals())


@documented_like(RandomForestClassifier)
class RandomForestRegressor(TableRegressor[Ensemble], _Forest):
    """A random forest of regression trees, which predicts their mean.

    Parameters
    ----------
    criterion : {"squared_error", "absolute_error", "poisson"}
        As in `DecisionTreeRegressor`.

    Attributes
    ----------
    estimators_ : list
        The trees, each an ordinary fitted estimator.
    oob_score_ : float
        With `oob_score`: the out-of-bag score.
    oob_prediction_ : ndarray
        With `oob_score`: each row's out-of-bag prediction. It is NaN if every tree drew the row.

    Examples
    --------
    >>> import whytree
    >>> X, y = {"sky": ["sun", "rain"] * 10}, [10, 4] * 10
    >>> whytree.RandomForestRegressor(random_state=0).fit(X, y).predict({"sky": "sun"}).tolist()
    [10.0]
    """

    __module__ = "whytree"
    _out_of_bag = "oob_prediction_", 0

    def __init__(
        self,
        n_estimators: int = 100,
        *,
        criterion: str = "squared_error",
        max_depth: int | None = None,
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        min_weight_fraction_leaf: float = 0.0,
        max_features: Any = 1.0,
        max_leaf_nodes: int | None = None,
        min_impurity_decrease: float = 0.0,
        bootstrap: bool = True,
        oob_score: bool | Callable[..., float] = False,
        n_jobs: int | None = None,
        random_state: Any = None,
        verbose: int = 0,
        ccp_alpha: float = 0.0,
        max_samples: float | None = None,
        monotonic_cst: Any = None,
        categorical_features: Any = "from_dtype",
        max_bins: int | None = None,
        splitter: str = "best",
        warm_start: bool = False,
    ) -> None:
        self._keep(locals())
