"""ID3 and C4.5."""

from dataclasses import replace
from typing import Any, ClassVar

import numpy as np

from whytree._estimators.base import TreeClassifier
from whytree._growth.criteria import ENTROPY, TIE, VARIANCE
from whytree._growth.multiway.grower import MultiwayOptions, grow_multiway
from whytree._growth.node_search import NodeScores, score_multiway_node
from whytree._growth.sample import Sample, check_room
from whytree._model.counting import count_rows
from whytree._model.target import Target
from whytree._model.tree import Tree
from whytree._pruning.error_based import J48_EPSILON
from whytree._runtime import arguments
from whytree._runtime.arrays import Array
from whytree._table.names import some_of
from whytree._words import notify

_FEW_VALUES = 10
_BY_HAND_CASES = 100
_FEWEST_CASES = 4  # that J48 splits


def _at_least(cases: float, sample: Sample | None) -> float:
    """The weight that counts as so many cases.

    In a table small enough to work by hand, a part of a case counts as a whole one, as textbooks
    split nodes of 1.5 cases. In a large table, that would grow several leaves for every row.
    """
    is_small = sample is None or sample.weights.sum() < _BY_HAND_CASES
    return cases - 1 + J48_EPSILON if is_small else cases - J48_EPSILON


def _as_cases(sample: Sample) -> Sample:
    """Weights that are too small to be counts of cases are shares, as AdaBoost passes them."""
    total, n_rows = sample.weights.sum(), sample.n_rows
    if total >= min(_FEWEST_CASES, n_rows):
        return sample
    return replace(sample, weights=sample.weights / total * n_rows)


class _Multiway(TreeClassifier):
    def _size_limits(self, sample: Sample | None) -> tuple[float, float, float]:
        """The greatest depth, and the least weight of a node that is split and of any branch."""
        cases = float(sample.weights.sum()) if sample else 1.0
        node = arguments.size("min_samples_split", self.min_samples_split, 2, cases)
        leaf = arguments.size("min_samples_leaf", self.min_samples_leaf, 1, cases)
        share = arguments.number("min_weight_fraction_leaf", self.min_weight_fraction_leaf, 0, 0.5)
        return (
            arguments.limit("max_depth", self.max_depth),
            _at_least(node, sample),
            max(_at_least(leaf, sample) if leaf > 1 else 0.0, share * cases * (1 - TIE)),
        )

    def _weigh(self, sample: Sample, target: Target) -> Sample:
        return _as_cases(super()._weigh(_as_cases(sample), target))

    def _grow(self, sample: Sample) -> Tree:
        options = self._options(sample)
        n_branches = max(2.0, float(sample.schema.n_categories.max()))
        by_rows = sample.n_rows / max(1, options.every_branch)
        most_leaves = min(by_rows, n_branches ** min(options.max_depth, 32))
        # Each leaf can bring a split and a leaf for any other value, and blanks bring more.
        check_room(4 * most_leaves, sample.n_classes)
        return grow_multiway(sample, options)

    def _count(self, tree: Tree, sample: Sample) -> Tree:
        present = np.flatnonzero(sample.weights)
        return count_rows(tree, sample.matrix[present], sample.target[present])

    def _score_node(
        self, sample: Sample, shares: Array, depth: int, only: int | None = None
    ) -> NodeScores:
        return score_multiway_node(sample, self._options(sample), shares, depth)


class ID3Classifier(_Multiway):
    """Quinlan's ID3: information gain, and a branch for each category.

    Numbers are cut at midpoints. A row with a blank goes down every branch in proportion.

    Parameters
    ----------
    criterion : "entropy" or "gini"
        With "gini", this is the multiway "CART" of many tutorials.
    min_gain : float
        A split needs a gain above this.

    The other arguments are those of `DecisionTreeClassifier`, but a weight counts as cases.
    """

    __module__ = "whytree"

    def __init__(
        self,
        *,
        criterion: str = "entropy",
        min_gain: float = 0.0,
        max_depth: int | None = None,
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        min_weight_fraction_leaf: float = 0.0,
        class_weight: Any = None,
        ccp_alpha: float = 0.0,
        categorical_features: Any = "from_dtype",
    ) -> None:
        self.criterion = criterion
        self.min_gain = min_gain
        self.max_depth = max_depth
        self.min_samples_split = min_samples_split
        self.min_samples_leaf = min_samples_leaf
        self.min_weight_fraction_leaf = min_weight_fraction_leaf
        self.class_weight = class_weight
        self.ccp_alpha = ccp_alpha
        self.categorical_features = categorical_features

    def _options(self, sample: Sample | None) -> MultiwayOptions:
        arguments.one_of("criterion", self.criterion, ("entropy", "gini"))
        max_depth, node_weight, branch_weight = self._size_limits(sample)
        return MultiwayOptions(
            criterion=ENTROPY if self.criterion == "entropy" else VARIANCE,
            by_ratio=False,
            j48=False,
            max_depth=max_depth,
            min_node_weight=node_weight,
            two_branches=_at_least(1, sample),
            every_branch=branch_weight,
            min_gain=arguments.number("min_gain", self.min_gain),
        )

    def _prepare(self, X: Any, y: Any, sample_weight: Any) -> tuple[Sample, Target]:
        sample, target = super()._prepare(X, y, sample_weight)
        if isinstance(self.categorical_features, str) and (codes := _code_columns(sample)):
            notify(
                "These columns hold a few whole numbers, and are cut as quantities: {names}. "
                'If they are codes for categories, pass categorical_features="all" or their names '
                "(--categorical on the command line).",
                names=some_of(codes),
            )
        return sample, target


