"""The one place where what a user passes as a model becomes a `Model`, and back."""

import copy
from typing import Any

from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from whytree._estimators.algorithms import estimator_class
from whytree._estimators.table_estimator import TableEstimator
from whytree._model.model import Model
from whytree._model.targets.target import one_target_only
from whytree._model.tree_model import TreeModel
from whytree._wording.findings import WhytreeError


class NotOneTreeError(WhytreeError, TypeError):
    """To a program it is a wrong type too."""


def is_binner(given: Any) -> bool:
    return any(kind.__name__ == "TreeBinner" for kind in type(given).__mro__)


def estimator_of(given: Any) -> TableEstimator[Any]:
    """The fitted estimator that is given, or a search's best, or a new one around a model."""
    if isinstance(given, Model):
        return estimator_class(given.learner.name)(**given.learner.arguments)._adopt(given)
    if isinstance(getattr(given, "model", None), TableEstimator):  # what `fit` or `edit` returned
        return given.model
    while hasattr(given, "best_estimator_"):
        given = given.best_estimator_
    if isinstance(given, TableEstimator):
        check_is_fitted(given)
        return given
    if is_binner(given):
        raise NotOneTreeError(
            "bins_are_no_model",
            "These are bins, which predict nothing. They can be exported as SQL.",
        )
    hint = ""
    if hasattr(given, "steps"):
        hint = (
            " Its tree knows only the columns that the earlier steps make. Fit a tree on the table "
            "itself: it needs no scaling, encoding or filling in."
        )
    elif type(given).__name__ in ("FixedThresholdClassifier", "TunedThresholdClassifierCV"):
        hint = " Set the cut-off with whytree.decide, which every output follows."
    elif hasattr(given, "tree_"):
        hint = " Convert it with whytree.from_sklearn."
    elif isinstance(given, BaseEstimator):
        check_is_fitted(given)
    raise TypeError(f"Expected a fitted whytree tree, not {type(given).__name__}.{hint}")


def model_of(given: Any, takes_several: bool = False) -> Model:
    """A feature says if it `takes_several` targets."""
    model = given if isinstance(given, Model) else estimator_of(given)._model
    if model.target.is_several and not takes_several:
        raise one_target_only()
    return model


def tree_model_of(given: Any, takes_several: bool = False) -> TreeModel:
    if not isinstance(model := model_of(given, takes_several), TreeModel):
        raise NotOneTreeError(
            "needs_one_tree",
            "This needs a single tree, but a {estimator} has many. In Python, pass one of its "
            "estimators_, such as model.estimators_[0]; or fit a single tree.",
            estimator=model.learner.name,
        )
    return model


def with_model(given: Any, model: Model) -> Any:
    """A copy of the given estimator that holds a changed form of its model."""
    changed = copy.copy(estimator_of(given))
    changed.__dict__.pop("estimators_", None)
    changed._model = model
    return changed
