"""The report's charts, as inline SVG whose text the browser draws."""

from typing import Any, NamedTuple

import numpy as np
from markupsafe import Markup
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from whytree._model.targets.classes.ranking import Ranking
from whytree._pictures.charts import finish
from whytree._pictures.lettering import wrap_lines
from whytree._pictures.palette import ACCENT, INK, LINE, PAPER
from whytree._pictures.saving import inline_svg
from whytree._report.review import Review
from whytree._wording.findings import collect_findings
from whytree._wording.formats import class_name

_MOST_CURVES, _CURVE_POINTS = 8, 200


class Drawn(NamedTuple):
    caption: str
    svg: Markup


def error_chart(review: Review) -> Drawn | None:
    return {"roc": _roc_chart, "residuals": _residual_chart}[review.model.scoring.error_chart](
        review
    )


def _roc_chart(review: Review) -> Drawn | None:
    model, predictions, say, ax = review.model, review.predictions, review.say, new_axes(4.4, 3.8)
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
    return as_drawn(ax, caption, say("false positive rate"), say("true positive rate"))


def _residual_chart(review: Review) -> Drawn:
    ax, say, predictions = new_axes(4.8, 3.2), review.say, review.predictions
    errors = predictions.actual - predictions.predicted
    ax.hist(errors, 30, weights=predictions.weighting.amounts, color=ACCENT, ec=PAPER)
    ax.axvline(0, color=INK, linewidth=1)
    return as_drawn(ax, say("Residuals"), say("actual minus predicted"), say("rows"))


def calibration_chart(review: Review) -> Drawn:
    table, say, ax = review.evaluation.calibration, review.say, new_axes(4, 3.6)
    ax.plot([0, 1], [0, 1], color=LINE, linestyle="--")
    ax.vlines(table["predicted"], table["low"], table["high"], color=ACCENT)
    ax.plot(table["predicted"], table["rate"], "o", color=ACCENT)
    top = min(1.02, 1.1 * max(table["predicted"].max(), table["high"].max()))
    ax.set(xlim=(-top / 50, top), ylim=(-top / 50, top))
    for axis in ax.xaxis, ax.yaxis:
        axis.set_major_formatter(PercentFormatter(1))
    caption = say("A calibrated model lies on the diagonal.")
    return as_drawn(ax, caption, say("predicted"), say("rate"))


def new_axes(width: float, height: float) -> Any:
    return Figure((width, height), layout="constrained", facecolor=PAPER).subplots()


def as_drawn(ax: Any, caption: str, x_label: str, y_label: str) -> Drawn:
    with collect_findings():  # of missing fonts, which the browser supplies
        return Drawn(caption, Markup(inline_svg(finish(ax, x_label, y_label).figure)))
