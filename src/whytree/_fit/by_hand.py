"""The edits that `fit` itself can make: a forced first split, and rounded thresholds."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from whytree._estimators.unwrap import estimator_of
from whytree._fit.dataset import Dataset
from whytree._growth.fitting import finished
from whytree._model.model import Model
from whytree._model.prefix import LEAF, OPEN, Prefix
from whytree._model.rows import Rows


@dataclass(frozen=True)
class ByHand:
    first_split: str | None = None
    rounding: Mapping[str, Any] | None = None  # an edit

    def top(self, data: Dataset, estimator: Any, rows: Rows) -> tuple[Prefix, tuple[Any, ...]]:
        """What growth must begin with, and the history that says so."""
        if self.first_split is None:
            return OPEN, ()
        from whytree._editing.editor import edit  # which most fits never load

        learner = estimator._learner()
        sample = learner.weigh(learner.prepare(*rows))
        bare = finished(learner.grow(sample, LEAF), learner, sample)
        forced = edit(data.annotate(bare), *rows).split(0, self.first_split)._model
        tree = forced.tree
        return Prefix.of(tree, tree.children(0)), forced.history

    def rounded(self, model: Model, rows: Rows) -> Model:
        if self.rounding is None:
            return model
        from whytree._editing.editor import edit
        from whytree._editing.replaying import applied

        return applied(edit(estimator_of(model), *rows), self.rounding)._model
