"""Rows to edit with, which may hold categories and blanks that the model has not met."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from whytree._model.model import TreeModel
from whytree._table.encoding import learn_schema
from whytree._table.identity import UNSEEN
from whytree._table.names import some_of


def widened_for(model: TreeModel, X: Any) -> TreeModel:
    """New categories come after the known ones, so the tree's codes keep their meaning."""
    table, matrix = pd.DataFrame(model.table(X), copy=False), model.encode(X)
    columns = []
    for at, column in enumerate(model.schema):
        is_new = (matrix[:, at] == UNSEEN) & column.is_categorical
        new = learn_schema(table.iloc[is_new, [at]], "all")[0][0].categories if is_new.any() else ()
        if new and column.kind == "ordered":
            raise ValueError(
                f"Column {column.name!r} holds {some_of(new)}, which has no place in the order "
                "that the model knows. Leave those rows out, or fit the model again."
            )
        has_blanks = column.has_blanks or bool(np.isnan(matrix[:, at]).any())
        columns.append(replace(column, categories=column.categories + new, has_blanks=has_blanks))
    return replace(model, schema=replace(model.schema, columns=tuple(columns)))
