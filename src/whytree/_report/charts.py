"""The report's charts, as inline SVG whose text the browser draws."""

import warnings
from typing import Any, NamedTuple

import numpy as np
from markupsafe import Markup
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from whytree._estimators.tuning import TunedTreeCV
from whytree._model.folds import folds
from whytree._model.targets.classes.ranking import Ranking
from whytree._pictures.charts import draw_tuning_curves, finish, score_name
from whytree._pictures.lettering import wrap_lines
from whytree._pictures.palette import ACCENT, INK, LINE, PAPER
from whytree._pictures.saving import inline_svg
from whytree._report.review import Review
from whytree._wording.findings import collect_findings
from whytree._wording.formats import class_name

_MOST_CURVES, _CURVE_POINTS, _FEWEST_TO_TUNE = 8, 200, 30
_SIZE_LIMITS = "max_depth", "min_samples_leaf", "min_samples_split", "ccp_alpha", "max_leaf_nodes"


class Drawn(NamedTuple):
    caption: str
    svg: Markup


def error_chart(review: Review) -> Drawn | None:
    return {"roc": _roc_chart, "residuals": _residual_chart}[review.model.scoring.error_chart](
        review
    )


def _roc_chart(review: Review) -> Drawn | None:
    model, predictions, say, ax = review.model, review.predictions, review.say, _axes(4.4, 3.8)
    counts = np.bincount(predictions.actual + 1, minlength=model.target.n_codes)[1:]
    classes = [k for k in np.argsort(-counts).tolist() if 0 < counts[k] < len(predictions.actual)]
    classes = classes if review.positive is None else [k for k in classes if k == review.positive]
    if not classes:
        return None
    caption = say("ROC curve: the further from the diagonal, the better.")
    drawn = classes[:_MOST_CURVES]
    if len(drawn) < len(classes):
        some = say(
            "These are the {n} commonest of {total} classes.", n=len(drawn), total=len(classes)
        )
        caption += say(" ") + some
    ax.plot([0, 1], [0, 1], color=LINE, linestyle="--")
    lines = []
    for rank, code in enumerate(drawn):
        false, true = Ranking(predictions, code).roc_curve()
        kept = np.unique(np.linspace(0, len(true) - 1, _CURVE_POINTS).astype(int))
        look = {
            "color": review.colouring.of_value(code),
            "linestyle": "-" if rank % 2 == 0 else "-.",
        }
        lines += ax.plot(false[kept], true[kept], **look)
    labels = ["\n".join(wrap_lines(class_name(model.target, code), 30)) for code in drawn]
    ax.legend(lines, labels, frameon=False, loc="lower right", labelcolor=INK, fontsize="small")
    return _drawn(ax, caption, say("false positive rate"), say("true positive rate"))


def _residual_chart(review: Review) -> Drawn:
    ax, say, predictions = _axes(4.8, 3.2), review.say, review.predictions
    errors = predictions.actual - predictions.predicted
    ax.hist(errors, 30, weights=predictions.weighting.amounts, color=ACCENT, ec=PAPER)
    ax.axvline(0, color=INK, linewidth=1)
    return _drawn(ax, say("Residuals"), say("actual minus predicted"), say("rows"))


def calibration_chart(review: Review) -> Drawn:
    table, say, ax = review.evaluation.calibration, review.say, _axes(4, 3.6)
    ax.plot([0, 1], [0, 1], color=LINE, linestyle="--")
    ax.vlines(table["predicted"], table["low"], table["high"], color=ACCENT)
    ax.plot(table["predicted"], table["rate"], "o", color=ACCENT)
    top = min(1.02, 1.1 * max(table["predicted"].max(), table["high"].max()))
    ax.set(xlim=(-top / 50, top), ylim=(-top / 50, top))
    for axis in ax.xaxis, ax.yaxis:
        axis.set_major_formatter(PercentFormatter(1))
    caption = say("A calibrated model lies on the diagonal.")
    return _drawn(ax, caption, say("predicted"), say("rate"))


def size_chart(review: Review) -> Drawn | None:
    is_too_small = len(review.rows.y) < _FEWEST_TO_TUNE or review.rows.design.n_groups == 1
    if is_too_small or review.model.learner.lacks_teacher:
        return None
    search, say, ax = _search_over_sizes(review), review.say, _axes(5.2, 3.4)
    x_label, _ = draw_tuning_curves(ax, search, "leaves", say)
    ax.axvline(review.model.tree.n_leaves, color=INK, lw=1, linestyle="--", label=say("this tree"))
    ax.legend(frameon=False, labelcolor=INK)
    caption = say(
        "Cross-validation on the training rows. Where the training score climbs and the validation "
        "score does not, more leaves only memorise."
    )
    return _drawn(ax, caption, x_label, score_name(search, say))


def _search_over_sizes(review: Review) -> TunedTreeCV:
    """One that goes on past this tree's size, so that the chart shows whether more would help."""
    search, n_leaves, learner = review.search, review.model.tree.n_leaves, review.model.learner
    if search is not None and search.cv_results_["n_leaves"].max() >= 3 * n_leaves:
        return search
    defaults = type(review.estimator)().get_params()
    limits = {name: defaults[name] for name in _SIZE_LIMITS if name in defaults}
    scoring, grid = search and search.scoring, None
    if learner.estimates_by:
        scoring = learner.kind.proper_score
    if learner.estimates_by == "teacher":  # whose trees would otherwise fill its transfer set
        limits["max_leaf_nodes"], grid = 4 * max(n_leaves, 8), {"ccp_alpha": "auto"}
    divisions = folds(review.train.y, 5, learner.kind, 0, review.rows.design)
    search = TunedTreeCV(
        type(review.estimator)(**review.estimator.get_params(deep=False) | limits)._under(
            review.estimator._top
        ),
        divisions,
        scoring,
        param_grid=grid,
    )
    with collect_findings(), warnings.catch_warnings(action="ignore"):
        return search.fit(*review.rows)


def _axes(width: float, height: float) -> Any:
    return Figure((width, height), layout="constrained", facecolor=PAPER).subplots()


def _drawn(ax: Any, caption: str, x_label: str, y_label: str) -> Drawn:
    with collect_findings():  # of missing fonts, which the browser supplies
        return Drawn(caption, Markup(inline_svg(finish(ax, x_label, y_label).figure)))
