"""What a model keeps of its prediction intervals."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Intervals:
    coverage: float
    margins: tuple[float, ...]  # on either side of the prediction: by node, or an ensemble's one
