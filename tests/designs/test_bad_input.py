import numpy as np
import pytest

import whytree
from tests.designs.tables import customers, xy

TABLE = customers(0, 100).assign(w=2.0, region=lambda t: np.where(t["late"] > 0, "north", "south"))


def with_cell(name, value):
    table = TABLE.astype({name: object})
    table.loc[5, name] = value
    return table


@pytest.mark.parametrize(
    ("table", "flags", "words"),
    [
        (with_cell("w", None), "--weight w", "weight 'w' is missing in row 7"),
        (with_cell("w", -1), "--weight w", "is -1 in row 7"),
        (with_cell("w", "heavy"), "--weight w", "is 'heavy' in row 7, but must be a number"),
        (with_cell("w", np.inf), "--weight w", "finite"),
        (TABLE.assign(w=0), "--weight w", "adds up to 0"),
        (TABLE, "--weight opened", "must be a number"),
        (with_cell("w", 2.5), "--count w", "is 2.5 in row 7, but must be a whole number"),
        (with_cell("w", 10**12), "--count w", "Pass it as a weight"),
        (TABLE, "--weight w --count late", "not both"),
        (TABLE, "--weight v", "no column 'v'"),
        (TABLE, "--group region", "2 groups, which is fewer than the 5 folds"),
        (TABLE, "--time region", "must be a date, a number"),
        (with_cell("opened", None), "--time opened", "time 'opened' is missing in row 7"),
        (TABLE, "--time w", "No later rows"),
        (TABLE, "--time opened --test-from 2030", "leaves no rows on one side"),
        (TABLE, "--time opened --test-from 2021-12-31", "runs from 2022-01"),
        (TABLE, "--time opened --test-from 03/04/2023", "--test-from cannot read"),
        (TABLE, "--time late --test-from soon", "--test-from cannot read"),
        (TABLE, "--test-from 2023", "goes with --time"),
        (TABLE, "--time opened --test-from 2023 --test-size 0.2", "not both"),
        (TABLE, "--time opened --validate cv", "does not go with"),
        (TABLE, "--save-test t.csv --validate bootstrap", "does not go with"),
        (TABLE, "--weight w --group w", "both --weight and --group"),
        (TABLE, "--time bad", "both --target and --time"),
        (TABLE, "--weight w --features w,late", "both --features and --weight"),
        (TABLE, "--weight w --dask", "cluster does not support --weight"),
    ],
)
def test_the_error_names_the_cause(table, flags, words, cli):
    table.to_csv("t.csv", index=False)
    assert words in cli("fit", "t.csv", "--target", "bad", *flags.split(), code=2).err
    assert (
        "错误" in cli("fit", "t.csv", "--target", "bad", *flags.split(), "--lang", "zh", code=2).err
    )


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"sample_weight": np.full(600, np.nan)}, "missing"),
        ({"sample_weight": ["a"] * 600}, "must be a number"),
        ({"sample_weight": -1}, "0 or more"),
        ({"sample_weight": [1, 2]}, "each of its 600 rows"),
        ({"sample_weight": 0.5, "frequency": True}, "whole number"),
        ({"frequency": True}, "needs the counts"),
        ({"groups": "nobody"}, "no column"),
    ],
)
def test_in_the_library(given, words):
    X, y = xy(TABLE, "bad")
    with pytest.raises(whytree.WhytreeError, match=words):
        whytree.evaluate(whytree.DecisionTreeClassifier(max_depth=1).fit(X, y), X, y, **given)


def test_fit_takes_names_and_not_arrays():
    with pytest.raises(whytree.WhytreeError, match="name of a column"):
        whytree.fit(TABLE, "bad", weight=TABLE["w"])


def test_a_row_of_no_weight_is_absent_and_a_row_of_nobody_stands_alone():
    table = TABLE.assign(
        w=np.arange(600) % 3, customer_id=TABLE["customer_id"].mask(TABLE.index < 30)
    )
    one, other = (
        whytree.fit(t, "bad", weight="w", max_depth=2) for t in (table, table[table["w"] > 0])
    )
    assert one.to_dict()["scores"] == pytest.approx(other.to_dict()["scores"])
    assert "blank_groups" in [each.code for each in one.findings]
