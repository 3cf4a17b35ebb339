"""How a model is grown. `_growth` has a subclass for each algorithm."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self

from whytree._model.design import Design
from whytree._model.limits import Limits
from whytree._model.measures import MEASURES, Measure
from whytree._model.node_scores import Deviation, NodeScores
from whytree._model.prefix import OPEN, Prefix
from whytree._model.sample import Sample, check_row_count
from whytree._model.targets.kinds import kind_of_estimator, refined, widened
from whytree._model.targets.target import Target
from whytree._model.tree import Tree
from whytree._runtime import arguments
from whytree._runtime.arrays import Array
from whytree._table.encoding import learn_schema
from whytree._table.frames import as_table, made_dense

if TYPE_CHECKING:
    from whytree._model.tree_model import TreeModel

# What a model file has in place of a user's teacher, so that ours is never taken for it.
NOT_SAVED = "not saved"


class Learner(ABC):
    """An estimator's arguments as they were at `fit`, which it holds as attributes, unchecked."""

    is_boosted: ClassVar[bool] = False
    is_rule_set: ClassVar[bool] = False
    is_multiway: ClassVar[bool] = False  # with a branch for each category, and one for any other
    spreads_blanks: ClassVar[bool] = False  # down every branch, where others pick a side

    # What an argument is for the estimators that lack it.
    criterion = ""
    min_samples_split: float = 2
    min_weight_fraction_leaf = 0.0
    min_impurity_decrease = 0.0
    max_leaf_nodes: int | None = None
    class_weight: Any = None
    ccp_alpha = 0.0
    shrinkage = 0.0
    n_jobs: int | None = None
    top = OPEN  # the splits with which a single tree must begin

    max_depth: int | None
    min_samples_leaf: float
    categorical_features: Any

    def __init__(self, name: str, given: Mapping[str, Any]) -> None:
        """`name` is the public estimator's."""
        self.name, self.arguments = name, given
        vars(self).update(given)

    @property
    def kind(self) -> type[Target]:
        return kind_of_estimator(self.name)

    @property
    def measure(self) -> Measure:
        return MEASURES[self.criterion]

    @property
    def n_threads(self) -> int:
        return arguments.thread_count(self.n_jobs)

    @property
    def estimated_quantile(self) -> float | None:
        """The one that its models predict; None for a mean or for classes."""
        return 0.5 if self.criterion == "absolute_error" else None

    @property
    def predicts_logs(self) -> bool:
        """Whether the trees add up to the logarithm of the prediction."""
        return self.deviance_power < math.inf

    @property
    def deviance_power(self) -> float:
        """Of boosting's loss, if that is a deviance: from 1 for Poisson's to 2 for the gamma's."""
        return math.inf

    @property
    def estimates_by(self) -> Literal["shrinkage", "teacher"] | None:
        """What keeps a node's estimate from being the plain figure of its rows."""
        return "shrinkage" if self.shrinkage else None

    @property
    def takes_sparse(self) -> bool:
        """Whether it grows on the stored cells alone. For others, the table is made dense."""
        return False

    def with_arguments(self, **changes: Any) -> Self:
        twin = type(self)(self.name, {**self.arguments, **changes})
        twin.top = self.top
        return twin

    def of_part(self, number: int) -> Self:
        """For one of several targets."""
        if not isinstance(self.class_weight, list):
            return self
        return self.with_arguments(class_weight=self.class_weight[number])

    @abstractmethod
    def check(self) -> None:
        """Refuse the arguments that are wrong for any table."""

    def limits(self, total: float) -> Limits:
        """The limits of a tree on so many rows, or cases."""
        return Limits(
            max_depth=arguments.limit("max_depth", self.max_depth),
            max_leaves=arguments.limit("max_leaf_nodes", self.max_leaf_nodes, 2),
            min_split_size=arguments.size("min_samples_split", self.min_samples_split, 2, total),
            min_leaf_size=arguments.size("min_samples_leaf", self.min_samples_leaf, 1, total),
            min_leaf_share=arguments.number(
                "min_weight_fraction_leaf", self.min_weight_fraction_leaf, high=0.5
            ),
            min_gain=arguments.number("min_impurity_decrease", self.min_impurity_decrease),
        )

    def prepare(self, X: Any, y: Any, sample_weight: Any = None) -> Sample:
        """Check the arguments and the input, and learn the columns and the target."""
        self.check()
        table = as_table(X) if self.takes_sparse else made_dense(as_table(X))
        check_row_count(len(table))
        kind = widened(self.kind, y)
        y, design = kind.read(y, len(table)), Design.of(sample_weight, len(table))
        target, encoded = refined(kind, y, design).learn(y, design)
        target.as_estimated_by(self)  # which refuses a learner that does not suit
        schema, matrix = learn_schema(table, self.categorical_features)
        weights = design.row_weights(len(table))
        sample = Sample(schema, target, matrix, encoded, weights, table=table, design=design)
        return target.followed(sample, y)

    def weigh(self, sample: Sample) -> Sample:
        """The sample with the weights that growth uses."""
        return sample.with_class_weights(self.class_weight)


