"""`with_labels`"""

from collections.abc import Mapping
from typing import Any

from whytree._estimators.unwrap import model_of, with_model
from whytree._model.labels import labelled
from whytree._wording.docstrings import documented


@documented
def with_labels(model: Any, labels: Mapping[str, Mapping[Any, str]]) -> Any:
    """Give a model words to show for its codes.

    Parameters
    ----------
    labels : dict
        `{column: {code: label}}`. The target can be labelled too.

    Returns
    -------
    estimator
        A copy that shows the labels wherever people read it. It still takes and predicts codes.

    Examples
    --------
    >>> import whytree
    >>> tree = whytree.ID3Classifier(categorical_features="all").fit({"job": [0, 1]}, ["no", "yes"])
    >>> whytree.export_dict(whytree.with_labels(tree, {"job": {0: "none", 1: "paid"}}))
    {'job': {'none': 'no', 'paid': 'yes'}}
    """
    return with_model(model, labelled(model_of(model, takes_several=True), labels))
