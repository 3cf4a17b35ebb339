"""Which colour stands for what in a model's pictures, and the legend that says so."""

from abc import ABC, abstractmethod
from functools import cached_property
from math import sqrt
from typing import ClassVar, NamedTuple

import numpy as np

from whytree._model.targets.survival.curves import curves_of
from whytree._model.tree_model import TreeModel
from whytree._pictures.palette import INK, MUTED, class_colour, grey, midtone, scale_colour
from whytree._pictures.shapes import EMPTY, Drawing
from whytree._pictures.survival import curve_chart
from whytree._runtime.arrays import Array
from whytree._statistics.life_table import TIME
from whytree._wording.formats import class_name, printable, rounded
from whytree._wording.phrases import Translator

_SCALE_STEPS = 9
_PASSED = "#8A95A1"

Bar = list[tuple[float, str | None]]  # widths that add up to 1, with None for the empty track
Stack = list[tuple[float, str]]  # the weight of each colour


class Key(NamedTuple):
    """An entry of a legend: a class's colour, or the whole scale of a number."""

    before: str
    colours: list[str]
    after: str


class Colouring(ABC):
    draws_steps: ClassVar[bool]  # over one column, with the target up; or else it shades bands

    def __init__(self, model: TreeModel, positive: int | None, is_grey: bool = False) -> None:
        self.model, self.positive, self.is_grey = model, positive, is_grey

    @abstractmethod
    def of_value(self, encoded: float) -> str:
        """Of a row's target."""

    def of_node(self, node: int) -> str:
        return self.of_value(self.model.node_answers[node])

    @abstractmethod
    def bar(self, node: int) -> Bar:
        """Of its real rows."""

    def chart(self, node: int, say: Translator) -> Drawing:
        """What a leaf shows in place of its bar, if anything."""
        return EMPTY

    @abstractmethod
    def stack(self, y: Array, weights: Array) -> Stack: ...

    @abstractmethod
    def legend(self, say: Translator) -> list[Key]: ...

    def notes(self, say: Translator) -> list[str]:
        return []


class Palette(Colouring):
    """A colour for each class. Of two, the positive has the warm one. Ordered ones are a scale."""

    draws_steps = False

    def of_value(self, encoded: float) -> str:
        code, target = int(encoded), self.model.target
        if code < 0:
            return MUTED
        place = 1 - code if target.n_outputs == 2 and self.positive == 0 else self._places[code]
        if self.is_grey:
            return grey(place / max(target.n_outputs - 1, 1))
        is_scale = target.ranks is not None and target.n_outputs > 2
        return scale_colour(place / (target.n_outputs - 1)) if is_scale else class_colour(place)

    @cached_property
    def _places(self) -> list[int]:
        """By class: where it comes in the legend. Of two, that is by their codes."""
        order = self.model.target.in_order
        return np.argsort(order).tolist() if len(order) > 2 else sorted(order)

    def of_node(self, node: int) -> str:
        """Under a decision about one of many classes, all other answers are alike."""
        target, answer = self.model.target, self.model.node_answers[node]
        if target.cut_off and target.n_outputs > 2 and answer != target.cut_off.positive:
            return _PASSED
        return self.of_value(answer)

    def bar(self, node: int) -> Bar:
        shares = self.model.tree.tally[node] / self.model.tree.rows[node]
        codes = sorted(np.flatnonzero(shares).tolist(), key=self._turn)
        return [(float(shares[code]), self.of_value(code)) for code in codes]

    def stack(self, y: Array, weights: Array) -> Stack:
        codes, places = np.unique(y, return_inverse=True)
        sums = np.bincount(places, weights)
        order = sorted(range(len(codes)), key=lambda at: self._turn(int(codes[at])))
        return [(float(sums[at]), self.of_value(codes[at])) for at in order]

    def _turn(self, code: int) -> tuple[bool, int]:
        """In a bar. The positive class comes first, unless the classes have an order."""
        if self.model.target.ranks is not None and code >= 0:
            return False, int(self.model.target.ranks[code])
        return code != self.positive, code

    def legend(self, say: Translator) -> list[Key]:
        target = self.model.target
        names = [class_name(target, code) for code in range(target.n_outputs)]
        keys = [Key("", [self.of_value(code)], name) for code, name in enumerate(names)]
        if cut := target.cut_off:
            flagged = say("{label} (flagged)", label=names[cut.positive])
            keys[cut.positive] = keys[cut.positive]._replace(after=flagged)
        passed = [Key("", [_PASSED], say("not flagged"))] * bool(cut and target.n_outputs > 2)
        return [keys[code] for code in target.in_order] + passed


