"""`with_labels`"""

from collections.abc import Mapping
from typing import Any

from whytree._estimators.unwrap import model_of, with_model
from whytree._model.labels import labelled


def with_labels(model: Any, labels: Mapping[str, Mapping[Any, str]]) -> Any:
    """A copy of the model that shows `{column: {code: label}}` wherever people read it.

    The target can be labelled too. The copy still takes and predicts the codes.
    """
    return with_model(model, labelled(model_of(model, takes_several=True), labels))
