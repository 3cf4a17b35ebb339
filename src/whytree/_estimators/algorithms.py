"""The estimators by their names. Each is imported only when it is asked for."""

from functools import partial
from typing import Any

import whytree
from whytree._model.targets.kinds import kind_of_estimator
from whytree._model.targets.target import Target


def estimator_class(name: str) -> Any:
    """Raises KeyError for a name that is not one of ours."""
    kind_of_estimator(name)
    return getattr(whytree, name)


def estimator_for(algorithm: str, kind: type[Target]) -> Any:
    """Its class; with the `algorithm` filled in, where one class has several."""
    names = list(kind.estimators.values())
    found = estimator_class(name := kind.estimators[algorithm])
    return partial(found, algorithm=algorithm) if names.count(name) > 1 else found
