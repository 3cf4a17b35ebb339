"""How far new rows have moved from those of a reference, by the population stability index."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy.special import chdtri

from whytree._explanation.familiarity import numbers_far_out
from whytree._model.model import TOP_TREES, Model
from whytree._model.profile import Profile, count_by
from whytree._model.router import Router
from whytree._model.sample import Sample
from whytree._model.tree import Tree
from whytree._model.tree_model import TreeModel
from whytree._runtime.arrays import Array
from whytree._statistics.evidence import parts_of_index
from whytree._table.schema import MANY_VALUES

STABLE, MODERATE, LARGE, TOO_FEW = range(4)
_MODERATE_INDEX, _LARGE_INDEX = 0.1, 0.25  # the custom in credit scoring
_CHANCE = 0.01  # of a false alarm over the leaves, and of one in any column
_FEWEST_IN_BIN = 5
_MOST_DEALS, _MOST_DEALT = 400, 1_000_000
_TOP_DEPTH = 3


def stability(expected: Array, found: Array, n_tests: int = 1) -> tuple[Array, int]:
    """Each bin's part of the index, from its effective rows then and now, and a verdict.

    A bin that is empty on one side only counts as half a row there, or as half of the share on the
    other side if that is less.
    """
    parts = parts_of_index(expected, found)
    if parts.sum() < _MODERATE_INDEX:
        return parts, STABLE
    if parts.sum() <= _index_by_chance(expected, found, _CHANCE / n_tests):
        return parts, TOO_FEW
    return parts, MODERATE if parts.sum() < _LARGE_INDEX else LARGE


def _index_by_chance(expected: Array, found: Array, chance: float) -> float:
    """What it passes so seldom between two samples of one population.

    It is then about a multiple of a chi-square (Yurdakul 2018). With few rows in a bin the usual
    multiple and degrees are far off, so they are taken from dealing the pooled rows out anew.
    """
    pooled = np.diff(np.rint((expected + found).cumsum()), prepend=0).astype(np.int64)
    pooled, n_found = pooled[pooled > 0], round(found.sum())
    if not 0 < n_found < pooled.sum():
        return np.inf
    rng, n_deals = np.random.default_rng(0), max(20, min(_MOST_DEALS, _MOST_DEALT // len(pooled)))
    dealt = rng.multivariate_hypergeometric(pooled, n_found, n_deals)
    indices = parts_of_index(pooled - dealt, dealt).sum(axis=1)
    mean, variance = indices.mean(), indices.var(ddof=1)
    if variance <= 1e-12 * mean**2:
        return float(indices.max())
    return float(chdtri(2 * mean**2 / variance, chance) * variance / (2 * mean))


class Drift:
    """Of the rows in `sample`, from those in `reference` or else from the training rows."""

    def __init__(self, model: Model, sample: Sample, reference: Sample | None) -> None:
        self.model, self.sample, self.reference = model, sample, reference
        self._answers: dict[Sample, Array] = {}
        self._draws = (
            model.design.draws if reference is None else _draws_of(reference),
            _draws_of(sample),
        )

    def _as_effective(self, expected: Array, found: Array) -> tuple[Array, Array]:
        """A column may well be the same for all the rows of a group, so a group is one draw."""
        pairs = zip((expected, found), self._draws, strict=True)
        old, new = (each if n is None else each * (n / each.sum()) for each, n in pairs)
        return old, new

    def leaves(self) -> tuple[pd.DataFrame, float, int]:
        """A row for each leaf, the index and its verdict.

        An ensemble has no leaves of its own. The tops of its first trees stand in, and it gets the
        figure of the middle one.
        """
        if isinstance(self.model, TreeModel):
            return self._leaves_of(self.model.tree)
        tops = (t.cut(t.layout.depth >= _TOP_DEPTH) for t in self.model.all_trees[:TOP_TREES])
        tables, *found = zip(*map(self._leaves_of, tops), strict=True)
        table = pd.concat(tables, keys=range(len(tables)), names=["tree"])
        index, verdict = sorted(zip(*found, strict=True))[len(tables) // 2]
        return table, index, verdict

    def _leaves_of(self, tree: Tree) -> tuple[pd.DataFrame, float, int]:
        rows, found = self._rows_in(tree, self.sample)
        old_rows, expected = tree.rows, tree.weighted_rows
        if self.reference is not None:
            old_rows, expected = self._rows_in(tree, self.reference)
        leaves = np.flatnonzero(tree.is_leaf & (~tree.is_other | (found + expected > 0)))
        expected, found = expected[leaves], found[leaves]
        parts, verdict = stability(*self._as_effective(expected, found))
        table = {
            "reference_rows": old_rows[leaves],
            "rows": rows[leaves],
            **_shares(expected, found),
            "psi": parts,
        }
        return pd.DataFrame(table, pd.Index(leaves, name="node")), float(parts.sum()), verdict

    def _rows_in(self, tree: Tree, sample: Sample) -> tuple[Array, Array]:
        """By node: the rows that end there, and their weight."""
        model, weights = self.model, sample.design.relative_weights
        leaves, spread = Router(tree).leaves(sample.matrix)
        rows = np.bincount(leaves, minlength=len(tree))
        sums: Array = rows if weights is None else np.bincount(leaves, weights, len(tree))
        if isinstance(model, TreeModel) and not len(spread):  # which spares a second walk
            self._answers[sample] = model.target.mean_outputs(model.node_answers, sums)
        return rows, sums

    def predictions(self) -> pd.DataFrame:
        """The share that is given each class, or the mean prediction. NaN where it is not known."""
        names = self.model.target.output_names
        figures = {"reference": self._expected_answers(), "now": self._answers_to(self.sample)}
        return pd.DataFrame(figures, pd.Index(names, name="prediction"))

    def _answers_to(self, sample: Sample) -> Array:
        if sample in self._answers:
            return self._answers[sample]
        answers = self.model.predict_codes(sample.matrix)
        return self.model.target.mean_outputs(answers, sample.design.relative_weights)

    def _expected_answers(self) -> Array:
        model = self.model
        if self.reference is not None:
            return self._answers_to(self.reference)
        if isinstance(model, TreeModel) and not model.tree.spread_rows[0]:
            return model.target.mean_outputs(
                model.node_answers, model.tree.weighted_rows * model.tree.is_leaf
            )
        return model.scoring.expected_answers()

    def columns(self, profiles: Mapping[int, Profile]) -> pd.DataFrame:
        """A row for each column that the model uses. `verdict` holds codes."""
        schema, used = self.model.schema, np.flatnonzero(self.model.is_used).tolist()
        far_out = {at: numbers_far_out(schema[at], at, profiles[at]) for at in used}
        ends = {
            at: [end for each in far_out[at] for end in (each.low, each.high) if end is not None]
            for at in used
        }
        matrix, weights = self.sample.matrix, self.sample.design.relative_weights
        found, below = count_by(profiles, schema, matrix, used, ends, weights)
        expected = {
            at: np.array([0, *(profiles[at].weighted_rows or profiles[at].rows)]) for at in used
        }
        if (old := self.reference) is not None:
            expected = count_by(
                profiles, schema, old.matrix, used, None, old.design.relative_weights
            )[0]
        rows = []
        for at in used:
            bins = self._as_effective(expected[at], found[at])
            bins = _with_rare_pooled(*bins) if schema.n_categories[at] > MANY_VALUES else bins
            parts, verdict = stability(*bins, len(used))
            n_far_out = sum(
                below[at][each.high] - (0 if each.low is None else below[at][each.low])
                for each in far_out[at]
            )
            now = np.array([found[at][-1], found[at][0] + n_far_out]) / len(matrix)
            rows.append([parts.sum(), verdict, expected[at][-1] / expected[at].sum(), *now])
        index = pd.Index([schema[at].name for at in used], name="column")
        return pd.DataFrame(
            rows, index, ["psi", "verdict", "reference_blanks", "blanks", "unfamiliar"]
        )


def _draws_of(sample: Sample) -> float | None:
    return None if sample.design.is_plain else sample.design.n_draws(len(sample.matrix))


def _with_rare_pooled(expected: Array, found: Array) -> tuple[Array, Array]:
    """Rare categories join the unseen ones, which come first, as many of those are merely rare."""
    bins = np.where(expected < _FEWEST_IN_BIN, 0, np.arange(len(expected)))
    bins[-1] = len(bins) - 1  # the blanks
    return np.bincount(bins, expected), np.bincount(bins, found)


def _shares(expected: Array, found: Array) -> dict[str, Array]:
    return {"reference_share": expected / expected.sum(), "share": found / found.sum()}
