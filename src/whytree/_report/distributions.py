"""How the column of a split is distributed at its node, as counts and never as rows."""

from typing import Any

import numpy as np

from whytree._analysis.searched_node import SearchedNode
from whytree._pictures.cards import on_scale
from whytree._pictures.palette import class_colour, scale_colour
from whytree._pictures.regions import Axis
from whytree._table.categories import looks_like_identifier
from whytree._text.formats import shown
from whytree._words import Translator

_N_BINS, _MOST_CATEGORIES, _FEWEST_ROWS = 24, 14, 5


def distribution(searched: SearchedNode, say: Translator) -> dict[str, Any] | None:
    """Bars of (count, colour) stacks, the ticks, and the cut; places are shares of the width."""
    model, at = searched.model, searched.chosen
    column, values = model.schema[at], searched.values(at)
    target, is_known = searched.sample.y[searched.rows], np.isfinite(values)
    if np.count_nonzero(is_known) < _FEWEST_ROWS:
        return None
    values, target = values[is_known], target[is_known]
    result: dict[str, Any] = {"cut": None, "names": None, "ticks": [], "note": ""}
    if column.is_categorical:
        if looks_like_identifier(len(column.categories), int(model.tree.rows[0])):
            return None
        codes, bins, counts = np.unique(values, return_inverse=True, return_counts=True)
        drawn = np.argsort(-counts, kind="stable")[:_MOST_CATEGORIES].tolist()
        branches = model.tree.split(searched.node).route(codes)
        drawn.sort(key=branches.__getitem__)
        result["names"] = [shown(column, column.decode(codes[index])) for index in drawn]
        if not model.tree.spreads_blanks:
            result["cut"] = float(np.mean(branches[drawn] == 0))
        if len(codes) > len(drawn):
            result["note"] = say(
                "The {n} commonest of {total:,} values.", n=len(drawn), total=len(codes)
            )
    else:
        cut = model.tree.threshold[searched.node]
        # The ends are cut off, so that a few extreme rows do not squeeze the rest into one bar.
        axis = Axis.over(column, np.append(np.quantile(values, [0.01, 0.99]), cut))
        places = axis.share(values)
        bins, drawn = (places * _N_BINS).clip(0, _N_BINS - 1).astype(int), list(range(_N_BINS))
        result["ticks"] = [(axis.share(t), text) for t, text in axis.ticks()]
        result["cut"] = float(axis.share(cut)) if cut < np.inf else None
    if n_blank := int(np.count_nonzero(~is_known)):
        result["note"] += " " + say("Not shown: {n:,} blank {n:row/rows}.", n=n_blank)

    def stack(rows: np.ndarray) -> list[tuple[int, str]]:
        if model.target.is_classes:
            return [(int(n), class_colour(k)) for k, n in enumerate(np.bincount(rows)) if n]
        return [(len(rows), scale_colour(on_scale(model, rows.mean())))] if len(rows) else []

    return result | {"bars": [stack(target[bins == index]) for index in drawn]}
