"""The playground's data sets."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import pandas as pd
from sklearn import datasets

from whytree._estimators.algorithms import estimator_for
from whytree._fit.dataset import Dataset
from whytree._fit.validation import held_out_share
from whytree._growth.fitting import fit_tree
from whytree._model.design import PLAIN, Design
from whytree._model.folds import hold_out
from whytree._model.sample import Sample
from whytree._model.targets.classes.target import Classes
from whytree._model.targets.number.target import Number
from whytree._model.targets.target import Target
from whytree._pictures.regions import MOST_CATEGORIES
from whytree._runtime.arrays import Array
from whytree._wording.findings import WhytreeError, collect_findings, notify
from whytree._wording.phrases import Translator

_N_POINTS, _MOST_ROWS = 500, 2000

# Quinlan's (1986) weather table: a row's outlook, temperature, humidity, wind and play, as codes.
_WEATHER = "00000 00010 10001 21001 22101 22110 12111 01000 02101 21101 01111 11011 10101 21010"


@dataclass(frozen=True)
class Scene:
    X: pd.DataFrame
    y: pd.Series
    kind: type[Target] = Classes
    has_noise: bool = False
    columns: tuple[int, int] = (0, 1)  # plotted at first
    categorical: tuple[str, ...] = ()
    labels: Any = None
    notes: tuple[str, ...] = ()  # on the rows and columns of its file that it lacks
    design: Design = PLAIN

    @cached_property
    def sample(self) -> Sample:
        cart = estimator_for("cart", self.kind)(categorical_features=list(self.categorical))
        return cart._learner().prepare(self.X, self.y)

    @cached_property
    def is_held(self) -> Array:
        with collect_findings():  # as the page tells of a small table itself
            share = held_out_share(None, len(self.y))
        return np.isin(
            np.arange(len(self.y)), hold_out(self.y, share, self.kind, 0, self.design).test
        )

    @cached_property
    def fingerprint(self) -> str:
        sample = self.sample
        names = repr(
            [(column.name, column.categories) for column in (*sample.schema, sample.target)]
        )
        content = names.encode() + sample.matrix.tobytes() + sample.y.tobytes()
        return hashlib.sha256(content).hexdigest()[:12]

    @cached_property
    def plottable(self) -> list[int]:
        sample = self.sample
        has_values = np.isfinite(sample.matrix).any(axis=0)
        return np.flatnonzero(has_values & (sample.schema.n_categories <= MOST_CATEGORIES)).tolist()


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
        return Scene(pd.DataFrame({"x": x}), pd.Series(y, name="y"), Number, True)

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
        names = [say("sepal length"), say("sepal width"), say("petal length"), say("petal width")]
        species = np.array([say("setosa"), say("versicolor"), say("virginica")])[data.target]
        X = data.data.set_axis(names, axis=1)
        return Scene(X, pd.Series(species, name=say("species")), columns=(2, 3))

    makers = {
        "moons": (say("moons"), moons),
        "circles": (say("circles"), circles),
        "xor": (say("XOR"), pattern(lambda a, b: a * b > 0)),
        "diagonal": (say("a diagonal"), pattern(lambda a, b: a > b)),
        "curve": (say("a regression curve"), curve),
        "weather": (say("weather"), weather),
        "iris": (say("iris"), iris),
    }
    return {key: (title, lru_cache(4)(make)) for key, (title, make) in makers.items()}


def _plane(points: Any, is_second: Any) -> Scene:
    X = pd.DataFrame(points.round(2), columns=["x1", "x2"])
    return Scene(X, pd.Series(np.where(is_second, "B", "A"), name="class"), has_noise=True)


def scene_of(dataset: Dataset, label: str) -> Scene:
    """A sample of the table's rows, opening on the two columns that a small tree finds best."""
    X, y, design = dataset.rows
    if len(y) > _MOST_ROWS:
        notify(
            "rows_sampled",
            "This is a random {n:,} of the table's {total:,} rows.",
            n=_MOST_ROWS,
            total=len(y),
        )
        rows = np.sort(np.random.default_rng(0).permutation(len(y))[:_MOST_ROWS])
        X, y, design = dataset.rows.take(rows)
    scene = Scene(
        X, y, dataset.kind, False, (0, 1), tuple(dataset.categorical), dataset.labels, design=design
    )
    if not (plottable := scene.plottable):
        raise WhytreeError(
            "nothing_to_plot",
            "{file} has no column of numbers, dates or a few categories to plot.",
            file=label,
        )
    if others := [name for at, name in enumerate(X) if at not in plottable]:
        notify(
            "columns_not_plotted",
            "The tree may use {columns:some}, but a column of over {n} values, or none, is not "
            "plotted.",
            columns=others,
            n=MOST_CATEGORIES,
        )
    learner = estimator_for("cart", dataset.kind)(max_depth=4)._learner()
    importances = fit_tree(learner, scene.sample).importances()
    ranked = sorted(plottable, key=lambda at: -importances[at])
    return replace(scene, columns=(ranked[0], ranked[1 % len(ranked)]))
