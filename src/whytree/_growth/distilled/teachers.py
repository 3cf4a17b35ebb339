"""The models that a distilled tree learns from: our own ensembles, or the user's estimator."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.utils.validation import check_is_fitted, has_fit_parameter

from whytree._growth.ensembles.boosting import Boosting
from whytree._growth.ensembles.forest import Forest
from whytree._growth.merging import Merging
from whytree._model.cut_off import CLASS_TIE, CutOff, roundest_between
from whytree._model.sample import Sample
from whytree._model.targets.classes.target import Classes
from whytree._runtime.arrays import Array
from whytree._runtime.progress import progress_within
from whytree._table.frames import Table
from whytree._wording.findings import WhytreeError

_FOREST = {
    "max_depth": None,
    "bootstrap": True,
    "oob_score": False,
    "max_bins": None,
    "categorical_features": None,
}
_BOOSTING = {
    "max_leaf_nodes": 6,
    "max_depth": None,
    "min_samples_leaf": 8,
    "l2_regularization": 5.0,
    "subsample": 1.0,
    "max_features": 0.5,
    "max_bins": 255,
    "early_stopping": False,
    "validation_fraction": 0.1,
    "n_iter_no_change": 10,
}
_FEWEST_TREES, _MOST_TREES = 40, 100  # in a forest; a small table needs more, and can afford them
_MOST_DRAWN_ROWS = 5000  # for a tree of a forest: a student of a few leaves could use no more
_NOISY_LEAF = 10
_ROUNDS, _ALL_STEPS = 150, 9.0  # the steps are the rounds times the learning rate
_MOST_STRAY_ANSWERS = 0.05  # as from a support vector machine, whose shares are fitted apart
_MOST_BOOSTED_CLASSES = 10  # as each has a tree in every round


class Teacher(ABC):
    @abstractmethod
    def outputs(self, matrix: Array, table: Table) -> Array:
        """Of some rows, which our own teacher takes encoded, and a user's as a table."""

    def cut_off(self, outputs: Array, table: Table) -> CutOff | None:
        """The one by which it turns its `outputs` for these rows into classes, if any."""
        return None


