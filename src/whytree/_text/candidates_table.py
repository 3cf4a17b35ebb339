"""A node's candidate splits as a textbook's table."""

import pandas as pd

from whytree._analysis.searched_node import GINI_CRITERIA
from whytree._model.learner import Learner
from whytree._text.formats import fine_figure
from whytree._words import Translator


def candidates_table(learner: Learner, table: pd.DataFrame, say: Translator) -> list[list[str]]:
    """`table` under a row of headings, with a star by the chosen column."""
    figures = figure_names(learner, say)
    if (table["known_share"] < 1).any():
        figures = {"known_share": say("known share"), **figures}
    rows = [["", say("column"), *figures.values(), say("split")]]
    for name, row in table.iterrows():
        remark = f"{row['split']} ({row['note']})" if row["note"] else row["split"]
        numbers = [fine_figure(row[key], 4) for key in figures]
        rows.append(["*" if row["chosen"] else "", str(name), *numbers, remark.strip()])
    return rows


def impurity_name(learner: Learner, say: Translator) -> str:
    return {
        "gini": say("Gini"),
        "errors": say("Gini"),
        "squared_error": say("squared error"),
        "friedman_mse": say("squared error"),
        "absolute_error": say("absolute error"),
        "poisson": say("half Poisson deviance"),
    }.get(learner.criterion, say("entropy"))


def figure_names(learner: Learner, say: Translator) -> dict[str, str]:
    """The figures that this learner works out. It chooses by the last."""
    criterion = learner.criterion
    if not learner.is_classes:
        return {"gain": say("gain")}
    if criterion in GINI_CRITERIA:
        return {"gini_index": say("Gini index"), "gini_gain": say("Gini gain")}
    figures = {"conditional_entropy": say("conditional entropy"), "gain": say("gain")}
    if criterion == "gain_ratio":
        figures |= {"intrinsic_value": say("intrinsic value"), "gain_ratio": say("gain ratio")}
    return figures
