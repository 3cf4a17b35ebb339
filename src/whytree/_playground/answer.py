"""From the page's controls to everything that it shows, by way of the real learners."""

from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np

from whytree._description.tree_wording import TreeWording
from whytree._estimators.algorithms import estimator_for
from whytree._growth.fitting import fit_tree
from whytree._model.conditions import walk
from whytree._model.labels import labelled
from whytree._model.learner import TreeLearner
from whytree._model.limits import StopReason
from whytree._model.sample import Sample
from whytree._model.tree_model import TreeModel
from whytree._pages.node_detail import NodeDetails
from whytree._pages.templates import quoting_code
from whytree._pages.tree_data import TreeData
from whytree._pictures.cards import CardMaker
from whytree._pictures.colouring import colouring_of
from whytree._playground.plane import ADDED, HELD_OUT, Plane
from whytree._playground.question import MOST_ADDED, Question
from whytree._playground.scenes import Scene
from whytree._pruning.cost_complexity import prune_at
from whytree._runtime.arrays import Array
from whytree._wording.formats import class_name, printable, rounded
from whytree._wording.phrases import Translator

_MOST_LEAVES_DRAWN, _MOST_VALUES, _TREE_WIDTH = 128, 6, 760


def answer(question: Question, scene: Scene, say: Translator) -> dict[str, Any]:
    plane, learner = Plane(question, scene, say), _learner(question, scene)
    sample, is_held = plane.sample, plane.kinds == HELD_OUT
    train = replace(sample, weights=1.0 * ~is_held)
    grown = fit_tree(learner, train)
    # The slider runs over three decades, up to the alpha that leaves next to nothing.
    alpha = grown.tree.impurity[0] * 10 ** (3 * question.pruning - 3.4) * (question.pruning > 0)
    alpha = float(f"{alpha:.2g}")
    names = {*sample.schema.names, sample.target.name} & set(scene.labels or ())
    whole = replace(grown, tree=prune_at(grown.tree, alpha))
    whole = labelled(whole, {name: scene.labels[name] for name in names})

    order = whole.tree.splits_by_depth()
    step = len(order) if question.step is None else min(question.step, len(order))
    is_to_come = np.isin(np.arange(len(whole.tree)), order[step:])
    model = replace(whole, tree=whole.tree.cut(is_to_come)).count(train)
    # Added points must not turn the colours round by changing which class is the rarer.
    positive = sample.target.usual_positive(scene.sample.tally)
    maker, whole_maker = (
        CardMaker(TreeWording(each, say, mean_digits=3), colouring_of(each, positive), _MOST_VALUES)
        for each in (model, whole)
    )
    in_whole = np.flatnonzero(whole.tree.survivors(is_to_come))
    picked = question.node if (question.node or 0) < len(model.tree) else None
    latest = order[step - 1] if step and question.step is not None else 0
    node = int(np.searchsorted(in_whole, latest)) if picked is None else picked
    cards = maker.cards_around(node, _MOST_LEAVES_DRAWN)
    detail = NodeDetails(whole_maker, train, picked is not None).working(int(in_whole[node]), True)
    detail["title"] = NodeDetails(maker, train).facts(node)["title"]
    return {
        **_controls(question, scene, plane, model),
        "ccp_alpha": alpha,
        "figures": _figures(maker, sample, is_held),
        "rows": [_account(plane, say), *map(quoting_code, scene.notes)],
        "legend": maker.colouring.legend(say),
        "plot": plane.as_data(maker),
        "tree": TreeData(cards).for_screen(_TREE_WIDTH),
        "sizes": model.tree.layout.size.tolist(),
        "step": step,
        "n_splits": len(order),
        "caption": _caption(whole, step, len(order), say) + _own_pruning(grown, train, say),
        "node": node,
        "is_picked": picked is not None,
        "detail": detail,
    }


def _learner(question: Question, scene: Scene) -> TreeLearner:
    algorithm = question.algorithm if question.algorithm in scene.kind.estimators else "cart"
    settings: dict[str, Any] = {
        "max_depth": question.max_depth,
        "min_samples_leaf": question.min_samples_leaf,
    }
    if algorithm == "c45":
        settings["pruned"] = question.pruned
    elif question.criterion in scene.kind.criteria:
        settings["criterion"] = question.criterion
    return estimator_for(algorithm, scene.kind)(**settings)._learner()


