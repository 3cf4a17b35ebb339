import numpy as np
import pytest
from scipy.stats import rankdata

from whytree._growth.binary.records import NODE
from whytree._growth.cells import BLANK_RANK, ROW_MASK, select_rows, sort_cells
from whytree._growth.exact.splitting import partition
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
    counts = rng.choice([0, -0.0, 3, n - 1, np.nan], n)
    columns += [counts, counts + 1, counts - 1, np.append(counts[1:], 0.5), np.full(n, np.nan)]
    matrix = np.array(np.column_stack(columns), order=order)
    assert np.array_equal(sort_cells(matrix, 2), [naive_cells(values) for values in columns])


@pytest.mark.parametrize("seed", range(5))
def test_selecting_and_partitioning_keep_the_order(seed):
    rng = np.random.default_rng(seed)
    cells = sort_cells(rng.integers(0, 9, (200, 3)).astype(float))
    side = rng.random(200) < 0.3
    moves = np.argsort(np.argsort(side, kind="stable")).astype(np.uint32)
    moved = cells & ~ROW_MASK | moves[cells & ROW_MASK]
    left, right = (moved[side[cells & ROW_MASK] == s].reshape(3, -1) for s in (False, True))
    assert np.array_equal(select_rows(cells, np.where(side, moves.astype(int), -1)), right)

    children = np.zeros(2, NODE)
    children["start"], children["stop"] = [0, len(left[0])], [len(left[0]), 200]
    children["open"] = True
    partition(cells, np.arange(3), children, moves, np.empty(200, np.int64))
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
