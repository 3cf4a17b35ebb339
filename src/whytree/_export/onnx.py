"""A model as an ONNX graph that takes the raw columns, and works in doubles throughout."""

import os
from functools import partial
from typing import Any

import numpy as np

import whytree
from whytree._estimators.pipelines import exported_model
from whytree._explanation.added_columns import endings_of
from whytree._export.onnx_graph import Graph
from whytree._export.onnx_inputs import encoded_columns
from whytree._export.onnx_trees import tree_ensemble
from whytree._files.atomic import replacing
from whytree._model.cut_off import CLASS_TIE
from whytree._model.joining import join
from whytree._model.model import Model
from whytree._model.tree_model import TreeModel
from whytree._runtime.arrays import Array
from whytree._table.identity import Plain
from whytree._wording.docstrings import documented
from whytree._wording.findings import WhytreeError

_MAX_NODES = 20_000_000  # which keeps the file under Protobuf's 2 GB


@documented
def export_onnx(model: Any, path: str | os.PathLike[str] | None = None) -> bytes:
    """Export a model to ONNX, with the same answers as `predict`.

    It needs the `onnx` extra, and a runtime with version 5 of `ai.onnx.ml`. It refuses splits with
    more than two branches, and ID3 and C4.5. It does not carry prediction intervals.

    Parameters
    ----------
    path : str, path or None
        A file to write it to.

    Returns
    -------
    bytes
        The ONNX model. Its outputs are `prediction`, of shape [rows], and for classes
        `probabilities`, in the order of `classes_`. With several targets, each has its own, whose
        names end in `_<target>`.

    Notes
    -----
    Each column is an input of its own name, of shape [rows, 1], even if no split uses it.
    Categories of text are strings, in which the empty string or a usual mark such as "?" is
    missing. All else is a double, in which NaN is missing. Dates and times are microseconds since
    1970, since midnight, or of a duration. A mark of the training file's own, such as -999, is
    missing here too.

    Examples
    --------
    >>> import whytree
    >>> tree = whytree.DecisionTreeClassifier().fit({"x": [1, 9]}, ["ok", "ill"])
    >>> content = whytree.export_onnx(tree, "model.onnx")
    """
    fitted = exported_model(model)
    if any(tree.spreads_blanks for tree in fitted.all_trees):
        raise WhytreeError(
            "cannot_export_spread_blanks",
            "ID3 and C4.5 send a missing value down every branch, which ONNX's trees cannot "
            "express. Use export_sql or export_python, or fit CART.",
        )
    if not all(tree.is_binary for tree in fitted.all_trees):
        raise WhytreeError(
            "cannot_export_multiway",
            "ONNX's trees have two branches at each split, but this one has more. Use export_sql "
            "or export_python.",
        )
    if sum(map(len, fitted.all_trees)) > _MAX_NODES:
        raise WhytreeError(
            "export_too_large",
            "ONNX takes up to {limit:,} nodes. Grow smaller or fewer trees.",
            limit=_MAX_NODES,
        )
    endings = endings_of(fitted)
    outputs = {name + ending for name in ("prediction", "probabilities") for ending in endings}
    if taken := outputs & set(fitted.schema.names):
        raise WhytreeError(
            "cannot_export_name",
            "The column {column!r} has the name of an output. Rename it.",
            column=taken.pop(),
        )
    graph = Graph(fitted.schema.names)
    columns = encoded_columns(graph, fitted)
    for part, ending in zip(fitted.parts, endings, strict=True):
        writer, width = _Writer(graph, part, columns), part.target.n_outputs
        graph.output(f"prediction{ending}", part.target.expression(writer), writer.dtype)
        if writer.probabilities:
            graph.output(f"probabilities{ending}", writer.probabilities, np.float64, width)
    content = graph.finished(f"whytree {whytree.__version__}")
    if path is not None:
        with replacing(path) as stream:
            stream.write(content)
    return content


class _Writer:
    def __init__(self, graph: Graph, model: Model, columns: dict[int, str]) -> None:
        self.graph, self.model, self.joined = graph, model, join(model.all_trees)
        self.start = getattr(model, "start", None)
        self.tree_of = np.cumsum(self.joined.parent < 0) - 1

        self.add_up = partial(tree_ensemble, graph, model.schema, columns, self.joined)
        self.dtype: Any = np.float64  # of the prediction
        self.probabilities: str | None = None

    def output(self) -> str:
        if self.start is None:
            total = self._mean(self.add_up(self.joined.value[:, 0], 0 * self.tree_of))
        else:
            total = self._scores(self.start)
        return self.graph.Squeeze(total, np.array([1]))

    def exp(self, number: str) -> str:
        return self.graph.Exp(number)

    def chosen_class(self, labels: list[Plain]) -> str:
        graph, joined, leaves = self.graph, self.joined, None
        if self.start is None:  # a leaf of ONNX's holds only one number
            leaves = graph.Cast(self.add_up(np.arange(len(joined)), self.tree_of), to=np.int64)
            shares = graph.Gather(joined.value, leaves)
            shares = self._mean(graph.ReduceSum(shares, np.array([1]), keepdims=0))
        else:
            scores = self._scores(self.start)
            scores = graph.Mul(scores, np.array([0.0, 1.0])) if len(self.start) == 1 else scores
            shares = graph.Softmax(scores, axis=1)
        typed = _typed(labels)
        self.probabilities, self.dtype = shares, typed.dtype
        return graph.Gather(typed, _chosen(graph, self.model, shares, leaves))

    def _mean(self, total: str) -> str:
        return self.graph.Div(total, np.float64(len(self.model.all_trees)))

    def _scores(self, start: Array) -> str:
        return self.graph.Add(
            self.add_up(self.joined.value[:, 0], self.tree_of % len(start)), start
        )


def _chosen(graph: Graph, model: Model, outputs: str, leaves: str | None) -> str:
    """As `Target.choose`."""
    if isinstance(model, TreeModel):
        return graph.Gather(
            model.node_answers.astype(np.int64), graph.Squeeze(leaves, np.array([1]))
        )
    codes, cut = np.arange(model.target.n_outputs), model.target.cut_off
    handicaps = CLASS_TIE * codes + (2.0 * (codes == cut.positive) if cut else 0)
    likeliest = graph.ArgMax(graph.Sub(outputs, handicaps), axis=1, keepdims=0)
    if cut is None:
        return likeliest
    positive = np.int64(cut.positive)
    is_above = graph.Greater(
        graph.Gather(outputs, positive, axis=1), np.float64(cut.threshold + CLASS_TIE)
    )
    return graph.Where(is_above, positive, likeliest)


def _typed(literals: list[Plain]) -> Array:
    for kind, dtype in (bool, np.bool_), (int, np.int64), (float, np.float64):
        if all(type(each) is kind and abs(each) < 2**63 for each in literals):
            return np.array(literals, dtype)
    return np.array(list(map(str, literals)), object)
