"""The learner of rule sets."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit

from whytree._growth.cart import Cart
from whytree._growth.rule_set.choosing import Aims, Chooser
from whytree._growth.rule_set.mining import mine
from whytree._model.cut_off import CutOff, CutOffGoal, roundest_between
from whytree._model.learner import EnsembleLearner
from whytree._model.prefix import LEAF, Prefix
from whytree._model.router import Router
from whytree._model.rule_set import RuleSet
from whytree._model.sample import Sample
from whytree._model.targets.classes.target import Classes, named_positive
from whytree._model.targets.number.target import Number
from whytree._model.tree import Tree
from whytree._runtime import arguments
from whytree._runtime.arrays import Array
from whytree._table.schema import Schema
from whytree._wording.findings import WhytreeError, warn
from whytree._wording.phrases import Message

USUAL_LIFT = 1.5
_MOST_RULES, _MOST_CONDITIONS, _MOST_MINED_ROWS = 100, 6, 100_000
_LEAST_STEP = 0.05  # of the log-odds, so that each rule flags by itself


class RuleLearner(EnsembleLearner):
    is_boosted = is_rule_set = True
    n_estimators = 1

    max_rules: int
    max_conditions: int
    min_support: float
    min_lift: float
    flag_share: float | None
    min_sensitivity: float | None
    cost: float | None
    positive: Any
    round_to: Any

    @property
    def member(self) -> Cart:
        given = {"criterion": "squared_error", "max_depth": None, "min_samples_leaf": 1}
        return Cart("DecisionTreeRegressor", given)

    def check(self) -> None:
        super().check()
        arguments.count("max_rules", self.max_rules, 1, _MOST_RULES)
        arguments.count("max_conditions", self.max_conditions, 1, _MOST_CONDITIONS)
        arguments.number("min_support", self.min_support, 0, 0.5)
        arguments.number("min_lift", self.min_lift, 1)
        for name in "flag_share", "min_sensitivity":
            arguments.share(name, 1 if getattr(self, name) is None else getattr(self, name))
        arguments.positive("cost", 1 if self.cost is None else self.cost)
        if not (isinstance(self.round_to, Mapping | None) or str(self.round_to) == "auto"):
            wanted = Message("None, 'auto' or a dict of each column's step")
            arguments.refuse("round_to", self.round_to, wanted)
        if (self.flag_share or 1) < self.min_support:
            raise _unmet("min_support", self.min_support, self.flag_share)

    def grow(self, sample: Sample) -> RuleSet:
        given, sample = sample, sample.present()
        positive = named_positive(sample.target, self.positive, sample.tally)
        flags = Classes("y", "category", (0, 1))
        rows = replace(sample, target=flags, y=(sample.y == positive).astype(np.int32))
        numbers = replace(rows, target=Number("y", "number"), y=1.0 * rows.y)
        trees, fired = list[Tree](), np.zeros((0, len(rows.y)), bool)
        for source, node in self._chosen(rows):
            tree = self.member.grow(numbers, _chain(source, node, rows.schema))
            below = Router(source).leaves(rows.matrix)[0] - node
            with_it = np.vstack([fired, (below >= 0) & (below < source.layout.size[node])])
            # Only part of a large table was mined.
            if (
                np.average(with_it.any(axis=0), weights=rows.weights)
                <= (self.flag_share or 1) + 1e-9
            ):
                trees, fired = [*trees, tree], with_it
        model = self._model(given, positive, numbers, trees, fired)
        return replace(model, figures=model.figures_on(sample))

    def _chosen(self, rows: Sample) -> list[tuple[Tree, int]]:
        rng = np.random.default_rng(arguments.seed(self.random_state))
        if len(rows.y) > _MOST_MINED_ROWS:
            rows = rows.take(np.sort(rng.choice(len(rows.y), _MOST_MINED_ROWS, replace=False)))
        rate = float(np.average(rows.y, weights=rows.weights))

        candidates = mine(rows, self.max_conditions, self.min_support, self._steps(rows), rng)
        least_rate = max(self.min_lift * rate, 1 / (1 + self.cost) if self.cost else 0)
        enough = rate * (self.min_sensitivity or np.inf) - 1e-12
        aims = Aims(self.max_rules, self.min_support, least_rate, self.flag_share or 1, enough)
        chooser = Chooser(candidates, rows.weights, rows.y)
        chosen, (shares, caught, _) = chooser.best(aims), chooser.sums.transpose(1, 0, 2)
        is_wide = shares[0] >= self.min_support
        if not chosen.candidates and is_wide.any():
            sizes, lifts = shares[0, is_wide], (caught / shares).min(axis=0)[is_wide] / rate
            if self.min_lift > max(min(USUAL_LIFT, 1 / rate), lifts.max()):
                raise _unmet("min_lift", self.min_lift, lifts.max())
            if aims.most_flagged < (least := sizes[lifts >= self.min_lift].min(initial=1)) < 1:
                raise _unmet("flag_share", aims.most_flagged, least, is_ceiling=True)
        if candidates.nodes and chosen.caught < enough < np.inf:
            raise _unmet("min_sensitivity", self.min_sensitivity, chosen.caught / rate)
        if not chosen.candidates:
            warn(
                "no_rules",
                "No rule within the limits holds on the rows that did not grow it, so the list is "
                "empty, and flags nobody.",
            )
        return [candidates.nodes[at] for at in chosen.candidates]

    def _steps(self, rows: Sample) -> Array:
        """By column. An automatic step is a power of ten, up to a fifth of the quartiles' span."""
        steps, is_number = np.zeros(len(rows.schema)), rows.schema.is_kind("number")
        for at in np.flatnonzero(is_number).tolist() if self.round_to == "auto" else ():
            values = rows.matrix[np.isfinite(rows.matrix[:, at]), at]
            if len(values) and (span := np.ptp(np.quantile(values, [0.25, 0.75]))):
                steps[at] = 10 ** np.floor(np.log10(span / 5))
            steps[at] = max(steps[at], not np.any(values % 1))
        for name, step in self.round_to.items() if isinstance(self.round_to, Mapping) else ():
            if not is_number[at := rows.schema.position(name)]:
                arguments.refuse("round_to", name, Message("the name of a column of numbers"))
            steps[at] = arguments.positive("round_to", step)
        return steps

    def _model(
        self, sample: Sample, positive: int, numbers: Sample, trees: list[Tree], fired: Array
    ) -> RuleSet:
        target, (base, *steps) = sample.target, _log_odds(fired, numbers.y, numbers.weights)
        sign = -1.0 if target.n_scores == 1 and positive == 0 else 1.0
        start, bare = np.array([sign * base]), _with_step(self.member.grow(numbers, LEAF), 0, 0.0)
        if target.n_scores > 1:
            others = np.where(np.arange(target.n_scores) == positive, 0, sample.tally).clip(1e-9)
            start = np.log(others / others.sum())
            start[positive] = base
        members = []
        for tree, is_hit, step in zip(trees, fired, steps, strict=True):
            leaf = Router(tree).leaves(numbers.matrix[[is_hit.argmax()]])[0][0]
            members += [bare] * len(start)
            members[positive % len(start) - len(start)] = _with_step(tree, leaf, sign * step)
        threshold = roundest_between(expit(base), expit(base + min(steps, default=np.inf)))
        goal = CutOffGoal("cost", self.cost) if self.cost else None
        target = replace(target, cut_off=CutOff(positive, threshold, goal))
        members = members or [bare] * len(start)
        return RuleSet(sample.schema, target, self, tuple(members), start, sample.tally)


