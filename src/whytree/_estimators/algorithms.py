"""The estimators by their names. Each is imported only when it is asked for."""

import importlib
from typing import Any

# By short name: the module, the classifier, and the regressor if there is one.
_ALGORITHMS = {
    "cart": ("cart", "DecisionTreeClassifier", "DecisionTreeRegressor"),
    "id3": ("multiway", "ID3Classifier"),
    "c45": ("multiway", "C45Classifier"),
    "lookahead": ("lookahead", "LookaheadTreeClassifier", "LookaheadTreeRegressor"),
    "distilled": ("distilled", "DistilledTreeClassifier", "DistilledTreeRegressor"),
    "forest": ("forest", "RandomForestClassifier", "RandomForestRegressor"),
    "boosting": ("boosting", "BoostedTreesClassifier", "BoostedTreesRegressor"),
}
_MODULES = {name: module for module, *names in _ALGORITHMS.values() for name in names}


def estimator_class(name: str) -> Any:
    """Raises KeyError for a name that is not one of ours."""
    return getattr(importlib.import_module(f"{__package__}.{_MODULES[name]}"), name)


def predicts_numbers(algorithm: str) -> bool:
    return len(_ALGORITHMS[algorithm]) == 3


def estimator_for(algorithm: str, is_classes: bool) -> Any:
    return estimator_class(_ALGORITHMS[algorithm][1 if is_classes else 2])
