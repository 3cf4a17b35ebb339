"""From the page's controls to everything that it shows, by way of the real learners."""

from dataclasses import asdict, replace
from typing import Annotated, Any, Literal

import numpy as np
from msgspec import Meta, Struct

from whytree._analysis.searched_node import SearchedNode
from whytree._estimators.cart import DecisionTreeClassifier, DecisionTreeRegressor
from whytree._estimators.multiway import C45Classifier, ID3Classifier
from whytree._estimators.tree_estimator import TreeEstimator
from whytree._growth.fitting import fit_tree
from whytree._model.conditions import rule_of
from whytree._model.folds import FEWEST_TO_SPLIT, HELD_OUT_SHARE, hold_out
from whytree._model.labels import labelled
from whytree._model.model import TreeModel
from whytree._model.sample import Sample
from whytree._model.scores import plain_score
from whytree._pages.templates import working_as_data
from whytree._pictures.cards import legend, make_cards, node_colour, point_colour
from whytree._pictures.regions import Axis, regions
from whytree._playground.scenes import Scene
from whytree._pruning.cost_complexity import prune_at
from whytree._runtime.arrays import Array
from whytree._text.formats import figure, percent
from whytree._text.wording import Wording
from whytree._words import Translator

MAX_DEPTH, MOST_ADDED = 12, 1000
_MOST_LEAVES_DRAWN = 24

Share = Annotated[float, Meta(ge=0, le=1)]
Index = Annotated[int, Meta(ge=0, le=1_000_000)]


class Question(Struct, forbid_unknown_fields=True):
    scene: str
    across: Index | None = None
    up: Index | None = None
    noise: Share = 0.3
    algorithm: Literal["cart", "id3", "c45"] = "cart"
    criterion: Literal["gini", "entropy"] = "gini"
    max_depth: Annotated[int, Meta(ge=1, le=MAX_DEPTH)] = 3
    min_samples_leaf: Annotated[int, Meta(ge=1, le=1000)] = 1
    pruning: Share = 0.0
    added: Annotated[list[tuple[Share, Share, Index]], Meta(max_length=MOST_ADDED)] = []
    step: Index | None = None


def answer(question: Question, scene: Scene, say: Translator) -> dict[str, Any]:
    names = list(scene.X.columns)
    chosen = [
        scene.columns[at] if given is None else given
        for at, given in enumerate((question.across, question.up))
    ]
    chosen = chosen[: len(names)]
    if max(chosen) >= len(names) or len(set(chosen)) < len(chosen):
        raise ValueError(say("Choose two different columns."))
    X = scene.X.iloc[:, chosen]
    learner = _estimator(question, scene, [n for n in X if n in scene.categorical])._learner()
    sample = learner.prepare(X, scene.y)
    target = sample.target

    is_held = hold_out(scene.y, HELD_OUT_SHARE * (len(X) >= FEWEST_TO_SPLIT), scene.is_classes, 0)
    axes = [Axis.over(column, sample.matrix[:, at]) for at, column in enumerate(sample.schema)]
    axes += [Axis.over(target, sample.y)] * (len(axes) == 1)  # one column: the target is up
    can_add = scene.is_classes or len(chosen) == 1
    places = np.column_stack([sample.matrix, sample.y])[:, :2]
    places = np.column_stack([a.share(a.spread(places[:, at])) for at, a in enumerate(axes)])
    if question.added and can_add:
        sample = _with_points(sample, axes, question.added)
        places = np.vstack([places, np.array(question.added)[:, :2]])
        is_held = np.append(is_held, np.zeros(len(question.added), bool))

    train = replace(sample, weights=1.0 * ~is_held)
    grown = fit_tree(learner, train)
    # The slider runs over three decades, up to the alpha that leaves next to nothing.
    alpha = float(f"{grown.tree.impurity[0] * 10 ** (3 * question.pruning - 3.4):.2g}") * (
        question.pruning > 0
    )
    whole = replace(grown, tree=prune_at(grown.tree, alpha))
    if scene.labels:
        whole = labelled(
            whole, {n: scene.labels[n] for n in (*X, target.name) if n in scene.labels}
        )
    order = whole.tree.splits_by_depth()
    step = len(order) if question.step is None else min(question.step, len(order))
    tree = whole.tree.cut(np.isin(np.arange(len(whole.tree)), order[step:]))
    model = replace(whole, tree=tree).count(train)

    wording = Wording(model, say, mean_digits=3)
    cards = make_cards(wording, 0, tree.readable_depth(_MOST_LEAVES_DRAWN), 4)
    axes = [replace(a, column=c) for a, c in zip(axes, [*model.schema, model.target], strict=False)]
    colours = [point_colour(model, value) for value in sample.y.tolist()]
    return {
        "scene": question.scene,
        "columns": names,
        "chosen": chosen,
        "classes": [meaning for _, meaning in legend(wording)] if scene.is_classes else [],
        "controls": {
            "across": len(names) > 2,
            "up": len(names) > 2,
            "noise": scene.has_noise,
            "algorithm": scene.is_classes,
            "criterion": scene.is_classes and question.algorithm != "c45",
            "label": scene.is_classes,
        },
        "can_add": can_add and len(question.added) < MOST_ADDED,
        "ccp_alpha": alpha,
        "figures": _figures(model, sample, is_held, say),
        "legend": legend(wording),
        "axes": [
            {
                "name": a.column.name,
                "ticks": [(float(a.share(at)), text) for at, text in a.ticks()],
            }
            for a in axes
        ],
        "points": [
            (*place, colour, held)
            for place, colour, held in zip(
                places.round(4).tolist(), colours, is_held.tolist(), strict=True
            )
            if np.isfinite(place).all()
        ],
        "regions": _regions(model, axes),
        "cards": [asdict(card) for card in cards],
        "step": step,
        "n_splits": len(order),
        **_working(whole, train, order, step, question.step is not None, say),
    }


