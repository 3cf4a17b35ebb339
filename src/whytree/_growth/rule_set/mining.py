"""Candidate rules: the nodes of many shallow trees, each tested on rows that did not grow it."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import betainc
from scipy.stats import false_discovery_control

from whytree._engine import VARIANCE
from whytree._growth.binary.options import GrowthOptions
from whytree._growth.exact.grower import grow_exact
from whytree._growth.merging import Merging
from whytree._model.limits import Limits
from whytree._model.router import Router
from whytree._model.sample import Sample
from whytree._model.tree import Tree
from whytree._runtime.arrays import Array
from whytree._runtime.progress import progress_to, report_progress

_N_TREES = 80
_COLUMN_SHARES = 1.0, 0.5, 0.25, 0.5
_FALSE_DISCOVERY_RATE = 0.05


class Candidates(NamedTuple):
    nodes: list[tuple[Tree, int]]
    hits: Array  # [row, candidate]
    held_hits: Array  # the same, of the rows that did not grow it


def mine(
    sample: Sample, depth: int, least_share: float, steps: Array, rng: np.random.Generator
) -> Candidates:
    """Those whose rate is surely above the table's. y is 1 for the positive class and else 0, and
    `steps` are what each column's cuts are rounded to, or 0."""
    weights, effect = sample.weights, sample.weighting.design_effect(sample.y)
    found, p_values = [], []
    for tree, is_held in _trees(sample, depth, least_share, rng):
        tree = _rounded(tree, steps)
        leaves, held = Router(tree).leaves(sample.matrix)[0], weights * is_held
        total, hits, squares = (
            tree.sum_subtrees(np.bincount(leaves, each, len(tree)))
            for each in (held, held * sample.y, held**2)
        )
        for node in np.flatnonzero(tree.value[:, 1] > tree.value[0, 1]).tolist():
            rows = total[node] ** 2 / (squares[node] or 1) / effect
            count = hits[node] / (total[node] or 1) * rows
            found.append((tree, node, leaves.astype(np.int32, copy=False), is_held))
            p_values.append(
                betainc(count, rows - count + 1, hits[0] / total[0]) if count > 0 else 1
            )
    is_sound = (
        false_discovery_control(np.nan_to_num([*p_values, 1.0], nan=1)) <= _FALSE_DISCOVERY_RATE
    )
    distinct: dict[bytes, tuple[tuple[Tree, int], Array, Array]] = {}
    for at in np.flatnonzero(is_sound).tolist():
        tree, node, leaves, is_held = found[at]
        is_hit = (leaves >= node) & (leaves < node + tree.layout.size[node])
        distinct.setdefault(np.packbits(is_hit).tobytes(), ((tree, node), is_hit, is_hit & is_held))
    # Of two that are as good, the first is chosen.
    kept = sorted(distinct.values(), key=lambda each: each[0][0].layout.depth[each[0][1]])
    hits, held_hits = (
        np.array([e[n] for e in kept], bool).reshape(-1, len(weights)) for n in (1, 2)
    )
    return Candidates([each[0] for each in kept], hits.T.copy(), held_hits.T.copy())


def _trees(
    sample: Sample, depth: int, least_share: float, rng: np.random.Generator
) -> Iterator[tuple[Tree, Array]]:
    """With the rows that each left out: half of the groups, or of the rows."""
    groups = np.arange(len(sample.y)) if sample.design.groups is None else sample.design.groups
    limits, shared = Limits(depth, min_leaf_share=min(least_share, 0.5)), sample.for_many_fits()
    for number in range(_N_TREES):
        is_held = (rng.permutation(groups.max() + 1) % 2 == 0)[groups]
        if is_held.all() or not is_held.any():
            continue
        own = replace(shared, weights=sample.weights * ~is_held)
        n_drawn = int(np.ceil(_COLUMN_SHARES[number % len(_COLUMN_SHARES)] * len(sample.schema)))
        options = GrowthOptions(VARIANCE, limits, n_drawn, seed=int(rng.integers(2**63)))
        with progress_to(None):
            merging = Merging.of(own)  # which must not see the held rows either
            tree = merging.unmerged_tree(grow_exact(merging.sample(own), options))
        yield tree, is_held
        report_progress((number + 1) / _N_TREES)


def _rounded(tree: Tree, steps: Array) -> Tree:
    """A half goes down, so that a cut between two whole numbers moves no row."""
    cuts, own = tree.threshold.copy(), steps[tree.feature]
    for node in np.flatnonzero((own > 0) & np.isfinite(cuts)).tolist():
        cuts[node] = float(f"{np.ceil(cuts[node] / own[node] - 0.5) * own[node] + 0.0:.15g}")
    return replace(tree, threshold=cuts)
