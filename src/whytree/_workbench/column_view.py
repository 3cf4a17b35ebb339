"""One column at one node: how its rows lie, with the target's rate, and where it can be cut."""

from typing import Any

import numpy as np

from whytree._editing.values import as_given
from whytree._model.sample import Sample
from whytree._model.split import SPREAD, Split
from whytree._pictures.cards import CardMaker
from whytree._pictures.regions import Axis
from whytree._runtime.arrays import Array
from whytree._wording.formats import printable, shown

_N_BINS, _MOST_CATEGORIES = 24, 200


class ColumnView:
    """`split` is where the cut is shown at first."""

    def __init__(
        self, maker: CardMaker, here: Sample, node: int, at: int, split: Split | None
    ) -> None:
        self.say, self.column, self.split = maker.say, maker.model.schema[at], split
        target, words, rated = maker.model.target, maker.wording.words, maker.colouring.positive
        rated = (
            int(target.output_behind(maker.model.node_answers[node])) if rated is None else rated
        )
        self.values = here.matrix[:, at].astype(np.float64)
        weights = np.ones(len(here.y)) if here.real_weights is None else here.real_weights
        # [row, sum]: what `_words` takes, once some rows are added up
        self.sums = np.column_stack(
            [np.ones(len(weights)), weights, weights * target.output_of(here.y, rated)]
        )
        self.level_name, self._level = words.level_name(rated), words.level.text

    def as_data(self) -> dict[str, Any]:
        is_blank, split = np.isnan(self.values), self.split
        sides = {0: "first", 1: "second", SPREAD: "spread"}
        view = {
            "name": self.column.name,
            "title": printable(self.column.name),
            "levelName": self.level_name,
            "blanks": self._words(self.sums[is_blank].sum(axis=0)) if is_blank.any() else None,
            "blankSide": split and sides.get(split.blank_branch),
        }
        if self.column.is_categorical:
            return view | self._categories()
        return view | (self._numbers() if np.isfinite(self.values).any() else {})

    def _words(self, sums: Array) -> str:
        text = self.say("{n:,} {n:row/rows}", n=round(sums[0]))
        return f"{text} · {self._level(_levels(sums))}" if sums[0] else text

    def _categories(self) -> dict[str, Any]:
        """In order of their rate, in which the best split of two classes or a number is a cut."""
        is_known, column = ~np.isnan(self.values), self.column
        codes = self.values[is_known].astype(np.int64)
        sums = np.column_stack([np.bincount(codes, each) for each in self.sums[is_known].T])
        counts, levels = sums[:, 1], _levels(sums)
        listed = np.argsort(-counts, kind="stable")[
            : min(_MOST_CATEGORIES, np.count_nonzero(counts))
        ]
        listed = np.sort(listed) if column.kind == "ordered" else listed[np.argsort(levels[listed])]
        is_first = self.split.route(1.0 * np.arange(len(counts))) == 0 if self.split else 0 * counts
        unlisted = np.setdiff1d(np.flatnonzero(is_first), listed)
        return {
            "categories": [
                {
                    "value": as_given(column, code),
                    "text": shown(column, column.categories[code]),
                    "figures": self._words(sums[code]),
                    "share": counts[code] / counts.max(),
                    "isFirst": bool(is_first[code]),
                }
                for code in listed.tolist()
            ],
            "unlistedFirst": [as_given(column, code) for code in unlisted.tolist()],
            "note": self.say("The {n} commonest of {total:,} values.", n=len(listed), total=n_all)
            if (n_all := np.count_nonzero(counts)) > len(listed)
            else "",
        }

    def _numbers(self) -> dict[str, Any]:
        is_known = ~np.isnan(self.values)
        order = np.argsort(self.values[is_known])
        values = self.values[is_known][order]
        running = np.vstack([np.zeros(3), self.sums[is_known][order].cumsum(axis=0)])
        cut = self.split.threshold if self.split else np.nan
        ends = np.quantile(values[np.isfinite(values)], [0.01, 0.99])
        axis = Axis.over(self.column, np.append(ends, cut))
        # The outer bars take in the extreme rows.
        bounds = np.searchsorted(values, np.linspace(axis.low, axis.high, _N_BINS + 1), "right")
        bounds[[0, -1]] = 0, len(values)
        sums = np.diff(running[bounds], axis=0)
        counts, levels = sums[:, 1], _levels(sums)
        low, high = levels[counts > 0].min(), levels[counts > 0].max()

        step = axis.step if (axis.high - axis.low) / axis.step < 300 else 5 * axis.step
        places = step * np.arange(np.ceil(axis.low / step), axis.high / step)
        places = np.array([float(f"{place:.13g}") for place in places])
        places = np.union1d(places, [cut] if np.isfinite(cut) else [])
        n_low = np.searchsorted(values, places, "right").tolist()
        return {
            "bars": [
                (n / counts.max(), (level - low) / ((high - low) or 1) if n else None)
                for n, level in zip(counts.tolist(), levels.tolist(), strict=True)
            ],
            "levelRange": [self._level(low), self._level(high)],
            "ticks": [(axis.share(at), text) for at, text in axis.ticks()],
            "stops": [
                (
                    axis.share(place),
                    str(as_given(self.column, place)).removesuffix(".0"),
                    self._words(running[n]),
                    self._words(running[-1] - running[n]),
                )
                for place, n in zip(places.tolist(), n_low, strict=True)
            ],
            "stop": int(np.searchsorted(places, cut)) if np.isfinite(cut) else len(places) // 2,
        }


def _levels(sums: Array) -> Array:
    return sums[..., 2] / np.where(sums[..., 1] > 0, sums[..., 1], 1)
