"""How often each top split is chosen again on resampled rows."""

from collections import Counter
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from whytree._description.tree_wording import TreeWording
from whytree._model.conditions import rule_of
from whytree._model.folds import resamples
from whytree._model.prefix import LEAF, OPEN, Prefix
from whytree._model.router import shares_reaching
from whytree._model.sample import Sample
from whytree._model.tree_model import TreeModel
from whytree._runtime.arrays import Array
from whytree._runtime.progress import progress_to
from whytree._wording.formats import percent, printable
from whytree._wording.sections import COUNT, SHARE, WORDS, Section

N_RESAMPLES = 20


_N_TOP_SPLITS = 7


@dataclass(frozen=True)
class Stability:
    node: int
    winners: Counter[int]  # how often each column won; -1 for no split
    thresholds: list[float]  # of the node's own column, where it won


def top_split_stability(model: TreeModel, sample: Sample) -> list[Stability]:
    """Search the top nodes again on bootstrap resamples, keeping the splits above each."""
    tree, draws, found = model.tree, resamples(len(sample.y), 0, sample.design), []
    has_bounds = model.learner.is_constrained and model.learner.estimates_by != "teacher"
    search = _search_under_path if has_bounds else _search_alone
    for node in tree.splits_by_depth()[:_N_TOP_SPLITS].tolist():
        shares = shares_reaching(tree, node, sample.matrix)
        found.append(stability := Stability(node, Counter(), []))
        for times in islice(draws, N_RESAMPLES):
            weights = sample.weights * times
            winner, threshold = -1, np.nan
            if np.any(weights * shares):
                winner, threshold = search(model, replace(sample, weights=weights), node, shares)
            stability.winners[winner] += 1
            if winner == tree.feature[node] and np.isfinite(threshold):
                stability.thresholds.append(float(threshold))
    return found


def _search_alone(model: TreeModel, sample: Sample, node: int, shares: Array) -> tuple[int, float]:
    """The winning column, and the threshold of the node's own."""
    column, depth = int(model.tree.feature[node]), int(model.tree.layout.depth[node])
    scores = model.learner.search_node(sample, shares, depth, column)
    split = scores.columns[column].split
    return int(scores.winner), split.threshold if split else np.nan


def _search_under_path(model: TreeModel, sample: Sample, node: int, _: Array) -> tuple[int, float]:
    """Growing through the splits above hands down the bounds that monotonic constraints set."""
    tree, path = model.tree, model.tree.path_to(node)
    prefix, branches = OPEN, tree.layout.branch[path[1:]].tolist()
    for above, branch in zip(path[-2::-1], branches[::-1], strict=True):
        prefix = Prefix.under(tree.split(above), [LEAF, prefix] if branch else [prefix, LEAF])
    learner = model.learner.with_arguments(max_depth=len(path), max_leaf_nodes=None)
    grown, at = learner.grow(sample, prefix), 0
    for above, branch in zip(path, branches, strict=False):
        if grown.feature[at] != tree.feature[above]:  # as it did not divide these rows
            return -1, np.nan
        at = grown.children(at)[branch]
    return int(grown.feature[at]), float(grown.threshold[at])


def stability_section(wording: TreeWording, sample: Sample) -> Section:
    """`sample` has the training rows, weighed as they were then."""
    model, say = wording.model, wording.say
    with progress_to(None):
        rows = {each.node: _row(wording, each) for each in top_split_stability(model, sample)}
    notes = [
        say(
            "Each was searched again on {n} bootstrap resamples of the training rows. One that is "
            "often replaced has a close rival, and is not a finding in itself.",
            n=N_RESAMPLES,
        )
    ]
    if sample.design.groups is not None:
        notes.append(say("The resamples draw whole groups."))
    if model.learner.estimates_by == "teacher":
        notes.append(say("These searches had no teacher, so they show what the rows alone say."))
    shown = {
        "node": (say("node"), COUNT._replace(text=str)),
        "column": (say("split on"), WORDS),
        "chosen_again": (say("chosen again"), SHARE),
        "cuts": (say("cuts found"), WORDS),
        "otherwise": (say("otherwise"), WORDS),
        "rule": (say("rule"), WORDS),
    }
    table = pd.DataFrame(rows.values(), pd.Index(list(rows), name="node"))
    return Section("stability", say("How stable are the top splits?"), notes, table, shown)


def _row(wording: TreeWording, found: Stability) -> dict[str, Any]:
    say, schema, tree = wording.say, wording.model.schema, wording.model.tree
    names, own = dict(enumerate(map(printable, schema.names))), int(tree.feature[found.node])
    cuts = []
    if found.thresholds:
        ends = np.quantile(found.thresholds, [0.05, 0.95], method="nearest")
        cuts = list(dict.fromkeys(wording.threshold(schema[own], end) for end in ends))
    rivals = [
        f"{names.get(at, say('no split'))} {percent(n / N_RESAMPLES)}"
        for at, n in found.winners.most_common()
        if at != own
    ]
    return {
        "column": names[own],
        "chosen_again": found.winners[own] / N_RESAMPLES,
        "cuts": " … ".join(cuts),
        "otherwise": say(", ").join(rivals),
        "rule": wording.rule(rule_of(tree, found.node)),
    }
