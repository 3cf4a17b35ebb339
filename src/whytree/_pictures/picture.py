"""`draw` and `export_graphviz`."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import inf
from pathlib import Path
from typing import IO, Any, Literal

import numpy as np

from whytree._estimators.unwrap import tree_model_of
from whytree._files.atomic import replacing
from whytree._model.labels import renamed
from whytree._pictures.cards import Card, legend, make_cards
from whytree._pictures.dot import FONTS, Style, to_dot
from whytree._pictures.graphviz import check_fonts, render
from whytree._pictures.saving import picture_format
from whytree._runtime import arguments
from whytree._text.candidates_table import impurity_name
from whytree._text.decision import cut_off_sentence
from whytree._text.formats import percent, printable, rounded
from whytree._text.wording import Wording
from whytree._words import Language, Translator

MOST_NODES = 5000  # in one picture; more could not be read at any size
_READABLE_ENDS, _READABLE_DEPTH, _MOST_VALUES = 24, 10, 6


@dataclass(frozen=True, repr=False)
class Picture:
    """A drawn tree, which shows itself in a notebook."""

    _dot: str

    def _repr_svg_(self) -> str:
        svg = render(self._dot, "svg").decode()
        return svg[svg.index("<svg") :]

    def __repr__(self) -> str:
        return "<picture of a tree; pass a path to draw() to save it>"


def draw(
    model: Any,
    path: str | os.PathLike[str] | None = None,
    *,
    max_depth: int | Literal["auto"] | None = "auto",
    node: int = 0,
    highlight: Any = None,
    left_to_right: bool = False,
    impurity: bool = False,
    lang: Language = "en",
) -> Picture:
    """Draw the tree, and write it to `path` if that is given: .svg, .png or .pdf.

    A large tree is folded at a readable depth, unless `max_depth` says otherwise. `node` draws
    one subtree. `highlight` takes one row and marks its path. `impurity` adds each node's
    impurity and gain, for teaching.
    """
    fitted = tree_model_of(model)
    tree = fitted.tree
    form = None if path is None else picture_format(Path(path))
    arguments.node_id(node, len(tree))
    depth = min(tree.readable_depth(_READABLE_ENDS, node), _READABLE_DEPTH)
    depth = depth if max_depth == "auto" else arguments.limit("max_depth", max_depth, low=0)
    route: frozenset[int] = frozenset()
    if highlight is not None:
        is_flat = isinstance(highlight, np.ndarray) and highlight.ndim == 1
        visits = fitted.router.visits(
            fitted.encode(highlight[np.newaxis] if is_flat else highlight)
        )
        if visits.shape[0] != 1:
            raise ValueError(f"highlight must be one row, not {visits.shape[0]:,}.")
        route = frozenset(visits.indices.tolist())

    wording = Wording(fitted, Translator(lang), mean_digits=4)
    cards = make_cards(wording, node, depth, _MOST_VALUES, route)
    if impurity:
        cards = [_with_impurity(card, wording) for card in cards]
    check_size(len(cards))
    dot = _graph(wording, cards, Style(left_to_right=left_to_right, highlighted=route))
    if path is not None and form is not None:
        check_fonts(dot)
        content = render(dot, form)
        with replacing(path) as stream:
            stream.write(content)
    return Picture(dot)


def check_size(n_nodes: int) -> None:
    if n_nodes > MOST_NODES:
        raise ValueError(
            f"The picture would have {n_nodes:,} nodes; the limit is {MOST_NODES:,}. "
            "Pass max_depth, or draw one subtree."
        )


def export_graphviz(
    decision_tree: Any,
    out_file: str | os.PathLike[str] | IO[str] | None = None,
    *,
    max_depth: int | None = None,
    feature_names: Sequence[str] | None = None,
    class_names: Sequence[str] | None = None,
    label: str = "all",
    filled: bool = True,
    leaves_parallel: bool = False,
    impurity: bool = False,
    node_ids: bool = False,
    proportion: bool = False,
    rotate: bool = False,
    rounded: bool = True,
    special_characters: bool = True,
    precision: int | None = None,
    fontname: str = FONTS,
    lang: Language = "en",
) -> str | None:
    """The picture in Graphviz's DOT language, returned or written to `out_file`.

    The arguments are scikit-learn's, but nothing is folded or cut short, and no threshold is
    rounded, unless you ask. `label`, `rounded` and `special_characters` have no effect.
    """
    arguments.limit("precision", precision, low=0)
    model = renamed(tree_model_of(decision_tree), feature_names, class_names)
    wording = Wording(model, Translator(lang), precision, mean_digits=6)
    cards = make_cards(wording, 0, arguments.limit("max_depth", max_depth, low=0), inf)
    if impurity:
        cards = [_with_impurity(card, wording) for card in cards]
    if proportion:
        say = wording.say
        shares = (say("{share} of all rows", share=percent(card.share)) for card in cards)
        cards = [
            replace(c, lines=[*c.lines, share]) for c, share in zip(cards, shares, strict=True)
        ]
    if node_ids:
        cards = [replace(card, lines=[*card.lines, f"#{card.node}"]) for card in cards]
    dot = _graph(wording, cards, Style(rotate, filled, leaves_parallel, fontname))
    if out_file is None:
        return dot
    if isinstance(out_file, str | os.PathLike):
        with replacing(out_file) as stream:
            stream.write(dot.encode())
    else:
        out_file.write(dot)
    return None


def _with_impurity(card: Card, wording: Wording) -> Card:
    """The gain is that of the tree as it stands: this node's impurity less its children's."""
    say, tree = wording.say, wording.model.tree
    name = impurity_name(wording.model.learner, say)
    lines = [*card.lines, f"{name} {rounded(tree.impurity[card.node], 4)}"]
    if not card.is_leaf:
        gain = tree.local_gain(card.node)
        lines.append(f"{say('gain')} {rounded(gain, 4)}")
    return replace(card, lines=lines)


def _graph(wording: Wording, cards: list[Card], style: Style) -> str:
    model, say, notes = wording.model, wording.say, []
    if not model.target.is_classes:
        notes.append(
            say("Bars show the mean ± one standard deviation, from the lowest leaf to the highest.")
        )
    if model.target.cut_off:
        notes.append(cut_off_sentence(model.target, say))
    if cards[0].node:
        notes.append(say("Only the rows where {rule}.", rule=cards[0].rule))
    if n_folded := sum(int(model.tree.leaves_below[c.node]) for c in cards if c.is_folded):
        notes.append(
            say(
                "{n:,} of the {total:,} leaves are folded into the dashed nodes.",
                n=n_folded,
                total=model.tree.leaves_below[cards[0].node],
            )
        )
    return to_dot(cards, printable(model.target.name), legend(wording), notes, style)
