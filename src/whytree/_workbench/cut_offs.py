"""Each place at which the cut-off can lie, with what the model would then flag and catch."""

from itertools import pairwise
from typing import Any

import numpy as np

from whytree._model.cut_off import CLASS_TIE, CutOff, roundest_between
from whytree._model.sample import Sample
from whytree._model.tree_model import TreeModel
from whytree._runtime.arrays import Array
from whytree._wording.formats import fine_percent, percent
from whytree._wording.phrases import Translator

_MOST_STOPS = 200


def cut_offs(model: TreeModel, sample: Sample, positive: int, say: Translator) -> dict[str, Any]:
    """The figures come from the model's own answers, so they follow any that were set by hand."""
    arrival, cut = model.router.arrive(sample.matrix), model.target.cut_off
    weights = np.ones(len(sample.y)) if sample.real_weights is None else sample.real_weights
    sums = np.column_stack([weights, weights * (sample.y == positive)])
    sums /= np.maximum(sums.sum(axis=0), 1e-300)

    def flags(threshold: float) -> Array:
        return model.with_cut_off(CutOff(positive, threshold)).answers_at(arrival) == positive

    # A leaf whose class was set by hand is flagged at every cut-off, or at none.
    risks = np.where(flags(1.0), np.inf, model.outputs(sample.matrix)[:, positive] * flags(0.0))
    order = np.argsort(-risks, kind="stable")
    running = np.vstack([np.zeros(2), sums[order].cumsum(axis=0)])
    is_own = cut is not None and cut.positive == positive
    now = cut.threshold if cut and is_own else 0.5
    thresholds = _thresholds(np.append(risks[risks < np.inf], [0, 1]), now)
    n_flagged = np.searchsorted(-risks[order], -(thresholds + CLASS_TIE))

    def stop(how: str, share: float, caught: float) -> dict[str, Any]:
        words = say(
            "{how}: flags {share}, catches {caught}",
            how=how,
            share=percent(share),
            caught=percent(caught),
        )
        return {"share": share, "caught": caught, "words": words}

    names = [say("Above {threshold}", threshold=fine_percent(each)) for each in thresholds]
    current = thresholds.tolist().index(now)
    is_on_curve = is_own or (cut is None and model.target.n_outputs == 2)
    how = names[current] if is_on_curve else say("With no cut-off for this class")
    return {
        "stops": [stop(name, *running[n]) for name, n in zip(names, n_flagged, strict=True)],
        "thresholds": thresholds.tolist(),
        "current": current,
        "now": stop(how, *sums[model.answers_at(arrival) == positive].sum(axis=0)),
        "positive": positive,
    }


def _thresholds(risks: Array, now: float) -> Array:
    """From the highest: 1, and one in each gap between the risks. `now` serves for its own gap."""
    levels = np.unique(risks).tolist()
    gaps = [(low, high) for low, high in pairwise(levels) if high - low > 4 * CLASS_TIE]
    gaps = gaps[:: -(-len(gaps) // _MOST_STOPS)]
    between = [roundest_between(low, high) for low, high in gaps if not low <= now < high]
    return np.unique([*between, now, 1.0])[::-1]
