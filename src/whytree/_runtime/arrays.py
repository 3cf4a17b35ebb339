"""Names for arrays, and the one boundary at which they are normalised for kernels."""

from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Record: TypeAlias = Any  # one element of a structured array


def read_only(array: Array, order: Literal["C", "K"] = "C") -> Array:
    """A read-only view, so that writable and read-only input share one compiled signature."""
    view = np.asarray(array, order=order).view()
    view.setflags(write=False)
    return view
