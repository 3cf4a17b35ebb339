import heapq

import numpy as np
import pytest
from scipy.stats import rankdata

from whytree._engine import (
    BLANK_RANK,
    NODE,
    ROW_MASK,
    Team,
    code_columns,
    probe_node,
    probe_node_sort,
    probe_partition,
    probe_queue,
    select_rows,
)
from whytree._growth.cells import rank_in_place, sort_cells
from whytree._model.layout import lay_out

EDGES = [np.nan, -np.nan, np.inf, -np.inf, 0.0, -0.0, 5e-324, -5e-324, 1.0, 1.7e308]


def naive_cells(values):
    ranks = np.nan_to_num(rankdata(values, "dense", nan_policy="omit") - 1, nan=BLANK_RANK)
    return np.sort(ranks.astype(np.int64) << 32 | np.arange(len(values)))


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("seed", range(5))
def test_sorting_equals_ranking(seed, order):
    rng = np.random.default_rng(seed)
    n = rng.integers(2, 3000)
    neighbours = 1 + rng.integers(0, 500, n) * 2.0**-52  # they differ only in the last bits
    columns = [rng.normal(size=n), rng.choice(EDGES, n), neighbours, -neighbours]
    # Beside an outlier, so many values share their leading bits that they need the slow sort.
    columns += [np.append(neighbours[1:], 0), np.append(1e6 + 3 * rng.random(n - 1), 0)]
    counts = rng.choice([0, -0.0, 3, n - 1, np.nan], n)
    columns += [counts, counts + 1, counts - 1, np.append(counts[1:], 0.5), np.full(n, np.nan)]
    matrix = np.array(np.column_stack(columns), order=order)
    assert np.array_equal(sort_cells(matrix), [naive_cells(values) for values in columns])


def test_threads_sort_like_one():
    matrix = np.random.default_rng(0).normal(size=(20_000, 5))
    with Team(2) as team:
        assert np.array_equal(rank_in_place(matrix.T.copy(), team), sort_cells(matrix))


@pytest.mark.parametrize("seed", range(5))
def test_coding_equals_ranking(seed):
    rng = np.random.default_rng(seed)
    few = [rng.choice(pool, 900) for pool in (EDGES, rng.normal(size=255), [np.nan], [3.0, 7.0])]
    many, categories = rng.normal(size=(2, 900)), rng.choice([0, 4, np.nan], 900)
    values = np.array([few[0], many[0], *few[1:], many[1], categories])
    codes, n_codes = code_columns(values, np.array([0, 0, 0, 0, 0, 0, 5]), 255)
    assert np.array_equal(values[:2], many)
    assert np.flatnonzero(n_codes < 0).tolist() == [1, 5]
    assert np.array_equal(codes[-1], np.nan_to_num(categories, nan=5))
    for own, count, given in zip(codes, n_codes[n_codes >= 0], few, strict=False):
        assert np.array_equal(own == count, np.isnan(given))
        known = ~np.isnan(given)
        assert np.array_equal(rankdata(own[known], "dense"), rankdata(given[known], "dense"))


@pytest.mark.parametrize("n_ranks", [2, 50, 5000, 2**30])
@pytest.mark.parametrize("n_rows", [2, 24, 25, 700, 5000])
def test_sorting_a_nodes_cells_equals_a_plain_sort(n_rows, n_ranks):
    ranks = 7 + np.append(np.random.default_rng(0).integers(0, n_ranks, n_rows - 2), [0, n_ranks])
    blank = 7 + n_ranks + n_rows % 2
    cells = ranks << 32 | np.arange(n_rows)
    expected = np.sort(np.where(ranks == blank, BLANK_RANK, ranks) << 32 | np.arange(n_rows))
    assert np.array_equal(probe_node_sort(cells, blank), expected)


@pytest.mark.parametrize("seed", range(5))
def test_the_queue_equals_heapq(seed):
    rng, heap, steps, expected = np.random.default_rng(seed), [], [], []
    for turn in rng.permutation(300).tolist():
        priority = float(rng.integers(5))
        heapq.heappush(heap, (-priority, turn))
        steps.append((priority, turn))
        while heap and rng.random() < 0.4:
            expected.append(heapq.heappop(heap)[1])
            steps.append(None)
    assert probe_queue(steps) == expected


def test_numpys_node_is_the_kernels_node():
    for name in NODE.names:
        nodes = np.zeros(1, NODE)
        nodes[name] = -1 if NODE[name].kind == "i" else 1
        assert probe_node(nodes) == dict(zip(NODE.names, nodes[0].tolist(), strict=True))


@pytest.mark.parametrize("seed", range(5))
def test_selecting_and_partitioning_keep_the_order(seed):
    rng = np.random.default_rng(seed)
    cells = sort_cells(rng.integers(0, 9, (200, 3)).astype(float))
    side = rng.random(200) < 0.3
    moves = np.argsort(np.argsort(side, kind="stable")).astype(np.uint32)
    moved = cells & ~ROW_MASK | moves[cells & ROW_MASK]
    left, right = (moved[side[cells & ROW_MASK] == s].reshape(3, -1) for s in (False, True))
    assert np.array_equal(select_rows(cells, np.where(side, moves.astype(int), -1)), right)

    for column in cells:
        probe_partition(column, moves, len(left[0]))
    assert np.array_equal(cells, np.hstack([left, right]))


@pytest.mark.parametrize("seed", range(5))
def test_layout_equals_recursion(seed):
    rng = np.random.default_rng(seed)
    parent = np.array([-1, *(rng.integers(0, node) for node in range(1, 60))])

    def below(node):
        return [node, *(n for child in np.flatnonzero(parent == node) for n in below(child))]

    layout = lay_out(parent)
    assert np.argsort(layout.preorder).tolist() == below(0)
    assert layout.size.tolist() == [len(below(node)) for node in range(60)]
    assert np.array_equal(layout.depth[1:], layout.depth[parent[1:]] + 1)