class OwnTeacher(Teacher):
    """The mean of a forest, extremely randomised trees and boosting, which err differently."""

    def __init__(
        self, sample: Sample, merging: Merging, seed: int, n_jobs: int | None, is_noisy: bool
    ) -> None:
        """Log-rank scores are so noisy that forests of larger leaves teach better alone."""
        target, shared = sample.target, {"random_state": seed, "n_jobs": n_jobs}
        criterion = target.criteria[0]
        n_trees = min(max(_FEWEST_TREES, 100_000 // sample.n_rows), _MOST_TREES, 10 + sample.n_rows)
        forest = Forest(
            target.estimators["forest"],
            _FOREST
            | shared
            | {"criterion": criterion, "n_estimators": n_trees, "max_samples": _MOST_DRAWN_ROWS},
        )
        learners: list[Any] = [
            forest.with_arguments(min_samples_leaf=4, max_features=1 / 3),
            forest.with_arguments(min_samples_leaf=2, max_features=0.6, splitter="random"),
        ]
        if is_noisy:
            learners = [each.with_arguments(min_samples_leaf=_NOISY_LEAF) for each in learners]
        elif (
            len(target.categories) != 1
            and target.n_scores <= _MOST_BOOSTED_CLASSES
            and sample.n_rows >= 40
        ):
            steps = {"n_estimators": _ROUNDS, "learning_rate": _ALL_STEPS / _ROUNDS}
            learners.append(Boosting(target.estimators["boosting"], _BOOSTING | shared | steps))
        self.merging, self.members = merging, []
        sample = merging.sample(sample).for_many_fits()
        for done, learner in enumerate(learners):
            with progress_within(done / len(learners), (done + 1) / len(learners)):
                self.members.append(learner.grow(sample))

    def outputs(self, matrix: Array, table: Table) -> Array:
        matrix = np.ascontiguousarray(self.merging.matrix(matrix))
        return np.mean([member.outputs(matrix) for member in self.members], axis=0)


class TeacherOfEach(Teacher):
    """For several targets."""

    def __init__(self, sample: Sample, merging: Merging, seed: int, n_jobs: int | None) -> None:
        self.members, parts = [], sample.for_many_fits().parts
        for done, part in enumerate(parts):
            with progress_within(done / len(parts), (done + 1) / len(parts)):
                self.members.append(OwnTeacher(part, merging, seed, n_jobs, False))

    def outputs(self, matrix: Array, table: Table) -> Array:
        return np.hstack([each.outputs(matrix, table) for each in self.members])


class GivenTeacher(Teacher):
    """It gets rows in the form that the user gave them. One that is fitted is used as it is."""

    def __init__(self, estimator: Any, sample: Sample) -> None:
        self.estimator, self.target = estimator, sample.target
        if isinstance(estimator, str):
            raise WhytreeError(
                "teacher_not_saved",
                "This tree had a teacher of your own, which was not saved with it. To fit or edit "
                "the tree again, first pass the teacher in Python: set_params(teacher=...).",
            )
        if is_fitted(estimator):
            return
        weighting = {"sample_weight": sample.weights} if np.ptp(sample.weights) else {}
        if weighting and not has_fit_parameter(estimator, "sample_weight"):
            raise WhytreeError(
                "bad_teacher",
                "The teacher, a {teacher}, takes no sample_weight. Fit it yourself, and pass the "
                "fitted one.",
                teacher=type(estimator).__name__,
            )
        self.estimator = clone(estimator)
        self.estimator.fit(sample.table, sample.target.decode_all(sample.y), **weighting)

    def outputs(self, matrix: Array, table: Table) -> Array:
        outputs = self.target.outputs_of_estimator(self.estimator, table)
        if outputs.shape != (len(matrix), self.target.n_outputs) or not np.isfinite(outputs).all():
            raise WhytreeError(
                "bad_teacher",
                "The teacher must predict one finite number, or one share for each class.",
            )
        return outputs

    def cut_off(self, outputs: Array, table: Table) -> CutOff | None:
        """It is read from what the teacher does, since a pipeline or a wrapper can hold it."""
        if not isinstance(self.target, Classes) or not hasattr(self.estimator, "predict_proba"):
            return None
        answers = self.target.codes_of(np.ravel(self.estimator.predict(table)))
        shortfall = outputs.max(axis=1) - outputs[np.arange(len(answers)), answers]
        if not (share_unlikely := np.mean(shortfall > CLASS_TIE)):
            return None
        for cut_off in self._possible_cut_offs(outputs, answers):
            if np.array_equal(replace(self.target, cut_off=cut_off).choose(outputs), answers):
                return cut_off
        if share_unlikely > _MOST_STRAY_ANSWERS:
            raise WhytreeError(
                "bad_teacher",
                "For {share:.0%} of the rows, the teacher does not predict its likeliest class, "
                "and no cut-off on one class explains that, so a tree cannot decide as it does. "
                "Pass a teacher without that rule, or one that has only predict.",
                share=share_unlikely,
            )
        return None

    def _possible_cut_offs(self, outputs: Array, answers: Array) -> Iterator[CutOff]:
        """First as the teacher states it, as its rows may leave a wide gap around the threshold."""
        last = self.estimator
        while hasattr(last, "steps") or hasattr(last, "best_estimator_"):
            last = last[-1] if hasattr(last, "steps") else last.best_estimator_
        labels = [getattr(last, name, None) for name in ("positive_", "pos_label")]
        stated = [
            getattr(last, name, None) for name in ("threshold_", "best_threshold_", "threshold")
        ]
        named = [self.target.index_of(label) for label in labels if label is not None]
        for positive in [*named, *reversed(range(self.target.n_outputs))]:
            yield from (
                CutOff(positive, float(t)) for t in stated if isinstance(t, float) and 0 < t < 1
            )
            shares, is_flagged = outputs[:, positive], answers == positive
            gap = shares[~is_flagged].max(initial=0.0), shares[is_flagged].min(initial=1.0)
            yield CutOff(positive, roundest_between(*gap))


def is_fitted(estimator: Any) -> bool:
    """A black box with nothing but `predict` counts as fitted."""
    try:
        check_is_fitted(estimator)
    except NotFittedError:
        return False
    except (TypeError, AttributeError):  # it is not a scikit-learn estimator
        pass
    return True
