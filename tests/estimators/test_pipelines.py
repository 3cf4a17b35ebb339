import sqlite3

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import ColumnTransformer, make_column_transformer
from sklearn.feature_selection import SelectKBest
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import whytree
from whytree import DecisionTreeClassifier, WhytreeError

RNG = np.random.default_rng(0)
X = pd.DataFrame(
    {"noise": RNG.random(400), "age": RNG.integers(20, 80, 400), "town": ["a", "b"] * 200}
)
y = (X["age"] > 50) & (X["town"] == "a")


@pytest.mark.parametrize("is_searched", [False, True])
@pytest.mark.parametrize("sparse_threshold", [0, 1])
def test_evidence_goes_by_the_transformed_names(sparse_threshold, is_searched):
    encoding = (OneHotEncoder(), ["town"]), (StandardScaler(), ["age"])
    steps = make_column_transformer(*encoding, sparse_threshold=sparse_threshold)
    model = make_pipeline(steps, DecisionTreeClassifier())
    model = (GridSearchCV(model, {}, cv=2) if is_searched else model).fit(X[:300], y[:300])
    assert "standardscaler__age > " in str(whytree.explain(model, X[y].iloc[0].to_dict())[0])
    table = whytree.rules(model, X[300:], y[300:])
    assert table["test_rows"].sum() == 100 and table["rule"].str.contains("__town_").any()
    found = whytree.evaluate(model, X[300:], y[300:], by="town")
    assert found.scores["value"]["accuracy"] == model.score(X[300:], y[300:])
    assert list(found.groups.index) == ["a", "b"]
    shap = whytree.shap_values(model, X=X)
    assert shap.feature_names[-1] == "standardscaler__age"
    np.testing.assert_allclose(
        shap.values.sum(1) + shap.base_values, model.predict_proba(X), atol=1e-12
    )


@pytest.mark.parametrize("export", [whytree.export_sql, whytree.export_python, whytree.export_onnx])
def test_steps_that_change_columns_are_not_exported(export):
    model = make_pipeline(StandardScaler(), DecisionTreeClassifier()).fit(X[["age"]], y)
    with pytest.raises(WhytreeError, match="StandardScaler changes the columns"):
        export(model)
    weighted = ColumnTransformer([("age", "passthrough", ["age"])], transformer_weights={"age": 9})
    with pytest.raises(WhytreeError, match="changes the columns"):
        export(make_pipeline(weighted, DecisionTreeClassifier()).fit(X, y))


@pytest.mark.parametrize("output", ["default", "pandas"])
@pytest.mark.parametrize(
    "steps",
    [
        [make_column_transformer(("passthrough", ["town", "age"]))],
        [make_column_transformer(("drop", ["town"]), remainder="passthrough"), SelectKBest(k=1)],
    ],
)
def test_steps_that_only_select_are(steps, output):
    model = make_pipeline(*steps, DecisionTreeClassifier()).set_output(transform=output).fit(X, y)
    X.to_sql("data", database := sqlite3.connect(":memory:"))
    found = pd.read_sql(whytree.export_sql(model), database)["prediction"]
    database.close()
    exec(whytree.export_python(model), module := {})
    assert found.tolist() == model.predict(X).tolist()
    assert list(map(module["predict"], X.to_dict("records"))) == found.tolist()
