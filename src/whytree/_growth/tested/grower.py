"""Growing a tree node by node, with a search that tests the columns."""

from collections.abc import Callable
from typing import Any

import numpy as np

from whytree._engine import VARIANCE, impurities
from whytree._growth.tested.cases import Cases
from whytree._growth.tested.search import NodeSearch
from whytree._model.builder import build_tree
from whytree._model.limits import Limits
from whytree._model.prefix import OPEN, Prefix
from whytree._model.sample import Sample
from whytree._model.split import Split
from whytree._model.tree import Tree
from whytree._runtime.arrays import Array
from whytree._runtime.progress import report_progress
from whytree._statistics.scores import class_sums


def grow_tested(
    sample: Sample,
    root: Cases,
    search: Callable[[Cases], NodeSearch],
    limits: Limits,
    alpha: float,
    top: Prefix,
) -> Tree:
    """A given split is tested again, on the rows that reach it."""
    parents: list[int] = []
    leaves, splits, tests = (
        np.zeros(len(sample.y), np.int64),
        dict[int, Split](),
        dict[int, Array](),
    )
    pending = [(top, -1, 0, root)]
    n_rows, n_settled = sample.n_rows, 0
    while pending:
        prefix, parent, depth, cases = pending.pop()
        node, split, children = len(parents), prefix.split, prefix.children
        may_grow = prefix is OPEN and limits.allow_split(depth, cases.sizes.sum())
        if (found := search(cases) if split or may_grow else None) and split is None:
            split = found.best(alpha)
            children = [OPEN] * split.n_branches if split else ()
        if found and split:
            branches = split.route(found.values(split.column))
            parts = [(branches == each).nonzero()[0] for each in range(len(children))]
            if sum(len(part) > 0 for part in parts) < 2:
                pending.append((children[branches[0]], parent, depth, cases))
                continue
            splits[node] = split
            if prefix is OPEN or found.holds_for(split):
                tests[node] = found.tests[split.column]
            below = zip(children, map(cases.take, parts), strict=True)
            pending += reversed([(child, node, depth + 1, own) for child, own in below])
        else:
            leaves[cases.rows] = node
            report_progress((n_settled := n_settled + len(cases.y)) / n_rows)
        parents.append(parent)
    return _assembled(sample, np.array(parents), leaves, splits, tests)


def _figures(sample: Sample, parent: Array, leaves: Array) -> tuple[Array, Array, Array]:
    """By node: its rows, their weight, and their class shares or their mean and variance."""
    size, y, weights, above = len(parent), sample.y, sample.weights, parent.tolist()
    rows, weight = (np.bincount(leaves, each, size) for each in (weights > 0, weights))
    divisors = np.where(weight > 0, weight, 1)
    if sample.n_classes:
        own = class_sums(leaves, size, y, sample.n_classes, weights) / divisors[:, np.newaxis]
    else:
        centres = np.zeros(size)
        centres[leaves[weights > 0]] = y[weights > 0]  # so that a pure leaf is exact
        means = centres + np.bincount(leaves, weights * (y - centres[leaves]), size) / divisors
        squares = np.bincount(leaves, weights * (y - means[leaves]) ** 2, size)
        own = np.column_stack([means, squares / divisors])
    for node in range(size - 1, 0, -1):
        rows[top := above[node]] += rows[node]
        weight[top] += weight[node]
        share, step = weight[node] / weight[top], own[node] - own[top]
        if not sample.n_classes:
            step[1] += (1 - share) * step[0] ** 2
        own[top] += share * step
    return rows, weight, own


def _assembled(
    sample: Sample, parent: Array, leaves: Array, splits: dict[int, Split], tests: dict[int, Array]
) -> Tree:
    size, (rows, weight, own) = len(parent), _figures(sample, parent, leaves)
    arrays: dict[str, Any] = {
        "parent": parent,
        "feature": np.full(size, -1),
        "threshold": np.full(size, np.nan),
        "blank_branch": np.zeros(size, np.int64),
        "unseen_branch": np.zeros(size, np.int64),
        "saw_blank": np.zeros(size, bool),
        "weight": weight,
        "value": own if sample.n_classes else own[:, :1],
        "impurity": impurities(own, VARIANCE) if sample.n_classes else own[:, 1],
        "rows": rows,
        "tally": np.rint(own * rows[:, np.newaxis]) if sample.n_classes else own,
        "tests": np.zeros((size, 4)),
    }
    for node, split in splits.items():
        arrays["feature"][node], arrays["tests"][node] = split.column, tests.get(node, 0)
        if split.later_cuts:
            later = arrays.setdefault("later_cut", np.full(size, np.nan))
            later[np.flatnonzero(parent == node)[1:-1]] = split.later_cuts
    return build_tree(sample.schema, np.empty((0, 3), np.int64), splits, **arrays)
