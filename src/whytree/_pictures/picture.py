"""`draw`: a tree as a picture, in a notebook or a file."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np

from whytree._description.tree_wording import TreeWording
from whytree._estimators.unwrap import tree_model_of
from whytree._model.given_rows import rows_given
from whytree._model.labels import renamed
from whytree._model.tree_model import TreeModel
from whytree._pictures.cards import CardMaker
from whytree._pictures.colouring import colouring_of
from whytree._pictures.distributions import Chart
from whytree._pictures.paint import as_figure
from whytree._pictures.poster import heading_of, poster
from whytree._pictures.printing import for_print, scale_for
from whytree._pictures.saving import inline_svg, picture_format, save_figure
from whytree._pictures.shapes import Drawing
from whytree._runtime import arguments
from whytree._wording.docstrings import documented
from whytree._wording.findings import WhytreeError
from whytree._wording.phrases import Language, Translator

_READABLE_ENDS, _READABLE_DEPTH, _MOST_VALUES = 32, 10, 6
_LEAST_SIZE, _WIDEST_MM, _MOST_DPI = 20, 5000, 4800


@dataclass(frozen=True, repr=False)
class Picture:
    """What `draw` returns. It shows itself in a notebook. For a file, pass a path to `draw`.

    Examples
    --------
    >>> import whytree
    >>> tree = whytree.DecisionTreeClassifier().fit({"x": [1, 9]}, ["ok", "ill"])
    >>> isinstance(whytree.draw(tree), whytree.Picture)
    True
    """

    _drawing: Drawing

    def _repr_svg_(self) -> str:
        return inline_svg(as_figure(self._drawing, needs_fonts=False))

    def __repr__(self) -> str:
        return "<picture of a tree; pass a path to draw() to save it>"


@documented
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
    title: str | None = None,
    positive: Any = None,
    merge_leaves: bool = False,
    X: Any = None,
    y: Any = None,
    sample_weight: Any = None,
    exposure: Any = None,
    feature_names: Sequence[str] | None = None,
    width_mm: float | None = None,
    dpi: float | None = None,
    black_and_white: bool = False,
) -> Picture:
    """Draw a tree.

    Each node shows its rows, and each leaf its prediction and its rule number. The colours are safe
    for colour-blind readers. An edge names up to six values, and counts any others.

    Parameters
    ----------
    path : str, path or None
        A file to write: .svg, .png, .pdf, .tif or .eps. In SVG and PDF, text stays text. A TIFF is
        RGB with LZW compression.
    max_depth : int, "auto" or None
        "auto" folds a large tree at a readable depth, and says so. None draws it all.
    node : int
        Draw only the subtree below this node.
    highlight : one row or None
        Mark this row's route.
    left_to_right : bool
        Whether to put the root on the left, which suits many leaves.
    title : str or None
        The title, in place of the target's name.
    merge_leaves : bool
        Whether to draw a branch whose leaves all predict one class as one leaf.
    X : table or None
        Draw the distribution of these rows at each split, with its cut. The outer bars take in the
        most extreme 1%.
    y : array-like or None
        Their target.
    width_mm : float or None
        The printed width. A warning says if the text then falls below 5 points.
    dpi : float or None
        The resolution of a PNG or TIFF.
    black_and_white : bool
        Whether to draw in greys, which tell up to about four classes apart.

    Returns
    -------
    Picture
        It shows itself in a notebook.

    Examples
    --------
    >>> import whytree
    >>> tree = whytree.DecisionTreeClassifier().fit({"x": [1, 9]}, ["ok", "ill"])
    >>> picture = whytree.draw(tree, "tree.svg", highlight={"x": 7})
    """
    fitted, say = tree_model_of(model, takes_several=True), Translator(lang)
    form = None if path is None else picture_format(Path(path))
    arguments.node_id(node, len(fitted.tree))
    for name, given, most in ("width_mm", width_mm, _WIDEST_MM), ("dpi", dpi, _MOST_DPI):
        arguments.number(name, _LEAST_SIZE if given is None else given, _LEAST_SIZE, most)
    if (X is None) != (y is None):
        raise WhytreeError("needs_rows", "To draw the distributions, pass both X and y.")
    named = renamed(fitted, feature_names, None)
    colouring = colouring_of(named, fitted.parts[0].positive_class(positive), black_and_white)
    maker = CardMaker(
        TreeWording(named, say, mean_digits=4), colouring, _MOST_VALUES, merge_leaves, impurity
    )
    route = frozenset() if highlight is None else _route(fitted, highlight)
    cards = maker.cards(node, _depth(maker, node, max_depth), route)
    heading, chart_of = heading_of(maker, cards, title if title is None else str(title)), None
    if X is not None:
        sample = fitted.sample(*rows_given(fitted, X, y, sample_weight, exposure=exposure)[0])
        chart_of = Chart(colouring, sample.parts[0], say, 132, 40, 10, most_categories=8).of_split
        heading.notes.append(
            say("The splits' charts are of {n:,} rows. A dashed line is the cut.", n=len(sample.y))
        )
    drawing = poster(cards, heading, left_to_right, not black_and_white, route, chart_of)
    if black_and_white or form == "eps":  # which has no transparency
        drawing = for_print(drawing, black_and_white, form == "eps")
    if path is not None:
        figure = as_figure(drawing, form != "svg", scale_for(drawing, width_mm))
        save_figure(figure, Path(path), dpi)
    return Picture(drawing)


def _depth(maker: CardMaker, node: int, given: Any) -> float:
    if given != "auto":
        return arguments.limit("max_depth", given, low=0)
    tree, ends = maker.model.tree, maker.ends()
    top = int(tree.survivors(ends)[: node + 1].sum()) - 1
    return min(tree.cut(ends).readable_depth(_READABLE_ENDS, top), _READABLE_DEPTH)


def _route(model: TreeModel, row: Any) -> frozenset[int]:
    is_flat = isinstance(row, np.ndarray) and row.ndim == 1
    visits = model.router.visits(model.encode(row[np.newaxis] if is_flat else row))
    if visits.shape[0] != 1:
        raise WhytreeError(
            "bad_argument", "highlight must be one row, not {n:,}.", n=visits.shape[0]
        )
    return frozenset(visits.indices.tolist())
