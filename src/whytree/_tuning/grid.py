"""Which candidates tuning tries when it is not told, and which of them it picks."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from whytree._model.learner import TreeLearner
from whytree._model.sample import Sample
from whytree._model.tree import Tree
from whytree._pruning.cost_complexity import pruning_path
from whytree._runtime import arguments
from whytree._runtime.arrays import Array
from whytree._tuning.cuts import Cuts
from whytree._wording.findings import WhytreeError

_DEPTHS = (2, 3, 4, 6, 8, 12)
_SHRINKAGES = (0.0, 3.0, 10.0, 30.0, 100.0, 300.0)
_SIZE_STEP = 2**0.5  # between the leaf counts that the alphas aim at


def default_grid(base: TreeLearner, sample: Sample, needs_alphas: bool) -> dict[str, list[Any]]:
    """The learner's own limits are the loosest tried. An empty list of alphas is filled later."""
    grid = dict(base.tuning_grid)
    if not getattr(base, "pruned", True):
        del grid["confidence"]
    for name in grid.keys() & {"min_samples_leaf", "min_cases"}:
        own = getattr(base, name)
        least = own * sample.n_rows if own <= 1 and not arguments.is_whole(own) else own
        grid[name] = [own, *(size for size in grid[name] if least < size <= sample.n_rows / 4)]
    if not base.prunes_itself:
        deepest = arguments.limit("max_depth", base.max_depth)
        grid["max_depth"] = [*(depth for depth in _DEPTHS if depth < deepest), base.max_depth]
    if not base.prunes_itself or needs_alphas:
        grid["ccp_alpha"] = []
    return grid


def with_automatic_values(
    given: Mapping[str, Any], automatic: dict[str, list[Any]]
) -> dict[str, Any]:
    """The user's grid, in which "auto" stands for the values that tuning would pick."""
    automatic = {"ccp_alpha": [], "shrinkage": list(_SHRINKAGES), **automatic}
    if lacking := [
        name for name, values in given.items() if is_auto(values) and name not in automatic
    ]:
        raise WhytreeError(
            "bad_argument",
            "param_grid has no automatic values for {name}. List them.",
            name=lacking[0],
        )
    return {name: automatic[name] if is_auto(values) else values for name, values in given.items()}


def is_auto(values: Any) -> bool:
    return isinstance(values, str) and values == "auto"


def default_alphas(tree: Tree, least: float, max_leaves: int | None) -> Array:
    """Alphas that prune the tree to about 1, 2, 3, 4, 6, 8, 11, 16... leaves.

    Each is the geometric middle of the range that gives its tree (Breiman et al. 1984, section
    3.4.2), so that a fold's slightly different tree is pruned to a like size.
    """
    path = pruning_path(tree)[0]
    if len(path) == 1:
        return np.unique([least, max(least, 1e-12)] if max_leaves else [least])
    upper = np.append(path[2:], 4 * path[-1])
    middles = np.sqrt(path[1:]) * np.sqrt(upper)
    n_leaves = Cuts(tree, [np.inf], middles).n_leaves()[0]
    sizes = np.rint(_SIZE_STEP ** np.arange(np.log(tree.n_leaves) / np.log(_SIZE_STEP)))
    alphas = [least]
    for index in np.searchsorted(-n_leaves, -np.append(sizes, max_leaves or 1)):
        index = min(index, len(middles) - 1)  # as a split that was made by hand stays
        short = float(f"{middles[index]:.3g}")  # easier to read, and to type again
        alphas.append(
            max(least, short if path[index + 1] < short < upper[index] else middles[index])
        )
    return np.unique(alphas)


def choose(results: dict[str, Any], rule: str, max_leaves: float) -> int:
    """The index of the candidate to keep. Of equally good ones, the smallest wins."""
    n_leaves, mean = results["n_leaves"], results["mean_test_score"]
    allowed = np.flatnonzero((n_leaves <= max_leaves) & ~np.isnan(mean))
    if not len(allowed):
        raise WhytreeError(
            "no_small_candidate",
            "No candidate with a score has at most {max_leaves} leaves; the smallest has "
            "{smallest}. Add a larger ccp_alpha to param_grid.",
            max_leaves=max_leaves,
            smallest=n_leaves.min(),
        )
    best = allowed[mean[allowed].argmax()]
    slack = 1e-12 * abs(mean[best]) + (results["se_test_score"][best] if rule == "one_se" else 0)
    good = allowed[mean[allowed] >= mean[best] - slack]
    return int(good[np.lexsort((-mean[good], n_leaves[good]))[0]])
