"""The logarithm of an F test's p-value, which on a large table would itself underflow."""

import numpy as np
from scipy.special import betaln, fdtrc

from whytree._runtime.arrays import Array

_LEAST = 1e-290  # below this, a tail is its density over the rate at which that decays


def log_f_tail(statistics: Array, df: Array, residual_df: Array) -> Array:
    tails = fdtrc(df, residual_df, statistics)
    logs = np.log(np.maximum(tails, _LEAST))
    if (is_far := tails < _LEAST).any():
        a, b = residual_df[is_far] / 2, df[is_far] / 2
        x = a / (a + b * statistics[is_far])
        first_term = a * np.log(x) + b * np.log1p(-x) - np.log(a) - betaln(a, b)
        logs[is_far] = first_term - np.log1p(-x * (a + b) / (a + 1))
    return logs
