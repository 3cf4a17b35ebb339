"""Conditional trees against partykit, and survival against R and scikit-survival.

It needs Debian's r-cran-partykit, and scikit-survival from `peers`.
"""

import json
import shutil
import subprocess
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import whytree
from benchmarks.everyday import tables
from benchmarks.measure import SHARED, classes, heading, is_installed, row, seconds, shared_facts

_TIMING = """
suppressMessages(library(partykit))
given <- commandArgs(TRUE)
table <- read.csv(given[1], stringsAsFactors = TRUE)
if (given[2] == "Classifier") table$y <- factor(table$y)
times <- replicate(5, {start <- Sys.time(); tree <<- ctree(y ~ ., table); Sys.time() - start})
cat(min(times), width(tree))
"""


def partykit(X: pd.DataFrame, y: pd.Series, kind: str) -> tuple[float, int]:
    """Its seconds, without starting R or reading the table, and its leaves."""
    with tempfile.TemporaryDirectory() as folder:
        path, script = Path(folder) / "table.csv", Path(folder) / "time.R"
        X.set_axis([f"x{n}" for n in range(X.shape[1])], axis=1).assign(y=y).to_csv(
            path, index=False
        )
        script.write_text(_TIMING)
        elapsed, leaves = subprocess.check_output(
            ["Rscript", script, path, kind], text=True
        ).split()
    return float(elapsed), int(leaves)


def conditional_trees() -> None:
    heading(
        "complete rows of",
        "rows",
        "leaves",
        "partykit's",
        "ms",
        "partykit ms",
        "times faster",
        "CHAID ms",
    )
    ratios = []
    for name, X, y, kind in list(tables())[:-2]:
        X = X.loc[:, X.notna().mean() > 0.8].dropna()
        X = X.drop(columns=[c for c in X if X[c].dtype.kind not in "if" and X[c].nunique() > 16])
        X = X.astype({c: "category" for c in X if X[c].dtype.kind not in "if"})  # as R has them
        model, y = getattr(whytree, f"ConditionalTree{kind}")(), y[X.index]
        ours, (theirs, leaves) = seconds(partial(model.fit, X, y), 20), partykit(X, y, kind)
        chaid = seconds(partial(getattr(whytree, f"CHAID{kind}")().fit, X, y), 2)
        ratios.append(theirs / ours)
        row(
            name,
            len(X),
            model.get_n_leaves(),
            leaves,
            1e3 * ours,
            1e3 * theirs,
            ratios[-1],
            1e3 * chaid,
        )
    row("geometric mean", *[""] * 5, float(np.exp(np.mean(np.log(ratios)))), "")


def scaling() -> None:
    heading("rows x 20", "leaves", "seconds", "times the last")
    last = np.nan
    for n_rows in 10_000, 100_000, 1_000_000:
        model = whytree.ConditionalTreeClassifier()
        elapsed = seconds(partial(model.fit, *classes(n_rows)))
        row(n_rows, model.get_n_leaves(), elapsed, "" if np.isnan(last) else elapsed / last)
        last = elapsed


def survival_tables() -> dict[str, tuple[pd.DataFrame, pd.DataFrame]]:
    found = {}
    for name, facts in json.loads((SHARED / "studies" / "tables.json").read_text("utf-8")).items():
        if "event" in facts:
            X = pd.read_csv(SHARED / "studies" / facts["file"]).dropna().reset_index(drop=True)
            found[name] = X, pd.concat([X.pop(facts["event"]) == 1, X.pop(facts["target"])], axis=1)
    return found


def concordances() -> None:
    learners = {name: whytree.SurvivalTree(name) for name in ("distilled", "cart", "conditional")}
    learners["forest"] = whytree.RandomSurvivalForest(random_state=0)
    found = pd.read_csv(SHARED.parent / "reference" / "survival.csv")
    found = found.pivot_table("concordance", "table", "learner").add_prefix("R's ")
    for table, (X, y) in survival_tables().items():
        folds = [X.index % 3 == fold for fold in range(3)]
        for name, model in learners.items():
            scores = [model.fit(X[~held], y[~held]).score(X[held], y[held]) for held in folds]
            found.loc[table, name] = np.mean(scores)
    found.loc["mean"] = found.mean()
    heading("concordance", *found.columns)
    for name, *scores in found.itertuples():
        row(name, *(f"{each:.3f}" for each in scores))


def forests() -> None:
    from sksurv.ensemble import RandomSurvivalForest

    X, y = survival_tables()["light_chain_time"]
    X, y = pd.get_dummies(X, drop_first=True, dtype=float), y.to_records(index=False)
    heading("100 trees on light_chain_time", "seconds", "scikit-survival's", "times faster")
    for name, least in {
        "each at its defaults": {},
        "10 rows in a leaf": {"min_samples_leaf": 10},
    }.items():
        ours, theirs = (
            seconds(partial(kind(random_state=0, **least).fit, X, y))
            for kind in (whytree.RandomSurvivalForest, RandomSurvivalForest)
        )
        row(name, ours, theirs, theirs / ours)


def run() -> None:
    scaling()
    if not shared_facts():
        return
    if shutil.which("Rscript"):
        conditional_trees()
    else:
        print("\nSkipped in part: it needs Debian's r-cran-partykit.")
    concordances()
    if is_installed("scikit-survival"):
        forests()
