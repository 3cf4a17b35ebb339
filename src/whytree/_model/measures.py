"""What each criterion measures at a node, as the working of a split shows it."""

from typing import Literal, NamedTuple

from whytree._wording.phrases import Message


class Measure(NamedTuple):
    impurity: Message
    working: Literal["counts", "errors"]  # from which its figures are worked out
    figures: tuple[str, ...]  # of a split; the learner chooses by the last
    is_tested: bool = False  # in which case it chooses by a p-value instead


TEST_FIGURES = "statistic", "df", "p_value"

_GINI = Measure(Message("Gini"), "counts", ("gini_index", "gini_gain"))
_ENTROPY = Measure(Message("entropy"), "counts", ("conditional_entropy", "gain"))
_SQUARED_ERROR = Measure(Message("squared error"), "errors", ("gain",))

MEASURES = {
    "gini": _GINI,
    "errors": _GINI,
    "entropy": _ENTROPY,
    "log_loss": _ENTROPY,
    "gain_ratio": _ENTROPY._replace(figures=(*_ENTROPY.figures, "intrinsic_value", "gain_ratio")),
    "squared_error": _SQUARED_ERROR,
    "friedman_mse": _SQUARED_ERROR,
    "absolute_error": _SQUARED_ERROR._replace(impurity=Message("absolute error")),
    "poisson": _SQUARED_ERROR._replace(impurity=Message("half Poisson deviance")),
}
