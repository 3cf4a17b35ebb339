"""How a column is distributed at a node, as counts and never as rows, and a chart of that."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from whytree._model.router import shares_reaching
from whytree._model.sample import Sample
from whytree._model.split import Split
from whytree._pictures.colouring import Colouring, Stack
from whytree._pictures.lettering import lettered
from whytree._pictures.palette import INK, LINE, MUTED
from whytree._pictures.regions import Axis
from whytree._pictures.shapes import EMPTY, Drawing, Rect, Shape, line, stacked
from whytree._runtime.arrays import Array
from whytree._table.categories import looks_like_identifier
from whytree._wording.formats import shown
from whytree._wording.phrases import Translator

_N_BINS, _FEWEST_ROWS, _TICK_GAP = 24, 5, 6


@dataclass(frozen=True)
class Chart:
    """Charts of one size, of the rows of one sample."""

    colouring: Colouring
    sample: Sample
    say: Translator
    width: float
    height: float  # of the bars of a number
    text_size: float
    most_categories: int

    def of_split(self, node: int) -> Drawing:
        """The column that the node asks about, with its cut. Empty where rows could be told."""
        model, sample = self.colouring.model, self.sample
        split, column = model.tree.split(node), model.schema[model.tree.feature[node]]
        rows = np.flatnonzero(shares_reaching(model.tree, node, sample.matrix) * sample.weights)
        values = sample.matrix[rows, split.column].astype(np.float64)
        is_drawn = np.isfinite(values) & ((values >= 0) | (not column.is_categorical))
        is_naming = looks_like_identifier(len(column.categories), int(model.tree.rows[0]))
        if np.count_nonzero(is_drawn) < _FEWEST_ROWS or is_naming:
            return EMPTY
        draw = self._categories if column.is_categorical else self._numbers
        notes: list[str] = []
        if n_left_out := np.count_nonzero(~is_drawn):
            notes.append(
                self.say("Not shown: {n:,} {n:row/rows} with a missing value.", n=n_left_out)
            )
        chart = draw(split, values[is_drawn], rows[is_drawn], notes)
        cells = int(2 * self.width / self.text_size)
        return stacked([chart, lettered(" ".join(notes), self.text_size, MUTED, cells)], gap=2)

    @cached_property
    def _weights(self) -> Array:
        weights = self.sample.real_weights
        return np.ones(len(self.sample.y)) if weights is None else weights

    def _stack(self, rows: Array) -> Stack:
        return self.colouring.stack(self.sample.y[rows], self._weights[rows])

    def _numbers(self, split: Split, values: Array, rows: Array, notes: list[str]) -> Drawing:
        # The outer bars take in the extreme rows, which would squeeze the rest into one bar.
        ends = np.append(np.quantile(values, [0.01, 0.99]), split.cuts)
        axis = Axis.over(self.colouring.model.schema[split.column], ends)
        cuts = [float(axis.share(cut)) for cut in split.cuts if cut < np.inf]
        phase = (
            (cuts[0] if cuts else 0) * _N_BINS % 1
        )  # so that the first cut falls between two bars
        bins = np.ceil(axis.share(values) * _N_BINS - phase).clip(1, _N_BINS - 1).astype(int)
        width, height, step = self.width, self.height, self.width / _N_BINS
        unit = height / np.bincount(bins, self._weights[rows]).max()
        shapes: list[Shape] = []
        for index in np.unique(bins).tolist():
            x, y = (index - 1 + phase) * step + 0.5, height
            for count, colour in self._stack(rows[bins == index]):
                y -= count * unit
                shapes.append(Rect((x, y), (round(step - 1, 1), round(count * unit, 1)), colour))
        shapes.append(line((0, height), (width, height), LINE, 1))
        shapes += (line((e * width, 0), (e * width, height + 2), INK, 1.5, True) for e in cuts)
        free_from = -_TICK_GAP
        for place, text in axis.ticks():
            words = lettered(text, self.text_size, MUTED, 30)
            x = float(axis.share(place)) * width - words.width / 2
            if free_from <= x <= width + _TICK_GAP - words.width:
                shapes += words.moved(x, height + 2)
                free_from = int(x + words.width) + _TICK_GAP
        return Drawing(shapes, width, height + 2 + round(1.25 * self.text_size))

    def _categories(self, split: Split, values: Array, rows: Array, notes: list[str]) -> Drawing:
        column, size = self.colouring.model.schema[split.column], self.text_size
        codes, places = np.unique(values, return_inverse=True)
        counts = np.bincount(places, self._weights[rows])
        drawn = np.argsort(-counts, kind="stable")[: self.most_categories]
        branches = split.route(codes)
        drawn = drawn[np.argsort(branches[drawn], kind="stable")].tolist()
        if len(codes) > len(drawn):
            say, total = self.say, len(codes)
            notes.append(say("The {n} commonest of {total:,} values.", n=len(drawn), total=total))
        cells = max(14, int(self.width / size))
        names = [
            lettered(shown(column, column.decode(codes[at])), size, MUTED, cells, side=1)
            for at in drawn
        ]
        left = max(name.width for name in names) + 4
        room = max(self.width - left, self.width / 2)
        shapes: list[Shape] = []
        y = 0.0
        for above, at, name in zip([drawn[0], *drawn], drawn, names, strict=False):
            if branches[at] != branches[above]:
                shapes.append(line((0, y + 2), (left + room, y + 2), INK, 1.5, True))
                y += 4
            shapes += name.moved(left - 4 - name.width, y)
            x = left
            for count, colour in self._stack(rows[values == codes[at]]):
                length = round(count / counts.max() * room, 1)
                shapes.append(Rect((x, y + (name.height - size) / 2), (length, size), colour))
                x += length
            y += name.height
        return Drawing(shapes, left + room, y)
