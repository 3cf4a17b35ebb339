"""The learners of survival trees and forests, which are those of a number."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from whytree._growth.binary.options import GrowthOptions
from whytree._growth.cart import Cart
from whytree._growth.distilled.learner import Distilled
from whytree._growth.ensembles.forest import Forest
from whytree._growth.tested.learners import Conditional
from whytree._model.learner import TreeLearner
from whytree._model.router import Router
from whytree._model.sample import Sample
from whytree._model.tree import Tree
from whytree._runtime import arguments
from whytree._runtime.arrays import Array
from whytree._runtime.threads import Map
from whytree._wording.findings import WhytreeError

_LEARNERS = {"distilled": Distilled, "cart": Cart, "conditional": Conditional}
# The arguments that only some of those take, with the values that the others let pass.
_OWN_ARGUMENTS: dict[str, tuple[tuple[str, ...], tuple[Any, ...]]] = {
    "alpha": (("conditional",), (0.05,)),
    "max_leaf_nodes": (("distilled", "cart"), (8, None)),
    "monotonic_cst": (("distilled", "cart"), (None,)),
    "max_features": (("cart",), (None,)),
    "shrinkage": (("cart",), (0,)),
}


def survival_learner(name: str, given: Mapping[str, Any]) -> TreeLearner:
    arguments.one_of("algorithm", algorithm := given["algorithm"], _LEARNERS)
    for argument, (takers, idle) in _OWN_ARGUMENTS.items():
        if algorithm not in takers and not any(np.array_equal(given[argument], e) for e in idle):
            raise WhytreeError(
                "flag_does_not_apply",
                "{flag} does not apply to {what}.",
                flag=argument,
                what=algorithm,
            )
    return _LEARNERS[algorithm](name, given)


class SurvivalForest(Forest):
    oob_score = False
    max_bins = None

    @property
    def member(self) -> Cart:
        return super().member.with_arguments(algorithm="cart", merge_categories=False)

    def _grower(self, sample: Sample, each: Map) -> Callable[[Array, GrowthOptions], Tree]:
        """A tree's life table is of the rows that it drew."""
        grow = super()._grower(sample, each)

        def with_life_table(weights: Array, options: GrowthOptions) -> Tree:
            tree, rows = grow(weights, options), np.flatnonzero(weights)
            drawn = sample.take(rows)
            leaves = Router(tree).leaves(drawn.matrix)[0]
            return replace(tree, life_table=sample.target.life_table(drawn, leaves, weights[rows]))

        return with_life_table
