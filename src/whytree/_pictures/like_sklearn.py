"""`export_graphviz` and `plot_tree`, which take scikit-learn's arguments."""

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import IO, TYPE_CHECKING, Any

from whytree._description.tree_wording import TreeWording
from whytree._estimators.unwrap import tree_model_of
from whytree._files.atomic import replacing
from whytree._model.labels import renamed
from whytree._pictures.cards import Card, CardMaker
from whytree._pictures.colouring import colouring_of
from whytree._pictures.dot import Style, to_dot
from whytree._pictures.fonts import FONTS
from whytree._pictures.poster import Heading, heading_of, poster
from whytree._runtime import arguments
from whytree._wording.formats import percent
from whytree._wording.phrases import Language, Translator

if TYPE_CHECKING:
    from matplotlib.text import Text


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
    model = renamed(tree_model_of(decision_tree, takes_several=True), feature_names, class_names)
    cards, heading = _content(model, max_depth, impurity, node_ids, proportion, precision, lang)
    dot = to_dot(cards, heading, Style(rotate, filled, leaves_parallel, fontname))
    if out_file is None:
        return dot
    if isinstance(out_file, str | os.PathLike):
        with replacing(out_file) as stream:
            stream.write(dot.encode())
    else:
        out_file.write(dot)
    return None


def plot_tree(
    decision_tree: Any,
    *,
    max_depth: int | None = None,
    feature_names: Sequence[str] | None = None,
    class_names: Sequence[str] | None = None,
    label: str = "all",
    filled: bool = True,
    impurity: bool = False,
    node_ids: bool = False,
    proportion: bool = False,
    rounded: bool = True,
    precision: int | None = None,
    ax: Any = None,
    fontsize: float | None = None,
    lang: Language = "en",
) -> list["Text"]:
    """Put the picture of `draw` on matplotlib axes, and return its texts.

    The arguments are scikit-learn's, as in `export_graphviz`. Text scales with the axes so that
    it always fits its node, and `fontsize` has no effect.
    """
    from whytree._pictures.charts import axes_or_current  # as DOT needs no matplotlib
    from whytree._pictures.paint import paint

    model = renamed(tree_model_of(decision_tree, takes_several=True), feature_names, class_names)
    content = _content(model, max_depth, impurity, node_ids, proportion, precision, lang)
    drawing, ax = poster(*content, is_filled=filled), axes_or_current(ax)
    ax.clear()
    return paint(drawing, ax)


def _content(
    model: Any,
    max_depth: int | None,
    impurity: bool,
    node_ids: bool,
    proportion: bool,
    precision: int | None,
    lang: Language,
) -> tuple[list[Card], Heading]:
    arguments.limit("precision", precision, low=0)
    say = Translator(lang)
    wording = TreeWording(model, say, precision, mean_digits=6)
    maker = CardMaker(wording, colouring_of(model), shows_impurity=impurity)

    def with_extras(card: Card) -> Card:
        share = [say("{share} of all rows", share=percent(card.share))] if proportion else []
        return replace(card, lines=[*card.lines, *share, *[f"#{card.node}"] * bool(node_ids)])

    cards = maker.cards(0, arguments.limit("max_depth", max_depth, low=0))
    return list(map(with_extras, cards)), heading_of(maker, cards)
