"""The report's charts, as inline SVG whose text the browser draws."""

import io
import warnings
from typing import Any

import matplotlib
import numpy as np
from markupsafe import Markup
from matplotlib.figure import Figure
from sklearn.metrics import roc_curve

from whytree._model.model import TreeModel
from whytree._model.sample import Sample
from whytree._pictures.charts import draw_tuning_curves, finish, score_name
from whytree._pictures.palette import ACCENT, INK, LINE, class_colour
from whytree._text.formats import shown
from whytree._words import Translator

_MOST_CURVES, _CURVE_POINTS = 8, 200


def roc_chart(model: TreeModel, sample: Sample, say: Translator) -> Markup | None:
    shares, ax = model.router.outputs(sample.matrix), _axes(4.4, 3.8)
    counts = np.bincount(sample.y[sample.y >= 0], minlength=shares.shape[1])
    classes = [k for k in np.argsort(-counts).tolist() if 0 < counts[k] < len(shares)]
    classes = classes[-1:] if shares.shape[1] == 2 else classes[:_MOST_CURVES]  # of two, the rarer
    if not classes:
        return None
    ax.plot([0, 1], [0, 1], color=LINE, linestyle="--")
    lines = []
    for index in classes:
        false, true, _ = roc_curve(sample.y == index, shares[:, index])
        kept = np.unique(np.linspace(0, len(true) - 1, _CURVE_POINTS).astype(int))
        lines += ax.plot(false[kept], true[kept], color=class_colour(index))
    labels = [shown(model.target, model.target.categories[index]) for index in classes]
    ax.legend(lines, labels, frameon=False, loc="lower right")
    return _svg(ax, say("false positive rate"), say("true positive rate"))


def residual_chart(model: TreeModel, sample: Sample, say: Translator) -> Markup:
    ax = _axes(5.4, 3.4)
    ax.hist(sample.y - model.predict(sample.matrix), 30, color=ACCENT, edgecolor="white")
    ax.axvline(0, color=INK, linewidth=1)
    return _svg(ax, say("actual minus predicted"), say("rows"))


def tuning_chart(search: Any, n_leaves: int, say: Translator) -> Markup:
    ax = _axes(6.4, 3.6)
    x_label, _ = draw_tuning_curves(ax, search, "leaves", say)
    ax.axvline(n_leaves, color=INK, linewidth=1, linestyle="--", label=say("this tree"))
    ax.legend(frameon=False)
    return _svg(ax, x_label, score_name(search, say))


def _axes(width: float, height: float) -> Any:
    return Figure((width, height), layout="constrained").subplots()


def _svg(ax: Any, x_label: str, y_label: str) -> Markup:
    text = io.StringIO()
    settings: Any = {"svg.fonttype": "none", "svg.hashsalt": x_label}
    with warnings.catch_warnings(), matplotlib.rc_context(settings):
        warnings.simplefilter("ignore")  # of missing fonts: the reader's browser supplies them
        finish(ax, x_label, y_label)
        metadata = dict.fromkeys(["Creator", "Date", "Format", "Type"])
        ax.figure.savefig(text, format="svg", metadata=metadata)
    return Markup(text.getvalue()[text.getvalue().index("<svg") :])
