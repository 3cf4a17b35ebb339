"""`plot_importances` and `plot_tuning`."""

from typing import Any, Literal

import numpy as np
import pandas as pd
from matplotlib.ticker import FuncFormatter, NullFormatter

from whytree._estimators.unwrap import model_of
from whytree._pictures.fonts import show_as_typed
from whytree._pictures.palette import ACCENT, INK, LINE, MUTED, class_colour
from whytree._runtime import arguments
from whytree._wording.docstrings import documented
from whytree._wording.findings import WhytreeError
from whytree._wording.formats import printable
from whytree._wording.phrases import Language, Translator

_RESULT_OF = {
    "leaves": "n_leaves",
    "depth": "param_max_depth",
    "alpha": "param_ccp_alpha",
    "leaf_size": "param_min_samples_leaf",
}


def axes_or_current(ax: Any) -> Any:
    if ax is not None:
        return ax
    from matplotlib import pyplot  # only here, as it picks a window system

    return pyplot.gca()


def finish(ax: Any, x_label: str, y_label: str) -> Any:
    """The look that all charts share."""
    ax.set_xlabel(printable(x_label), color=INK)
    ax.set_ylabel(printable(y_label), color=INK)
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines[["left", "bottom"]].set_color(LINE)
    ax.tick_params(which="both", color=LINE, labelcolor=MUTED)
    show_as_typed(ax)
    return ax


@documented
def plot_importances(
    model: Any, *, top: int | None = 20, ax: Any = None, lang: Language = "en"
) -> Any:
    """Plot each column's share of the fall in impurity.

    Parameters
    ----------
    top : int or None
        The most columns to show.

    Returns
    -------
    matplotlib Axes

    Examples
    --------
    >>> import whytree
    >>> tree = whytree.DecisionTreeClassifier().fit({"x": [1, 9]}, ["ok", "ill"])
    >>> ax = whytree.plot_importances(tree)
    """
    fitted, say = model_of(model, takes_several=True), Translator(lang)
    arguments.limit("top", top)
    importances = fitted.importances()
    ranked = np.argsort(-importances, kind="stable")[:top][::-1].tolist()
    ax = axes_or_current(ax)
    bars = ax.barh(range(len(ranked)), importances[ranked], color=ACCENT, height=0.65)
    ax.set_yticks(range(len(ranked)), [printable(fitted.schema[at].name) for at in ranked])
    ax.bar_label(bars, fmt="%.3f", padding=3, color=MUTED)
    ax.margins(x=0.12)
    return finish(ax, say("share of the fall in impurity"), "")


@documented
def plot_tuning(
    search: Any,
    against: Literal["leaves", "depth", "alpha", "leaf_size"] | None = None,
    *,
    ax: Any = None,
    lang: Language = "en",
) -> Any:
    """Plot the training and validation scores of a search, with its choice marked.

    Each point is the best candidate at that value. The band is one standard error.

    Parameters
    ----------
    search : TunedTreeCV or GridSearchCV
        A fitted search over a tree's size.
    against : {"leaves", "depth", "alpha", "leaf_size"} or None
        What to put on the horizontal axis. By default, one that the search varied.

    Returns
    -------
    matplotlib Axes

    Examples
    --------
    >>> import whytree
    >>> X, y = {"x": range(100)}, [x % 50 >= 30 for x in range(100)]
    >>> search = whytree.TunedTreeCV(whytree.DecisionTreeClassifier()).fit(X, y)
    >>> ax = whytree.plot_tuning(search, "leaves")
    """
    if not hasattr(search, "cv_results_"):
        raise TypeError("plot_tuning needs a fitted search, such as TunedTreeCV(tree).fit(X, y).")
    ax, say = axes_or_current(ax), Translator(lang)
    x_label, x = draw_tuning_curves(ax, search, against, say)
    mark = {"marker": "o", "markersize": 11, "markerfacecolor": "none", "markeredgewidth": 2}
    ax.plot(
        x[search.best_index_], search.best_score_, color=INK, ls="", label=say("chosen"), **mark
    )
    ax.legend(frameon=False)
    return finish(ax, x_label, score_name(search, say))


def score_name(search: Any, say: Translator) -> str:
    usual = "accuracy" if hasattr(search, "classes_") else "r2"
    name = say("score") if callable(search.scoring) else str(search.scoring or usual)
    return scorer_in_words(name, getattr(search, "_is_class_weighted", False), say)


def scorer_in_words(name: str, is_class_weighted: bool, say: Translator) -> str:
    name = {
        "accuracy": say("accuracy"),
        "balanced_accuracy": say("balanced accuracy"),
        "neg_brier_score": say("minus the Brier score"),
        "neg_cost": say("minus the cost per row"),
        "neg_mean_squared_error": say("minus the squared error"),
        "neg_mean_poisson_deviance": say("minus the deviance"),
        "r2": "R²",
        "roc_auc": "AUC",
    }.get(name, name)
    return say("class-weighted {score}", score=name) if is_class_weighted else name


def draw_tuning_curves(
    ax: Any, search: Any, against: str | None, say: Translator
) -> tuple[str, Any]:
    """Returns the name of the x axis, and each candidate's place on it."""
    results = search.cv_results_
    offered = [name for name, key in _RESULT_OF.items() if key in results]
    if not offered:
        raise WhytreeError(
            "nothing_to_plot",
            "This search tuned none of max_depth, ccp_alpha and min_samples_leaf.",
        )
    against = offered[0] if against is None else against
    arguments.one_of("against", against, offered)
    x = np.array(list(results[_RESULT_OF[against]]), np.float64)
    unlimited = np.nan_to_num(x).max() * 1.25 + 1  # where "no limit" stands among the depths
    x = np.nan_to_num(x, nan=unlimited)
    candidates = pd.DataFrame(
        {
            "x": x,
            "validation": results["mean_test_score"],
            "error": results["std_test_score"] / np.sqrt(max(search.n_splits_ - 1, 1)),
            "training": results.get("train_score", results.get("mean_train_score", np.nan)),
        }
    ).dropna(subset="validation")
    # Sizes are grouped, since one that only a poor candidate has would make the curve zigzag.
    groups = np.floor(2 * np.log2(candidates["x"])) if against == "leaves" else candidates["x"]
    points = candidates.groupby(groups)["validation"].idxmax().tolist()
    best = candidates.loc[[*points, *[search.best_index_] * (against == "leaves")]].sort_values("x")

    band = best["validation"] - best["error"], best["validation"] + best["error"]
    ax.fill_between(best["x"], *band, color=ACCENT, alpha=0.15, linewidth=0)
    draw_scores(ax, best, say)
    if against == "depth":
        ticks = best["x"].tolist()
        ax.set_xticks(ticks, [say("no limit") if at == unlimited else f"{at:g}" for at in ticks])
    else:
        use_log_scale(ax, x)
    return say("leaves") if against == "leaves" else _RESULT_OF[against].removeprefix("param_"), x


def draw_scores(ax: Any, points: pd.DataFrame, say: Translator) -> None:
    """Their `training` and `validation` scores against `x`."""
    if points["training"].notna().any():
        ax.plot(points["x"], points["training"], ".-", color=class_colour(1), label=say("training"))
    ax.plot(points["x"], points["validation"], ".-", color=ACCENT, label=say("validation"))


def use_log_scale(ax: Any, x: Any) -> None:
    ax.set_xscale("symlog", linthresh=x[x > 0].min(initial=1), linscale=0.4)
    ax.set_xlim(left=0.9 * x.min())
    ax.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    ax.xaxis.set_minor_formatter(NullFormatter())
