"""A scikit-learn pipeline that ends in one of our estimators."""

import copy
import inspect
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import wraps
from typing import Any, ParamSpec, TypeVar

import numpy as np
import pandas as pd

from whytree._estimators.unwrap import model_of
from whytree._model.model import Model
from whytree._table.frames import as_table
from whytree._wording.findings import WhytreeError

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")
_COLUMN_ARGUMENTS = "by", "against", "sample_weight", "groups", "time", "exposure", "amount"


def through_pipelines(function: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """Given a pipeline, the function gets its model, and X as the earlier steps leave it."""
    signature = inspect.signature(function)

    @wraps(function)
    def run(*given: _Arguments.args, **named: _Arguments.kwargs) -> _Result:
        steps, last = _steps_of(given[0] if given else named.get("model"))
        if steps is None:
            return function(*given, **named)
        bound = signature.bind(*given, **named)
        own = bound.arguments
        own["model"] = _named(model_of(last, takes_several=True), _names_after(steps))
        if own.get("X") is not None:
            names = [name for name in _COLUMN_ARGUMENTS if isinstance(own.get(name), str)]
            if names and isinstance(table := as_table(own["X"]), pd.DataFrame):
                own |= {name: table[own[name]] for name in names if own[name] in table}
            if isinstance(own["X"], Mapping | pd.Series):  # one row
                own["X"] = as_table(dict(own["X"]))
            for step in steps:
                own["X"] = step.transform(own["X"])
        return function(*bound.args, **bound.kwargs)

    return run


def exported_model(given: Any) -> Model:
    """Exported code reads the table's own columns, so a pipeline may do no more than pick some."""
    steps, last = _steps_of(given)
    model = model_of(last, takes_several=True)
    if not steps:
        return model
    names = _names_before(steps[0])
    for step in steps:
        if not _only_selects(step):
            raise WhytreeError(
                "cannot_export_pipeline",
                "The pipeline's {step} changes the columns, which exported code cannot do. Fit a "
                "tree on the table itself: it needs no scaling, encoding or filling in.",
                step=type(step).__name__,
            )
        if not hasattr(step, "get_feature_names_out"):  # so it passes all on
            continue
        own, unprefixed = _names_before(step), copy.copy(step)
        unprefixed.verbose_feature_names_out = False
        names = names[own.get_indexer(unprefixed.get_feature_names_out(own))]
    return _named(model, names, is_forced=True)


def _steps_of(given: Any) -> tuple[list[Any] | None, Any]:
    """The transformers, or None without a pipeline; and what follows them."""
    inner = getattr(given, "best_estimator_", given)
    if not hasattr(inner, "steps"):
        return None, given
    *steps, last = (step for _, step in inner.steps)
    later, last = _steps_of(last)
    # A resampler of imbalanced-learn acts only in training, and has no `transform`.
    return [step for step in steps if hasattr(step, "transform")] + (later or []), last


def _names_before(step: Any) -> pd.Index:
    unnamed = [f"feature_{at}" for at in range(getattr(step, "n_features_in_", 0))]
    return pd.Index(getattr(step, "feature_names_in_", unnamed), object)


def _names_after(steps: list[Any]) -> Any:
    """None if a step cannot tell."""
    names = None
    for step in steps:
        try:
            names = step.get_feature_names_out(names)
        except AttributeError:
            return None
    return names


def _named(model: Model, names: Any, is_forced: bool = False) -> Model:
    """A model that was given names keeps them, unless others are forced on it."""
    schema = model.schema
    if names is None or len(set(names)) != len(schema) or (schema.is_named and not is_forced):
        return model
    columns = tuple(replace(c, name=str(n)) for c, n in zip(schema, np.asarray(names), strict=True))
    return replace(model, schema=replace(schema, columns=columns))


def _only_selects(step: Any) -> bool:
    if hasattr(step, "transformers_"):
        parts = (each for _, each, _ in step.transformers_)
        return not step.transformer_weights and all(map(_only_selects, parts))
    is_identity = type(step).__name__ == "FunctionTransformer" and step.func is None
    return isinstance(step, str) or is_identity or hasattr(step, "get_support")
