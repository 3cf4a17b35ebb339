"""What every estimator shares, one tree or many: taking tables in, and being pickled."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, ClassVar, Generic, Self, TypeVar

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, is_classifier
from sklearn.utils.validation import check_is_fitted, validate_data

from whytree._growth.class_weights import weigh_classes
from whytree._growth.sample import Sample, check_row_count
from whytree._model import saved_form
from whytree._model.model import Model
from whytree._model.target import Target
from whytree._model.target_encoding import (
    as_scored,
    as_target,
    check_weights,
    encode_target,
    learn_classes,
    learn_numbers,
)
from whytree._runtime.arrays import Array
from whytree._table.encoding import Encoded, learn_schema
from whytree._table.frames import Table, as_table, dense_blocks
from whytree._table.headers import check_names, has_columns

Fitted = TypeVar("Fitted", bound=Model)


class TableEstimator(BaseEstimator, ABC, Generic[Fitted]):
    _optional_attributes: ClassVar[tuple[str, ...]] = "feature_names_in_", "pruning_steps_"

    categorical_features: Any
    _model: Fitted

    @abstractmethod
    def _options(self, sample: Sample | None) -> Any:
        """Check the arguments, and turn them into the grower's options."""

    @property
    def feature_importances_(self) -> Array:
        """Each column's share of the total fall in impurity."""
        return self._fitted().importances()

    def _check_parameters(self) -> None:
        self._options(None)

    def _prepare(self, X: Any, y: Any, sample_weight: Any) -> tuple[Sample, Target]:
        self._check_parameters()
        table = as_table(X)
        check_row_count(len(table))
        y = as_target(y, len(table))
        target, encoded = (learn_classes if is_classifier(self) else learn_numbers)(y)
        weights = check_weights(sample_weight, len(table))
        schema, matrix = learn_schema(table, self.categorical_features)
        return Sample(schema, matrix, encoded, target.n_classes, weights), target

    def _weigh(self, sample: Sample, target: Target) -> Sample:
        return sample

    def _suits(self, model: Model) -> bool:
        """Whether this learner could have grown the model."""
        return is_classifier(self) == model.target.is_classes

    def _adopt(self, model: Fitted) -> Self:
        """Become the fitted estimator of `model`."""
        for outdated in self._optional_attributes:
            self.__dict__.pop(outdated, None)
        self._model = model
        self.n_features_in_, self.n_outputs_ = len(model.schema), 1
        if model.schema.is_named:
            self.feature_names_in_ = np.array(model.schema.names, object)
        if model.target.is_classes:
            self.classes_, self.n_classes_ = model.target.classes, model.target.n_classes
        return self

    def _with(self, **changes: Any) -> Self:
        """A copy whose model has some parts replaced."""
        changed = copy.copy(self)
        changed._model = replace(self._model, **changes)
        return changed

    def _fitted(self) -> Fitted:
        if not self.__sklearn_is_fitted__():
            check_is_fitted(self)  # which raises the familiar error
        return self._model

    def _table(self, X: Any) -> Table:
        schema = self._fitted().schema
        table = as_table(X, schema)
        if not has_columns(table, schema):  # scikit-learn's slow check only words a problem
            validate_data(self, check_names(table, schema), reset=False, skip_check_array=True)
        return table

    def _encode(self, X: Any) -> Array:
        return X.matrix if isinstance(X, Encoded) else self._fitted().encode(self._table(X))

    def _encode_blocks(self, X: Any) -> Iterator[Array]:
        """X as one matrix or, if it is sparse, as many as keep it small when it is made dense."""
        return map(self._encode, dense_blocks(X))

    def _over_rows(self, X: Any, function: Callable[[Array], Array]) -> Array:
        first, *others = map(function, self._encode_blocks(X))
        return np.concatenate([first, *others]) if others else first

    def _sample(self, X: Any, y: Any, sample_weight: Any = None) -> Sample:
        """Encode rows for the fitted model. A class that it never saw is UNSEEN."""
        matrix, model = self._encode(X), self._model
        target = encode_target(as_target(y, len(matrix)), model.target)
        weights = check_weights(sample_weight, len(matrix))
        return Sample(model.schema, matrix, target, model.target.n_classes, weights)

    def __sklearn_is_fitted__(self) -> bool:
        return "_model" in vars(self)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.sparse = True
        return tags

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        twin.__dict__.update(vars(self))
        return twin

    def __getstate__(self) -> dict[str, Any]:
        """The fitted part is pickled in the model file's form, so it survives upgrades too."""
        state = dict(vars(self))
        if "_model" in state:
            steps = state.pop("pruning_steps_", None)
            state["_model"] = saved_form.to_builtins(self._model, steps)
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        defaults = getattr(type(self).__init__, "__kwdefaults__", None) or {}
        self.__dict__.update(defaults, **state)  # for arguments newer than the pickle
        if "_model" in state:
            self._restore(*saved_form.from_builtins(state["_model"]))

    def _restore(self, model: Any, pruning_steps: Any) -> Self:
        self._adopt(model)
        if pruning_steps is not None:
            self.pruning_steps_ = pruning_steps
        return self


class TableClassifier(ClassifierMixin, TableEstimator[Fitted]):
    class_weight: Any

    @abstractmethod
    def predict_proba(self, X: Any) -> Array:
        """Each row's class shares, in the order of `classes_`."""

    def predict_log_proba(self, X: Any) -> Array:
        with np.errstate(divide="ignore"):
            return np.log(self.predict_proba(X))

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of the rows whose class is predicted."""
        return super().score(X, as_scored(y, self._fitted().target), sample_weight)

    def _weigh(self, sample: Sample, target: Target) -> Sample:
        return weigh_classes(sample, target, self.class_weight)


def unwrap_any(model: Any) -> TableEstimator[Any]:
    """The fitted whytree estimator that a user means: the one given, or a search's best."""
    while not isinstance(model, TableEstimator):
        if hasattr(model, "best_estimator_"):
            model = model.best_estimator_
            continue
        hint = ""
        if hasattr(model, "steps"):
            hint = " Pass the pipeline's last step, pipeline[-1]."
        elif hasattr(model, "tree_"):
            hint = " Convert it with whytree.from_sklearn."
        elif isinstance(model, BaseEstimator):
            check_is_fitted(model)
        raise TypeError(f"Expected a fitted whytree tree, not {type(model).__name__}.{hint}")
    check_is_fitted(model)
    return model
