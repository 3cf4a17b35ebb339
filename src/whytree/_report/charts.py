"""The report's charts, as inline SVG whose text the browser draws."""

from typing import Any, NamedTuple

import numpy as np
from markupsafe import Markup
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from whytree._model.targets.classes.ranking import Ranking
from whytree._pictures.charts import finish
from whytree._pictures.lettering import wrap_lines
from whytree._pictures.palette import ACCENT, INK, MUTED, PAPER, class_colour, midtone
from whytree._pictures.saving import inline_svg
from whytree._report.review import Review
from whytree._statistics.life_table import KaplanMeier
from whytree._wording.findings import collect_findings
from whytree._wording.formats import class_name, printable
from whytree._wording.sections import SHARE

_MOST_CURVES, _CURVE_POINTS, _N_RISK_GROUPS = 8, 200, 4
_MARKS = midtone(ACCENT)


class Drawn(NamedTuple):
    caption: str
    svg: Markup


def error_chart(review: Review) -> Drawn | None:
    charts = {"roc": _roc_chart, "residuals": _residual_chart, "calibration": calibration_chart}
    return charts[review.model.scoring.error_chart](review)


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
    ax.plot([0, 1], [0, 1], color=MUTED, linewidth=1, linestyle="--")
    lines = []
    for rank, code in enumerate(drawn):
        false, true = Ranking(predictions, code).roc_curve()
        kept = np.unique(np.linspace(0, len(true) - 1, _CURVE_POINTS).astype(int))
        # Past so many classes, the tree's own colours come again.
        is_own = model.target.n_outputs <= _MOST_CURVES
        look = {
            "color": midtone(review.colouring.of_value(code) if is_own else class_colour(rank)),
            "linewidth": 2,
            "linestyle": "-" if rank % 2 == 0 else "-.",
        }
        lines += ax.plot(false[kept], true[kept], **look)
    labels = ["\n".join(wrap_lines(class_name(model.target, code), 30)) for code in drawn]
    ax.legend(lines, labels, frameon=False, loc="lower right", labelcolor=INK, fontsize="small")
    return as_drawn(ax, caption, say("false positive rate"), say("true positive rate"))


def _residual_chart(review: Review) -> Drawn:
    ax, say, predictions = new_axes(4.8, 3.2), review.say, review.predictions
    errors = predictions.actual - predictions.predicted
    ax.hist(errors, 30, weights=predictions.weighting.amounts, color=_MARKS, ec=PAPER)
    ax.axvline(0, color=INK, linewidth=1)
    return as_drawn(ax, say("Residuals"), say("actual minus predicted"), say("rows"))


def calibration_chart(review: Review) -> Drawn | None:
    say, own = review.say, review.wording.words.observed_columns()
    seen = "actual" if own else "rate"
    if (table := review.evaluation.calibration.dropna(subset=seen)).empty:
        return None
    ax, is_share = new_axes(4, 3.6), own.get(seen, ("", SHARE))[1] is SHARE
    top = 1.1 * max(table["predicted"].max(), table["high"].max())
    top = min(1.02, top) if is_share else top
    ax.plot([0, top], [0, top], color=MUTED, linewidth=1, linestyle="--")
    ax.vlines(table["predicted"], table["low"], table["high"], color=_MARKS)
    ax.plot(table["predicted"], table[seen], "o", color=_MARKS)
    ax.set(xlim=(-top / 50, top), ylim=(-top / 50, top))
    for axis in (ax.xaxis, ax.yaxis) if is_share else ():
        axis.set_major_formatter(PercentFormatter(1))
    labels = {"predicted": say("predicted"), "rate": say("rate")}
    labels |= {name: heading for name, (heading, _) in own.items()}
    caption = say("A calibrated model lies on the diagonal.")
    return as_drawn(ax, caption, labels["predicted"], labels[seen])


def survival_chart(review: Review) -> Drawn:
    """Of the scored rows: by leaf or, where that cannot be read, by quarter of the risks."""
    predictions, say, ax = review.predictions, review.say, new_axes(5.6, 3.6)
    risks, groups = predictions.predicted, predictions.leaves
    if groups is None or review.resampled or len(np.unique(groups)) > _MOST_CURVES:
        edges = np.quantile(risks, np.arange(1, _N_RISK_GROUPS) / _N_RISK_GROUPS)
        groups = 1 + np.unique(np.searchsorted(edges, risks), return_inverse=True)[1]
        names = {n: say("risk group {n}", n=n) for n in np.unique(groups).tolist()}
        caption = say("Kaplan–Meier curves of the scored rows, from the lowest predicted risk up.")
    else:
        names = {node: say("rule {node}", node=node) for node in np.unique(groups).tolist()}
        caption = say("Kaplan–Meier curves of the scored rows in each leaf.")
    weights = predictions.weighting.weights
    for rank, group in enumerate(sorted(names, key=lambda each: risks[groups == each].mean())):
        own = groups == group
        curve = KaplanMeier.of_rows(
            predictions.followed[own], None if weights is None else weights[own]
        )
        times = np.linspace(0, curve.times[-1], _CURVE_POINTS)
        times = np.append(0, curve.times) if len(curve.times) < _CURVE_POINTS else times
        look = {"color": midtone(class_colour(rank)), "linestyle": "-." if rank % 2 else "-"}
        ax.step(times, curve.at(times), where="post", label=names[group], **look)
    ax.set(xlim=(0, None), ylim=(0, 1.02))
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    ax.figure.legend(frameon=False, loc="outside right upper", labelcolor=INK, fontsize="small")
    return as_drawn(ax, caption, printable(review.model.target.name), say("survival"))


def new_axes(width: float, height: float) -> Any:
    return Figure((width, height), layout="constrained", facecolor=PAPER).subplots()


def as_drawn(ax: Any, caption: str, x_label: str, y_label: str) -> Drawn:
    with collect_findings():  # of missing fonts, which the browser supplies
        return Drawn(caption, Markup(inline_svg(finish(ax, x_label, y_label).figure)))
