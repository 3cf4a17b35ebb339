"""What forests and boosting share."""

import sys
from abc import abstractmethod
from contextlib import nullcontext
from dataclasses import replace
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np

from whytree._estimators.base import TreeEstimator
from whytree._estimators.table_estimator import TableClassifier, TableEstimator
from whytree._growth.sample import Sample
from whytree._model.ensemble import Ensemble
from whytree._model.model import Model
from whytree._model.target import Target
from whytree._runtime import arguments
from whytree._runtime.arrays import Array
from whytree._runtime.progress import Listener, progress_to

MAX_TREES = 100_000


class EnsembleEstimator(TableEstimator[Ensemble]):
    _optional_attributes: ClassVar[tuple[str, ...]] = "feature_names_in_", "estimators_"
    _is_boosted: ClassVar[bool] = False

    n_estimators: int
    random_state: Any
    n_jobs: int | None
    verbose: int

    @abstractmethod
    def _grow(self, sample: Sample, target: Target) -> None:
        """Grow the trees from a sample that is already weighed, and adopt them."""

    @abstractmethod
    def _member(self) -> TreeEstimator:
        """An unfitted single tree with the settings of these trees."""

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Grow the trees. X may hold numbers, text, dates and blanks; y may not hold blanks."""
        sample, target = self._prepare(X, y, sample_weight)
        with progress_to(_tenths(type(self).__name__)) if self.verbose else nullcontext():
            self._grow(self._weigh(sample, target), target)
        return self

    def predict(self, X: Any) -> Array:
        """Each row's most likely class (the first of a tie), or its predicted number."""
        target = self._fitted().target
        return target.decode_all(target.choose(self._outputs(X)))

    @cached_property
    def estimators_(self) -> list[TreeEstimator]:
        """The trees, each an ordinary fitted whytree estimator."""
        members = (replace(m, is_resampled=self._is_resampled) for m in self._fitted().members())
        return [self._member()._adopt(member) for member in members]

    @property
    def _is_resampled(self) -> bool:
        """Whether a tree's weights only count how often each row was drawn."""
        return False

    def _outputs(self, X: Any) -> Array:
        model, n_threads = self._fitted(), arguments.thread_count(self.n_jobs)
        return self._over_rows(X, lambda matrix: model.outputs(matrix, n_threads))

    def _check_parameters(self) -> None:
        arguments.count("n_estimators", self.n_estimators, 1, MAX_TREES)
        arguments.check_seed(self.random_state)
        super()._check_parameters()

    def _suits(self, model: Model) -> bool:
        is_alike = isinstance(model, Ensemble) and (model.start is not None) == self._is_boosted
        return is_alike and super()._suits(model)

    def _with(self, **changes: Any) -> Self:
        changed = super()._with(**changes)
        changed.__dict__.pop("estimators_", None)
        return changed

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in super().__getstate__().items() if key != "estimators_"}


class EnsembleClassifier(TableClassifier[Ensemble], EnsembleEstimator):
    def predict_proba(self, X: Any) -> Array:
        """Each row's class probabilities, in the order of `classes_`."""
        return self._outputs(X)


def tally_of(sample: Sample) -> Array:
    """The real rows by class, or their mean and variance."""
    target = sample.target[sample.weights > 0]
    if sample.n_classes:
        return np.bincount(target, minlength=sample.n_classes).astype(np.float64)
    return np.array([target.mean(), target.var()])


def _tenths(name: str) -> Listener:
    printed = 0

    def listen(share: float) -> None:
        nonlocal printed
        if int(10 * share) > printed and sys.stderr is not None:
            printed = int(10 * share)
            print(f"{name}: {share:.0%}", file=sys.stderr)

    return listen
