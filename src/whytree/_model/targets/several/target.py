"""Several targets of one kind. Their outputs and their tallies lie side by side.

A model of several is grown, saved and shown whole. For all else it has `parts`: a model of each
target, with the same splits.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, pairwise, starmap
from math import inf
from typing import TYPE_CHECKING, Any, ClassVar, NoReturn, Self

import numpy as np
import pandas as pd
from scipy.sparse import issparse

from whytree._model.design import PLAIN, Design
from whytree._model.inputs import as_target
from whytree._model.targets.classes.target import Classes
from whytree._model.targets.number.target import Number
from whytree._model.targets.several.words import SeveralWords
from whytree._model.targets.target import Target, one_target_only
from whytree._model.tree import Tree
from whytree._runtime.arrays import Array
from whytree._table.frames import as_table
from whytree._wording.findings import WhytreeError
from whytree._wording.phrases import Translator

if TYPE_CHECKING:
    from whytree._model.learner import Learner
    from whytree._model.model import Model
    from whytree._model.sample import Sample

_LEARNERS = "cart", "distilled", "forest"


@dataclass(frozen=True)
class Several(Target):
    """y is encoded with a column for each."""

    members: tuple[Target, ...] = field(kw_only=True)

    each: ClassVar[type[Target]]
    saved_as = "several"

    @classmethod
    def of(cls, members: Sequence[Target]) -> Self:
        return cls(", ".join(each.name for each in members), "number", members=tuple(members))

    @property
    def parts(self) -> tuple[Target, ...]:
        return self.members

    @cached_property
    def output_ranges(self) -> list[slice]:
        return _ranges([each.n_outputs for each in self.members])

    @cached_property
    def _tally_ranges(self) -> list[slice]:
        return _ranges([each.tally_width for each in self.members])

    def split_outputs(self, outputs: Array) -> list[Array]:
        return [outputs[..., own] for own in self.output_ranges]

    def split_tally(self, tally: Array) -> list[Array]:
        return [tally[..., own] for own in self._tally_ranges]

    def _map(self, method: Callable[..., Any], *by_part: Any) -> Iterator[Any]:
        return starmap(method, zip(self.members, *by_part, strict=True))

    def _join(self, method: Callable[..., Any], *by_part: Any) -> Array:
        return np.concatenate(list(self._map(method, *by_part)), axis=-1)

    # Reading y

    @classmethod
    def read(cls, y: Any, n_rows: int) -> pd.DataFrame:
        if issparse(y) or not cls.suits(y):
            raise WhytreeError(
                "several_targets", "For several targets, y must be dense, with a column for each."
            )
        frame = pd.DataFrame(as_table(y))
        if not all(isinstance(name, str) for name in frame):
            frame = frame.set_axis([f"y{at}" for at in range(frame.shape[1])], axis=1)
        for _, column in frame.items():
            as_target(column, n_rows)
        return frame

    @classmethod
    def suits(cls, y: Any) -> bool:
        if not hasattr(y, "shape"):
            y = np.array(y[:1], object) if isinstance(y, list | tuple) else np.asarray(y)
        return len(y.shape) == 2 and y.shape[1] > 1

    @classmethod
    def checked(cls, y: Any, is_named: bool) -> pd.DataFrame:
        return pd.DataFrame({name: cls.each.checked(y[name], is_named) for name in y})

    @classmethod
    def mistyped_rows(cls, y: Any) -> Array:
        """Each column is screened by itself."""
        return np.empty(0, np.int64)

    @classmethod
    def learn(cls, y: Any, design: Design = PLAIN) -> tuple[Self, Array]:
        members, encoded = zip(*(cls.each.learn(y[name], design) for name in y), strict=True)
        return cls.of(members), np.column_stack(encoded)

    def encode(self, y: Any) -> Array:
        names = [each.name for each in self.members]
        if y.shape[1] != len(names):
            raise WhytreeError(
                "several_targets",
                "y has {n} columns, but the model predicts {names:some}.",
                n=y.shape[1],
                names=names,
            )
        columns = (column for _, column in self.as_scored(y).items())
        return np.column_stack(list(self._map(lambda own, y: own.encode(y), columns)))

    def as_scored(self, y: Any) -> Any:
        names = [each.name for each in self.members]
        return y[names] if set(getattr(y, "columns", ())) == set(names) else y

    def has_unseen(self, y: Array) -> bool:
        return any(self._map(lambda own, y: own.has_unseen(y), y.T))

    def as_estimated_by(self, learner: "Learner") -> Self:
        given = learner.arguments
        unsuited = [name for name in ("max_bins", "monotonic_cst") if given.get(name) is not None]
        unsuited += ["absolute_error"] * (learner.criterion == "absolute_error")
        if learner.name not in self.estimators.values() or unsuited:
            raise WhytreeError(
                "several_targets",
                "{what} takes one target, but y has {n} columns. CART, forests and distilled trees "
                "take several, without max_bins, monotonic_cst or absolute_error.",
                what=unsuited[0] if learner.name in self.estimators.values() else learner.name,
                n=len(self.members),
            )
        return self

    # A node's statistics

    @property
    def n_outputs(self) -> int:
        return int(self.output_ranges[-1].stop)

    @property
    def n_codes(self) -> float:
        return inf

    @property
    def tally_width(self) -> int:
        return int(self._tally_ranges[-1].stop)

    def tally(self, y: Array, weights: Array | None = None, follow_up: Any = None) -> Array:
        return self._join(lambda own, y: own.tally(y, weights), y.T)

    def leaf_sums(
        self, tree: Tree, leaves: Array, sample: "Sample", weights: Array | None
    ) -> Array:
        return self._join(
            lambda own, tree, part: own.leaf_sums(tree, leaves, part, weights),
            self.split_tree(tree),
            sample.parts,
        )

    def tally_nodes(self, tree: Tree, sums: Array, weights: Array, rows: Array) -> Array:
        return self._join(
            lambda own, tree, sums: own.tally_nodes(tree, sums, weights, rows),
            self.split_tree(tree),
            self.split_tally(sums),
        )

    def observed(self, tally: Array, rows: Any) -> Array:
        return self._join(lambda own, tally: own.observed(tally, rows), self.split_tally(tally))

    def mean_squared_error(self, tally: Array, rows: Array, outputs: Array) -> Array:
        errors = self._map(
            lambda own, tally, outputs: own.mean_squared_error(tally, rows, outputs),
            self.split_tally(tally),
            self.split_outputs(outputs),
        )
        return np.mean(list(errors), axis=0)

    def as_outputs(self, y: Array) -> Array:
        return self._join(lambda own, y: own.as_outputs(y), y.T)

    def mean_outputs(self, y: Array, weights: Array | None) -> Array:
        return np.average(self.as_outputs(y), 0, weights)

    def check_figures(self, tree: Tree) -> None:
        list(self._map(lambda own, tree: own.check_figures(tree), self.split_tree(tree)))

    # From outputs to an answer

    def choose(self, outputs: Array) -> Array:
        chosen = self._map(lambda own, outputs: own.choose(outputs), self.split_outputs(outputs))
        return np.stack(list(chosen), axis=-1)

    def decode(self, number: Any) -> Any:
        return tuple(self._map(lambda own, code: own.decode(code), number))

    def decode_all(self, encoded: Array) -> Array:
        columns = list(self._map(lambda own, codes: own.decode_all(codes), encoded.T))
        is_mixed = len({each.dtype for each in columns}) > 1
        return np.stack(columns, axis=1, dtype=object if is_mixed else None)

    def departs(self, answer: Any, tally: Array, rows: int) -> bool:
        tallies = self.split_tally(tally)
        return any(self._map(lambda own, *given: own.departs(*given, rows), answer, tallies))

    @property
    def quick_scores(self) -> tuple[str, ...]:
        return (self.proper_score,)

    def words(self, model: "Model", say: Translator) -> SeveralWords:
        return SeveralWords(model, say)

    def _only_of_a_part(self, *given: Any, **named: Any) -> NoReturn:
        raise one_target_only()

    restore = output_of = outputs_of_scores = expression = _only_of_a_part
    output_behind = points = scoring = _only_of_a_part


class SeveralClasses(Several):
    each, task, colours = Classes, Classes.task, Classes.colours
    estimators: ClassVar = {name: Classes.estimators[name] for name in _LEARNERS}
    criteria, likelihood_criterion = Classes.criteria, Classes.likelihood_criterion
    proper_score, small_tree_leaves = Classes.proper_score, Classes.small_tree_leaves

    @property
    def output_names(self) -> list[Any]:
        return [f"{own.name} = {name}" for own in self.members for name in own.output_names]

    def tally_of_moments(self, moments: Array, rows: Array) -> Array:
        return np.rint(moments[:, ::2] * rows[:, np.newaxis])

    def outputs_of_estimator(self, estimator: Any, table: Any) -> Array:
        if not hasattr(estimator, "predict_proba"):
            return 1.0 * self.as_outputs(
                self.encode(self.read(estimator.predict(table), len(table)))
            )
        return self._join(
            lambda own, shares, classes: shares @ own.as_outputs(own.codes_of(classes)),
            estimator.predict_proba(table),
            estimator.classes_,
        )

    def require_classes(self, what: str) -> None:
        return

    def plain_score(self, y: Array, answers: Array, weights: Array | None = None) -> float:
        """As in scikit-learn, a row is right if all its answers are."""
        return float(np.average((answers == y).all(axis=1), weights=weights))


class SeveralNumbers(Several):
    each, task, colours = Number, Number.task, Number.colours
    estimators: ClassVar = {name: Number.estimators[name] for name in _LEARNERS}
    criteria, likelihood_criterion = Number.criteria, Number.likelihood_criterion
    proper_score, small_tree_leaves = "r2", Classes.small_tree_leaves

    @classmethod
    def of_outputs(cls, count: int) -> Self:
        """To grow on any model's outputs."""
        return cls.of([Number("y", "number")] * count)

    @property
    def output_names(self) -> list[Any]:
        return [own.name for own in self.members]

    def as_outputs(self, y: Array) -> Array:
        return y

    def outputs_of_estimator(self, estimator: Any, table: Any) -> Array:
        return self.members[0].outputs_of_estimator(estimator, table)

    def output_scales(self, y: Array, weights: Array) -> Array:
        outputs = y - y[0]
        spreads = np.average((outputs - np.average(outputs, 0, weights)) ** 2, 0, weights) ** 0.5
        return np.where(spreads > 0, spreads, 1)

    def plain_score(self, y: Array, answers: Array, weights: Array | None = None) -> float:
        scores = self._map(lambda own, *both: own.plain_score(*both, weights), y.T, answers.T)
        return float(np.mean(list(scores)))


def _ranges(widths: list[int]) -> list[slice]:
    return list(starmap(slice, pairwise(accumulate(widths, initial=0))))
