"""The inputs of an ONNX graph, and their encoding, by the rule of `_table/identity.py`."""

import math
from contextlib import suppress
from typing import Any

import numpy as np

from whytree._export.onnx_graph import Graph
from whytree._model.model import Model
from whytree._table.identity import BLANK_TEXTS, UNSEEN, roundings, spellings
from whytree._table.schema import Column

_BLANK = -2
_TIME_UNITS = {"time": "microseconds since midnight", "duration": "microseconds"}


def encoded_columns(graph: Graph, model: Model) -> str:
    """[row, column in use]. A model that asks nothing still needs a column, for its row count."""
    wanted = model.is_used if model.is_used.any() else np.arange(len(model.schema)) == 0
    encoded = [_encoded(graph, *each) for each in zip(model.schema, wanted, strict=True)]
    return graph.Concat(*filter(None, encoded), axis=1)


def _encoded(graph: Graph, column: Column, is_wanted: bool) -> str | None:
    if not column.name:
        raise ValueError("An input of ONNX needs a name, but a column has none. Rename it.")
    if not column.is_categorical:
        unit = _TIME_UNITS.get(column.kind, "microseconds since 1970, in UTC if it has a zone")
        name = graph.input(column.name, np.float64, "" if column.kind == "number" else unit)
        return name if is_wanted else None
    is_text = any(isinstance(value, str) or abs(value) > 2**53 for value in column.categories)
    name = graph.input(column.name, object if is_text else np.float64, "a category")
    if not is_wanted:
        return None
    codes = _codes(column, is_text)
    found = graph.LabelEncoder(
        name,
        domain="ai.onnx.ml",
        keys_tensor=np.array(list(codes), object if is_text else np.float64),
        values_tensor=np.array(list(codes.values()), np.int64),
        default_tensor=np.array([UNSEEN], np.int64),
    )
    is_blank = graph.Equal(found, np.int64(_BLANK)) if is_text else graph.IsNaN(name)
    return graph.Where(is_blank, np.float64(math.nan), graph.Cast(found, to=np.float64))


def _codes(column: Column, is_text: bool) -> dict[Any, int]:
    """Of each form that a category can arrive in. `predict` itself says which category that is."""
    if is_text:
        forms: list[Any] = [form for value in column.categories for form in spellings(value)]
        forms += BLANK_TEXTS
    else:
        forms = [float(form) for value in column.categories for form in roundings(value)]
    codes = {}
    for form in forms:
        with suppress(ValueError):  # it could be either of two
            code = column.known.find(form)
            codes[form] = _BLANK if code is None else code
    return codes
