"""A node's candidate splits as a textbook's table."""

import pandas as pd

from whytree._model.learner import Learner
from whytree._model.measures import TEST_FIGURES
from whytree._wording.formats import figure, fine_figure
from whytree._wording.phrases import Translator

_LEAST_P = 1e-300


def candidates_table(learner: Learner, table: pd.DataFrame, say: Translator) -> list[list[str]]:
    """`table` under a row of headings, with a star by the chosen column."""
    figures = figure_names(learner, say)
    if (table["known_share"] < 1).any():
        figures = {"known_share": say("known share"), **figures}
    rows = [["", say("column"), *figures.values(), say("split")]]
    for name, row in table.iterrows():
        remark = f"{row['split']} ({row['note']})" if row["note"] else row["split"]
        numbers = [figure_text(key, row[key]) for key in figures]
        rows.append(["*" if row["chosen"] else "", str(name), *numbers, remark.strip()])
    return rows


def figure_text(name: str, number: float) -> str:
    if name == "p_value" and number < _LEAST_P:
        return f"<{_LEAST_P:g}"
    return figure(number, 0) if name == "df" else fine_figure(number, 4)


def figure_names(learner: Learner, say: Translator) -> dict[str, str]:
    """The figures that this learner works out. It chooses by the last."""
    names = {
        "gain": say("gain"),
        "gini_index": say("Gini index"),
        "gini_gain": say("Gini gain"),
        "conditional_entropy": say("conditional entropy"),
        "intrinsic_value": say("intrinsic value"),
        "gain_ratio": say("gain ratio"),
        "statistic": say("statistic"),
        "df": say("df"),
        "p_value": say("adjusted p"),
    }
    measure = learner.measure
    return {key: names[key] for key in (TEST_FIGURES if measure.is_tested else measure.figures)}
