"""What a model predicts: how y is encoded, what a node keeps of it, and how that becomes an answer.

The *outputs* of a node or a row are its class shares, or its number in a column of its own. A
node's *tally* sums up its real rows, by their sampling weights and no others.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Protocol

import numpy as np
import pandas as pd

from whytree._model.cut_off import CutOff
from whytree._model.design import PLAIN, Design
from whytree._model.inputs import as_target
from whytree._model.tree import Tree
from whytree._runtime.arrays import Array
from whytree._table.identity import UNSEEN, Plain, plain
from whytree._table.schema import Column
from whytree._wording.findings import WhytreeError
from whytree._wording.phrases import Translator

if TYPE_CHECKING:
    from whytree._model.learner import Learner
    from whytree._model.model import Model
    from whytree._model.sample import Sample
    from whytree._model.targets.scoring import Scoring
    from whytree._model.targets.words import Words


Colours = Literal["palette", "scale", "rates", "curves"]


class CodeWriter(Protocol):
    """What SQL, Python and ONNX each offer a target, to write its answer with."""

    def output(self) -> str:
        """The model's one output, before any link."""

    def exp(self, number: str) -> str: ...

    def chosen_class(self, labels: list[Plain]) -> str:
        """The label of the class that `Target.choose` picks."""


@dataclass(frozen=True)
class Target(Column, ABC):
    """The target column. Each kind is a subclass, which `kinds.py` lists."""

    cut_off: CutOff | None = field(default=None, kw_only=True)

    task: ClassVar[str]  # as `--task` names it
    estimators: ClassVar[dict[str, str]]  # the public class for each `--algorithm`
    criteria: ClassVar[tuple[str, ...]]  # of CART; the first is the default
    likelihood_criterion: ClassVar[str]  # by which a teacher's outputs are best followed
    proper_score: ClassVar[str]  # scikit-learn's name for the squared error of the outputs
    small_tree_leaves: ClassVar[int]  # as many as a table of usual size can fill
    colours: ClassVar[Colours]
    saved_as: ClassVar[str | None] = None  # in a file, where its estimator does not tell the kind

    # Its parts, if it is several targets

    @property
    def parts(self) -> tuple["Target", ...]:
        return (self,)

    @property
    def is_several(self) -> bool:
        return len(self.parts) > 1

    def split_outputs(self, outputs: Array) -> list[Array]:
        return [outputs]

    def split_tally(self, tally: Array) -> list[Array]:
        return [tally]

    def split_tree(self, tree: Tree) -> list[Tree]:
        pairs = zip(self.split_outputs(tree.value), self.split_tally(tree.tally), strict=True)
        return [replace(tree, value=value.copy(), tally=tally.copy()) for value, tally in pairs]

    def tally_of_moments(self, moments: Array, rows: Array) -> Array:
        """From each output's mean and variance, which is what the kernels keep of a vector."""
        return moments

    def output_scales(self, y: Array, weights: Array) -> Array:
        """What to divide the outputs by, so that all targets count alike."""
        return np.ones(self.n_outputs)

    # Reading y

    @classmethod
    def read(cls, y: Any, n_rows: int) -> Any:
        """Whatever a user passes as y, as a series or a frame."""
        return as_target(y, n_rows)

    @classmethod
    def refines(cls, y: Any, design: Design) -> bool:
        """Whether it takes the place of its base class, whose estimators it shares."""
        return False

    @classmethod
    @abstractmethod
    def suits(cls, y: pd.Series) -> bool:
        """Whether y is taken for this kind when the user names none."""

    @classmethod
    @abstractmethod
    def checked(cls, y: pd.Series, is_named: bool) -> pd.Series:
        """A table's column as estimators take it. `is_named` if the user named this kind."""

    @classmethod
    @abstractmethod
    def mistyped_rows(cls, y: pd.Series) -> Array: ...

    @classmethod
    def strata(cls, y: Any) -> Array | None:
        """The groups, numbered from 0, of which every division of the rows keeps the shares."""
        return None

    @classmethod
    @abstractmethod
    def learn(cls, y: pd.Series, design: Design = PLAIN) -> tuple["Target", Array]:
        """The target, and y encoded."""

    @classmethod
    @abstractmethod
    def restore(cls, column: dict[str, Any], class_dtype: str | None, details: Any) -> "Target":
        """From the fields of a saved column, and its `details`. Neither is trusted."""

    @property
    def details(self) -> Any:
        """What a file keeps of it besides its column."""
        return None

    @property
    def class_dtype(self) -> str | None:
        return None

    @abstractmethod
    def encode(self, y: pd.Series) -> Array: ...

    def encode_answers(self, predicted: Array) -> Array:
        """From what `predict` returns."""
        return self.encode(pd.Series(predicted))

    @property
    def event(self) -> Column | None:
        """The column that tells whether y is the time of an event, or is censored."""
        return None

    def followed(self, sample: "Sample", y: Any) -> "Sample":
        """The sample with any `follow_up` that this kind has."""
        if sample.design.exposure is not None:
            raise needless_exposure()
        return sample

    @property
    def plain(self) -> "Target":
        """The kind that an encoded y is of, without its follow-up."""
        return self

    def as_scored(self, y: Any) -> Any:
        """y as scikit-learn's scores need it."""
        return y

    def has_unseen(self, y: Array) -> bool:
        """Whether an encoded y holds a value that training lacked, and the model cannot give."""
        return False

    def as_estimated_by(self, learner: "Learner") -> "Target":
        """The learner's loss settles which figure of y is predicted, and through which link."""
        return self

    # A node's statistics

    @property
    def ranks(self) -> Array | None:
        """By class: its place in their order, if they have one."""
        return None

    @property
    def in_order(self) -> list[int]:
        """The classes' codes, as people read them."""
        return (
            list(range(len(self.categories)))
            if self.ranks is None
            else self.ranks.argsort().tolist()
        )

    @property
    @abstractmethod
    def output_names(self) -> list[Any]: ...

    @property
    def n_outputs(self) -> int:
        return len(self.categories) or 1

    @property
    def n_scores(self) -> int:
        """The trees in a round of boosting."""
        return self.n_outputs

    @property
    @abstractmethod
    def n_codes(self) -> float:
        """How many values an encoded y can take."""

    @property
    @abstractmethod
    def tally_width(self) -> int: ...

    @abstractmethod
    def tally(self, y: Array, weights: Array | None = None, follow_up: Any = None) -> Array: ...

    @abstractmethod
    def leaf_sums(
        self, tree: Tree, leaves: Array, sample: "Sample", weights: Array | None
    ) -> Array:
        """[node, sum], from each row's leaf."""

    @abstractmethod
    def tally_nodes(self, tree: Tree, sums: Array, weights: Array, rows: Array) -> Array:
        """[node, figure], from the `leaf_sums`, and from each node's weight and rows."""

    def life_table(self, sample: "Sample", leaves: Array, weights: Array | None) -> Array | None:
        """What a tree keeps of these rows, besides their tallies."""
        return None

    @abstractmethod
    def observed(self, tally: Array, rows: Any) -> Array:
        """The outputs that the real rows would give, along the last axis."""

    @abstractmethod
    def mean_squared_error(self, tally: Array, rows: Array, outputs: Array) -> Array:
        """By node: of its `outputs`, on the rows that its tally sums up."""

    @abstractmethod
    def as_outputs(self, y: Array) -> Array:
        """[row, output]: what a model that is always right gives."""

    @abstractmethod
    def output_of(self, y: Array, rated: Any) -> Array:
        """One of `as_outputs` for each row."""

    def outputs_among(self, other: Any, outputs: Array) -> Array:
        """Those of another model, which was grown on a part of the same rows, as this one's."""
        return outputs

    def outputs_to_score(self, model: "Model", matrix: Array, outputs: Array) -> Array:
        """The model's `outputs` for those rows, and then whatever else is scored."""
        return outputs

    @abstractmethod
    def mean_outputs(self, y: Array, weights: Array | None) -> Array:
        """The mean of `as_outputs`."""

    @abstractmethod
    def check_figures(self, tree: Tree) -> None:
        """Refuse a tree from a file whose values, tallies or set answers cannot be this kind's."""

    # From outputs to an answer

    @abstractmethod
    def outputs_of_scores(self, scores: Array) -> Array:
        """The inverse link: from what boosted trees add up to."""

    @abstractmethod
    def outputs_of_estimator(self, estimator: Any, table: Any) -> Array:
        """Of one that need not be ours."""

    @abstractmethod
    def choose(self, outputs: Array) -> Any:
        """The encoded answer, for outputs along the last axis."""

    @abstractmethod
    def decode_all(self, encoded: Array) -> Array:
        """Encoded answers as `predict` returns them."""

    @abstractmethod
    def expression(self, writer: CodeWriter) -> str:
        """The answer in exported code."""

    def answer(self, outputs: Array) -> Any:
        """The answer for one node's or one row's outputs, as a plain Python value."""
        return self.decode(self.choose(outputs))

    @abstractmethod
    def output_behind(self, answers: Any) -> Any:
        """Which output each encoded answer stands on."""

    def rated(self, answers: Any) -> Any:
        """The output that people are shown beside these answers: the positive class's, if any."""
        if self.cut_off:
            return 0 * answers + self.cut_off.positive
        return self.output_behind(answers)

    def direction(self, change: Any) -> Any:
        """1 or -1: which way an output's steps go to speak for the answer, given their sum."""
        return 1

    @abstractmethod
    def departs(self, answer: Any, tally: Array, rows: int) -> bool:
        """Whether a node's answer is other than its real rows would give."""

    def with_set_answers(self, tree: Tree) -> Tree:
        """The tree as it must be to give the answers that were set by hand."""
        return tree

    # Classes, for the features that need one to be named

    def index_of(self, wanted: Any) -> int:
        """Find a class by its value, by that value as text, or by its label."""
        self.require_classes("positive")
        for index, value in enumerate(self.categories):
            if plain(wanted) in (value, str(value), self.label(value)):
                return index
        if (code := self.known.find(wanted)) is not None and code != UNSEEN:
            return code
        raise WhytreeError(
            "no_such_class",
            "There is no class {label!r}. There are: {classes:some}.",
            label=wanted,
            classes=self.categories,
        )

    def usual_positive(self, tally: Array) -> int | None:
        """The class that is flagged when none is named."""
        return None

    def require_classes(self, what: str) -> None:
        raise WhytreeError(
            "needs_classes",
            "{what} needs a classifier, but this model predicts a number.",
            what=what,
        )

    @property
    def horizons(self) -> tuple[float, ...]:
        """The times at which survival is given and scored."""
        return ()

    def with_horizons(self, horizons: Any) -> "Target":

        raise WhytreeError(
            "needs_survival",
            "Horizons are for a model of a time to an event, which `fit --event` makes.",
        )

    # Scores and words

    @property
    @abstractmethod
    def quick_scores(self) -> tuple[str, ...]:
        """Those that tuning works out from sums per node. The first is scikit-learn's `score`."""

    @abstractmethod
    def points(self, y: Array, answers: Array) -> Array:
        """By row: what pruning adds up. More is better."""

    @abstractmethod
    def plain_score(self, y: Array, answers: Array, weights: Array | None = None) -> float:
        """The first of `quick_scores`."""

    def trivial_score(self, y: Array) -> float:
        """The `plain_score` of the best answer that is the same for every row."""
        return 0.0

    @abstractmethod
    def scoring(self, model: "Model") -> "Scoring": ...

    @abstractmethod
    def words(self, model: "Model", say: Translator) -> "Words": ...


def name_of(y: pd.Series) -> str:
    return str(y.name) if isinstance(y.name, str) else "y"


def needless_exposure() -> WhytreeError:
    return WhytreeError(
        "needless_exposure", "The model was fitted with no exposure, so it takes none."
    )


def one_target_only() -> WhytreeError:
    return WhytreeError(
        "needs_one_target",
        "This needs a model of one target, but this one has several. In Python, pass one of its "
        "by_target_, which have the same splits; or fit each target by itself.",
    )
