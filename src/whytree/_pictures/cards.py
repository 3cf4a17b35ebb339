"""What a picture says about each node. Graphviz and the web pages both draw these cards."""

from dataclasses import dataclass
from math import inf, sqrt

from whytree._model.conditions import WalkedNode, walk
from whytree._model.model import TreeModel
from whytree._pictures.palette import MUTED, class_colour, scale_colour
from whytree._text.decision import class_name
from whytree._text.formats import percent, printable, rounded, shown
from whytree._text.wording import Wording


@dataclass(frozen=True)
class Card:
    node: int
    parent: int  # -1 for the top of the picture
    answer: str  # on the edge from its parent
    title: str  # the column asked about, or the decision
    lines: list[str]
    tag: str  # a leaf's rule number, or how much is folded away
    is_leaf: bool
    is_folded: bool
    colour: str
    share: float  # of the rows at the top of the picture
    bar: list[tuple[float, str | None]]  # widths that add up to 1, with None for the empty track
    rule: str


def make_cards(
    wording: Wording,
    root: int = 0,
    max_depth: float = inf,
    most_values: float = inf,
    keep: frozenset[int] = frozenset(),
) -> list[Card]:
    """Cards in preorder. The nodes in `keep`, and their siblings, are shown at any depth."""
    tree = wording.model.tree
    deepest = max(
        [max_depth, *(tree.layout.depth[node] - tree.layout.depth[root] for node in keep)]
    )
    cards, opened = [], {int(tree.parent[root])}
    for walked in walk(tree, deepest, root):
        is_spare = wording.is_only_for_unseen(walked) and walked.node not in keep
        if tree.parent[walked.node] not in opened or is_spare:
            continue
        if walked.depth < max_depth or walked.node in keep:
            opened.add(walked.node)
        cards.append(_card(wording, walked, root, walked.node not in opened, most_values))
    return cards


def _card(
    wording: Wording, walked: WalkedNode, root: int, is_last: bool, most_values: float
) -> Card:
    model, say, node = wording.model, wording.say, walked.node
    tree = model.tree
    is_leaf, rows = bool(tree.is_leaf[node]), int(tree.rows[node])
    decision = wording.prediction(model.node_prediction(node))
    lines = [say("{n:,} {n:row/rows}", n=rows) if rows else wording.evidence(node)]
    if not model.target.is_classes:
        mean, std = tree.tally[node, 0], sqrt(tree.tally[node, 1])
        spread = f"± {rounded(std, 3)}"
        is_in_title = is_leaf and not model.departs_from_rows(node)
        lines[0] += f" · {spread}" if is_in_title else f" · {rounded(mean, 4)} {spread}"
    elif rows and is_leaf:
        rated = model.target.rated(model.node_classes[node])
        lines[0] += f" · {percent(tree.tally[node, rated] / rows)}"
        lines[0] += f" {class_name(model.target, rated)}" if model.target.cut_off else ""
    if is_leaf and rows:
        lines += filter(None, [wording.estimate(node), wording.departure(node)])

    tag = ""
    if is_leaf:
        tag = say("rule {node}", node=node)
    elif is_last:
        tag = say("+ {n:,} leaves folded", n=tree.leaves_below[node])
    return Card(
        node=node,
        parent=-1 if node == root else int(tree.parent[node]),
        answer="" if node == root else wording.answer(walked, most_values),
        title=decision if is_leaf else printable(model.schema[tree.feature[node]].name) + say("?"),
        lines=lines,
        tag=tag,
        is_leaf=is_leaf,
        is_folded=is_last and not is_leaf,
        colour=node_colour(model, node),
        share=rows / max(int(tree.rows[root]), 1),
        bar=_bar(model, node),
        rule=wording.rule(walked.rule.values()),
    )


def node_colour(model: TreeModel, node: int) -> str:
    if model.target.is_classes:
        return class_colour(int(model.node_classes[node]))
    return scale_colour(on_scale(model, float(model.tree.value[node, 0])))


def on_scale(model: TreeModel, value: float) -> float:
    """Where a value lies between the lowest and the highest leaf."""
    low, high = model.value_range
    return min(max((float(value) - low) / (high - low), 0.0), 1.0) if high > low else 0.5


def _bar(model: TreeModel, node: int) -> list[tuple[float, str | None]]:
    """The real class shares; or the mean, give or take its spread, on the scale of the leaves."""
    tally, rows = model.tree.tally[node], model.tree.rows[node]
    if not rows:
        return [(1.0, None)]
    if model.target.is_classes:
        return [(float(n / rows), class_colour(index)) for index, n in enumerate(tally) if n]
    start, stop = (on_scale(model, tally[0] + sign * sqrt(tally[1])) for sign in (-1, 1))
    start = min(start, 0.96)
    width = max(stop - start, 0.04)
    return [(start, None), (width, node_colour(model, node)), (max(1 - start - width, 0.0), None)]


def legend(wording: Wording) -> list[tuple[str, str]]:
    """Each colour, with its meaning."""
    model = wording.model
    if not model.target.is_classes:
        ends = zip((0.0, 1.0), model.value_range, strict=True)
        return [(scale_colour(at), rounded(value, 4)) for at, value in ends]
    return [
        (class_colour(at), shown(model.target, c)) for at, c in enumerate(model.target.categories)
    ]


def point_colour(model: TreeModel, target: float) -> str:
    if not model.target.is_classes:
        return scale_colour(on_scale(model, target))
    return class_colour(int(target)) if target >= 0 else MUTED
