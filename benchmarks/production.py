"""SHAP values, boosting's losses, and the way from a cold process to a first prediction."""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from sklearn import metrics
from sklearn.model_selection import KFold

import whytree
from benchmarks.everyday import tables, with_categories
from benchmarks.measure import ROOT, heading, is_installed, one_hot, row, seconds

_N_EXPLAINED = 200
_LOSSES = {  # LightGBM's name, and the score
    "squared_error": ("l2", metrics.mean_squared_error),
    "absolute_error": ("l1", metrics.mean_absolute_error),
    "quantile": ("quantile", partial(metrics.mean_pinball_loss, alpha=0.9)),
    "poisson": ("poisson", metrics.mean_poisson_deviance),
    "gamma": ("gamma", metrics.mean_gamma_deviance),
}


def _geometric_mean(ratios: Any) -> list[float]:
    return np.exp(np.log(ratios).mean(axis=0)).tolist()


def _shap() -> None:
    import lightgbm
    import shap

    heading("times faster", "a forest of 20, than shap", "100 rounds, than LightGBM")
    ratios = {}
    for name, X, y, kind in tables():
        array = one_hot(X).astype(np.float64)
        forest = getattr(whytree, f"RandomForest{kind}")(20, random_state=0).fit(array, y)
        explainer, some = shap.TreeExplainer(whytree.to_sklearn(forest)), array[:_N_EXPLAINED]
        theirs = seconds(partial(explainer.shap_values, some, check_additivity=False), 2)
        ours = getattr(whytree, f"BoostedTrees{kind}")().fit(X, y)
        peer = getattr(lightgbm, f"LGBM{kind}")(n_jobs=1, verbose=-1).fit(with_categories(X), y)
        contributing = partial(peer.predict, with_categories(X)[:_N_EXPLAINED], pred_contrib=True)
        ratios[name] = (
            theirs / seconds(partial(whytree.shap_values, forest, some), 2),
            seconds(contributing, 2)
            / seconds(partial(whytree.shap_values, ours, X[:_N_EXPLAINED]), 2),
        )
    row("geometric mean", *_geometric_mean(list(ratios.values())))
    row("the worst table", *np.min(list(ratios.values()), axis=0).tolist())


def _losses() -> None:
    import lightgbm

    heading("our held-out loss ÷ LightGBM's", *_LOSSES, "monotonic")
    ratios = []
    for name, X, y, _ in (table for table in tables() if table.kind == "Regressor"):
        numbers = X.select_dtypes("number").corrwith(y).dropna()
        strongest = numbers.abs().idxmax()
        signs = [int(np.sign(numbers[strongest])) * (column == strongest) for column in X]
        cases = [
            ({"loss": loss, "quantile": 0.9}, {"objective": own, "alpha": 0.9}, score)
            for loss, (own, score) in _LOSSES.items()
        ]
        cases.append(
            ({"monotonic_cst": signs}, {"monotone_constraints": signs}, metrics.mean_squared_error)
        )
        totals = np.zeros((len(cases), 2))
        for train, test in KFold(5, shuffle=True, random_state=0).split(X):
            for at, (ours, theirs, score) in enumerate(cases):
                peer = lightgbm.LGBMRegressor(n_jobs=1, verbose=-1, **theirs)
                sides = (whytree.BoostedTreesRegressor(**ours), X), (peer, with_categories(X))
                for side, (model, rows) in enumerate(sides):
                    model.fit(rows.iloc[train], y.iloc[train])
                    totals[at, side] += score(y.iloc[test], model.predict(rows.iloc[test]))
        ratios.append(totals[:, 0] / totals[:, 1])
        row(name, *ratios[-1].tolist())
    if ratios:
        row("mean", *np.mean(ratios, axis=0).tolist())


def _cold(code: str, folder: str) -> tuple[float, float]:
    """The seconds, and the most megabytes. Needs Linux."""
    peak = "import re; print(re.search(r'VmHWM:\\s+(\\d+)', open('/proc/self/status').read())[1])"
    call = partial(subprocess.check_output, [sys.executable, "-c", f"{code}\n{peak}"], cwd=folder)
    return seconds(call, budget=9), int(call()) / 1024


def _serving() -> None:
    import lightgbm

    table = whytree.read_table(ROOT / "examples" / "credit_synthetic.csv")
    X, y = table[["months", "amount", "income", "late_payments"]], table["outcome"]
    cells = X.iloc[0].to_dict()
    heading("a cold process, to one prediction", "seconds", "MB")
    with tempfile.TemporaryDirectory() as folder:
        boosted, here = whytree.BoostedTreesClassifier().fit(X, y), Path(folder)
        whytree.save(whytree.DecisionTreeClassifier(max_depth=6).fit(X, y), here / "tree.json")
        whytree.save(boosted, here / "boosted.json")
        whytree.export_onnx(boosted, here / "boosted.onnx")
        (here / "exported.py").write_text(whytree.export_python(boosted), "utf-8")
        lightgbm.LGBMClassifier(verbose=-1).fit(X, y).booster_.save_model(here / "peer.txt")
        feed = {name: [[float(value)]] for name, value in cells.items()}
        for name, code in {
            "`load`, a tree": f"import whytree; whytree.load('tree.json').predict({cells})",
            "`load`, 100 rounds": f"import whytree; whytree.load('boosted.json').predict({cells})",
            "those rounds in ONNX": (
                f"import onnxruntime as o; o.InferenceSession('boosted.onnx').run(None, {feed})"
            ),
            "those rounds in exported Python": f"import exported; exported.predict({cells})",
            "LightGBM, 100 rounds": (
                "import lightgbm\n"
                f"lightgbm.Booster(model_file='peer.txt').predict([{[*cells.values()]}])"
            ),
            "importing pandas and scikit-learn": "import pandas, sklearn.base",
        }.items():
            row(name, *_cold(code, folder))


def run() -> None:
    if is_installed("lightgbm"):
        _shap()
        _losses()
        _serving()