def _code_columns(sample: Sample) -> list[str]:
    found = []
    for index in np.flatnonzero(sample.schema.is_kind("number")).tolist():
        values = sample.matrix[:, index]
        if len(np.unique(values[:200])) > _FEW_VALUES + 1:  # spares most columns a full sort
            continue
        values = values[~np.isnan(values)]
        distinct = np.unique(values)
        is_few = 2 <= len(distinct) <= min(_FEW_VALUES, len(values) - 1)
        if is_few and np.array_equal(distinct, np.rint(distinct)):
            found.append(sample.schema[index].name)
    return found


class C45Classifier(_Multiway):
    """Quinlan's C4.5: gain ratio, fractional blanks and error-based pruning.

    Parameters
    ----------
    variant : "j48" or "textbook"
        "j48" grows the tree of Weka's J48. "textbook" leaves out its refinements, and with
        `pruned=False, min_cases=1` grows the tree that a student gets by hand.
    pruned : bool
        Whether to prune by estimated errors.
    confidence : float
        Above 0 and at most 0.5. A smaller value prunes more.
    min_cases : int
        A split needs at least two branches with this many cases.
    subtree_raising : bool
        Whether pruning may replace a node by its largest child.

    The other arguments are those of `DecisionTreeClassifier`, but a weight counts as cases.
    """

    __module__ = "whytree"
    _tuning_grid: ClassVar = {"confidence": [0.01, 0.05, 0.25, 0.5], "min_cases": [2, 5, 20]}
    _prunes_itself = True

    def __init__(
        self,
        *,
        variant: str = "j48",
        pruned: bool = True,
        confidence: float = 0.25,
        min_cases: int = 2,
        subtree_raising: bool = True,
        max_depth: int | None = None,
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        min_weight_fraction_leaf: float = 0.0,
        class_weight: Any = None,
        ccp_alpha: float = 0.0,
        categorical_features: Any = "from_dtype",
    ) -> None:
        self.variant = variant
        self.pruned = pruned
        self.confidence = confidence
        self.min_cases = min_cases
        self.subtree_raising = subtree_raising
        self.max_depth = max_depth
        self.min_samples_split = min_samples_split
        self.min_samples_leaf = min_samples_leaf
        self.min_weight_fraction_leaf = min_weight_fraction_leaf
        self.class_weight = class_weight
        self.ccp_alpha = ccp_alpha
        self.categorical_features = categorical_features

    def _options(self, sample: Sample | None) -> MultiwayOptions:
        arguments.one_of("variant", self.variant, ("j48", "textbook"))
        arguments.one_of("pruned", self.pruned, (True, False))
        arguments.one_of("subtree_raising", self.subtree_raising, (True, False))
        confidence = arguments.number("confidence", self.confidence, low=1e-12, high=0.5)
        cases = arguments.number("min_cases", self.min_cases, low=1)
        max_depth, node_weight, branch_weight = self._size_limits(sample)
        j48 = self.variant == "j48"
        return MultiwayOptions(
            criterion=ENTROPY,
            by_ratio=True,
            j48=j48,
            max_depth=max_depth,
            min_node_weight=max(node_weight, 2 * cases - J48_EPSILON) if j48 else node_weight,
            two_branches=cases - J48_EPSILON if j48 else _at_least(cases, sample),
            every_branch=branch_weight,
            confidence=confidence if self.pruned else None,
            raising=bool(self.subtree_raising),
        )
