"""How many rows must be on the right side of a cut-off for a rate to be promised on new rows.

This is the order statistic of the Neyman-Pearson umbrella algorithm (Tong, Feng and Li 2018). It
assumes only that the rows are a random sample, and that they did not grow the model.
"""

import math

import numpy as np
from scipy.special import bdtrc


def rows_needed(rate: float, confidence: float) -> int:
    """The fewest rows with which the promise can be made, and then only if all are right."""
    return max(1, math.ceil(math.log1p(-confidence) / math.log(rate)))


def hits_needed(n_rows: int, rate: float, confidence: float) -> int:
    """The fewest hits that a true rate of just `rate` would reach only by unusual luck."""
    by_luck = bdtrc(np.arange(n_rows), n_rows, rate)  # of more than so many
    return min(n_rows, 1 + int(np.count_nonzero(by_luck > 1 - confidence)))
