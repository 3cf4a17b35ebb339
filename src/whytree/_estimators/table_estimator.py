"""What every estimator shares. It hands its arguments to a learner, and keeps the model."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import astuple
from functools import cache
from typing import Any, ClassVar, Generic, Self, TypeVar, cast

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, clone
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from whytree._model import pickled_form
from whytree._model.cut_off import CutOff, CutOffGoal
from whytree._model.model import Model
from whytree._model.sample import Sample
from whytree._model.targets.classes.target import Classes
from whytree._runtime.arrays import Array
from whytree._wording.docstrings import documented

Fitted = TypeVar("Fitted", bound=Model)


class TableEstimator(BaseEstimator, ABC, Generic[Fitted]):
    _learner_class: ClassVar[Any]  # or a function that picks one
    _not_pickled: ClassVar[tuple[str, ...]] = ("estimators_",)  # nor kept by the next fit
    _takes_several: ClassVar[bool] = False  # targets
    _model: Fitted
    # In the clone of a model with a decision: its positive class, and the fields of its goal.
    _inherited_decision: tuple[Any, ...] | None = None

    @property
    def feature_importances_(self) -> Array:
        """Each column's share of the total fall in impurity."""
        return self._fitted().importances()

    @property
    def by_target_(self) -> dict[str, Self]:
        """By its name: an estimator of each target alone, with the same splits."""
        return {
            part.target.name: clone(self).set_params(**part.learner.arguments)._adopt(part)
            for part in self._fitted().parts
        }

    @available_if(lambda self: self.__sklearn_is_fitted__() and self._model.intervals is not None)
    @documented
    def predict_interval(self, X: Any) -> Array:
        """Give prediction intervals. The model must come from `with_intervals`.

        Returns
        -------
        ndarray of shape (rows, 2)
            The low and high ends.
        """
        return self._over_rows(X, self._model.predict_interval)

    def _keep(self, given: dict[str, Any]) -> None:
        """Store the `locals()` of a constructor, unchanged, as scikit-learn requires."""
        for name, value in given.items():
            if name != "self":
                setattr(self, name, value)

    def _learner(self, **changes: Any) -> Any:
        """The learner of the arguments as they are now, but for these."""
        public = _public_class(type(self))
        given = {name: getattr(self, name) for name in _argument_names(public)}
        return self._learner_class(public.__name__, given | changes)

    def _changed_since_fit(self) -> dict[str, Any]:
        """The arguments that `set_params` has changed, as they were when the model was grown."""
        grown_with = self._model.learner.arguments.items()
        return {name: value for name, value in grown_with if value is not getattr(self, name)}

    @property
    def _decision(self) -> tuple[Any, ...] | None:
        """What the next fit must decide. A teacher's cut-off has no goal, and is learnt anew."""
        if not self.__sklearn_is_fitted__() or (cut := self._model.target.cut_off) is None:
            return self._inherited_decision
        if cut.aim is None and getattr(self, "teacher", None) is not None:
            return None
        goal = cut.aim or CutOffGoal("threshold", cut.threshold)
        return self._model.target.decode(cut.positive), *astuple(goal)

    def __sklearn_clone__(self) -> Self:
        twin = super().__sklearn_clone__()
        if self._decision is not None:
            twin._inherited_decision = self._decision
        return twin

    def _adopt_grown(self, model: Fitted, sample: Sample | None) -> Self:
        """Adopt a model that was just grown on `sample`, with the decision that there was."""
        if self._decision is None:
            return self._adopt(model)
        from whytree._tuning.deciding import decided_on  # which most fits never load

        positive, *goal = self._decision
        return self._adopt(cast(Fitted, decided_on(model, positive, CutOffGoal(*goal), sample)))

    def _adopt(self, model: Fitted) -> Self:
        """Become the fitted estimator of `model`."""
        for outdated in ("feature_names_in_", *self._not_pickled):
            self.__dict__.pop(outdated, None)
        self._model = model
        self.n_features_in_, self.n_outputs_ = len(model.schema), len(model.target.parts)
        if model.schema.is_named:
            self.feature_names_in_ = np.array(model.schema.names, object)

        return self

    def _fitted(self) -> Fitted:
        if not self.__sklearn_is_fitted__():
            check_is_fitted(self)  # which raises the familiar error
        return self._model

    def _over_rows(self, X: Any, function: Callable[[Array], Array]) -> Array:
        return function(self._fitted().encode_to_predict(X))

    def __sklearn_is_fitted__(self) -> bool:
        return "_model" in vars(self)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.sparse = True
        takes_several = self._takes_several and getattr(self, "max_bins", None) is None
        tags.target_tags.multi_output = takes_several
        if tags.classifier_tags:
            tags.classifier_tags.multi_label = takes_several
        return tags

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        twin.__dict__.update(vars(self))
        return twin

    def __getstate__(self) -> dict[str, Any]:
        """The fitted part is pickled as versioned plain data, so it survives upgrades too."""
        state = {name: value for name, value in vars(self).items() if name not in self._not_pickled}
        if "_model" in state:
            grown_with = {"grown_with": self._changed_since_fit()}
            state["_model"] = pickled_form.to_pickled(self._model) | grown_with
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        for kind in (_public_class(type(self)), type(self)):  # for arguments newer than the pickle
            self.__dict__.update(getattr(kind.__init__, "__kwdefaults__", None) or {})
        self.__dict__.update(state)
        if saved := state.get("_model"):
            learner = self._learner(**saved.get("grown_with", {}))
            self._model = cast(Fitted, pickled_form.from_pickled(saved, learner))


