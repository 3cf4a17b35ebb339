"""A model's answers and figures in words. Each kind of target has a subclass."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ClassVar, cast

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

    def __init__(self, model: "Model", say: Translator) -> None:
        self.model, self.target, self.say = cast("TreeModel", model), model.target, say

    @abstractmethod
    def task(self) -> str: ...

    @abstractmethod
    def answer(self, value: Any, write: WriteNumber) -> str: ...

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

    @abstractmethod
    def level_name(self, rated: int) -> str: ...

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
