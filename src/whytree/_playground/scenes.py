"""The playground's data sets."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn import datasets

from whytree._estimators.algorithms import estimator_for
from whytree._pictures.regions import MOST_CATEGORIES
from whytree._table.values import kind_of
from whytree._words import Translator, notify
from whytree._workflow.dataset import Dataset

_N_POINTS, _MOST_ROWS = 500, 2000

# Quinlan's (1986) weather table: a row's outlook, temperature, humidity, wind and play, as codes.
_WEATHER = "00000 00010 10001 21001 22101 22110 12111 01000 02101 21101 01111 11011 10101 21010"


@dataclass(frozen=True)
class Scene:
    X: pd.DataFrame
    y: pd.Series
    is_classes: bool = True
    has_noise: bool = False
    columns: tuple[int, int] = (0, 1)  # shown at first
    categorical: tuple[str, ...] = ()
    labels: Any = None


Maker = Callable[[float], Scene]  # from the noise, between 0 and 1


def built_in_scenes(say: Translator) -> dict[str, tuple[str, Maker]]:
    def moons(noise: float) -> Scene:
        return _plane(*datasets.make_moons(_N_POINTS, noise=0.02 + 0.5 * noise, random_state=0))

    def circles(noise: float) -> Scene:
        options = {"noise": 0.02 + 0.35 * noise, "factor": 0.5, "random_state": 0}
        return _plane(*datasets.make_circles(_N_POINTS, **options))

    def pattern(is_second: Callable[[Any, Any], Any]) -> Maker:
        def make(noise: float) -> Scene:
            rng = np.random.default_rng(0)
            points = rng.uniform(-1, 1, (_N_POINTS, 2))
            return _plane(
                points, is_second(*(points + 0.4 * noise * rng.normal(size=points.shape)).T)
            )

        return make

    def curve(noise: float) -> Scene:
        rng = np.random.default_rng(0)
        x = rng.uniform(0, 8, _N_POINTS).round(2)
        y = np.sin(x) + 0.15 * x + 0.8 * noise * rng.normal(size=_N_POINTS)
        return Scene(pd.DataFrame({"x": x}), pd.Series(y, name="y"), False, True)

    def weather(_: float) -> Scene:
        values = {
            say("outlook"): [say("sunny"), say("overcast"), say("rainy")],
            say("temperature"): [say("hot"), say("mild"), say("cool")],
            say("humidity"): [say("high"), say("normal")],
            say("wind"): [say("weak"), say("strong")],
            say("play"): [say("no"), say("yes")],
        }
        table = pd.DataFrame(
            {
                name: [words[int(row[at])] for row in _WEATHER.split()]
                for at, (name, words) in enumerate(values.items())
            }
        )
        return Scene(table.iloc[:, :-1], table.iloc[:, -1], columns=(0, 2))

    def iris(_: float) -> Scene:
        data = datasets.load_iris(as_frame=True)
        return Scene(
            data.data, pd.Series(data.target_names[data.target], name="species"), columns=(2, 3)
        )

    return {
        "moons": (say("moons"), moons),
        "circles": (say("circles"), circles),
        "xor": (say("XOR"), pattern(lambda a, b: a * b > 0)),
        "diagonal": (say("a diagonal"), pattern(lambda a, b: a > b)),
        "curve": (say("a regression curve"), curve),
        "weather": (say("weather"), weather),
        "iris": (say("iris"), iris),
    }


def _plane(points: Any, is_second: Any) -> Scene:
    X = pd.DataFrame(points.round(2), columns=["x1", "x2"])
    return Scene(X, pd.Series(np.where(is_second, "B", "A"), name="class"), has_noise=True)


def scene_of(dataset: Dataset, label: str) -> Scene:
    """A sample of the table's rows, opening on the two columns that a small tree finds best."""
    X, y = dataset.X, dataset.y
    if len(y) > _MOST_ROWS:
        notify("The playground uses a random {n:,} of the rows.", n=_MOST_ROWS)
        rows = np.sort(np.random.default_rng(0).permutation(len(y))[:_MOST_ROWS])
        X, y = X.iloc[rows], y.iloc[rows]
    is_text = {name: name in dataset.categorical or kind_of(X[name]) == "category" for name in X}
    X = X[[n for n in X if 1 < X[n].nunique() <= (MOST_CATEGORIES if is_text[n] else len(X))]]
    if X.empty:
        raise ValueError(f"{label} has no column of numbers, dates or a few categories to plot.")
    learner = estimator_for("cart", dataset.is_classes)
    ranked = np.argsort(-learner(max_depth=4).fit(X, y).feature_importances_, kind="stable")
    first, second = np.resize(ranked, 2).tolist()
    return Scene(
        X, y, dataset.is_classes, False, (first, second), tuple(dataset.categorical), dataset.labels
    )
