"""What `--steps` and `fit` tell a student whose own tree differs."""

import re

import pandas as pd
import pytest

import whytree
from tests.support import EXAMPLES, shared


def ties_in(table, **settings):
    steps = whytree.fit(pd.DataFrame(table), steps=True, **settings).to_dict()["steps"]
    return [each["ties"] for each in steps]


@pytest.mark.parametrize("algorithm", ["id3", "cart", "c45"])
def test_columns_that_tie_are_named(algorithm):
    table = {"a": [*"pppqqq"], "noise": [*"ababab"], "b": [*"rrrsss"], "y": [*"nnnyyy"]}
    (tie,), *others = ties_in(table, algorithm=algorithm)
    assert re.fullmatch(r"Tie: the same .* for a, b\. The first column wins\.", tie)
    assert not any(others)


def test_thresholds_and_classes_that_tie_are_named():
    root, _, right = ties_in({"x": [1, 2, 3], "y": [*"aba"]}, algorithm="id3", max_depth=1)
    assert root == ["Tie: x gains as much at 1.5, 2.5. The lowest threshold wins."]
    assert right == ["Tie: the same count for a, b. The class that sorts first wins."]


def test_the_weather_tree_has_no_tie():
    assert not any(ties_in(pd.read_csv(EXAMPLES / "weather.csv"), algorithm="id3"))


def test_pre_pruning_shows_the_split_that_it_rejected():
    table = pd.read_csv(EXAMPLES / "weather.csv")
    validation = table.assign(play=table["play"].mask(table["outlook"] == "sunny", "no"))
    text = str(whytree.fit(table, algorithm="id3", prune="pre", validation=validation, steps=True))
    sunny = text.partition(": outlook = sunny\n")[2].partition("\n\n")[0]
    assert re.search(r"humidity +0\.0000 +0\.9710 +high \| normal\n", sunny)
    assert "split on humidity. The validation score is 1.000 without it, and 0.857 with" in sunny


@pytest.mark.parametrize("name", ["c4.5", "C45", "C4.5"])
def test_c45_is_taken_as_people_write_it(cli, name):
    command = "fit", EXAMPLES / "weather.csv", "--algorithm"
    assert cli(*command, name).out == cli(*command, "c45").out
    assert isinstance(whytree.fit(command[1], algorithm=name).model, whytree.C45Classifier)


def test_a_note_names_the_textbook_variant_only_where_it_differs(cli):
    melons, weather = shared("data/watermelon_3.csv"), EXAMPLES / "weather.csv"
    assert "--variant textbook" in cli("fit", melons, "--algorithm", "c45").err
    assert "--variant" not in cli("fit", melons, "--algorithm", "c45", "--variant", "j48").err
    assert "--variant" not in cli("fit", weather, "--algorithm", "c45").err
