"""Random forests (Breiman 2001): CART trees on resamples of a table that is prepared once."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from whytree._growth.binary.options import GrowthOptions
from whytree._growth.binned.bins import bin_sample
from whytree._growth.binned.grower import grow_from_bins
from whytree._growth.cart import Cart
from whytree._growth.exact.grower import grow_exact
from whytree._model.ensemble import Ensemble
from whytree._model.learner import EnsembleLearner
from whytree._model.limits import check_room
from whytree._model.router import Router
from whytree._model.sample import Sample
from whytree._model.tree import Tree
from whytree._pruning.cost_complexity import prune_at
from whytree._runtime import arguments
from whytree._runtime.arrays import Array
from whytree._runtime.progress import progress_to, report_progress
from whytree._runtime.threads import Map, thread_map
from whytree._wording.findings import WhytreeError, notify, warn
from whytree._wording.phrases import Message

_OWN_ARGUMENTS = "n_estimators", "bootstrap", "oob_score", "max_samples", "verbose", "warm_start"


class Forest(EnsembleLearner):
    bootstrap: bool
    oob_score: Any
    max_samples: float | None
    max_bins: int | None

    @property
    def member(self) -> Cart:
        given = {name: each for name, each in self.arguments.items() if name not in _OWN_ARGUMENTS}
        if self._balances_each_tree:
            given["class_weight"] = "balanced"
        return Cart(self.kind.estimators["cart"], given)

    @property
    def takes_sparse(self) -> bool:
        return self.max_bins is None

    @property
    def is_resampled(self) -> bool:
        return bool(self.bootstrap) and not self._balances_each_tree

    @property
    def _balances_each_tree(self) -> bool:
        return isinstance(self.class_weight, str) and self.class_weight == "balanced_subsample"

    def check(self) -> None:
        super().check()
        arguments.one_of("bootstrap", self.bootstrap, (True, False))
        if not callable(self.oob_score) and self.oob_score not in (True, False):
            arguments.refuse(
                "oob_score", self.oob_score, Message("True, False or a metric(y, predicted)")
            )
        if not self.bootstrap and (self.oob_score or self.max_samples is not None):
            raise WhytreeError(
                "conflicting_settings", "oob_score and max_samples need bootstrap=True."
            )
        self.member.check()
        self._count_draws(1)

    def _count_draws(self, n_rows: int) -> int:
        given = 1.0 if self.max_samples is None else self.max_samples
        return min(arguments.size("max_samples", given, 1, n_rows), n_rows)

    def weigh(self, sample: Sample) -> Sample:
        return sample if self._balances_each_tree else self.member.weigh(sample)

    def _seed_after(self, earlier: Ensemble | None) -> int:
        """Out-of-bag rows are found by drawing again for the earlier trees, with their seed."""
        if earlier is None:
            return arguments.seed(self.random_state)
        if self.n_estimators < len(earlier.trees):
            raise WhytreeError(
                "conflicting_settings",
                "With warm_start, n_estimators={n_estimators} must be at least the {n} trees that "
                "there are.",
                n_estimators=self.n_estimators,
                n=len(earlier.trees),
            )
        if self.n_estimators == len(earlier.trees):
            notify(
                "no_trees_added", "With warm_start, no tree is added unless n_estimators is raised."
            )
        if earlier.seed is None and self.oob_score and not arguments.is_whole(self.random_state):
            raise WhytreeError(
                "conflicting_settings",
                "After saving, warm_start with oob_score needs a number as random_state.",
            )
        return arguments.seed(self.random_state) if earlier.seed is None else earlier.seed

    def grow(self, sample: Sample, earlier: Ensemble | None = None) -> Ensemble:
        """The trees of an `earlier` forest are kept, as the first ones."""
        options, n_rows = self.member.options(sample.outline), len(sample.weights)
        most_leaves = options.limits.most_leaves(self._count_draws(sample.n_rows))
        check_room(2 * most_leaves, sample.target.n_outputs, self.n_estimators)
        seed, draw = self._seed_after(earlier), self.row_drawer(sample)
        kept = earlier.trees if earlier else ()
        trees = []
        totals = np.zeros((n_rows, sample.target.n_outputs))
        counts = np.zeros((n_rows, 1))
        with thread_map(self.n_threads) as each:
            grow = self._grower(sample, each)

            def grow_member(number: int) -> tuple[Tree, Array, Array]:
                rng = np.random.default_rng([seed, number])
                weights = self._weights(sample, draw(rng))
                own = replace(options, seed=int(rng.integers(2**63)), n_threads=1)
                with progress_to(None):
                    is_new = number >= len(kept)
                    tree = prune_at(grow(weights, own), self.ccp_alpha) if is_new else kept[number]
                if not self.oob_score:
                    return tree, np.empty(0, np.int64), totals[:0]
                left_out = np.flatnonzero(weights == 0)
                return tree, left_out, Router(tree).outputs(sample.matrix[left_out])

            for tree, left_out, outputs in each(grow_member, range(self.n_estimators)):
                trees.append(tree)
                totals[left_out] += outputs
                counts[left_out] += 1
                report_progress(len(trees) / self.n_estimators)
        forest = Ensemble(
            sample.schema, sample.target, self, tuple(trees), None, sample.tally, seed=seed
        )
        if not self.oob_score:
            return forest
        means = totals / np.where(counts, counts, np.nan)
        return replace(forest, oob_score=self._score_out_of_bag(sample, means), out_of_bag=means)

    def _grower(self, sample: Sample, each: Map) -> Callable[[Array, GrowthOptions], Tree]:
        """A function from a tree's weights and options to the tree."""
        if self.max_bins is None:
            shared = sample.for_many_fits()
            return lambda weights, own: grow_exact(replace(shared, weights=weights), own)
        table = bin_sample(sample, self.max_bins, each)
        return lambda weights, own: grow_from_bins(replace(sample, weights=weights), table, own)

    def row_drawer(self, sample: Sample) -> Callable[[np.random.Generator], Array]:
        """A function that gives how often one tree draws each row.

        A heavier row is drawn more often, and then counts once for each draw. Weighing an even draw
        instead would do nothing for a class: a leaf that is pure predicts the same at any weight.
        """
        present, weights = np.flatnonzero(sample.weights), self._chances(sample)
        if not self.bootstrap:
            return lambda _: 1 * (weights > 0)
        chances = weights[present] / weights.sum() if np.ptp(weights[present]) else None
        n_draws = self._count_draws(len(present))

        def draw(rng: np.random.Generator) -> Array:
            if chances is None:  # as `choice` would draw them, but quicker
                drawn = present.take(rng.integers(len(present), size=n_draws))
            else:
                drawn = rng.choice(present, n_draws, p=chances)
            return np.bincount(drawn, minlength=len(weights))

        return draw

    def _chances(self, sample: Sample) -> Array:
        return sample.weights * self._balancing(sample, sample.weights > 0)

    def _weights(self, sample: Sample, times: Array) -> Array:
        """Of a tree that drew the rows so many `times`."""
        return times * self._balancing(sample, times) if self.bootstrap else self._chances(sample)

    def _balancing(self, sample: Sample, times: Array) -> Any:
        """Each row's factor that makes the classes equal, when the rows count so many `times`."""
        factors: Any = 1.0
        for part in sample.parts * self._balances_each_tree:
            by_class = np.bincount(part.y, times)
            factors *= (times.sum() / np.count_nonzero(by_class) / np.maximum(by_class, 1))[part.y]
        return factors

    def _score_out_of_bag(self, sample: Sample, outputs: Array) -> float | None:
        is_scored = ~np.isnan(outputs[:, 0]) & (sample.weights > 0)
        if n_unscored := sample.n_rows - int(is_scored.sum()):
            warn(
                "rows_never_out_of_bag",
                "Every tree drew {n:,} of the rows, so the out-of-bag score leaves them out. Grow "
                "more trees.",
                n=n_unscored,
            )
        if is_scored.sum() < 2:
            return None
        actual, predicted = sample.y[is_scored], sample.target.choose(outputs[is_scored])
        if callable(self.oob_score):
            # As in scikit-learn, a metric gets class numbers, so f1_score works on any labels.
            return float(self.oob_score(actual, predicted))
        return sample.target.plain_score(actual, predicted)
