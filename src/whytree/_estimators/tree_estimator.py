"""What every single-tree estimator shares."""

from typing import Any, ClassVar, Self

import numpy as np
from scipy import sparse
from sklearn.utils import Bunch
from sklearn.utils.metadata_routing import UNUSED

import whytree
from whytree._estimators.table_estimator import TableClassifier, TableEstimator
from whytree._growth.fitting import fit_tree
from whytree._model.prefix import OPEN, Prefix
from whytree._model.tree_model import TreeModel
from whytree._model.view import TreeView
from whytree._pruning.cost_complexity import pruning_path
from whytree._runtime.arrays import Array


class TreeEstimator(TableEstimator[TreeModel]):
    # Scikit-learn reads these, and does not offer to route `check_input` through a pipeline.
    __metadata_request__fit: ClassVar = {"check_input": UNUSED}
    __metadata_request__predict: ClassVar = {"check_input": UNUSED}

    _top = OPEN  # set through `_under`, for the first splits that `whytree.fit` is given

    def _under(self, top: Prefix) -> Self:
        """Have every fit begin with these splits."""
        if top is not OPEN:
            self._top = top
        return self

    def _learner(self, **changes: Any) -> Any:
        learner = super()._learner(**changes)
        learner.top = self._top
        return learner

    def __sklearn_clone__(self) -> Self:
        return super().__sklearn_clone__()._under(self._top)

    def fit(self, X: Any, y: Any, sample_weight: Any = None, check_input: bool = True) -> Self:
        """Grow the tree.

        Returns
        -------
        self
        """
        learner = self._learner()
        sample = learner.prepare(X, y, sample_weight)
        return self._adopt_grown(fit_tree(learner, sample), sample)

    def predict(self, X: Any, check_input: bool = True) -> Array:
        """Predict each row's number, or its class by any cut-off.

        Of tied classes, the first wins.

        Returns
        -------
        ndarray
        """
        return self._over_rows(X, self._fitted().predict)

    def apply(self, X: Any, check_input: bool = True) -> Array:
        """Find each row's leaf. A row that is spread over several gets the one with most of it.

        Returns
        -------
        ndarray of int
        """
        return self._over_rows(X, lambda matrix: self._model.router.leaves(matrix)[0])

    def decision_path(self, X: Any, check_input: bool = True) -> sparse.csr_matrix:
        """Find the nodes that each row passes through.

        Returns
        -------
        sparse matrix of shape (rows, nodes)
        """
        model = self._fitted()
        visits = model.router.visits(model.encode(X, keeps_sparse=True))
        return sparse.csr_matrix(visits > 0, dtype=np.int64)

    def cost_complexity_pruning_path(self, X: Any, y: Any, sample_weight: Any = None) -> Bunch:
        """Grow a tree, and find the values of `ccp_alpha` at which it loses leaves.

        Returns
        -------
        Bunch
            The distinct `ccp_alphas`, and the tree's `impurities` at each.
        """
        learner = self._learner(ccp_alpha=0.0)
        unpruned = learner.grow(learner.weigh(learner.prepare(X, y, sample_weight)))
        alphas, impurities = pruning_path(learner.priced(unpruned))
        return Bunch(ccp_alphas=alphas, impurities=impurities)

    def get_depth(self) -> int:
        """Give the depth of the deepest leaf.

        Returns
        -------
        int
        """
        return self._fitted().tree.depth

    def get_n_leaves(self) -> int:
        """Count the leaves, without those for "any other value".

        Returns
        -------
        int
        """
        return self._fitted().tree.n_leaves

    @property
    def tree_(self) -> TreeView:
        return self._fitted().view

    @property
    def pruning_steps_(self) -> Any:
        """Each decision of `prune`, if that made this tree."""
        if (steps := self._fitted().pruning_steps) is None:
            raise AttributeError("Only a tree that was made by prune has pruning_steps_.")
        return steps

    def _repr_mimebundle_(self, **options: Any) -> dict[str, str]:
        """In a notebook, a fitted tree shows its picture."""
        if not self.__sklearn_is_fitted__():
            return super()._repr_mimebundle_(**options)
        svg = whytree.draw(self)._repr_svg_()  # the one call up through the layers
        return {"text/plain": repr(self), "image/svg+xml": svg, "text/html": svg}


class TreeClassifier(TableClassifier[TreeModel], TreeEstimator):
    __metadata_request__predict_proba: ClassVar = {"check_input": UNUSED}

    def predict_proba(self, X: Any, check_input: bool = True) -> Any:
        """Predict each class's probability.

        Returns
        -------
        ndarray of shape (rows, classes)
            In the order of `classes_`. For several targets, a list of those.
        """
        return self._by_target(self._over_rows(X, self._fitted().outputs))
