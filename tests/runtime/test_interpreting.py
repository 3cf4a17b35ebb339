"""Tiny tables run the kernels as plain Python, which must give what the compiled ones do."""

import numpy as np
import pytest
from sklearn.base import clone

import whytree
from tests.runtime.test_compilation import run_python
from tests.support import EXAMPLES, assert_same_trees, random_table
from whytree._runtime.jit import interpreter

CLASSIFIERS = [
    whytree.DecisionTreeClassifier(),
    whytree.DecisionTreeClassifier(criterion="entropy", max_leaf_nodes=12, class_weight="balanced"),
    whytree.DecisionTreeClassifier(splitter="random", max_features=2, random_state=2**63 + 5),
    whytree.DecisionTreeClassifier(max_bins=255, max_features=2, random_state=0, ccp_alpha=0.002),
    whytree.ID3Classifier(),
    whytree.C45Classifier(),
    whytree.LookaheadTreeClassifier(max_depth=2, effort=0.01),
    whytree.RandomForestClassifier(2, random_state=0, oob_score=True),
    whytree.BoostedTreesClassifier(2, subsample=0.8, l2_regularization=1, random_state=0),
]
REGRESSORS = [
    whytree.DecisionTreeRegressor(monotonic_cst={"real": 1}),
    whytree.DecisionTreeRegressor(criterion="absolute_error", max_depth=4),
    whytree.DecisionTreeRegressor(criterion="poisson"),
    whytree.LookaheadTreeRegressor(max_depth=3, effort=0.05),
    whytree.BoostedTreesRegressor(3, min_samples_leaf=3),
]
CASES = [(model, n) for model in CLASSIFIERS for n in (2, 4)] + [(model, 0) for model in REGRESSORS]


@pytest.fixture
def interpret(monkeypatch):
    def switch():
        monkeypatch.setattr(interpreter, "most_elements", np.inf)
        monkeypatch.setattr(interpreter, "seconds_left", np.inf)

    return switch


# With over 255 rows or categories, arithmetic that stayed in a byte would overflow.
@pytest.mark.parametrize("shape", ["mixed", "long"])
@pytest.mark.parametrize(("model", "n_classes"), CASES, ids=lambda case: str(case)[:40])
def test_plain_python_gives_what_compiled_code_does(model, n_classes, shape, interpret):
    X, y = random_table(n_classes, 60 if shape == "mixed" else 520, n_classes)
    if shape == "long":
        X = (
            X[["real"]]
            .assign(code=np.arange(len(X)) % (300 if n_classes < 3 else 7))
            .astype({"code": str})
        )
    y = y if n_classes else abs(y)
    compiled = clone(model).fit(X, y)
    answers = getattr(compiled, "predict_proba", compiled.predict)(X)
    reasons = list(map(str, whytree.explain(compiled, X[:5])))
    interpret()
    plain = clone(model).fit(X, y)
    assert_same_trees(plain, compiled)
    assert getattr(plain, "predict_proba", plain.predict)(X) == pytest.approx(answers)
    assert list(map(str, whytree.explain(plain, X[:5]))) == reasons


@pytest.mark.parametrize("low", [5e-324, 1e-300, 1e300, 1.7e308, -np.inf])
def test_plain_python_raises_nothing_at_the_edges_of_floats(low, interpret):
    X = np.array([[low], [low * 1.05], [np.inf], [np.nan], [0.0]])
    y, weights = [1e-300, 2e-300, 0, 0, 1e-300], [1e-300, 1, 1e-200, 1e-10, 1]
    models = [
        whytree.DecisionTreeRegressor(criterion=name, max_leaf_nodes=9)
        for name in ("squared_error", "absolute_error", "poisson")
    ]
    models += [whytree.DecisionTreeClassifier(criterion=name) for name in ("gini", "entropy")]
    targets = [y] * 3 + [[0, 1, 0, 1, 1], [0, 1, 2, 1, 0]]
    compiled = [
        clone(model).fit(X, own, weights) for model, own in zip(models, targets, strict=True)
    ]
    interpret()
    for model, own, expected in zip(models, targets, compiled, strict=True):
        assert_same_trees(model.fit(X, own, weights), expected)


def test_a_textbook_table_never_loads_the_compiler(tmp_path):
    code = f"""
import os, sys
from whytree._cli.main import main
os.chdir({str(tmp_path)!r})
table = {str(EXAMPLES / "weather.csv")!r}
names = "forest", "boosting", "lookahead", "id3", "c45", "cart"
commands = [["fit", table, "--algorithm", name, "--save", "m.json"] for name in names]
for command in [*commands, ["rules", "m.json"], ["predict", "m.json", table]]:
    sys.argv = ["whytree", *command]
    try:
        main()
    except SystemExit as ending:
        assert not ending.code
print("numba" in sys.modules)
"""
    assert run_python(code).endswith("False")


def test_plain_python_gives_way_to_a_large_input_or_a_long_run():
    code = """
import sys, numpy as np
from whytree._model.layout import lay_out
for _ in range({times}):
    lay_out(np.arange({size}) - 1)
    if "numba" in sys.modules:
        break
print("numba" in sys.modules)
"""
    found = [
        run_python(code.format(size=s, times=t)) for s, t in ((900, 1), (200_000, 1), (900, 10**5))
    ]
    assert found == ["False", "True", "True"]
