"""A leaf's Kaplan-Meier curve, over its numbers at risk."""

import math

import numpy as np

from whytree._pictures.lettering import lettered
from whytree._pictures.palette import FAINT, INK, MUTED
from whytree._pictures.shapes import Curve, Drawing, Rect, Shape, line
from whytree._runtime.arrays import Array
from whytree._statistics.life_table import KaplanMeier
from whytree._wording.formats import rounded
from whytree._wording.phrases import Translator

_WIDTH, _HEIGHT, _TEXT_SIZE, _LABEL_GAP = 116, 62, 9, 4
_MOST_STEPS = 4.5
_MOST_MARKS = 60  # of censoring; more would only thicken the line


def curve_chart(
    curve: KaplanMeier, unit: float, end: float, colour: str, say: Translator
) -> Drawing:
    """The time axis runs to `end`, and has ticks at multiples of `unit`."""
    step = unit * math.ceil(end / _MOST_STEPS / unit)
    ticks = step * np.arange(1 + end // step)
    names = [lettered(e, _TEXT_SIZE, MUTED, side=1) for e in ("100%", "50%", "0", say("at risk"))]
    left, top, line_height = max(e.width for e in names) + 4 * _LABEL_GAP, 5, names[0].height

    def place(times: Array, shares: Array) -> Array:
        return np.column_stack([left + _WIDTH * times / end, top + _HEIGHT * (1 - shares)]).round(1)

    shapes: list[Shape] = []
    for name, share in zip(names, (1, 0.5, 0), strict=False):
        y = top + _HEIGHT * (1 - share)
        shapes.append(line((left, y), (left + _WIDTH, y), FAINT if share else MUTED, 0.8))
        shapes += name.moved(left - _LABEL_GAP - name.width, y - line_height / 2)
    # Times that fall within a fifth of a point are drawn as one.
    times = np.unique(np.append(np.ceil(curve.times / end * 5 * _WIDTH) * end / (5 * _WIDTH), 0))
    times = times.clip(max=curve.times[-1])
    shapes += _band(
        place(times, curve.at(times, curve.band[1])),
        place(times, curve.at(times, curve.band[0])),
        colour,
    )
    shapes.append(_steps(place(np.append(0, times), np.append(1, curve.at(times))), colour))
    if len(marks := curve.censoring_times) <= _MOST_MARKS:
        shapes += (
            line((x, y - 2), (x, y + 2), INK, 0.6)
            for x, y in place(marks, curve.at(marks)).tolist()
        )

    below, free_from = top + _HEIGHT + 3, 0.0
    shapes += names[3].moved(0, below + line_height)
    for time, n_rows in zip(ticks.tolist(), curve.rows_at_risk(ticks).tolist(), strict=True):
        x, labels = left + _WIDTH * time / end, [(rounded(time), MUTED), (f"{n_rows:,}", INK)]
        words = [lettered(text, _TEXT_SIZE, ink) for text, ink in labels]
        if x - (half := max(each.width for each in words) / 2) >= free_from:
            shapes.append(line((x, top + _HEIGHT), (x, below), MUTED, 0.8))
            for number, each in enumerate(words):
                shapes += each.moved(x - each.width / 2, below + number * line_height)
            free_from = x + half + _LABEL_GAP
    return Drawing(shapes, max(left + _WIDTH, free_from - _LABEL_GAP), below + 2 * line_height)


def _steps(points: Array, colour: str) -> Curve:
    """Level to each point's time, and then down to it."""
    is_corner = np.append(True, np.diff(points[:, 1]) != 0)
    is_corner[-1] = True
    xs, ys = (points[is_corner] - points[0]).round(1).T
    corners = np.column_stack([xs.repeat(2)[2:], ys.repeat(2)[1:-1]])
    steps = tuple((x, y) for x, y in corners.repeat(3, axis=0).tolist())
    return Curve((float(points[0, 0]), float(points[0, 1])), steps, colour, 1.6)


def _band(highs: Array, lows: Array, colour: str) -> list[Shape]:
    changes = np.flatnonzero(np.diff(highs[:, 1], prepend=-1) + np.diff(lows[:, 1], prepend=-1))
    ends = np.append(highs[changes[1:], 0], highs[-1, 0]).tolist()
    return [
        Rect((x, high), (round(end - x, 1), round(low - high, 1)), colour, opacity=0.16)
        for (x, high), low, end in zip(
            highs[changes].tolist(), lows[changes, 1].tolist(), ends, strict=True
        )
        if end > x
    ]
