"""What Python calls of the compiled kernels, by the file that defines it."""

from typing import Any, TypeAlias

from numpy.typing import NDArray

_Array: TypeAlias = NDArray[Any]

# _growth/criteria.pyx
VARIANCE: int
ENTROPY: int
POISSON: int
ABSOLUTE: int
ERRORS: int
RIDGE: int
GINI_SHARE: float
TIE: float
NOISE: float

def impurities(sums: _Array, criterion: int) -> _Array: ...

# _growth/cells.pyx
ROW_MASK: int
BLANK_RANK: int
