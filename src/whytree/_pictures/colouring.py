"""Which colour stands for what in a model's pictures, and the legend that says so."""

from abc import ABC, abstractmethod
from math import sqrt
from typing import ClassVar, NamedTuple

import numpy as np

from whytree._model.tree_model import TreeModel
from whytree._pictures.palette import MUTED, class_colour, scale_colour
from whytree._runtime.arrays import Array
from whytree._wording.formats import class_name, rounded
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

    def __init__(self, model: TreeModel, positive: int | None) -> None:
        self.model, self.positive = model, positive

    @abstractmethod
    def of_value(self, encoded: float) -> str:
        """Of a row's target."""

    def of_node(self, node: int) -> str:
        return self.of_value(self.model.node_answers[node])

    @abstractmethod
    def bar(self, node: int) -> Bar:
        """Of its real rows."""

    @abstractmethod
    def stack(self, y: Array, weights: Array) -> Stack: ...

    @abstractmethod
    def legend(self, say: Translator) -> list[Key]: ...

    def notes(self, say: Translator) -> list[str]:
        return []


class Palette(Colouring):
    """A colour for each class. Of two, the positive has the warm one."""

    draws_steps = False

    def of_value(self, encoded: float) -> str:
        code, is_swapped = int(encoded), self.model.target.n_outputs == 2 and self.positive == 0
        return MUTED if code < 0 else class_colour(1 - code if is_swapped else code)

    def of_node(self, node: int) -> str:
        """Under a decision about one of many classes, all other answers are alike."""
        target, answer = self.model.target, self.model.node_answers[node]
        if target.cut_off and target.n_outputs > 2 and answer != target.cut_off.positive:
            return _PASSED
        return self.of_value(answer)

    def bar(self, node: int) -> Bar:
        shares = self.model.tree.tally[node] / self.model.tree.rows[node]
        return [(float(shares[code]), self.of_value(code)) for code in self._in_order(shares)]

    def stack(self, y: Array, weights: Array) -> Stack:
        codes, places = np.unique(y, return_inverse=True)
        sums = np.bincount(places, weights)
        order = np.argsort(codes != self.positive, kind="stable")
        return [(float(sums[at]), self.of_value(codes[at])) for at in order]

    def _in_order(self, shares: Array) -> list[int]:
        return sorted(np.flatnonzero(shares).tolist(), key=lambda code: code != self.positive)

    def legend(self, say: Translator) -> list[Key]:
        target = self.model.target
        names = [class_name(target, code) for code in range(target.n_outputs)]
        keys = [Key("", [self.of_value(code)], name) for code, name in enumerate(names)]
        if cut := target.cut_off:
            flagged = say("{label} (flagged)", label=names[cut.positive])
            keys[cut.positive] = keys[cut.positive]._replace(after=flagged)
            keys += [Key("", [_PASSED], say("not flagged"))] * (target.n_outputs > 2)
        return keys


class Scale(Colouring):
    """From the lowest leaf to the highest."""

    draws_steps = True

    def of_value(self, encoded: float) -> str:
        return scale_colour(self._place(encoded))

    def _place(self, value: float) -> float:
        low, high = self.model.value_range
        return min(max((float(value) - low) / (high - low), 0.0), 1.0) if high > low else 0.5

    def bar(self, node: int) -> Bar:
        mean, variance = self.model.tree.tally[node]
        start, stop = (self._place(mean + sign * sqrt(variance)) for sign in (-1, 1))
        start = min(start, 0.96)
        width = max(stop - start, 0.04)
        return [(start, None), (width, self.of_node(node)), (max(1 - start - width, 0), None)]

    def stack(self, y: Array, weights: Array) -> Stack:
        return [(weights.sum(), self.of_value(y @ weights / weights.sum()))] if len(y) else []

    def legend(self, say: Translator) -> list[Key]:
        low, high = (rounded(end, 4) for end in self.model.value_range)
        colours = [scale_colour(step / (_SCALE_STEPS - 1)) for step in range(_SCALE_STEPS)]
        return [Key(say("predicted: {low}", low=low), colours, high)]

    def notes(self, say: Translator) -> list[str]:
        return [
            say("Bars show the mean ± one standard deviation, from the lowest leaf to the highest.")
        ]


def colouring_of(model: TreeModel, positive: int | None = None) -> Colouring:
    """`positive` is the class whose rate every node shows, if not the usual one."""
    colouring = {"palette": Palette, "scale": Scale}[model.target.colours]
    return colouring(model, model.positive_class() if positive is None else positive)