def _public_class(kind: type[Any]) -> Any:
    """whytree's own class, of which `kind` may be a user's subclass."""
    return next(each for each in kind.__mro__ if each.__module__ == "whytree")


@cache
def _argument_names(kind: Any) -> list[str]:
    return sorted(inspect.signature(kind).parameters)


class TableClassifier(ClassifierMixin, TableEstimator[Fitted]):
    @abstractmethod
    def predict_proba(self, X: Any) -> Any:
        """Predict each class's probability.

        Returns
        -------
        ndarray of shape (rows, classes)
            In the order of `classes_`. For several targets, a list of those.
        """

    def _by_target(self, outputs: Array) -> Any:
        target = self._model.target
        return target.split_outputs(outputs) if target.is_several else outputs

    def _adopt(self, model: Fitted) -> Self:
        classes = [cast(Classes, each).classes for each in model.target.parts]
        self.classes_: Any = classes if model.target.is_several else classes[0]
        self.n_classes_: Any = list(map(len, classes)) if classes[1:] else len(classes[0])
        return super()._adopt(model)

    @property
    def positive_(self) -> Any:
        """The class that `decide` was given."""
        return self._fitted().target.decode(self._cut_off().positive)

    @property
    def threshold_(self) -> float:
        """The probability above which a row is given `positive_`."""
        return self._cut_off().threshold

    def _cut_off(self) -> CutOff:
        if (cut_off := self._fitted().target.cut_off) is None:
            raise AttributeError("Only a model that was made by decide has a cut-off.")
        return cut_off

    def predict_log_proba(self, X: Any) -> Any:
        """Give the logarithm of `predict_proba`.

        Returns
        -------
        ndarray of shape (rows, classes)
        """
        shares = self.predict_proba(X)
        with np.errstate(divide="ignore"):
            return list(map(np.log, shares)) if isinstance(shares, list) else np.log(shares)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Give the accuracy. With several targets, a row is right if all its answers are.

        Returns
        -------
        float
        """
        if (target := self._fitted().target).is_several:
            answers = self._over_rows(X, self._model.predict_codes)
            return target.plain_score(
                target.encode(target.read(y, len(answers))), answers, sample_weight
            )
        return super().score(X, target.as_scored(y), sample_weight)


class TableRegressor(RegressorMixin, TableEstimator[Fitted]):
    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Give R², or its mean over several targets.

        Returns
        -------
        float
        """
        return super().score(X, self._fitted().target.as_scored(y), sample_weight)
