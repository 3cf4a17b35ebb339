import json

import numpy as np
import pytest

import whytree
from tests.support import EXAMPLES, LEARNERS, column, example, fitted_on_random, probing_rows
from whytree import DecisionTreeClassifier, ID3Classifier, explain, with_labels


@pytest.mark.parametrize("lang", ["en", "zh"])
@pytest.mark.parametrize("learner", LEARNERS)
def test_reasons_agree_with_predict(learner, lang):
    model, X, _ = fitted_on_random(learner, 1)
    rows = probing_rows(model, X)
    reasons = explain(model, rows, lang=lang)
    assert [reason.prediction for reason in reasons] == model.predict(rows).tolist()
    assert [reason.leaf for reason in reasons] == model.apply(rows).tolist()
    assert [sum(reason.shares.values()) for reason in reasons] == pytest.approx(np.ones(len(rows)))
    for reason, value in zip(reasons, rows["real"], strict=True):
        own = [step.value for step in reason.steps if step.column == "real"]
        assert own in ([], [None if np.isnan(value) else value])


@pytest.mark.parametrize(
    ("trained", "given", "sentence"),
    [
        ([1, 3, 3], 2.5, "Predicted b because x > 2 (it is 2.5). In training: 2 rows, 100% b."),
        (
            [1, 3, 3],
            None,
            "training had no missing values here, so it follows the larger branch, x > 2",
        ),
        ([1, 3, None], None, "x is missing, and missing values go with x > 2"),
        (["p", "q", "q"], "new", "x = new was not seen here in training, so it follows the larger"),
    ],
)
def test_the_sentence(trained, given, sentence):
    model = DecisionTreeClassifier().fit(column(*trained), list("abb"))
    assert sentence in str(explain(model, {"x": given})[0])


def test_a_spread_row_shows_its_shares():
    model = ID3Classifier().fit(column(*"pqqq"), list("abbb"))
    (reason,) = explain(model, {"x": None})
    assert reason.shares == {1: 0.25, 2: 0.75}
    assert "75% to b where x = q (3 rows, 100% b); 25% to a where x = p" in str(reason)


def test_labels_show_in_every_output_but_predict_keeps_the_codes():
    X, y = example("loan_train")
    plain = ID3Classifier(categorical_features="all").fit(X, y)
    model = with_labels(plain, json.loads((EXAMPLES / "loan_labels.json").read_text("utf-8")))
    assert np.array_equal(model.predict(X), y)
    assert whytree.export_dict(model) == {
        "有自己的房子": {
            "否": {"有工作": {"否": "否（不贷款）", "是": "是（贷款）"}},
            "是": "是（贷款）",
        }
    }
    assert str(explain(model, X, lang="zh")[3]).startswith(
        "预测为 是（贷款），因为 有自己的房子 = 是。"
    )
    assert whytree.rules(model, lang="zh")["rule"].iloc[0] == "有自己的房子 = 否 且 有工作 = 否"
    assert whytree.split_scores(model, X, y).loc["年龄段", "split"] == "青年 | 中年 | 老年"
    assert "有工作 = 0" in whytree.export_text(plain)


def test_labels_of_codes_that_were_cut_as_numbers():
    model = DecisionTreeClassifier().fit(column(0, 1, 2), [0, 0, 1])
    labelled = with_labels(model, {"x": {0: "young", 1: "middle", 2: "old"}})
    assert "x <= 1.5 (young, middle)" in whytree.export_text(labelled)


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ({"xx": {"p": "P"}}, "Did you mean 'x'"),
        ({"x": {"1": "one"}}, "its values are 'p', 'q'"),
        ({"x": {"p": "q"}}, "the same name"),
    ],
)
def test_labels_that_do_not_fit(labels, message):
    with pytest.raises(ValueError, match=message):
        with_labels(ID3Classifier().fit(column("p", "q"), [0, 1]), labels)
