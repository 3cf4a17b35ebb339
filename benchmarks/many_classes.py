"""The default tree on tables of many classes, beside R's rpart and ctree.

It needs Debian's r-cran-partykit and r-cran-mlbench, from which the tables come.
"""

import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn import datasets
from sklearn.model_selection import train_test_split

import whytree
from benchmarks.measure import heading, row

_R_TABLES = {
    "Glass": "Type",
    "Vehicle": "Class",
    "Vowel": "Class",
    "Satellite": "classes",
    "DNA": "Class",
    "Soybean": "Class",
    "LetterRecognition": "lettr",
    "survey": "Exer",
    "Cars93": "Type",
    "crabs": "group",
}
_MOST_ROWS, _N_SPLITS = 6000, 3
_EXPORT = """
given <- commandArgs(TRUE)
library(MASS); library(mlbench); data(list = given[1]); table <- get(given[1])
if (given[1] == "crabs") table <- transform(table[4:8], group = paste(table$sp, table$sex))
if (given[1] == "Cars93") table <- table[c(3:26)]
write.csv(table, given[2], row.names = FALSE)
"""
_PEERS = """
suppressMessages({library(rpart); library(partykit)}); set.seed(0)
given <- commandArgs(TRUE)
table <- read.csv(given[1], stringsAsFactors = TRUE, na.strings = "")
train <- table[table$held == 0, names(table) != "held"]; test <- table[table$held == 1, ]
whole <- rpart(y ~ ., train, cp = 0)
cut <- prune(whole, whole$cptable[which.min(whole$cptable[, "xerror"]), "CP"])
tested <- ctree(y ~ ., train)
truth <- outer(as.integer(test$y), seq_len(nlevels(test$y)), "==")
error <- function(model) mean(rowSums((predict(model, test, type = "prob") - truth)^2))
cat(error(cut), sum(cut$frame$var == "<leaf>"), error(tested), width(tested))
"""


def _in_r(script: str, *given: object) -> str:
    return subprocess.check_output(["Rscript", "-e", script, *map(str, given)], text=True)


def tables(path: Path) -> Iterator[tuple[str, pd.DataFrame]]:
    """The target is the last column, y."""
    for name in "iris", "wine", "digits":
        yield name, getattr(datasets, f"load_{name}")(as_frame=True).frame
    for name, target in _R_TABLES.items():
        _in_r(_EXPORT, name, path)
        table = pd.read_csv(path, keep_default_na=False, na_values=["NA"])
        table = table.sample(min(len(table), _MOST_ROWS), random_state=0)
        yield name, table.assign(y=table.pop(target)).drop(columns=target, errors="ignore")


def _scores(table: pd.DataFrame, seed: int, path: Path) -> list[float]:
    train, test = train_test_split(table, test_size=0.3, random_state=seed, stratify=table["y"])
    settings, start = {"features": list(table)[:-1], "test_size": 0}, time.perf_counter()
    model = whytree.fit(train, "y", **settings).model
    elapsed, truth = time.perf_counter() - start, test[["y"]].to_numpy() == model.classes_
    usual = train["y"].value_counts(normalize=True)[model.classes_].to_numpy()
    trivial, figures = np.sum((usual - truth) ** 2, axis=1).mean(), []
    for own in model, whytree.fit(train, "y", algorithm="cart", **settings).model:
        errors = (own.predict_proba(test.drop(columns="y")) - truth) ** 2
        figures += [1 - errors.sum(axis=1).mean() / trivial, own.get_n_leaves()]
    pd.concat([train.assign(held=0), test.assign(held=1)]).to_csv(path, index=False)
    peers = np.array(_in_r(_PEERS, path).split(), float)
    peers[::2] = 1 - peers[::2] / trivial
    return [*figures, *peers, elapsed]


def run() -> None:
    if not shutil.which("Rscript"):
        print("\nSkipped: it needs R.")
        return
    heading("Brier skill (leaves)", "classes", "fit", "CART", "rpart", "ctree", "seconds of fit")
    found = []

    def show(name: str, n_classes: object, figures: np.ndarray) -> None:
        cells = (f"{skill:.3f} ({leaves:.0f})" for skill, leaves in figures[:8].reshape(4, 2))
        row(name, n_classes, *cells, figures[8])

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.csv"
        for name, table in tables(path):
            table = table.set_axis([*(f"x{n}" for n in range(table.shape[1] - 1)), "y"], axis=1)
            table["y"] = "c" + table["y"].astype(str)
            found.append(np.mean([_scores(table, seed, path) for seed in range(_N_SPLITS)], 0))
            show(name, table["y"].nunique(), found[-1])
    show("mean", "", np.mean(found, axis=0))
