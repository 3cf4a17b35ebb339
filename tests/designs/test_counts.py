"""A table of counts gives exactly what its expanded table gives."""

import json

import numpy as np
import pandas as pd
import pytest

import whytree
from tests.designs.tables import xy
from tests.support import plain_table, shared


def tables(n_classes, n_lines=250):
    X, y = plain_table(0, n_lines, n_classes)
    counted = X.round(1).assign(y=y, n=np.random.default_rng(0).integers(0, 7, n_lines))
    return counted, counted.loc[counted.index.repeat(counted["n"])].drop(columns="n")


@pytest.mark.parametrize(
    ("n_classes", "n_lines", "settings"),
    [
        (2, 250, {"min_sensitivity": 0.7}),
        (0, 250, {"algorithm": "boosting", "n_estimators": 10, "early_stopping": True}),
        (3, 250, {"algorithm": "c45", "prune": "post"}),
        (2, 250, {"algorithm": "forest", "n_estimators": 10}),
        (0, 40, {"min_samples_leaf": 9, "steps": True}),
    ],
)
def test_fit(n_classes, n_lines, settings):
    counted, expanded = tables(n_classes, n_lines)
    one, other = whytree.fit(counted, count="n", **settings), whytree.fit(expanded, **settings)
    assert str(one) == str(other)
    assert one.to_dict() | {"design": None} == other.to_dict() | {"design": None}
    assert one.test_index.tolist() == expanded.index[other.test_index].tolist()


@pytest.mark.parametrize("n_classes", [0, 2])
def test_the_library(n_classes, tmp_path):
    counted, expanded = tables(n_classes)
    kind = whytree.DecisionTreeClassifier if n_classes else whytree.DecisionTreeRegressor
    model = kind(max_depth=3).fit(*plain_table(1, 500, n_classes))

    def outputs(X, y, **design):
        whytree.report(model, X, y, tmp_path / "review.html", **design)
        found = [
            whytree.evaluate(model, X, y, by="d", **design),
            whytree.rules(model, X, y, **design).to_csv(),
            whytree.monitor(model, X, **design),
            whytree.edit(model, X, y, **design).collapse(1),
            (tmp_path / "review.html").read_text(encoding="utf-8"),
        ]
        if n_classes:
            found.append(
                whytree.decide(model, X, y, positive=1, min_specificity=0.8, **design).threshold_
            )
        return list(map(str, found))

    by_counts = outputs(*xy(counted, "y", "n"), sample_weight=counted["n"], frequency=True)
    assert by_counts == outputs(*xy(expanded, "y"))


def test_the_commands(cli):
    for name, table in zip(("counted", "expanded"), tables(2), strict=True):
        table.to_csv(f"{name}.csv", index=False)
        flags = ["--count", "n"] * (name == "counted")
        cli(
            "fit",
            f"{name}.csv",
            *flags,
            "--max-depth",
            3,
            "--save",
            f"{name}.json",
            "--save-test",
            f"{name}_test.csv",
        )
    for command, data, *flags in (
        ("evaluate", "_test"),
        ("rules", "_test"),
        ("monitor", "_test"),
        ("edit", "", "--collapse", 1),
    ):
        one, other = (
            cli(command, f"{n}.json", f"{n}{data}.csv", *flags) for n in ("counted", "expanded")
        )
        assert one == other


def test_the_housing_survey(cli):
    path = shared("data/studies/housing.csv.gz")
    flags = "--target", "Sat", "--max-depth", 1, "--test-size", 0, "--json"
    assert "--count" in cli("fit", path, *flags).err
    found = json.loads(cli("fit", path, *flags, "--count", "Freq").out)
    table = pd.read_csv(path).query("Infl == 'High'")
    rate = np.average(table["Sat"] == "High", weights=table["Freq"])
    assert (
        found["train_rows"] == 1681
        and f"({table['Freq'].sum()} rows, {rate:.0%} High)" in found["tree"]
    )
    assert "Repeated records" not in cli("fit", path, "--target", "Sat", "--count", "Freq").err