def _chain(tree: Tree, node: int, schema: Schema) -> Prefix:
    """The splits above a node, and no others. A rule must hit only what its words say, so a new
    category, or a blank in a column that had none, goes the other way."""
    prefix = LEAF
    for above, below in reversed(list(pairwise(tree.path_to(node)))):
        split, away = tree.split(above), 1 - int(tree.layout.branch[below])
        if not schema[split.column].has_blanks:
            split = replace(split, blank_branch=away)
        if not split.is_cut:
            codes = np.arange(schema.n_categories[split.column])
            split = replace(split, codes=codes, branches=split.route(codes), unseen_branch=away)
        prefix = Prefix.under(split, [prefix, LEAF] if away else [LEAF, prefix])
    return prefix


def _with_step(tree: Tree, leaf: int, step: float) -> Tree:
    value = np.zeros_like(tree.value)
    path = tree.path_to(leaf)
    value[path, 0] = step * (tree.weight[leaf] / tree.weight[path])
    return replace(tree, value=value)


def _log_odds(fired: Array, y: Array, weights: Array) -> Array:
    """With no rule, and what each rule adds: a logistic regression with a weak prior."""
    packed = np.packbits(np.vstack([np.ones(len(y), bool), fired]), axis=0)
    keys = np.ascontiguousarray(packed.T).view(f"V{len(packed)}")[:, 0]
    _, firsts, kinds = np.unique(keys, return_index=True, return_inverse=True)
    design = np.column_stack([np.ones(len(firsts)), fired[:, firsts].T])
    rows, hits = (np.bincount(kinds, weights / weights.mean() * each) for each in (1, y))
    prior = np.append(logit((hits.sum() + 0.5) / (rows.sum() + 1)), np.zeros(len(fired)))

    def loss(steps: Array) -> tuple[float, Array]:
        scores, gaps = design @ steps, steps - prior
        value = rows @ np.logaddexp(0, scores) - hits @ scores + gaps @ gaps / 8
        return value / len(y), ((rows * expit(scores) - hits) @ design + gaps / 4) / len(y)

    bounds = [(None, None), *[(_LEAST_STEP, None)] * len(fired)]
    return minimize(loss, prior, jac=True, bounds=bounds, method="L-BFGS-B", tol=1e-12).x


def _unmet(name: str, given: Any, nearest: Any, is_ceiling: bool = False) -> WhytreeError:
    rounding = np.ceil if is_ceiling else np.floor
    return WhytreeError(
        "limit_not_met",
        "No list of rules meets {name}={given:g} with the other limits. The nearest that one can "
        "is {nearest:g}.",
        name=name,
        given=given,
        nearest=float(rounding(nearest * 1000) / 1000),
    )
