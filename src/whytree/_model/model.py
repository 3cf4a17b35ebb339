"""All that was fitted, complete in itself. It is what is saved, and every output starts here."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self, TypeVar

import numpy as np

from whytree._engine import ENTROPY, VARIANCE, impurities
from whytree._model.cut_off import CutOff
from whytree._model.design import Design, DesignRecord
from whytree._model.intervals import Intervals
from whytree._model.learner import Learner
from whytree._model.lost_columns import check_for_lost_columns
from whytree._model.predictions import Predictions
from whytree._model.profile import Profile, count_by, profiles_of
from whytree._model.row_sketch import Overlap, RowSketch
from whytree._model.sample import Sample
from whytree._model.targets.scoring import Scoring
from whytree._model.targets.target import Target
from whytree._model.targets.words import Words
from whytree._model.tree import Tree
from whytree._runtime.arrays import Array
from whytree._table.encoding import Encoded, digest, encode
from whytree._table.frames import Table, as_table, made_dense
from whytree._table.headers import check_columns
from whytree._table.identity import UNSEEN
from whytree._table.plain_rows import PlainRows
from whytree._table.schema import MANY_VALUES, Schema
from whytree._wording.findings import WhytreeError, warn
from whytree._wording.phrases import Translator

if TYPE_CHECKING:
    from typing_extensions import TypeIs

    from whytree._model.rule_set import RuleSet

TOP_TREES = 10  # of an ensemble, whose tops stand in for the leaves of the whole


@dataclass(frozen=True, eq=False)
class Model(ABC):
    """What one fitted tree and an ensemble of them have in common."""

    schema: Schema
    target: Target
    learner: Learner
    # The digest of the table that the command line drew its rows from.
    source: str | None = field(default=None, kw_only=True)
    # The share of that table that it held out, and the seed that picked those rows.
    held_out: tuple[float, int] | None = field(default=None, kw_only=True)
    # Of the training rows, by column. A model from a cluster or an older file has none.
    profiles: Mapping[int, Profile] = field(default_factory=dict, kw_only=True)
    sketch: RowSketch | None = field(default=None, kw_only=True)  # of the same rows
    group_sketch: RowSketch | None = field(default=None, kw_only=True)  # and of their groups
    design: DesignRecord = field(default=DesignRecord(), kw_only=True)
    intervals: Intervals | None = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        object.__setattr__(self, "target", self.target.as_estimated_by(self.learner))

    @property
    @abstractmethod
    def training_tally(self) -> Array:
        """The real training rows by class, or their mean and variance, by sampling weight."""

    @property
    def unweighted_tally(self) -> Array:
        tally = self.design.unweighted_tally
        return self.training_tally if tally is None else np.array(tally)

    @property
    def is_weighted(self) -> bool:
        """Whether its training rows had unequal sampling weights."""
        return self.design.unweighted_tally is not None

    @property
    @abstractmethod
    def all_trees(self) -> Sequence[Tree]: ...

    @abstractmethod
    def outputs(self, matrix: Array) -> Array:
        """Each row's class shares, or its predicted number in a column of its own."""

    @abstractmethod
    def importances(self) -> Array: ...

    @abstractmethod
    def unseen(self, matrix: Array) -> Array:
        """[row, column]: whether the model met a category there that training did not show it."""

    @abstractmethod
    def _split_figures(self) -> list[dict[str, Any]]:
        """By target: the fields that hold its own part of the outputs and tallies."""

    def _split_tree(self, tree: Tree) -> list[Tree]:
        """Each with its own target's impurity: that of its classes, or else its variance."""
        criterion = ENTROPY if self.learner.criterion in ("entropy", "log_loss") else VARIANCE
        return [
            replace(
                own,
                impurity=impurities(own.value, criterion) if part.categories else own.tally[:, 1],
            )
            for part, own in zip(self.target.parts, self.target.split_tree(tree), strict=True)
        ]

    @property
    def parts(self) -> list[Self]:
        """A model of each target, with the same splits."""
        return self._parts if self.target.is_several else [self]

    @cached_property
    def _parts(self) -> list[Self]:
        target, parts = self.target, []
        tallies = target.split_tally(self.unweighted_tally)
        for at, (own, figures) in enumerate(zip(target.parts, self._split_figures(), strict=True)):
            tally = tuple(tallies[at].tolist()) if self.is_weighted else None
            figures["design"] = replace(self.design, unweighted_tally=tally)
            parts.append(replace(self, target=own, learner=self.learner.of_part(at), **figures))
        return parts

    def margins(self, matrix: Array) -> Array:
        """By row: how far its interval reaches on either side of the prediction."""
        if self.intervals is None:
            raise WhytreeError(
                "no_intervals",
                "This model has no intervals. Give it some with with_intervals, or fit --interval.",
            )
        return np.array(self.intervals.margins)[self.regions(matrix)]

    def regions(self, matrix: Array) -> Array:
        """By row: the number of its margin."""
        return np.zeros(len(matrix), np.int64)

    def predict_interval(self, matrix: Array) -> Array:
        return self.margins(matrix)[:, np.newaxis] * [-1, 1] + self.outputs(matrix)

    @cached_property
    def is_used(self) -> Array:
        """By column: whether a split asks about it."""
        features = np.concatenate([tree.feature for tree in self.all_trees])
        return np.bincount(features + 1, minlength=len(self.schema) + 1)[1:] > 0

    @property
    def root_outputs(self) -> Array:
        """What it would give without its columns."""
        return np.mean([tree.value[0] for tree in self.all_trees], axis=0)

    @property
    def scoring(self) -> Scoring:
        return self.target.scoring(self)

    def words(self, say: Translator) -> Words:
        return self.target.words(self, say)

    @property
    def has_independent_rules(self) -> bool:
        return False

    def positive_class(self, given: Any = None) -> int | None:
        """The one that was named; or else that of its decision, or the usual one."""
        if given is not None:
            return self.target.index_of(given)
        cut = self.target.cut_off
        return cut.positive if cut else self.target.usual_positive(self.training_tally)

    def require_positive_class(self, name: str, given: Any = None) -> int:
        """As `positive_class`, for the argument `name`, which means nothing without one."""
        if (code := self.positive_class(given)) is None:
            self.target.require_classes(name)
            raise WhytreeError(
                "needs_positive_class",
                "With more than two classes, {name} needs a positive class.",
                name=name,
            )
        return code

    def predictions(self, sample: Sample, marks: Array | None = None) -> Predictions:
        return Predictions.of(self, sample, self.outputs(sample.matrix), marks=marks)

    @cached_property
    def has_spare_values(self) -> Array:
        """By column: whether no answer needs its categories, so that they are not saved."""
        return self.schema.is_kind("category") & ~self.is_used

    def has_private_values(self, column: int) -> bool:
        """Whether they are spare, and too many to be shown as a summary of the column."""
        return self.has_spare_values[column] and self.schema.n_categories[column] > MANY_VALUES

    @property
    def has_profiles(self) -> bool:
        return self.profiles.keys() >= set(np.flatnonzero(self.is_used).tolist())

    def profiled(self, sample: Sample) -> Self:
        """The model with all that it keeps of its training rows."""
        return replace(
            self,
            profiles=profiles_of(sample, self.is_used),
            sketch=RowSketch.of(sample, self.is_used),
            group_sketch=RowSketch.of_groups(sample.design),
            design=sample.design_record,
        )

    def drawn_from(self, matrix: Array, held_out: tuple[float, int] | None) -> Self:
        """The model with a record of the whole table, and of how some of its rows were held out."""
        return replace(self, source=digest(self._as_when_saved(matrix)), held_out=held_out)

    def _as_when_saved(self, matrix: Array) -> Array:
        return np.where(self.has_spare_values & ~np.isnan(matrix), UNSEEN, matrix)

    def with_cut_off(self, cut_off: CutOff | None) -> Self:
        return replace(self, target=replace(self.target, cut_off=cut_off))

    def with_horizons(self, horizons: Any) -> Self:
        return (
            self if horizons is None else replace(self, target=self.target.with_horizons(horizons))
        )

    def was_grown_on(self, sample: Sample, by_leaf: Array | None = None) -> bool:
        """Whether these are its training rows, a part of them, or a table that includes them.

        `by_leaf` has how many of them end in each node of a single tree, if that is at hand.
        """
        return (
            self.has_counts_of(sample, by_leaf)
            or self.overlap(sample.matrix).is_proven
            or self.is_drawn_from(sample.matrix)
        )

    def overlap(self, matrix: Array) -> Overlap:
        """Of these rows with the training rows."""
        return self.sketch.overlap(matrix) if self.sketch else Overlap(0.0, 0.0)

    def warn_of_known_groups(self, design: Design) -> None:
        if not self.group_sketch or design.groups is None or not len(hashes := design.group_hashes):
            return
        if self.group_sketch.overlap(hashes).is_proven:
            warn(
                "groups_on_both_sides",
                "Many of these rows are of a {column!r} that also had training rows. So the "
                "figures hold for known groups, and new ones may do worse.",
                column=design.columns.group or "groups",
            )

    def is_drawn_from(self, matrix: Array) -> bool:
        # A digest takes a sort, which is spared for a table that is far too small or too large.
        n_rows = max(int(tree.rows[0]) for tree in self.all_trees)
        if not self.source or not n_rows <= len(matrix) <= 20 * n_rows:
            return False
        # Up to version 4, a file has the digest of all the values, and has those too.
        return any(self.source == digest(each) for each in (self._as_when_saved(matrix), matrix))

    def has_counts_of(self, sample: Sample, by_leaf: Array | None = None) -> bool:
        if not self._has_same_target(sample):
            return False
        # Their edges depend on the order of the rows, so those of the model are used.
        columns = np.flatnonzero(self.is_used) if self.has_profiles else np.empty(0, np.int64)
        found = count_by(self.profiles, self.schema, sample.matrix, columns.tolist())[0]
        return all(tuple(found[at][1:]) == self.profiles[at].rows for at in found)

    def _has_same_target(self, sample: Sample) -> bool:
        if self.target.has_unseen(sample.y):
            return False
        own = self.unweighted_tally  # whose mean may be 0 but for rounding
        return np.allclose(sample.unweighted_tally, own, 1e-9, 1e-12 * np.sqrt(abs(own[-1])))

    def predict_codes(self, matrix: Array) -> Array:
        """Class numbers, or the predicted numbers themselves."""
        return self.target.choose(self.outputs(matrix))

    def predict(self, matrix: Array) -> Array:
        return self.target.decode_all(self.predict_codes(matrix))

    def table(self, X: Any, keeps_sparse: bool = False) -> Table:
        """Whatever a user passes as X, once its columns are known to be the model's."""
        table = as_table(X, self.schema)
        check_columns(table, self.schema, self.learner.name)
        return table if keeps_sparse else made_dense(table)

    def encode(self, X: Any, keeps_sparse: bool = False) -> Array:
        if isinstance(X, Encoded):
            return X.matrix
        if type(X) in (dict, list) and (matrix := self._plain_rows.encode(X)) is not None:
            return matrix
        return encode(self.table(X, keeps_sparse), self.schema, self.is_used)

    def encode_to_predict(self, X: Any) -> Array:
        matrix = self.encode(X, keeps_sparse=True)
        if not isinstance(X, Encoded):
            check_for_lost_columns(self, matrix, may_be_chosen=True)
        return matrix

    @cached_property
    def _plain_rows(self) -> PlainRows:
        return PlainRows(self.schema)

    def sample(self, X: Any, y: Any, sample_weight: Any = None) -> Sample:
        """Encode rows with their target. A class that the model never saw is UNSEEN."""
        if sample_weight is None:
            self.refuse_if_weighted()
        matrix = self.encode(X, self.learner.takes_sparse)
        return Sample.labelled(self.schema, self.target, matrix, y, sample_weight)

    def unlabelled_sample(self, X: Any, design: Design) -> Sample:
        return Sample.of(self.schema, self.target, self.encode(X), np.empty(0), design)

    def refuse_if_weighted(self, argument: str = "sample_weight") -> None:
        if self.is_weighted:
            raise WhytreeError(
                "needs_weights",
                "The model was fitted with unequal row weights, so figures from unweighted rows "
                "could mislead. Pass {name}. If these rows need no weights, pass {name}=1.",
                name=argument,
            )

    def training_sample(self, X: Any, y: Any, sample_weight: Any = None) -> Sample:
        """The rows that the model was grown on, weighed as they were then."""
        return self.learner.weigh(self.unweighed_training_sample(X, y, sample_weight))

    def unweighed_training_sample(self, X: Any, y: Any, sample_weight: Any = None) -> Sample:
        sample = self.sample(X, y, sample_weight)
        if self.target.has_unseen(sample.y):
            raise WhytreeError(
                "unknown_class", "y holds a class that the model was not trained on."
            )
        if np.any(sample.matrix[:, self.schema.is_kind("category", "ordered")] < 0):
            raise WhytreeError(
                "unseen_category", "X holds a category that the model was not trained on."
            )
        return replace(sample, table=self.table(X, self.learner.takes_sparse))

    def __getstate__(self) -> dict[str, Any]:
        """A cluster's workers get the model without what it has cached."""
        return {each.name: getattr(self, each.name) for each in fields(self)}


AnyModel = TypeVar("AnyModel", bound=Model)


def is_rule_set(model: object) -> "TypeIs[RuleSet]":
    """As `isinstance`, but a single tree need not import the ensembles to ask."""
    return isinstance(model, Model) and model.has_independent_rules
