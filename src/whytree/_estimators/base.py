"""What every single-tree estimator shares. A learner adds its arguments and `_grow`."""

import copy
from abc import abstractmethod
from dataclasses import replace
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from scipy import sparse
from sklearn.utils import Bunch
from sklearn.utils.metadata_routing import UNUSED

import whytree
from whytree._estimators.table_estimator import TableClassifier, TableEstimator, unwrap_any
from whytree._growth.sample import Sample
from whytree._model.model import Model, TreeModel
from whytree._model.target import LeafRule, Target
from whytree._model.tree import Tree
from whytree._model.view import TreeView
from whytree._pruning.cost_complexity import prune_at, pruning_path
from whytree._runtime import arguments
from whytree._runtime.arrays import Array
from whytree._words import Translator

if TYPE_CHECKING:
    from whytree._growth.node_search import NodeScores


class TreeEstimator(TableEstimator[TreeModel]):
    # The leaf sizes and other growth settings that tuning tries, besides depth and alpha.
    _tuning_grid: ClassVar[dict[str, list[Any]]] = {"min_samples_leaf": [1, 5, 20, 50]}
    _prunes_itself: ClassVar[bool] = False  # so that tuning leaves depth and alpha alone
    _alpha_is_a_cut: ClassVar[bool] = True  # else `_grow` itself charges `ccp_alpha` for each leaf
    # Scikit-learn reads these, and does not offer to route `check_input` through a pipeline.
    __metadata_request__fit: ClassVar = {"check_input": UNUSED}
    __metadata_request__predict: ClassVar = {"check_input": UNUSED}

    max_depth: int | None
    min_samples_split: float
    min_samples_leaf: float
    min_weight_fraction_leaf: float
    ccp_alpha: float

    @abstractmethod
    def _grow(self, sample: Sample) -> Tree:
        """Grow the tree as it is before `ccp_alpha`, from a sample that is already weighed."""

    @abstractmethod
    def _score_node(
        self, sample: Sample, shares: Array, depth: int, only: int | None = None
    ) -> "NodeScores":
        """Search the node that holds these `shares` of the sample's rows, as `_grow` does.

        With `only`, the other columns' scores may be left out.
        """

    @property
    def _depth_is_a_cut(self) -> bool:
        """Whether a shallower tree is the top of a deeper one."""
        return not self._prunes_itself

    @property
    def _leaf_rule(self) -> LeafRule:
        return "mean"

    def _priced(self, tree: Tree) -> Tree:
        """The tree with the loss that `ccp_alpha` is measured in as its impurity."""
        return tree

    def _departure(self, node: int, say: Translator) -> str:
        """Why a node may differ from what a plain search of it finds, if a setting explains it."""
        return ""

    def fit(self, X: Any, y: Any, sample_weight: Any = None, check_input: bool = True) -> Self:
        """Grow the tree. X may hold numbers, text, dates and blanks; y may not hold blanks.

        Input is always checked. `check_input`, here and below, is for scikit-learn's sake.
        """
        return self._fit_sample(*self._prepare(X, y, sample_weight))

    def _fit_sample(self, sample: Sample, target: Target) -> Self:
        sample = self._weigh(sample, target)
        tree = prune_at(self._grow(sample), self.ccp_alpha if self._alpha_is_a_cut else 0.0)
        tree = self._count(tree, sample)
        return self._adopt(TreeModel(sample.schema, target, tree))

    def predict(self, X: Any, check_input: bool = True) -> Array:
        """Each row's most likely class (the first of a tie), or the value of its leaf."""
        return self._over_rows(X, self._fitted().predict)

    def apply(self, X: Any, check_input: bool = True) -> Array:
        """Each row's leaf. A row that is spread over several gets its heaviest."""
        return self._over_rows(X, lambda matrix: self._model.router.leaves(matrix)[0])

    def decision_path(self, X: Any, check_input: bool = True) -> sparse.csr_matrix:
        """A sparse [row, node] matrix with a 1 for each node that the row passes through."""
        blocks = [self._model.router.visits(matrix) > 0 for matrix in self._encode_blocks(X)]
        return sparse.csr_matrix(sparse.vstack(blocks), dtype=np.int64)

    def cost_complexity_pruning_path(self, X: Any, y: Any, sample_weight: Any = None) -> Bunch:
        """The distinct `ccp_alphas` at which the tree shrinks, and its `impurities` at each."""
        unpruned = copy.copy(self).set_params(ccp_alpha=0.0).fit(X, y, sample_weight)
        alphas, impurities = pruning_path(self._priced(unpruned._model.tree))
        return Bunch(ccp_alphas=alphas, impurities=impurities)

    def get_depth(self) -> int:
        return self._fitted().tree.depth

    def get_n_leaves(self) -> int:
        """The number of leaves, not counting those for "any other value"."""
        return self._fitted().tree.n_leaves

    @property
    def tree_(self) -> TreeView:
        return self._fitted().view

    def _check_parameters(self) -> None:
        arguments.number("ccp_alpha", self.ccp_alpha)
        super()._check_parameters()

    def _suits(self, model: Model) -> bool:
        return isinstance(model, TreeModel) and super()._suits(model)

    def _adopt(self, model: TreeModel) -> Self:
        target = replace(model.target, leaf_rule=self._leaf_rule)
        return super()._adopt(replace(model, target=target))

    def _count(self, tree: Tree, sample: Sample) -> Tree:
        """Fill in the real row counts of the pruned tree, if the grower could not."""
        return tree

    def _repr_mimebundle_(self, **options: Any) -> dict[str, str]:
        """In a notebook, a fitted tree shows its picture."""
        if not self.__sklearn_is_fitted__():
            return super()._repr_mimebundle_(**options)
        svg = whytree.draw(self)._repr_svg_()
        return {"text/plain": repr(self), "image/svg+xml": svg, "text/html": svg}


class TreeClassifier(TableClassifier[TreeModel], TreeEstimator):
    __metadata_request__predict_proba: ClassVar = {"check_input": UNUSED}

    def predict_proba(self, X: Any, check_input: bool = True) -> Array:
        """Each row's class shares, in the order of `classes_`."""
        return self._over_rows(X, self._fitted().outputs)


class NotOneTreeError(TypeError, ValueError):
    """To a program it is a wrong type, and to the command line a user's mistake."""


def unwrap(model: Any) -> TreeEstimator:
    """The fitted single tree that a user means: the one given, or a search's best."""
    estimator = unwrap_any(model)
    if not isinstance(estimator, TreeEstimator):
        raise NotOneTreeError(
            f"This needs a single tree, but a {type(estimator).__name__} has many. In Python, pass "
            "one of its estimators_, such as model.estimators_[0]; or fit a single tree."
        )
    return estimator
