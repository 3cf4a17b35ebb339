"""The learners by their short names. Each is imported only when it is asked for."""

from typing import Any

import whytree

_CLASSIFIER_AND_REGRESSOR = {
    "cart": ("DecisionTreeClassifier", "DecisionTreeRegressor"),
    "id3": ("ID3Classifier",),
    "c45": ("C45Classifier",),
    "lookahead": ("LookaheadTreeClassifier", "LookaheadTreeRegressor"),
    "forest": ("RandomForestClassifier", "RandomForestRegressor"),
    "boosting": ("BoostedTreesClassifier", "BoostedTreesRegressor"),
}
LEARNER_NAMES = {name for names in _CLASSIFIER_AND_REGRESSOR.values() for name in names}


def predicts_numbers(algorithm: str) -> bool:
    return len(_CLASSIFIER_AND_REGRESSOR[algorithm]) == 2


def learner_for(algorithm: str, is_classes: bool) -> Any:
    return getattr(whytree, _CLASSIFIER_AND_REGRESSOR[algorithm][0 if is_classes else 1])