class Scale(Colouring):
    """From the lowest leaf to the highest."""

    draws_steps = True

    def of_value(self, encoded: float) -> str:
        return self._colour(self._place(encoded))

    def _colour(self, place: float) -> str:
        return grey(place) if self.is_grey else scale_colour(place)

    def _place(self, value: float) -> float:
        low, high = self.model.value_range
        return min(max((float(value) - low) / (high - low), 0.0), 1.0) if high > low else 0.5

    def bar(self, node: int) -> Bar:
        start, stop = map(self._place, self._span(node))
        start = min(start, 0.96)
        width = max(stop - start, 0.04)
        return [(start, None), (width, self.of_node(node)), (max(1 - start - width, 0), None)]

    def _span(self, node: int) -> tuple[float, float]:
        mean, variance = self.model.tree.tally[node]
        return mean - sqrt(variance), mean + sqrt(variance)

    def stack(self, y: Array, weights: Array) -> Stack:
        return [(weights.sum(), self.of_value(y @ weights / weights.sum()))] if len(y) else []

    def legend(self, say: Translator) -> list[Key]:
        low, high = (rounded(end, 4) for end in self.model.value_range)
        colours = [self._colour(step / (_SCALE_STEPS - 1)) for step in range(_SCALE_STEPS)]
        return [Key(say("predicted: {low}", low=low), colours, high)]

    def notes(self, say: Translator) -> list[str]:
        return [
            say("Bars show the mean ± one standard deviation, from the lowest leaf to the highest.")
        ]


class RateScale(Scale):
    @cached_property
    def _figures(self) -> dict[str, Array]:
        nodes = np.arange(len(self.model.tree))
        return self.model.scoring.leaf_figures(self.model.tree, nodes, 0 * nodes)

    def _span(self, node: int) -> tuple[float, float]:
        return self._figures["rate_low"][node], self._figures["rate_high"][node]

    def notes(self, say: Translator) -> list[str]:
        return [say("Bars show each rate's interval, from the lowest leaf to the highest.")]


class Curves(Scale):
    """A leaf shows its survival curve. A bar is the share of the rows that had the event."""

    def bar(self, node: int) -> Bar:
        tree = self.model.tree
        share = curves_of(tree, np.array([node]))[0].n_events / int(tree.rows[node])
        return [(share, self.of_node(node)), (1 - share, None)]

    def chart(self, node: int, say: Translator) -> Drawing:
        colour = INK if self.is_grey else midtone(self.of_node(node))
        (curve,) = curves_of(self.model.tree, np.array([node]))
        return curve_chart(
            curve, self.model.target.horizons[0] or self._end, self._end, colour, say
        )

    @cached_property
    def _end(self) -> float:
        assert self.model.tree.life_table is not None
        return float(self.model.tree.life_table[:, TIME].max()) or 1.0

    def legend(self, say: Translator) -> list[Key]:
        return [super().legend(say)[0]._replace(before=say("lower risk"), after=say("higher"))]

    def notes(self, say: Translator) -> list[str]:
        return [
            say(
                "Curves are Kaplan–Meier survival over {name}, with its 95% interval and ticks "
                "for up to 60 censored times. A single bar shows "
                "the share of the rows that had the event.",
                name=printable(self.model.target.name),
            )
        ]


def colouring_of(model: TreeModel, positive: int | None = None, is_grey: bool = False) -> Colouring:
    """`positive` is the class whose rate every node shows, if not the usual one."""
    model = model.parts[0]
    colourings: dict[str, type[Colouring]] = {
        "palette": Palette,
        "scale": Scale,
        "rates": RateScale,
        "curves": Curves,
    }
    positive = model.positive_class() if positive is None else positive
    return colourings[model.target.colours](model, positive, is_grey)
