"""A model as an ONNX graph that takes the raw columns, and works in doubles throughout."""

import os
from typing import Any

import numpy as np

import whytree
from whytree._estimators.unwrap import model_of
from whytree._export.onnx_graph import Graph
from whytree._export.onnx_inputs import encoded_columns
from whytree._files.atomic import replacing
from whytree._model.joining import join
from whytree._model.model import Model, TreeModel
from whytree._model.target import CLASS_TIE
from whytree._model.tree import Tree
from whytree._runtime.arrays import Array

_AT_MOST, _MEMBER = 0, 6  # the modes of a node
_MAX_NODES = 20_000_000  # which keeps the file under Protobuf's 2 GB


def export_onnx(model: Any, path: str | os.PathLike[str] | None = None) -> bytes:
    """The bytes of an ONNX model that gives the same answers as `predict`; also written to `path`.

    Each column is an input of its name, of shape [rows, 1]: strings, or else doubles with NaN for a
    blank. The outputs are `prediction` and, for classes, `probabilities`.
    """
    fitted = model_of(model)
    if any(tree.spreads_blanks for tree in fitted.all_trees):
        raise ValueError(
            "ID3 and C4.5 send a blank down every branch, which ONNX's trees cannot express. Use "
            "export_sql or export_python, or fit CART."
        )
    if sum(map(len, fitted.all_trees)) > _MAX_NODES:
        raise ValueError(f"ONNX takes up to {_MAX_NODES:,} nodes. Grow smaller or fewer trees.")
    if taken := {"prediction", "probabilities"} & set(fitted.schema.names):
        raise ValueError(f"The column {taken.pop()!r} has the name of an output. Rename it.")
    graph = Graph(fitted.schema.names)
    outputs, leaves = _outputs(graph, fitted, encoded_columns(graph, fitted))
    if fitted.target.is_classes:
        labels = _labels(fitted)
        graph.output(
            "prediction",
            graph.Gather(labels, _chosen(graph, fitted, outputs, leaves)),
            labels.dtype,
        )
        graph.output("probabilities", outputs, np.float64, fitted.target.n_classes)
    else:
        graph.output("prediction", graph.Squeeze(outputs, np.array([1])), np.float64)
    content = graph.finished(f"whytree {whytree.__version__}")
    if path is not None:
        with replacing(path) as stream:
            stream.write(content)
    return content


def _outputs(graph: Graph, model: Model, matrix: str) -> tuple[str, str | None]:
    """[row, output]; and [row, tree] the leaves, where those are needed."""
    joined, start, n_trees = (
        join(model.all_trees),
        getattr(model, "start", None),
        len(model.all_trees),
    )
    tree_of = np.cumsum(joined.parent < 0) - 1
    columns = np.cumsum(model.is_used) - 1  # as the matrix has only those in use

    def add_up(values: Array, targets: Array) -> str:
        attributes = _tree_attributes(joined, columns, values, targets)
        return graph.add("TreeEnsemble", matrix, domain="ai.onnx.ml", **attributes)

    if start is None and model.target.is_classes:  # a leaf of ONNX's holds only one number
        leaves = graph.Cast(add_up(np.arange(len(joined)), tree_of), to=np.int64)
        total = graph.ReduceSum(graph.Gather(joined.value, leaves), np.array([1]), keepdims=0)
        return graph.Div(total, np.float64(n_trees)), leaves
    if start is None:
        return graph.Div(add_up(joined.value[:, 0], 0 * tree_of), np.float64(n_trees)), None
    scores = graph.Add(add_up(joined.value[:, 0], tree_of % len(start)), start)
    if not model.target.is_classes:
        return graph.Exp(scores) if getattr(model.learner, "predicts_logs", False) else scores, None
    if len(start) == 1:
        scores = graph.Mul(scores, np.array([0.0, 1.0]))
    return graph.Softmax(scores, axis=1), None


def _tree_attributes(joined: Tree, columns: Array, values: Array, targets: Array) -> dict[str, Any]:
    """A tree that is only a leaf gets a node with that leaf on both sides."""
    is_leaf, is_root = joined.is_leaf, joined.parent < 0
    nodes = np.flatnonzero(~is_leaf | is_root)
    ids = np.where(is_leaf, is_leaf.cumsum(), (~is_leaf | is_root).cumsum()) - 1
    first = nodes + ~is_leaf[nodes]
    second = np.where(is_leaf[nodes], nodes, first + joined.layout.size[first])

    # A categorical node asks for the values that leave the branch of the unseen ones. If there are
    # none, it only sets blanks apart, which a cut at infinity does too.
    is_member = joined.listed_branch != joined.unseen_branch[joined.listed_node]
    n_members = np.bincount(joined.listed_node[is_member], minlength=len(joined))[nodes]
    thresholds, unseen = joined.threshold[nodes], joined.unseen_branch[nodes]
    if_true = np.where(np.isnan(thresholds), np.where(n_members > 0, 1 - unseen, unseen), 0)
    yes, no = np.where(if_true, second, first), np.where(if_true, first, second)
    ends = n_members[n_members > 0].cumsum()
    members = np.insert(joined.listed_code[is_member].astype(np.float64), ends, np.nan)
    return {
        "n_targets": int(targets.max()) + 1,
        "tree_roots": np.flatnonzero(is_root[nodes]).tolist(),
        "nodes_featureids": np.where(is_leaf[nodes], 0, columns[joined.feature[nodes]]).tolist(),
        "nodes_modes": np.where(n_members > 0, _MEMBER, _AT_MOST).astype(np.uint8),
        "nodes_splits": np.where(np.isnan(thresholds), np.inf, thresholds),
        "nodes_missing_value_tracks_true": (1 * (joined.blank_branch[nodes] == if_true)).tolist(),
        "nodes_truenodeids": ids[yes].tolist(),
        "nodes_trueleafs": (1 * is_leaf[yes]).tolist(),
        "nodes_falsenodeids": ids[no].tolist(),
        "nodes_falseleafs": (1 * is_leaf[no]).tolist(),
        "leaf_targetids": targets[is_leaf].tolist(),
        "leaf_weights": values[is_leaf].astype(np.float64),
        **({"membership_values": members} if len(members) else {}),
    }


def _chosen(graph: Graph, model: Model, outputs: str, leaves: str | None) -> str:
    """As `Target.choose`."""
    if isinstance(model, TreeModel):
        return graph.Gather(
            model.node_classes.astype(np.int64), graph.Squeeze(leaves, np.array([1]))
        )
    codes, cut = np.arange(model.target.n_classes), model.target.cut_off
    handicaps = CLASS_TIE * codes + (2.0 * (codes == cut.positive) if cut else 0)
    likeliest = graph.ArgMax(graph.Sub(outputs, handicaps), axis=1, keepdims=0)
    if cut is None:
        return likeliest
    positive = np.int64(cut.positive)
    is_above = graph.Greater(
        graph.Gather(outputs, positive, axis=1), np.float64(cut.threshold + CLASS_TIE)
    )
    return graph.Where(is_above, positive, likeliest)


def _labels(model: Model) -> Array:
    literals = model.target.literals
    for kind, dtype in (bool, np.bool_), (int, np.int64), (float, np.float64):
        if all(type(each) is kind and abs(each) < 2**63 for each in literals):
            return np.array(literals, dtype)
    return np.array(list(map(str, literals)), object)