def _controls(question: Question, scene: Scene, plane: Plane, model: TreeModel) -> dict[str, Any]:
    """Which controls apply, what they offer, and the values that were left to the server."""
    base, target, has_two = scene.sample, model.target, len(plane.plotted) == 2
    return {
        "applies": {
            "across": has_two,
            "up": has_two,
            "only_plotted": len(base.schema) > len(plane.plotted),
            "noise": scene.has_noise,
            "algorithm": "id3" in scene.kind.estimators,
            "criterion": "gini" in scene.kind.criteria and question.algorithm != "c45",
            "pruned": "pruned" in model.learner.arguments,
            "label": target.is_categorical and has_two,
            "value": not target.is_categorical and has_two,
        },
        "columns": [(at, printable(base.schema[at].name)) for at in scene.plottable],
        "plotted": plane.plotted,
        "criterion": model.learner.criterion,
        "classes": [(code, class_name(target, code)) for code in range(len(target.categories))],
        "usual_value": rounded(base.y.mean(), 3),
        "can_add": len(question.added) < MOST_ADDED,
    }


def _figures(maker: CardMaker, sample: Sample, is_held: Array) -> list[tuple[str, str, str]]:
    """A branch for a value that no row has at its node is drawn, and so is counted."""
    model, say, tree, words = maker.model, maker.say, maker.model.tree, maker.wording.words
    n_empty = sum(
        bool(tree.is_other[each.node]) and not maker.wording.is_only_for_unseen(each)
        for each in walk(tree)
    )
    leaves = say("leaves ({n:,} empty)", n=n_empty) if n_empty else say("leaves")

    def score(rows: Array) -> str:
        if not rows.any():
            return "-"
        found = model.target.plain_score(sample.y[rows], model.predict_codes(sample.matrix[rows]))
        return words.plain_score(found)[1]

    name = words.plain_score(0)[0]
    return [
        ("nodes", say("nodes"), f"{np.count_nonzero(~tree.is_other) + n_empty:,}"),
        ("leaves", leaves, f"{tree.n_leaves + n_empty:,}"),
        ("depth", say("depth"), str(tree.depth)),
        ("training", say("training {score}", score=name), score(~is_held)),
        ("held-out", say("held-out {score}", score=name), score(is_held)),
    ]


def _account(plane: Plane, say: Translator) -> str:
    n_train, n_held, n_added = np.bincount(plane.kinds, minlength=ADDED + 1).tolist()
    text = say(
        "All {n:,} rows (dots) grow the tree, as they are too few to hold any out.", n=n_train
    )
    if n_held:
        text = say(
            "Of {n:,} rows, {train:,} (dots) grow the tree and {held:,} (rings) are held out.",
            n=n_train + n_held,
            train=n_train,
            held=n_held,
        )
    if n_added:
        text += say(" ") + say("You added {n:,} (diamonds) to those that grow it.", n=n_added)
    if n_added == MOST_ADDED:
        text += say(" ") + say("No more can be added.")
    return text


def _caption(whole: TreeModel, step: int, n_splits: int, say: Translator) -> str:
    if step < n_splits:
        if not step:
            return say("No split yet: all rows are in one leaf. Its candidates are shown.")
        return say("After split {number} of {n}.", number=step, n=n_splits)
    return say(
        "The whole tree, with {n:,} {n:split/splits}. Growth stopped because {why}.",
        n=n_splits,
        why=say("; ").join(_stops(whole, say)),
    )


def _own_pruning(grown: TreeModel, train: Sample, say: Translator) -> str:
    """Why C4.5's tree is small even when a leaf has no price."""
    if "pruned" not in grown.learner.arguments:
        return ""
    text = say(
        "Whatever ccp_alpha is, C4.5 charges each cut of a number a cost (MDL), and undoes a split "
        "that corrects no training row."
    )
    if grown.learner.arguments["pruned"]:
        unpruned = fit_tree(grown.learner.with_arguments(pruned=False), train)
        if n := unpruned.tree.n_leaves - grown.tree.n_leaves:
            text += say(" ") + say("Its own pruning took away {n:,} more {n:leaf/leaves}.", n=n)
    return say(" ") + text


def _stops(whole: TreeModel, say: Translator) -> list[str]:
    """Why the leaves are leaves, as far as that shows without searching each."""
    tree = whole.tree
    limits = whole.learner.limits(tree.rows[0]).for_two_branches()
    found = Counter(
        limits.stop_reason(tree.layout.depth[leaf], tree.rows[leaf], tree.impurity[leaf] <= 0)
        for leaf in np.flatnonzero(tree.is_leaf & ~tree.is_other).tolist()
    )
    words = {
        StopReason.PURE: say("{n:,} {n:leaf is/leaves are} pure", n=found[StopReason.PURE]),
        StopReason.MAX_DEPTH: say(
            "{n:,} {n:leaf is/leaves are} at the maximum depth", n=found[StopReason.MAX_DEPTH]
        ),
        StopReason.SMALL_NODE: say(
            "{n:,} {n:leaf has/leaves have} too few rows", n=found[StopReason.SMALL_NODE]
        ),
        None: say(
            "in {n:,} {n:leaf/leaves} no split gained enough to be made, or to survive pruning",
            n=found[None],
        ),
    }
    return [words[stop_reason] for stop_reason, _ in found.most_common()]
