"""Refusing a saved model that cannot be right."""

from typing import Any

import msgspec
import numpy as np

from whytree._wording.findings import WhytreeError


def require(holds: Any, key: str) -> None:
    """`key` names the part of the file."""
    if holds is not True and not np.all(holds):
        raise damaged(key)


def as_type(value: Any, kind: Any, key: str) -> Any:
    try:
        return msgspec.convert(value, kind)
    except msgspec.ValidationError:
        raise damaged(key) from None


def damaged(key: str) -> WhytreeError:
    return WhytreeError("damaged_model", "It is damaged: {key!r} is not valid.", key=key)
