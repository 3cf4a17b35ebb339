"""`save` and `load`: one versioned JSON file, with no code in it."""

import os
from collections.abc import Iterable
from datetime import date
from pathlib import Path
from typing import Any, Literal

import msgspec
import numpy as np

import whytree
from whytree._estimators.algorithms import estimator_class
from whytree._estimators.unwrap import estimator_of, is_binner, model_of
from whytree._files.atomic import replacing
from whytree._model import saved_form
from whytree._model.learner import NOT_SAVED
from whytree._model.saved_bins import SavedBinning, pack_binning, unpack_binning
from whytree._table.names import key_of
from whytree._wording.docstrings import documented
from whytree._wording.findings import WhytreeError

MAX_FILE_BYTES = 1 << 30


class _Header(msgspec.Struct):
    format: Literal["whytree"]
    version: int


class _File(_Header, omit_defaults=True, forbid_unknown_fields=True):
    estimator: str
    parameters: dict[str, Any]
    model: saved_form.SavedModel
    grown_with: dict[str, Any] = msgspec.field(default_factory=dict)  # where that differs


class _BinsFile(_Header, forbid_unknown_fields=True):
    estimator: str
    parameters: dict[str, Any]
    binning: SavedBinning


class _Opening(_Header):
    estimator: Any = None


@documented
def save(model: Any, path: str | os.PathLike[str]) -> None:
    """Write a fitted model or binner to a JSON file, which every later release can load.

    Parameters
    ----------
    path : str or path
        The file. An existing one is replaced only once the new one is complete.

    Returns
    -------
    None

    Notes
    -----
    Of a search, the best tree is saved. A random generator given as `random_state` is saved as
    null, a `teacher` as "not saved", and a metric given as `oob_score` as true. A forest's
    out-of-bag results for each row are not saved.

    Examples
    --------
    >>> import whytree
    >>> tree = whytree.DecisionTreeClassifier().fit({"x": [1, 9]}, ["ok", "ill"])
    >>> whytree.save(tree, "model.json")
    """
    if is_binner(model):
        given = {key: _to_json(value) for key, value in model.get_params().items()}
        saved = _BinsFile(
            "whytree", saved_form.VERSION, "TreeBinner", given, pack_binning(model._fitted())
        )
        return _write(msgspec.json.encode(saved), path)
    estimator, fitted = estimator_of(model), model_of(model, takes_several=True)
    name = type(estimator).__name__
    if type(estimator) is not estimator_class(fitted.learner.name):
        raise TypeError(f"A model file cannot hold the subclass {name}. Pickle it instead.")
    content = msgspec.json.encode(
        _File(
            format="whytree",
            version=saved_form.VERSION,
            estimator=name,
            parameters={
                key: _to_json(value) for key, value in estimator.get_params(deep=False).items()
            },
            model=saved_form.pack(fitted),
            grown_with={key: _to_json(old) for key, old in estimator._changed_since_fit().items()},
        )
    )
    return _write(content, path)


def _write(content: bytes, path: str | os.PathLike[str]) -> None:
    if len(content) >= MAX_FILE_BYTES:
        raise WhytreeError(
            "model_too_large",
            "The model file would pass the limit of 1 GiB. Grow smaller or fewer trees.",
        )
    with replacing(path) as stream:
        stream.write(content + b"\n")


@documented
def load(path: str | os.PathLike[str]) -> Any:
    """Read a model file of this or any earlier release.

    Parameters
    ----------
    path : str or path
        The file that `save` wrote.

    Returns
    -------
    estimator
        The fitted model or binner.

    Raises
    ------
    WhytreeError
        If the file is damaged, or from a newer whytree.

    Examples
    --------
    >>> import whytree
    >>> tree = whytree.DecisionTreeClassifier().fit({"x": [1, 9]}, ["ok", "ill"])
    >>> whytree.save(tree, "model.json")
    >>> whytree.load("model.json").predict({"x": 7}).tolist()
    ['ill']
    """
    path = Path(path)
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise WhytreeError("model_too_large", "It is larger than the limit of 1 GiB.")
        return _from_bytes(path.read_bytes())
    except WhytreeError as error:
        raise WhytreeError(
            error.code, "Cannot load the model {path}. {why}", path=path, why=error
        ) from None


def _binner(saved: _BinsFile) -> Any:
    binner = whytree.TreeBinner(**{key: _from_json(own) for key, own in saved.parameters.items()})
    return binner._adopt(unpack_binning(saved.binning))


def _from_bytes(content: bytes) -> Any:
    content = content.removeprefix(b"\xef\xbb\xbf")  # which some editors add
    try:
        header = msgspec.json.decode(content, type=_Opening)
    except (msgspec.DecodeError, RecursionError) as error:
        if b'"whytree"' in content[:100]:
            raise WhytreeError(
                "damaged_model", "It is damaged or truncated ({why}).", why=str(error)
            ) from None
        raise WhytreeError("not_a_model", "It is not a whytree model file.") from None
    saved_form.check_version(header.version)
    try:
        if header.estimator == "TreeBinner":
            return _binner(msgspec.json.decode(content, type=_BinsFile))
        saved = msgspec.json.decode(content, type=_File)
        parameters, grown_with = (
            {key: _from_json(value) for key, value in given.items()}
            for given in (_without_teachers_arguments(saved.parameters), saved.grown_with)
        )
        estimator = estimator_class(saved.estimator)(**parameters)
        learner = type(estimator)(**parameters | grown_with)._learner()
        learner.check()
    except KeyError as error:
        raise WhytreeError(
            "newer_model_format",
            "It names {name!r}, which this whytree lacks. Try a newer one.",
            name=error.args[0],
        ) from None
    except (msgspec.DecodeError, RecursionError, TypeError, ValueError) as error:
        why = error if isinstance(error, WhytreeError) else str(error)
        raise WhytreeError(
            "damaged_model", "It is damaged, or from a newer whytree ({why}).", why=why
        ) from None
    return estimator._adopt(saved_form.unpack(saved.model, learner))


def _without_teachers_arguments(parameters: dict[str, Any]) -> dict[str, Any]:
    """Version 4 has null for a user's teacher, but lists its arguments, such as `teacher__C`."""
    own = {name: value for name, value in parameters.items() if not name.startswith("teacher__")}
    return own if len(own) == len(parameters) else own | {"teacher": NOT_SAVED}


def _to_json(value: Any) -> Any:
    if isinstance(value, np.generic):
        value = value.item()
    if value is None or isinstance(value, str | int | float):
        return value
    if hasattr(value, "predict"):  # a teacher, of which the file keeps only what it taught
        return NOT_SAVED
    if callable(value):  # a metric for `oob_score`: the file keeps its result, and holds no code
        return True
    if isinstance(value, date):  # a column's name
        return key_of(value)
    if hasattr(value, "items"):  # as pairs, since JSON would turn the keys into text
        return {"pairs": [[_to_json(key), _to_json(item)] for key, item in value.items()]}
    # What remains is a list of columns, or a random generator, whose state is not kept.
    return [_to_json(item) for item in value] if isinstance(value, Iterable) else None


def _from_json(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    return {tuple(key) if isinstance(key, list) else key: item for key, item in value["pairs"]}
