"""The losses of boosting. Each works on scores [output, row], and on a target in its own units."""

from abc import ABC, abstractmethod
from collections.abc import Iterator

import numpy as np

from whytree._engine import LEAST_CURVATURE, MOST_ROW_STEP, Team, class_steps
from whytree._runtime.arrays import Array
from whytree._statistics.links import class_shares, logistic
from whytree._statistics.scores import deviances, pinball_losses

_POISSON_DAMPING = np.exp(0.7)  # LightGBM's: full steps soon fit the noise of small counts
# Newton's step takes the curvature to be constant. On a scale of logarithms it changes by up to
# e for each unit, so a longer step can end further from the optimum than it began.
_MOST_LOG_STEP = 2.0
_SIZE_SHARE = 0.01  # of the pinball loss's gradient that tells a residual's size
_SAME_WEIGHT = 1e-10
_BLOCK_ROWS = 1 << 14  # whose figures stay in the cache
_EPSILON = float(np.finfo(np.float64).eps)


class Loss(ABC):
    quantile: float | None = None  # of its rows' residuals, which a leaf takes in place of a step
    max_step = np.inf  # the most that one tree may change a score by
    goes_by_row = True  # whether a row's step is independent of the others

    @abstractmethod
    def start(self, target: Array, weights: Array) -> Array:
        """The best constant scores."""

    @abstractmethod
    def write_steps(self, scores: Array, target: Array, weights: Array, pairs: Array) -> None:
        """Write the hessians and steps of some rows, from their only score, into `pairs`."""

    def steps(
        self, scores: Array, target: Array, weights: Array, pairs: Array, team: Team
    ) -> Iterator[Array]:
        """Each output's scores in turn, once `pairs` has its rows' hessians and steps."""
        n_blocks = -(-len(pairs) // _BLOCK_ROWS) if self.goes_by_row else 1

        def write(block: int) -> None:
            own = slice(len(pairs) * block // n_blocks, len(pairs) * (block + 1) // n_blocks)
            self.write_steps(scores[0, own], target[own], weights[own], pairs[own])

        team.each(write, n_blocks)
        yield scores[0]

    @abstractmethod
    def of_rows(self, scores: Array, target: Array) -> Array: ...


class LogLoss(Loss):
    def __init__(self, n_classes: int) -> None:
        self.n_classes = n_classes
        # With a score for each class, the odds of two classes take the steps of both.
        self.max_step = _MOST_LOG_STEP if n_classes == 2 else _MOST_LOG_STEP / 2

    def start(self, target: Array, weights: Array) -> Array:
        shares = np.bincount(target, weights, self.n_classes) / weights.sum()
        logs = np.log(np.maximum(shares, _EPSILON))
        return np.diff(logs) if len(logs) == 2 else logs

    def write_steps(self, scores: Array, target: Array, weights: Array, pairs: Array) -> None:
        class_steps(logistic(scores), target, 1, weights, 1.0, pairs)

    def steps(
        self, scores: Array, target: Array, weights: Array, pairs: Array, team: Team
    ) -> Iterator[Array]:
        target = np.require(target, np.int32, ["C", "A"])
        if self.n_classes == 2:
            yield from super().steps(scores, target, weights, pairs, team)
            return
        # All classes step at once, which this factor makes up for (Friedman 2001, section 4.6).
        factor = self.n_classes / (self.n_classes - 1)
        by_class = np.ascontiguousarray(class_shares(scores.T, self.n_classes).T)
        for label, shares in enumerate(by_class):
            class_steps(shares, target, label, weights, factor, pairs)
            yield scores[label]

    def of_rows(self, scores: Array, target: Array) -> Array:
        shares = class_shares(scores.T, self.n_classes)[np.arange(len(target)), target]
        return -np.log(np.maximum(shares, _EPSILON))


class SquaredError(Loss):
    def start(self, target: Array, weights: Array) -> Array:
        return np.array([np.average(target, weights=weights)])

    def write_steps(self, scores: Array, target: Array, weights: Array, pairs: Array) -> None:
        pairs[:, 0], pairs[:, 1] = weights, target - scores

    def of_rows(self, scores: Array, target: Array) -> Array:
        return (scores[0] - target) ** 2


class Pinball(Loss):
    """It has no curvature, so trees are grown on the signs of the residuals.

    Scores near their optimum from one side, so groups of rows can keep the same sign for ever.
    A small, bounded term for the residual's size lets a tree tell them apart.
    """

    quantile: float
    goes_by_row = False

    def __init__(self, quantile: float, factor: float = 1.0) -> None:
        self.quantile, self.factor = quantile, factor

    def start(self, target: Array, weights: Array) -> Array:
        return np.array([quantile_of(target, weights, self.quantile)])

    def write_steps(self, scores: Array, target: Array, weights: Array, pairs: Array) -> None:
        residuals = target - scores
        sizes = abs(residuals)
        softened = residuals / (sizes + (np.average(sizes, weights=weights) or 1.0))
        signs = (self.quantile - (residuals < 0)) * (sizes > 0)
        pairs[:, 0], pairs[:, 1] = weights, signs + _SIZE_SHARE * softened

    def of_rows(self, scores: Array, target: Array) -> Array:
        return self.factor * pinball_losses(target - scores[0], self.quantile)


class _OnLogs(Loss):
    """Its scores are the logarithms of the predictions. It is half of the deviance."""

    max_step = _MOST_LOG_STEP

    def start(self, target: Array, weights: Array) -> Array:
        return np.log([np.average(target, weights=weights)])

    @abstractmethod
    def derivatives(self, scores: Array, target: Array) -> tuple[Array, Array]:
        """Minus the gradient, and the hessian."""

    def write_steps(self, scores: Array, target: Array, weights: Array, pairs: Array) -> None:
        residuals, curvature = self.derivatives(scores, target)
        curvature = np.maximum(curvature, abs(residuals) / MOST_ROW_STEP).clip(LEAST_CURVATURE)
        pairs[:, 0], pairs[:, 1] = weights * curvature, residuals / curvature


class Poisson(_OnLogs):
    def derivatives(self, scores: Array, target: Array) -> tuple[Array, Array]:
        means = np.exp(scores)
        return target - means, _POISSON_DAMPING * means

    def of_rows(self, scores: Array, target: Array) -> Array:
        logs = np.log(np.where(target > 0, target, 1))
        return target * (logs - scores[0] - 1) + np.exp(scores[0])


class Gamma(_OnLogs):
    def derivatives(self, scores: Array, target: Array) -> tuple[Array, Array]:
        ratios = target * np.exp(-scores)
        return ratios - 1, ratios

    def of_rows(self, scores: Array, target: Array) -> Array:
        return scores[0] - np.log(target) + target * np.exp(-scores[0]) - 1


class Tweedie(_OnLogs):
    """For amounts that are often 0, such as the cost of a policy's claims."""

    def __init__(self, power: float) -> None:
        self.power = power

    def derivatives(self, scores: Array, target: Array) -> tuple[Array, Array]:
        expected = np.exp((2 - self.power) * scores)
        seen = target * np.exp((1 - self.power) * scores)
        return seen - expected, (self.power - 1) * seen + (2 - self.power) * expected

    def of_rows(self, scores: Array, target: Array) -> Array:
        return deviances(target, np.exp(scores[0]), self.power) / 2


def quantile_of(values: Array, weights: Array | None, quantile: float) -> float:
    """Where a whole interval minimises the pinball loss, its middle."""
    if weights is None:
        rank = quantile * len(values)
        low, high = int(np.ceil(rank - _SAME_WEIGHT)) - 1, int(rank + _SAME_WEIGHT)
        places = max(low, 0), min(high, len(values) - 1)
        ordered = np.partition(values, places)
        return float(ordered[places[0]] / 2 + ordered[places[1]] / 2)
    order = np.flatnonzero(weights)
    order = order[np.argsort(values[order])]
    reached = weights[order].cumsum()
    ends = quantile * reached[-1] * np.array([1 - _SAME_WEIGHT, 1 + _SAME_WEIGHT])
    return float(values[order[np.searchsorted(reached[:-1], ends)]].mean())
