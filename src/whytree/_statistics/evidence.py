"""How far two sets of rows differ over some bins: the weight of evidence, IV and PSI."""

import numpy as np

from whytree._runtime.arrays import Array


def weights_of_evidence(counts: Array) -> tuple[Array, Array]:
    """By bin: the WOE and its part of the IV, from [bin, (negatives, positives)], in rows.

    A bin that lacks one of the classes gains half a row of each. An empty one has 0.
    """
    is_pure = (counts.min(axis=1, keepdims=True) <= 0) & (counts.max(axis=1, keepdims=True) > 0)
    negatives, positives = ((counts + 0.5 * is_pure) / counts.sum(axis=0).clip(1e-300)).T
    woe = np.log(np.divide(negatives, positives, out=np.ones(len(counts)), where=positives > 0))
    return woe, (negatives - positives) * woe


def parts_of_index(expected: Array, found: Array) -> Array:
    """Of the population stability index. The bins are the last axis."""
    totals = [rows.sum(axis=-1, keepdims=True) for rows in (expected, found)]
    shares = expected / totals[0], found / totals[1]
    old, new = (
        np.where(own > 0, own, np.minimum(0.5 / total, other / 2))
        for total, own, other in zip(totals, shares, shares[::-1], strict=True)
    )
    return (new - old) * np.log(np.divide(new, old, out=np.ones(old.shape), where=old > 0))
