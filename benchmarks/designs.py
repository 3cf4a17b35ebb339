"""What weights and groups cost, and what validating a small table costs, beside the plain call."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

import whytree
from benchmarks.everyday import tables
from benchmarks.measure import classes, heading, row, seconds

_N_TURNS = 3


def _ratios(*works: Any) -> list[float]:
    """The first one's seconds, and each other's over those. They take turns."""
    times = np.min([[seconds(work, 5, 0.2) for work in works] for _ in range(_N_TURNS)], axis=0)
    return [times[0], *(times[1:] / times[0])]


def _costs(name: str, X: pd.DataFrame, y: pd.Series, **learner: Any) -> None:
    rng, settings = np.random.default_rng(0), {"target": y.name, "validate": "holdout", **learner}
    weights, groups = rng.uniform(0.5, 5, len(y)), rng.integers(0, len(y) // 4, len(y))
    table = X.assign(**{y.name: y})
    fits = _ratios(
        partial(whytree.fit, table, **settings),
        partial(whytree.fit, table.assign(w=weights), weight="w", **settings),
        partial(whytree.fit, table.assign(g=groups), group="g", **settings),
    )
    model = whytree.fit(table, **settings).model
    evaluate = partial(whytree.evaluate, model, X[model.feature_names_in_], y)
    evaluations = _ratios(
        evaluate, partial(evaluate, sample_weight=weights), partial(evaluate, groups=groups)
    )
    row(name, len(y), *fits, *evaluations)


def run() -> None:
    heading("table", "rows", "fit, s", "weights", "groups", "evaluate, s", "weights", "groups")
    found = {each.name: each for each in tables()}
    for name in "icu", "orange_juice", "wage", "computers", "default":
        if name in found:
            _costs(name, found[name].X, found[name].y)
    X, y = classes(300_000)
    _costs(
        "synthetic, depth 6", pd.DataFrame(X).add_prefix("x"), pd.Series(y, name="y"), max_depth=6
    )

    heading("200 rows of", "one fit, s", "default fit / one", "lowest AUC of 5 seeds", "highest")
    for name in "icu", "orange_juice", "college", "swiss_labor":
        if name in found:
            _, X, y, *_ = found[name]
            fit = partial(whytree.fit, X.assign(y=y).sample(200, random_state=0).sort_index())
            areas = [fit(seed=seed).to_dict()["scores"]["auc"] for seed in range(5)]
            row(name, *_ratios(partial(fit, test_size=0), fit), min(areas), max(areas))
