"""How much a tree depends on each column, and on the luck of its sample."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from whytree._model.model import TreeModel
from whytree._model.router import shares_reaching
from whytree._model.sample import Sample
from whytree._model.scores import plain_score
from whytree._runtime.arrays import Array

N_RESAMPLES = 20
_N_TOP_SPLITS = 7
_N_SHUFFLES, _MOST_SHUFFLED_ROWS = 3, 20_000


def permutation_importances(model: TreeModel, sample: Sample) -> Array:
    """How much the accuracy, or R², falls when each column is shuffled."""
    rng = np.random.default_rng(0)
    rows = rng.permutation(len(sample.y))[:_MOST_SHUFFLED_ROWS]
    matrix, actual = sample.matrix[rows], sample.y[rows]

    def score() -> float:
        return plain_score(model.target, actual, model.predict_codes(matrix))

    falls, unshuffled = np.zeros(len(model.schema)), score()
    for column in np.unique(model.tree.feature[~model.tree.is_leaf]):
        values = matrix[:, column].copy()
        for _ in range(_N_SHUFFLES):
            matrix[:, column] = rng.permutation(values)
            falls[column] += (unshuffled - score()) / _N_SHUFFLES
        matrix[:, column] = values
    return np.nan_to_num(falls)


@dataclass(frozen=True)
class Stability:
    node: int
    winners: Counter[int]  # how often each column won; -1 for no split
    thresholds: list[float]  # of the node's own column, where it won


def top_split_stability(model: TreeModel, sample: Sample) -> list[Stability]:
    """Search the top nodes again on bootstrap resamples, keeping the splits above each."""
    tree, rng = model.tree, np.random.default_rng(0)
    n_rows, found = len(sample.y), []
    for node in tree.splits_by_depth()[:_N_TOP_SPLITS].tolist():
        column, depth = int(tree.feature[node]), int(tree.layout.depth[node])
        shares = shares_reaching(tree, node, sample.matrix)
        found.append(stability := Stability(node, Counter(), []))
        for _ in range(N_RESAMPLES):
            weights = sample.weights * np.bincount(
                rng.integers(0, n_rows, n_rows), minlength=n_rows
            )
            if not np.any(weights * shares):
                stability.winners[-1] += 1
                continue
            scores = model.learner.search_node(
                replace(sample, weights=weights), shares, depth, column
            )
            stability.winners[int(scores.winner)] += 1
            split = scores.columns[column].split
            if scores.winner == column and split and np.isfinite(split.threshold):
                stability.thresholds.append(float(split.threshold))
    return found
