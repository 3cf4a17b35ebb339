"""What forests and boosting share."""

import sys
from contextlib import AbstractContextManager, nullcontext
from functools import cached_property, partial
from typing import Any

from whytree._estimators.table_estimator import TableClassifier, TableEstimator
from whytree._estimators.unwrap import estimator_of
from whytree._model.ensemble import Ensemble
from whytree._runtime import arguments
from whytree._runtime.arrays import Array
from whytree._runtime.progress import Listener, progress_to


class EnsembleEstimator(TableEstimator[Ensemble]):
    n_jobs: int | None
    verbose: int

    def _progress(self) -> AbstractContextManager[None]:
        return progress_to(_tenths(type(self).__name__)) if self.verbose else nullcontext()

    def apply(self, X: Any) -> Array:
        """Find each row's leaf in each tree.

        Returns
        -------
        ndarray of shape (rows, trees)
        """
        return self._over_rows(X, self._fitted().leaves)

    def predict(self, X: Any) -> Array:
        """Predict each row's number, or its class by any cut-off.

        Of tied classes, the first wins.

        Returns
        -------
        ndarray
        """
        target = self._fitted().target
        return target.decode_all(target.choose(self._outputs(X)))

    @cached_property
    def estimators_(self) -> list[Any]:
        """The trees, each an ordinary fitted whytree estimator."""
        return list(map(estimator_of, self._fitted().members()))

    @property
    def _n_threads(self) -> int:
        """As `n_jobs` is now, which may have been changed for predicting."""
        return arguments.thread_count(self.n_jobs)

    def _outputs(self, X: Any) -> Array:
        return self._over_rows(X, partial(self._fitted().outputs, n_threads=self._n_threads))


class EnsembleClassifier(TableClassifier[Ensemble], EnsembleEstimator):
    def predict_proba(self, X: Any) -> Any:
        """Predict each class's probability.

        Returns
        -------
        ndarray of shape (rows, classes)
            In the order of `classes_`. For a forest of several targets, a list of those.
        """
        return self._by_target(self._outputs(X))


def _tenths(name: str) -> Listener:
    printed = 0

    def listen(share: float) -> None:
        nonlocal printed
        if int(10 * share) > printed and sys.stderr is not None:
            printed = int(10 * share)
            print(f"{name}: {share:.0%}", file=sys.stderr)

    return listen
