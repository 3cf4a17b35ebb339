"""A column's cells as plain values or as text."""

from math import nan
from typing import Any

import pandas as pd

from whytree._table.identity import plain
from whytree._wording.formats import exact


def values_of(cells: pd.Series) -> list[Any]:
    if cells.dtype.kind == "f" and cells.dtype.itemsize < 8:
        # By way of its shortest text, so that a float32 0.1 does not become 0.10000000149.
        narrow = cells.to_numpy(f"f{cells.dtype.itemsize}", na_value=nan)
        cells = pd.Series(narrow.astype(str).astype(float))
    return cells.astype(object).where(cells.notna(), None).tolist()


def texts_of(cells: pd.Series) -> list[str]:
    if cells.dtype == "float32":
        return cells.astype(str).where(cells.notna(), "").tolist()
    return [v if type(v) is str else "" if v is None else text_of(v) for v in values_of(cells)]


def text_of(value: Any) -> str:
    return exact(value) if isinstance(value, float) else str(plain(value))
