"""What Python calls of the compiled kernels, by the file that defines it."""

from typing import Any, TypeAlias

from numpy.typing import NDArray

_Array: TypeAlias = NDArray[Any]

# _model/layout.pyx
def layout_fields(parent: _Array) -> _Array: ...

# _model/builder.pyx
SPREAD: int
HEAVIER: int

def finish_splits(
    n_categories: _Array,
    listing: _Array,
    parent: _Array,
    feature: _Array,
    threshold: _Array,
    blank_branch: _Array,
    unseen_branch: _Array,
    weight: _Array,
) -> tuple[_Array, _Array, _Array]: ...

# _model/routes.pyx
class Routes:
    def __init__(self, tree: Any) -> None: ...

# _model/walking.pyx
def find_stops(routes: Routes, matrix: _Array) -> _Array: ...
def add_leaves(routes: Routes, matrix: _Array, values: _Array, totals: _Array) -> None: ...
def weigh_leaves(routes: Routes, matrix: _Array, weights: _Array) -> _Array: ...

# _model/spreading.pyx
SHARE_TIE: float

def blend_leaves(
    routes: Routes, matrix: _Array, rows: _Array, values: _Array
) -> tuple[_Array, _Array]: ...
def trace_visits(routes: Routes, matrix: _Array) -> tuple[_Array, _Array, _Array]: ...

# _model/heaviest.pyx
def find_heaviest(routes: Routes, matrix: _Array, rows: _Array, patterns: _Array) -> _Array: ...

# _model/column_counts.pyx
def count_columns(
    matrix: _Array, weights: _Array | None, columns: _Array, n_categories: _Array, bounds: _Array
) -> list[list[float]]: ...

# _model/profile.pyx
LARGEST: float

def profile_columns(
    matrix: _Array, weights: _Array, columns: _Array, n_categories: _Array
) -> list[tuple[tuple[float, ...], tuple[int, ...], float | None]]: ...

# _model/row_sketch.pyx
SKETCH_COUNTERS: int
SKETCH_COLUMNS: int
SKETCH_ROWS: int

def sketch_rows(
    matrix: _Array, weights: _Array | None, columns: tuple[int, ...]
) -> tuple[tuple[int, ...], int]: ...

# _pruning/shrinkage.pyx
def shrink_values(parent: _Array, trust: _Array, values: _Array) -> _Array: ...

# _pruning/weakest_link.pyx
def collapse_alphas(parent: _Array, gain: _Array, leaves_added: _Array) -> _Array: ...

# _pruning/error_based.pyx
J48_EPSILON: float

class ErrorPruner:
    def __init__(
        self,
        routes: Routes,
        matrix: _Array,
        classes: _Array,
        weights: _Array,
        most_categories: int,
        confidence: float,
        z: float,
    ) -> None: ...
    def prune(self, raising: bool) -> _Array: ...

# _explanation/shapley.pyx
def add_shapley_values(
    routes: Routes,
    cover: _Array,
    values: _Array,
    n_points: _Array,
    points: _Array,
    block: _Array,
    added: _Array,
) -> None: ...

# _growth/multiway/branch_scan.pyx
ONE_VALUE: int
TOO_SMALL: int
BELOW_MDL_COST: int
BELOW_AVERAGE: int

# _growth/multiway/batch.pyx
class MultiwayTable:
    def __init__(
        self,
        values: list[_Array],
        categorical: _Array,
        many_valued: _Array,
        settings: dict[str, float],
    ) -> None: ...
    def one_node(self, cells: _Array, classes: _Array, weights: _Array) -> ItemBatch: ...

class ItemBatch:
    node_bounds: _Array
    item_parts: _Array
    class_sums: _Array
    tiny_sums: _Array
    def choose(self) -> tuple[_Array, _Array, _Array]: ...
    def working(self) -> tuple[list[dict[str, Any]], float, int]: ...

# _growth/multiway/branching.pyx
class Branching:
    parents: _Array
    values: _Array
    sizes: _Array
    has_blanks: _Array
    class_sums: _Array
    def __init__(
        self, batch: ItemBatch, features: _Array, thresholds: _Array, smallest_parts: _Array
    ) -> None: ...
    def build(self, children: _Array) -> ItemBatch: ...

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
