"""Which colour stands for what in a model's pictures, and the legend that says so."""

from typing import NamedTuple

from whytree._model.model import TreeModel
from whytree._model.target import usual_positive
from whytree._pictures.palette import MUTED, class_colour, scale_colour
from whytree._text.decision import class_name
from whytree._text.formats import rounded
from whytree._words import Translator

_SCALE_STEPS = 9
_PASSED = "#8A95A1"


class Key(NamedTuple):
    """An entry of a legend: a class's colour, or the whole scale of a number."""

    before: str
    colours: list[str]
    after: str


class Colouring:
    def __init__(self, model: TreeModel, positive: int | None = None) -> None:
        """`positive` is the class whose rate every node shows. Of two, it has the warm colour."""
        self.model, target = model, model.target
        if positive is None and target.cut_off:
            positive = target.cut_off.positive
        self.positive = (
            usual_positive(target, model.training_tally) if positive is None else positive
        )
        self._is_swapped = target.n_classes == 2 and self.positive == 0

    def of_class(self, code: int) -> str:
        return MUTED if code < 0 else class_colour(1 - code if self._is_swapped else code)

    def of_value(self, encoded: float) -> str:
        """Of a row's target."""
        if self.model.target.is_classes:
            return self.of_class(int(encoded))
        return scale_colour(self.on_scale(encoded))

    def of_node(self, node: int) -> str:
        """Under a decision about one of many classes, all other answers are alike."""
        target, answer = self.model.target, self.model.node_classes[node]
        if target.cut_off and target.n_classes > 2 and answer != target.cut_off.positive:
            return _PASSED
        return self.of_value(answer)

    def on_scale(self, value: float) -> float:
        """Where a value lies between the lowest and the highest leaf."""
        low, high = self.model.value_range
        return min(max((float(value) - low) / (high - low), 0.0), 1.0) if high > low else 0.5

    def legend(self, say: Translator) -> list[Key]:
        target = self.model.target
        if not target.is_classes:
            low, high = (rounded(end, 4) for end in self.model.value_range)
            colours = [scale_colour(step / (_SCALE_STEPS - 1)) for step in range(_SCALE_STEPS)]
            return [Key(say("predicted: {low}", low=low), colours, high)]
        names = [class_name(target, code) for code in range(target.n_classes)]
        keys = [Key("", [self.of_class(code)], name) for code, name in enumerate(names)]
        if cut := target.cut_off:
            flagged = say("{label} (flagged)", label=names[cut.positive])
            keys[cut.positive] = keys[cut.positive]._replace(after=flagged)
            keys += [Key("", [_PASSED], say("not flagged"))] * (target.n_classes > 2)
        return keys
