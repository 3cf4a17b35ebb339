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
from whytree._wording.docstrings import documented
from whytree._wording.formats import percent
from whytree._wording.phrases import Language, Translator

if TYPE_CHECKING:
    from matplotlib.text import Text


@documented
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
    """Give the picture of a tree in Graphviz's DOT language.

    The arguments are scikit-learn's, but nothing is folded or rounded unless you ask.

    Parameters
    ----------
    out_file : str, path, file object or None
        Where to write it.
    leaves_parallel : bool
        Whether to put all leaves on one level.
    rotate : bool
        Whether to put the root on the left.
    special_characters : bool
        Accepted as in scikit-learn, with no effect.
    fontname : str
        The fonts to use.

    Returns
    -------
    str or None
        The DOT source, unless it was written to `out_file`.

    Examples
    --------
    >>> import whytree
    >>> tree = whytree.DecisionTreeClassifier().fit({"x": [1, 9]}, ["ok", "ill"])
    >>> whytree.export_graphviz(tree).split()[0]
    'digraph'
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


@documented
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
    """Put the picture of `draw` on matplotlib axes.

    The arguments are scikit-learn's, but nothing is folded or rounded unless you ask.

    Parameters
    ----------
    fontsize : float or None
        Accepted as in scikit-learn, with no effect. Text scales with the axes, so that it fits.

    Returns
    -------
    list of matplotlib Text
        The texts that were drawn.

    Examples
    --------
    >>> import whytree
    >>> tree = whytree.DecisionTreeClassifier().fit({"x": [1, 9]}, ["ok", "ill"])
    >>> texts = whytree.plot_tree(tree)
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
