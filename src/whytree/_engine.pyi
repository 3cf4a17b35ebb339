"""What Python calls of the compiled kernels, by the file that defines it."""

from collections.abc import Callable
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

_Array: TypeAlias = NDArray[Any]

# _runtime/vectors.pyx
def allow_avx2(is_allowed: bool) -> bool: ...

# _runtime/team.pyx
class Team:
    size: int
    def __init__(self, size: int = 1) -> None: ...
    def __enter__(self) -> Self: ...
    def __exit__(self, *details: object) -> None: ...
    def each(self, function: Callable[[int], object], n_items: int) -> None: ...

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

# _growth/ranking.pyx
def rank_columns(block: _Array) -> None: ...
def select_rows(cells: _Array, places: _Array) -> _Array: ...

# _growth/thresholds.pyx
def midpoints(low: _Array, high: _Array, is_time: _Array) -> _Array: ...
def finite_cuts(thresholds: _Array, high: _Array) -> _Array: ...

# _growth/binary/records.pyx
SAFE_SHARE: float
SAFE_NOISES: float
MOST_IDLE: int
ROWS: int
WEIGHT: int
SLOTS: int
NODE: np.dtype[np.void]

# _growth/binary/node_sums.pyx
class PlacedRows:
    def __init__(self, order: _Array, scaled: Any, n_classes: int) -> None: ...
    def sum_level(self, level: Any) -> None: ...

def size_range(values: _Array) -> tuple[float, float]: ...
def describe_level(level: Any, n_classes: int, settings: Any) -> None: ...

# _growth/binary/histograms.pyx
def line_width(n_slots: int) -> int: ...

# _growth/binary/assembly.pyx
class Grown:
    def __init__(self, n_classes: int, n_numbers: int = 1) -> None: ...
    def __len__(self) -> int: ...
    def add_level(self, level: Any, listed: _Array) -> None: ...
    def tree_arrays(
        self, schema: Any, source: Any, units: Any, draws_splits: bool, is_constrained: bool
    ) -> tuple[_Array, ...]: ...

# _growth/exact/coding.pyx
MOST_CODES: int

def code_columns(
    values: _Array, n_categories: _Array, most_codes: int
) -> tuple[_Array, _Array]: ...

# _growth/exact/columns.pyx
class Columns:
    cells: _Array
    def sparse(self, stored: Any, n_rows: int) -> Self: ...
    def dense(
        self, codes: _Array, n_codes: _Array, cells: _Array, schema: Any, keeps: bool
    ) -> Self: ...

# _growth/sparse/stored.pyx
def rank_stored(cells: _Array, rows: _Array, firsts: _Array) -> tuple[_Array, _Array]: ...

# _growth/exact/grower.pyx
class ExactGrower:
    grown: Grown
    def __init__(
        self,
        columns: Columns,
        cells: _Array,
        rows: PlacedRows,
        matrix: _Array,
        options: Any,
        team: Team,
        *,
        shared_rows: int,
        histogram_floats: int,
    ) -> None: ...
    def places_of(self, index: int) -> slice: ...
    def impose(self, index: int, split: Any, sides: _Array, has_open_end: bool) -> int: ...
    def grow_below(self, index: int) -> None: ...
    def advance(self, quota: int) -> float | None: ...

# _growth/binned/binning.pyx
def summarise_sorted(ordered: _Array, n_points: int) -> tuple[_Array, _Array]: ...
def assign_bins(
    values: _Array, weights: _Array, edges: _Array, codes: _Array, lowest: _Array, highest: _Array
) -> None: ...

# _growth/binned/adding.pyx
class Adder:
    def __init__(
        self,
        codes: _Array,
        layout: Any,
        pairs: _Array,
        order: _Array,
        n_slots: int,
        team: Team,
        shared_cells: int,
    ) -> None: ...
    def add_up(self, start: int, stop: int, centre: float, histogram: _Array) -> None: ...

# _growth/binned/moving.pyx
class Mover:
    def __init__(
        self, codes: _Array, layout: Any, order: _Array, team: Team, shared_rows: int
    ) -> None: ...
    def move_level(self, level: _Array, listed: _Array) -> _Array: ...

# _growth/binned/level_search.pyx
class LevelSearch:
    def __init__(
        self,
        layout: Any,
        n_classes: int,
        settings: Any,
        options: Any,
        codes: _Array | None,
        rows: PlacedRows | None,
    ) -> None: ...
    def choose(self, level: Any, indices: _Array, histograms: _Array) -> _Array: ...
    def hand_down(self, level: _Array, n_before: int, children: _Array) -> None: ...

def priorities_of(nodes: _Array) -> list[float]: ...

# _growth/ensembles/newton.pyx
LEAST_CURVATURE: float
MOST_ROW_STEP: float

def class_steps(
    probability: _Array, classes: _Array, label: int, weights: _Array, factor: float, pairs: _Array
) -> None: ...

# _growth/ensembles/leaf_wise.pyx
class LeafWise:
    def __init__(
        self,
        adder: Adder,
        mover: Mover,
        settings: Any,
        directions: _Array | None,
        *,
        rate: float,
        max_step: float,
        max_depth: float,
        max_leaves: int,
        n_kept: int,
        fewest_kept: int,
    ) -> None: ...
    def plant(self, rows: _Array, columns: _Array) -> None: ...
    def advance(self, quota: int) -> bool: ...
    def settle(self, leaf_value: Callable[[slice], float] | None) -> None: ...
    def add_to(self, scores: _Array) -> float: ...
    def take_trees(self) -> Grown: ...

# _growth/lookahead/two_levels.pyx
def bin_cells(
    cells: _Array, weights: _Array | None, is_category: _Array, most_bins: float
) -> tuple[_Array, _Array]: ...

class TwoLevels:
    n_floats: int
    def __init__(self, problem: Any) -> None: ...
    def add_rows(self, rows: _Array) -> None: ...
    def take_rest(self, whole: TwoLevels, part: TwoLevels) -> None: ...
    def stump_costs(self, is_greedy: bool = False) -> _Array: ...
    def sides(self, column: int) -> _Array: ...
    def best_first_cut(
        self, sweep: _Array, stride: int, finest: int, bound: float
    ) -> tuple[float, int]: ...

# _growth/probes.pyx
def probe_node(nodes: _Array) -> dict[str, float]: ...
def probe_node_sort(cells: _Array, blank: int) -> _Array: ...
def probe_partition(cells: _Array, moves: _Array, middle: int) -> None: ...
def probe_queue(steps: list[tuple[float, int] | None]) -> list[int]: ...

# _statistics/concordance.pyx
def weights_before(keys: _Array, ranks: _Array, weights: _Array) -> _Array: ...

# _growth/tested/association.pyx
def association_tests(
    columns: _Array, n_levels: _Array, y: _Array, weights: _Array, n_classes: int
) -> _Array: ...
def most_associated_cut(
    values: _Array, order: _Array, figures: _Array, n_classes: int, least_size: float, is_time: bool
) -> float: ...

# _statistics/chi_square.pyx
def log_chi2_tail(statistics: _Array, df: _Array) -> _Array: ...
def adjust_for_columns(tests: _Array) -> None: ...

# _growth/woe/optimum.pyx
def best_bins(
    running: _Array, totals: _Array, least: float, most_bins: int, direction: int
) -> tuple[float, list[int]]: ...
