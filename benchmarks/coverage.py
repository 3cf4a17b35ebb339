"""How often each interval holds the truth, and each verdict is a false alarm, where the truth is
known. Nothing is timed. The tests hold a shorter run to the same promises."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, ndtr

import whytree
from benchmarks.measure import heading, row
from whytree._evaluation.risk_tables import RiskTables
from whytree._model.design import PLAIN, Design
from whytree._model.predictions import Predictions

Rng = np.random.Generator
# So many rows: their target, what is predicted, and any design.
Draw = Callable[[Rng, int], tuple[Any, ...]]
_POPULATION = 1_000_000


def _risks(mean: float, signal: float, noise: float = 0.0, step: float = 0.0) -> Draw:
    """Log-odds with a real part, and one that only the model believes in. A `step` gives ties."""

    def draw(rng: Rng, n_rows: int) -> tuple[Any, Any]:
        real = mean + signal * rng.normal(size=n_rows)
        said = real + noise * rng.normal(size=n_rows)
        risk = expit(np.round(said / step) * step if step else said)
        return 1 * (rng.random(n_rows) < expit(real)), np.column_stack([1 - risk, risk])

    return draw


def _three_classes(rng: Rng, n_rows: int) -> tuple[Any, Any]:
    scores = rng.normal(size=(n_rows, 3)) + np.array([1, 0, -2])
    shares = np.exp(scores) / np.exp(scores).sum(axis=1, keepdims=True)
    return (scores + rng.gumbel(size=scores.shape)).argmax(axis=1), shares


def _numbers(signal: float, errors: Callable[[Rng, int], Any], shift: float = 0.0) -> Draw:
    def draw(rng: Rng, n_rows: int) -> tuple[Any, Any]:
        level = rng.integers(-1, 2, (n_rows, 1)).astype(np.float64)
        return signal * level[:, 0] + errors(rng, n_rows), max(signal, 0.2) * level + shift

    return draw


def _normal(rng: Rng, n_rows: int) -> Any:
    return rng.normal(size=n_rows)


def _skewed(rng: Rng, n_rows: int) -> Any:
    return rng.exponential(size=n_rows) - 1


def _mostly_zero(rng: Rng, n_rows: int) -> Any:
    return 10.0 * (rng.random(n_rows) < 0.05) - 0.5


def _long_tailed(rng: Rng, n_rows: int) -> Any:
    return rng.lognormal(size=n_rows) - np.exp(0.5)


def _clustered(kind: str, size: float, share: float, is_even: bool = False) -> Draw:
    """Groups of about that size, which have that `share` of the signal and of the noise."""

    def draw(rng: Rng, n_rows: int) -> tuple[Any, ...]:
        n_groups = round(n_rows / size)
        sizes = round(size) if is_even else rng.geometric(1 / size, n_groups)
        groups = np.repeat(np.arange(n_groups), sizes)
        signal, noise = share**0.5 * rng.normal(size=(2, n_groups))[:, groups] + (
            1 - share
        ) ** 0.5 * rng.normal(size=(2, len(groups)))
        if kind == "mean":
            level = np.digitize(signal, [-0.5, 0.5]) - 1.0
            return level + noise, level[:, np.newaxis], Design(groups=groups)
        risk = ndtr(signal - 0.7)
        return 1 * (signal + noise > 0.7), np.column_stack([1 - risk, risk]), Design(groups=groups)

    return draw


def _weighted(draw: Draw, chances: Callable[[Rng, Any], Any]) -> Draw:
    """Each row is kept by its chance, and stands for those that were not."""

    def sampled(rng: Rng, n_rows: int) -> tuple[Any, ...]:
        actual, outputs, *design = draw(rng, n_rows)
        rows = np.flatnonzero(rng.random(len(actual)) < (own := chances(rng, actual)))
        return actual[rows], outputs[rows], replace(*design or [PLAIN], weights=1 / own).take(rows)

    return sampled


def _few_negatives(rng: Rng, actual: Any) -> Any:
    return np.where(actual == 1, 1, 0.1)


def _as_in_a_survey(rng: Rng, actual: Any) -> Any:
    return rng.uniform(0.1, 1, len(actual))


# By name: the kind of model, how rows are drawn, and how many.
CLASSES = {
    "signal, 300 rows": ("two", _risks(-1, 1.5), 300),
    "signal, 40 rows": ("two", _risks(-1, 1.5), 40),
    "a few leaves, 300 rows": ("two", _risks(-1, 1.5, step=1.5), 300),
    "weak signal, 2,000 rows": ("two", _risks(0, 0.1, 0.5), 2000),
    "no signal, 5,000 rows": ("two", _risks(0, 0, 0.5), 5000),
    "no signal, 100 rows": ("two", _risks(-1, 0, 0.5), 100),
    "nearly perfect, 200 rows": ("two", _risks(0, 40), 200),
    "one positive in 300 rows": ("two", _risks(-6.8, 1.5), 300),
    "five positives, a few leaves": ("two", _risks(-5.2, 1.5, step=2.5), 300),
    "three classes, 200 rows": ("three", _three_classes, 200),
}
NUMBERS = {
    "normal errors, 300 rows": ("mean", _numbers(1, _normal), 300),
    "normal errors, 30 rows": ("mean", _numbers(1, _normal), 30),
    "no signal, 100 rows": ("mean", _numbers(0, _normal), 100),
    "skewed, 100 rows": ("mean", _numbers(1, _skewed), 100),
    "mostly zero, 200 rows": ("mean", _numbers(1, _mostly_zero), 200),
    "log-normal, 300 rows": ("mean", _numbers(1, _long_tailed), 300),
    "the 90% quantile, 300 rows": ("quantile", _numbers(1, _skewed, 1.3), 300),
}


CLUSTERED_CLASSES = {
    "100 groups of about 5": ("two", _clustered("two", 5, 0.6), 500),
    "30 groups of about 10": ("two", _clustered("two", 10, 0.6), 300),
    "15 groups of 40": ("two", _clustered("two", 40, 0.3, is_even=True), 600),
    "100 groups of 8 equal rows": ("two", _clustered("two", 8, 1, is_even=True), 800),
    "100 groups of 8 unrelated rows": ("two", _clustered("two", 8, 0, is_even=True), 800),
}
CLUSTERED_NUMBERS = {
    "100 groups of about 5": ("mean", _clustered("mean", 5, 0.6), 500),
    "30 groups of 10": ("mean", _clustered("mean", 10, 0.6, is_even=True), 300),
}
WEIGHTED_CLASSES = {
    "survey weights, 330 rows": ("two", _weighted(_risks(-1, 1.5), _as_in_a_survey), 600),
    "a tenth of the negatives, 700 rows": ("two", _weighted(_risks(-3, 1.5), _few_negatives), 4000),
    "the same in groups": ("two", _weighted(_clustered("two", 10, 0.6), _few_negatives), 2000),
}
WEIGHTED_NUMBERS = {
    "survey weights, 330 rows": ("mean", _weighted(_numbers(1, _normal), _as_in_a_survey), 600),
    "the same, 90% quantile": (
        "quantile",
        _weighted(_numbers(1, _skewed, 1.3), _as_in_a_survey),
        600,
    ),
}


def _model_of(kind: str) -> Any:
    """It gives only the kind of target, and the baseline."""
    X = np.arange(60.0)[:, np.newaxis]
    if kind in ("two", "three"):
        return whytree.RandomForestClassifier(1).fit(X, X[:, 0] % (2 + (kind == "three")))._model
    loss = "quantile" if kind == "quantile" else "squared_error"
    return whytree.BoostedTreesRegressor(1, loss=loss, quantile=0.9).fit(X, X[:, 0])._model


def _intervals(model: Any, actual: Any, outputs: Any, design: Design = PLAIN) -> dict[str, Any]:
    predictions = Predictions(model, actual, outputs, design.weighting(len(actual)))
    found = model.scoring.scores(predictions, 1 if model.target.n_outputs == 2 else None)
    if model.scoring.calibrates_by_leaf:
        band = RiskTables(predictions, None).calibration().iloc[0]
        found["a leaf"] = band[["actual", "low", "high"]].tolist()
    if model.target.n_outputs == 3:
        summary = model.scoring.summary(predictions)
        for name in "precision", "recall", "f1":
            found[name] = summary["scores"][name], *summary["intervals"][name]
    return found


def coverage(kind: str, draw: Draw, n_rows: int, n_samples: int) -> pd.Series:
    """By score. A sample that is given no interval makes no claim, and is not counted."""
    rng, model = np.random.default_rng(0), _model_of(kind)
    truths = {name: each[0] for name, each in _intervals(model, *draw(rng, _POPULATION)).items()}
    if truths.get("ks", 1) < 0.004:  # which is the population's own luck
        truths["ks"] = 0.0
    held = [
        {
            name: float(low - 1e-12 <= truths[name] <= high + 1e-12) if low <= high else np.nan
            for name, (_, low, high, *_) in _intervals(model, *draw(rng, n_rows)).items()
        }
        for _ in range(n_samples)
    ]
    return pd.DataFrame(held).mean().dropna()


def resampled_coverage(method: str, n_samples: int) -> pd.Series:
    """Of a tree of depth 3 on 200 rows. The truth is how the final tree does on new rows."""

    def table(n_rows: int) -> pd.DataFrame:
        X = pd.DataFrame(rng.normal(size=(n_rows, 5))).add_prefix("x")
        return X.assign(y=rng.random(n_rows) < expit(X["x0"] + 0.7 * X["x1"] - 0.8))

    rng, held = np.random.default_rng(0), []
    X = table(50_000)
    y = X.pop("y")
    for _ in range(n_samples):
        result = whytree.fit(table(200), max_depth=3, min_samples_leaf=10, validate=method)
        truth = whytree.evaluate(result, X, y).scores["value"]
        held.append(
            truth.between(result.evaluation.scores["low"], result.evaluation.scores["high"])
        )
    return pd.DataFrame(held).mean()


def _doubted_in_design(rng: Rng, is_sampled: bool, group_size: int) -> Any:
    """Eight sound rules, or any of their columns drifting, on rows of one population."""

    def table(n_groups: int) -> pd.DataFrame:
        groups = np.repeat(np.arange(n_groups), group_size)
        x, luck = rng.integers(0, 8, n_groups)[groups], rng.normal(size=n_groups)[groups]
        y = rng.random(len(x)) < expit(0.6 * x - 4 + 1.5 * luck)
        weights = np.where(y | (not is_sampled), 1, 10)
        found = pd.DataFrame({"x": x, "g": groups, "w": weights, "y": y})
        return found[rng.random(len(x)) < 1 / weights]

    n_groups = 400 * (5 if is_sampled else 1)
    result = whytree.fit(table(3 * n_groups), weight="w", group="g", prune="none", test_size=0)
    X = table(n_groups)
    y = X.pop("y")
    is_doubted = (whytree.rules(result, X, y)["verdict"] == "does not hold").any()
    return is_doubted or "shift" in whytree.monitor(result, X).verdict


def _doubted_rules(rng: Rng, errors: Any, n_rules: int, n_rows: int) -> Any:
    """The rules are given, so each is sound: only luck tells its training from its test."""
    X = [np.arange(n)[:, np.newaxis] % n_rules for n in (3 * n_rules * n_rows, n_rules * n_rows)]
    if errors is None:
        rates = np.linspace(0.02, 0.9, n_rules)
        y = [rng.random(len(each)) < rates[each[:, 0]] for each in X]
        model = whytree.DecisionTreeClassifier().fit(X[0], y[0])
    else:
        y = [each[:, 0] / n_rules + errors(rng, len(each)) for each in X]
        model = whytree.DecisionTreeRegressor().fit(X[0], y[0])
    return (whytree.rules(model, X[1], y[1])["verdict"] == "does not hold").any()


def _drifted(rng: Rng, n_trained: int, n_rows: int) -> Any:
    def rows(n: int) -> pd.DataFrame:
        numbers = pd.DataFrame(rng.normal(size=(n, 6))).add_prefix("x")
        words = {f"w{k}": rng.zipf(1.5, n).clip(max=k).astype(str) for k in (3, 10, 40)}
        return numbers.assign(few=rng.poisson(0.3, n), **words)

    tree = whytree.DecisionTreeRegressor(max_leaf_nodes=40)
    found = whytree.monitor(tree.fit(rows(n_trained), rng.normal(size=n_trained)), rows(n_rows))
    return found.columns["verdict"].str.contains("shift").any()


FALSE_ALARMS: dict[str, Callable[[Rng], Any]] = {
    "any of 16 sound rules fails, 60 test rows each": partial(
        _doubted_rules, errors=None, n_rules=16, n_rows=60
    ),
    "any of 100, with 10 rows each": partial(_doubted_rules, errors=None, n_rules=100, n_rows=10),
    "any of 16 sound means, normal": partial(_doubted_rules, errors=_normal, n_rules=16, n_rows=60),
    "any of 16 sound means, log-normal": partial(
        _doubted_rules, errors=_long_tailed, n_rules=16, n_rows=30
    ),
    "any of 8 sound rules, or drift, in groups of 6": partial(
        _doubted_in_design, is_sampled=False, group_size=6
    ),
    "any of those, with a tenth of the negatives": partial(
        _doubted_in_design, is_sampled=True, group_size=1
    ),
    "a shift in any of ten columns, 30 new rows": partial(_drifted, n_trained=2000, n_rows=30),
    "the same with 150 new rows, and 300 in training": partial(_drifted, n_trained=300, n_rows=150),
}


def false_alarms(name: str, n_samples: int) -> float:
    rng = np.random.default_rng(0)
    return float(np.mean([FALSE_ALARMS[name](rng) for _ in range(n_samples)]))


def _percents(shares: pd.Series) -> Iterator[str]:
    return ("-" if np.isnan(share) else f"{100 * share:.1f}" for share in shares)


def run() -> None:
    for cases in (
        CLASSES,
        NUMBERS,
        CLUSTERED_CLASSES | WEIGHTED_CLASSES,
        CLUSTERED_NUMBERS | WEIGHTED_NUMBERS,
    ):
        table = pd.DataFrame([coverage(*case, 2000) for case in cases.values()], list(cases))
        heading("covered, %", *table.columns)
        for name, shares in table.iterrows():
            row(name, *_percents(shares))
    found = {method: resampled_coverage(method, 300) for method in ("cv", "bootstrap")}
    heading("covered, %", *found["cv"].index)
    for method, shares in found.items():
        row(method, *_percents(shares))
    heading("false alarm", "% of samples")
    for name in FALSE_ALARMS:
        row(name, f"{100 * false_alarms(name, 1000):.1f}")
