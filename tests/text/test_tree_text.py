import pytest

from tests.support import column
from whytree import DecisionTreeClassifier, DecisionTreeRegressor, export_dict, export_text

MODEL = DecisionTreeClassifier().fit([[1.111], [2.0], [3.0], [4.0]], [0, 1, 1, 0])


def test_the_arguments_of_scikit_learn():
    options = {"spacing": 1, "decimals": 1, "show_weights": True, "max_depth": 0}
    assert export_text(MODEL, feature_names=["size"], class_names=["no", "yes"], **options) == (
        "|- size <= 1.6\n"
        "| |- weights: [1.0, 0.0] class: no (1 row, 100% no)\n"
        "|- size > 1.6\n"
        "| |- truncated branch of 2 leaves (3 rows, 66.7% yes)\n"
    )
    with pytest.raises(ValueError, match="feature_names must contain 1"):
        export_text(MODEL, feature_names=["a", "b"])


def test_a_single_leaf():
    model = DecisionTreeRegressor().fit([[1], [1]], [1, 2])
    assert (export_text(model), export_dict(model)) == ("|--- value: 1.5 (2 rows)\n", 1.5)
    assert export_text(model, lang="zh") == "|--- 预测值：1.5（2 行）\n"


def test_control_characters_cannot_reach_a_terminal():
    assert "x = \\x1b[2J\n" in export_text(
        DecisionTreeClassifier().fit(column("\x1b[2J", "b"), [0, 1])
    )


def test_cart_as_a_dict():
    assert export_dict(MODEL) == {
        "feature_0": {"<=1.5555": 0, ">1.5555": {"feature_0": {"<=3.5": 1, ">3.5": 0}}}
    }
    model = DecisionTreeClassifier().fit(column("a", "b", "c", None), [0, 0, 1, 1])
    assert export_dict(model) == {"x": {"{a, b}": 0, "{c} or missing": 1}}
