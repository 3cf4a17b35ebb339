"""A model's answers and figures in words. Each kind of target has a subclass."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ClassVar, cast

from whytree._wording.formats import rounded
from whytree._wording.phrases import Translator
from whytree._wording.sections import Form

if TYPE_CHECKING:
    from whytree._model.model import Model
    from whytree._model.tree_model import TreeModel

WriteNumber = Callable[[float], str]


class Words(ABC):
    """`rated` is the output that is shown, if not the usual one; `positive` is a class to flag."""

    level: ClassVar[Form]  # of an estimate
    score: ClassVar[Form]
    level_key: ClassVar[str]  # the column in which `rules` has a leaf's real figure
    has_intervals: ClassVar[bool] = False  # beside that figure

    def __init__(self, model: "Model", say: Translator) -> None:
        self.model, self.target, self.say = cast("TreeModel", model), model.target, say

    @abstractmethod
    def task(self) -> str: ...

    @abstractmethod
    def answer(self, value: Any, write: WriteNumber) -> str: ...

    def brief(self, value: Any, digits: int = 6) -> str:
        """A number that is predicted, under a heading that says so."""
        return rounded(value, digits)

    @abstractmethod
    def leaf(self, node: int, answer: str, evidence: str, weights: str | None) -> str:
        """Its line in the tree's text. `weights` is the format of those, if they are asked for."""

    @abstractmethod
    def beside_rows(self, node: int, rated: int | None, write: WriteNumber) -> str:
        """What follows the number of a node's rows."""

    def says_why(self, node: int) -> bool:
        """Whether that already tells why its answer is not that of its rows."""
        return False

    def estimate(self, node: int, rated: int | None) -> str:
        """The model's own figure, if the answer does not show it and the rows' may differ."""
        return ""

    @abstractmethod
    def card(self, node: int, rows: str, is_leaf: bool, rated: int | None) -> list[str]:
        """Its lines in a picture, of which `rows` begins the first."""

    def note(self) -> str:
        """How to read a leaf, where that is not plain."""
        return ""

    @abstractmethod
    def level_name(self, rated: int) -> str: ...

    @abstractmethod
    def level_heading(self, label: str | None) -> str:
        """In a table of rules. `label` names the class whose rate is shown."""

    @abstractmethod
    def level_of(self, rule: dict[str, Any], prefix: str) -> tuple[str, str]:
        """The figure under that heading and any interval, from a row of `rules`."""

    def level_order(self, rule: dict[str, Any], prefix: str) -> float:
        """What that figure sorts by."""
        return rule[prefix + self.level_key]

    def rule_columns(self) -> dict[str, tuple[str, Form]]:
        """What else such a table shows of a leaf's training rows."""
        return {}

    @abstractmethod
    def plain_score(self, value: float) -> tuple[str, str]:
        """The name of `Target.plain_score`, and this value of it."""

    @abstractmethod
    def ensemble_reason(
        self, answer: Any, output: float, start: float, end: float, how: str
    ) -> str:
        """The columns moved the trees' total from `start` to `end`, as `how` tells."""

    @abstractmethod
    def baseline_note(self, positive: int | None) -> str: ...

    @abstractmethod
    def against_baseline(
        self, rows: str, scores: dict[str, float], baseline: dict[str, float]
    ) -> str:
        """The main score on those `rows`, in a sentence."""

    def observed_columns(self) -> dict[str, tuple[str, Form]]:
        """The headings of the figures that only this kind has, in tables by risk or by group."""
        return {}

    @abstractmethod
    def gains_heading(self, positive: int | None, cost: float) -> tuple[str, list[str]]:
        """A title and notes."""

    def calibration_notes(self, positive: int | None) -> list[str]:
        return []