def _estimator(question: Question, scene: Scene, categorical: list[str]) -> TreeEstimator:
    settings: dict[str, Any] = {
        "max_depth": question.max_depth,
        "min_samples_leaf": question.min_samples_leaf,
        "categorical_features": categorical,
    }
    if not scene.is_classes:
        return DecisionTreeRegressor(**settings)
    if question.algorithm == "c45":
        return C45Classifier(**settings)
    kind = DecisionTreeClassifier if question.algorithm == "cart" else ID3Classifier
    return kind(criterion=question.criterion, **settings)


def _with_points(sample: Sample, axes: list[Axis], added: list[tuple[float, float, int]]) -> Sample:
    rows = np.array(added, np.float64)
    for at, axis in enumerate(axes):
        rows[:, at] = _as_typed(axis.low + rows[:, at] * (axis.high - axis.low), axis)
    n_columns = len(sample.schema)
    target = rows[:, n_columns].astype(sample.y.dtype)  # the class, or the height
    if sample.n_classes and target.max() >= sample.n_classes:
        raise ValueError("An added point has a class that the data lacks.")
    matrix = np.vstack([sample.matrix, rows[:, :n_columns]])
    return replace(sample, matrix=matrix, y=np.append(sample.y, target))


def _as_typed(values: Array, axis: Axis) -> Array:
    """A click gives a category, or a number with no more digits than the eye can aim at."""
    column = axis.column
    if column.is_categorical:
        return np.rint(values).clip(0, len(column.categories) - 1)
    return values.round(2 - int(np.floor(np.log10(axis.high - axis.low))))


def _figures(
    model: TreeModel, sample: Sample, is_held: Array, say: Translator
) -> list[tuple[str, str, str]]:
    def score(rows: Array) -> str:
        actual = sample.y[rows]
        if not len(actual):
            return "-"
        found = plain_score(model.target, actual, model.predict_codes(sample.matrix[rows]))
        return percent(found) if model.target.is_classes else figure(found)

    tree, name = model.tree, say("accuracy") if model.target.is_classes else "R²"
    return [
        ("nodes", say("nodes"), f"{np.count_nonzero(~tree.is_other):,}"),
        ("leaves", say("leaves"), f"{tree.n_leaves:,}"),
        ("depth", say("depth"), str(tree.depth)),
        ("training", say("training {score}", score=name), score(~is_held)),
        ("held-out", say("held-out {score}", score=name), score(is_held)),
    ]


def _regions(model: TreeModel, axes: list[Axis]) -> list[dict[str, Any]]:
    found = []
    is_curve = len(model.schema) == 1
    for leaf, spans in regions(model, dict(enumerate(axes[: len(model.schema)])), [0, 0]):
        ends = [
            axis.share(np.array(span)).tolist() for axis, span in zip(axes, spans, strict=False)
        ]
        is_step = is_curve and not model.target.is_classes
        found.append(
            {
                "path": model.tree.path_to(leaf),
                "colour": node_colour(model, leaf),
                "across": ends[0],
                "up": [0, 1] if is_curve else ends[1],
                "level": float(axes[1].share(model.tree.value[leaf, 0])) if is_step else None,
            }
        )
    return found


def _working(
    whole: TreeModel, train: Sample, order: Array, step: int, is_stepping: bool, say: Translator
) -> dict[str, Any]:
    if not step:
        return {"step_text": say("No split yet: all rows are in one leaf."), "gains": []}
    number = step if is_stepping else 1
    searched = SearchedNode(whole, train, int(order[number - 1]))
    text = say(
        "Split {number} of {n}, among: {rule}",
        number=number,
        n=len(order),
        rule=Wording(whole, say).rule(rule_of(whole.tree, searched.node)),
    )
    return {"step_text": text, "gains": working_as_data(searched, say)["table"]}