class TreeLearner(Learner):
    # The leaf sizes and other growth settings that tuning tries, besides depth and alpha.
    tuning_grid: ClassVar[dict[str, list[Any]]] = {"min_samples_leaf": [1, 5, 20, 50]}
    prunes_itself: ClassVar[bool] = False  # so that tuning leaves depth and alpha alone
    can_shrink: ClassVar[bool] = False
    alpha_is_a_cut: ClassVar[bool] = True  # else `grow` itself charges `ccp_alpha` for each leaf

    @abstractmethod
    def grow(self, sample: Sample, prefix: Prefix = OPEN) -> Tree:
        """Grow the tree as it is before `ccp_alpha`, from a sample that is already weighed.

        No limit holds back the splits of a `prefix`, but they count towards the depth and the
        leaves, and hand down seeds and monotonic bounds.
        """

    @abstractmethod
    def search_node(
        self, sample: Sample, shares: Array, depth: int, only: int | None = None
    ) -> NodeScores:
        """Search the node that holds these `shares` of the sample's rows, as `grow` does.

        With `only`, the other columns' scores may be left out.
        """

    def check(self) -> None:
        arguments.number("ccp_alpha", self.ccp_alpha)
        self.limits(1)

    @property
    def depth_is_a_cut(self) -> bool:
        """Whether a shallower tree is the top of a deeper one."""
        return not self.prunes_itself and self.max_leaf_nodes is None

    @property
    def is_constrained(self) -> bool:
        """Whether monotonic constraints may hold its estimates back."""
        return False

    @property
    def is_surrogate(self) -> bool:
        """Whether the tree follows a user's own model, whatever the target is."""
        return False

    @property
    def lacks_teacher(self) -> bool:
        """Whether it was loaded without the user's teacher, and so cannot grow."""
        return False

    def finish(self, model: "TreeModel", sample: Sample) -> "TreeModel":
        """The last step of a fit, after any pruning."""
        return model

    def priced(self, tree: Tree) -> Tree:
        """The tree with the loss that `ccp_alpha` is measured in as its impurity."""
        return tree

    def deviation(self, tree: Tree, node: int, n_columns: int) -> Deviation | None:
        return None


class EnsembleLearner(Learner):
    MAX_TREES = 100_000

    n_estimators: int
    random_state: Any

    @property
    @abstractmethod
    def member(self) -> TreeLearner:
        """A single tree's learner with the settings of these trees."""

    @property
    def is_resampled(self) -> bool:
        """Whether a tree's weights only count how often each row was drawn."""
        return False

    def check(self) -> None:
        arguments.count("n_estimators", self.n_estimators, 1, self.MAX_TREES)
        arguments.check_seed(self.random_state)
