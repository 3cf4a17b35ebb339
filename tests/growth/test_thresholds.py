from decimal import Decimal
from itertools import pairwise

import numpy as np
import pytest

from whytree._engine import midpoints


def between(low, high):
    return midpoints(np.atleast_1d(low), np.atleast_1d(high), np.zeros(np.size(low), bool))


def test_any_two_floats_are_separated():
    bits = np.random.default_rng(0).integers(-(2**63), 2**63 - 1, 5000).view(np.float64)
    values = np.unique([*bits[~np.isnan(bits)], -np.inf, np.inf, 0, 5e-324])
    for high in (values[1:], np.nextafter(values[:-1], np.inf)):
        cuts = between(values[:-1], high)
        assert np.all((values[:-1] <= cuts) & (cuts < high))


@pytest.mark.parametrize("dtype", ["f8", "f4"])
@pytest.mark.parametrize("power", [-30, -9, -3, 0, 7, 25])
def test_typed_decimals_get_their_decimal_midpoint(power, dtype):
    whole = np.unique(np.random.default_rng(0).integers(-99999, 99999, 300))
    typed = [Decimal(int(number)).scaleb(power) for number in whole]
    values = np.array([float(number) for number in typed], dtype)
    expected = [float((a + b) / 2) for a, b in pairwise(typed)]
    assert between(values[:-1], values[1:]).tolist() == expected


def test_a_cut_beside_an_infinity_is_finite():
    cuts = between([1.0, -np.inf, -np.inf], [np.inf, 1.0, np.inf])
    assert cuts.tolist() == [1.0, np.nextafter(1, 0), 0.0]
