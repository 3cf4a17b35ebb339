"""The fitted part of a model as plain data, for the model file and for pickles.

Nothing in a file is trusted: kernels do not check bounds, so every index is checked here.
A change to these structs needs a new VERSION, a migration, and a sample in `tests/samples`.
"""

from dataclasses import fields
from typing import TYPE_CHECKING, Any, Literal, cast

import msgspec
import numpy as np
import pandas as pd
from msgspec.structs import replace

from whytree._model.model import Model, TreeModel
from whytree._model.routing import SPREAD
from whytree._model.target import Target
from whytree._model.tree import Tree
from whytree._runtime.arrays import Array
from whytree._table.identity import Plain
from whytree._table.schema import Column, Kind, Schema, Spelling

if TYPE_CHECKING:
    from whytree._model.ensemble import Ensemble

VERSION = 3  # each version has only added keys that have defaults, so all are read alike


class SavedColumn(msgspec.Struct, omit_defaults=True, forbid_unknown_fields=True):
    name: str
    kind: Kind
    categories: tuple[Plain, ...] = ()
    has_blanks: bool = False
    labels: dict[str, str] = msgspec.field(default_factory=dict)
    spelling: Spelling | None = None
    holds_bytes: bool = False


class SavedTree(msgspec.Struct, forbid_unknown_fields=True):
    parent: list[int]
    feature: list[int]
    threshold: list[float | Literal["inf", "-inf"] | None]  # JSON has no infinity and no NaN
    blank_branch: list[int]
    saw_blank: list[bool]
    unseen_branch: list[int]
    weight: list[float]
    value: list[list[float]]
    impurity: list[float]
    rows: list[int]
    spread_rows: list[int]
    tally: list[list[float]]
    listed_node: list[int]
    listed_code: list[int]
    listed_branch: list[int]


class SavedEnsemble(msgspec.Struct, forbid_unknown_fields=True):
    trees: list[SavedTree]
    start: list[float] | None
    tally: list[float]
    oob_score: float | None
    validation_losses: list[float]


class SavedModel(msgspec.Struct, omit_defaults=True, forbid_unknown_fields=True):
    named_columns: bool
    columns: list[SavedColumn]
    target: SavedColumn
    class_dtype: str | None
    tree: SavedTree | None  # None in an ensemble
    source: str | None
    pruning_steps: dict[str, list[Plain]] | None
    ensemble: SavedEnsemble | None = None
    column_keys: tuple[str, ...] | None = None
    is_resampled: bool = False


_WRONG_LIST = "it is damaged: a list has the wrong length or values"
_FLOAT_FIELDS = {"threshold", "weight", "value", "impurity", "tally"}
_CLASS_DTYPES = {"object", "bool", "float16", "float32", "float64"} | {
    f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)
}


def check_version(version: int) -> None:
    if version > VERSION:
        raise ValueError(
            f"it is in format version {version}, from a newer whytree; this one reads up to "
            f"version {VERSION}. Upgrade whytree"
        )
    _require(version >= 1, "its format version is not valid")


def to_builtins(model: Model, pruning_steps: pd.DataFrame | None) -> dict[str, Any]:
    return {"version": VERSION, "model": msgspec.to_builtins(pack(model, pruning_steps))}


def from_builtins(state: dict[str, Any]) -> tuple[Model, pd.DataFrame | None]:
    try:
        check_version(state["version"])
        return unpack(msgspec.convert(state["model"], SavedModel))
    except (ValueError, msgspec.ValidationError) as error:
        raise ValueError(f"Cannot unpickle the tree: {error}.") from None


def pack(model: Model, pruning_steps: pd.DataFrame | None) -> SavedModel:
    return SavedModel(
        named_columns=model.schema.is_named,
        columns=[_pack_column(column) for column in model.schema],
        target=_pack_column(model.target),
        class_dtype=model.target.classes.dtype.name if model.target.is_classes else None,
        tree=_pack_tree(model.tree) if isinstance(model, TreeModel) else None,
        source=model.source,
        pruning_steps=None if pruning_steps is None else pruning_steps.to_dict("list"),
        ensemble=None if isinstance(model, TreeModel) else _pack_ensemble(cast("Ensemble", model)),
        column_keys=model.schema.keys,
        is_resampled=isinstance(model, TreeModel) and model.is_resampled,
    )


def unpack(saved: SavedModel) -> tuple[Model, pd.DataFrame | None]:
    schema = Schema(
        tuple(map(_unpack_column, saved.columns)), saved.named_columns, saved.column_keys
    )
    _require(schema.keys is None or len(schema.keys) == len(schema), "a column has no key")
    _require(0 < len(schema) == len(set(schema.names)), "its column names are missing or repeated")
    target = _unpack_target(saved)
    try:
        steps = None if saved.pruning_steps is None else pd.DataFrame(saved.pruning_steps)
    except (ValueError, OverflowError):
        raise ValueError(_WRONG_LIST) from None
    if saved.tree is not None:
        _require(saved.ensemble is None, "it is both one tree and many")
        tree = _unpack_tree(saved.tree, schema, target.n_classes)
        origin: dict[str, Any] = {"source": saved.source, "is_resampled": saved.is_resampled}
        return TreeModel(schema, target, tree, **origin), steps
    return _unpack_ensemble(saved, schema, target), None


def _unpack_target(saved: SavedModel) -> Target:
    column = _unpack_column(saved.target)
    is_classes = column.kind == "category" and len(column.categories) > 0
    _require(
        saved.class_dtype in _CLASS_DTYPES if is_classes else column.kind == "number",
        "its target is not valid",
    )
    try:
        classes = np.array(column.categories, saved.class_dtype if is_classes else None)
    except (ValueError, OverflowError):
        raise ValueError(_WRONG_LIST) from None
    _require(classes.tolist() == list(column.categories), "a class is not valid")
    return Target(**{f.name: getattr(column, f.name) for f in fields(Column)}, classes=classes)


def _pack_tree(tree: Tree) -> SavedTree:
    lists = {field.name: getattr(tree, field.name).tolist() for field in fields(Tree)}
    for node in np.flatnonzero(~np.isfinite(tree.threshold)).tolist():
        text = str(lists["threshold"][node])
        lists["threshold"][node] = None if text == "nan" else text
    return SavedTree(**lists)


def _unpack_tree(saved: SavedTree, schema: Schema, n_classes: int) -> Tree:
    try:
        tree = Tree(**{f.name: _array(f.name, getattr(saved, f.name)) for f in fields(Tree)})
    except (ValueError, OverflowError):
        raise ValueError(_WRONG_LIST) from None
    _check_shape(tree, n_classes)
    _check_splits(tree, schema, n_classes > 0)
    _check_figures(tree, n_classes > 0)
    return tree


def _pack_ensemble(model: "Ensemble") -> SavedEnsemble:
    return SavedEnsemble(
        trees=[_pack_tree(tree) for tree in model.trees],
        start=None if model.start is None else model.start.tolist(),
        tally=model.tally.tolist(),
        oob_score=model.oob_score,
        validation_losses=list(model.validation_losses),
    )


def _unpack_ensemble(model: SavedModel, schema: Schema, target: Target) -> "Ensemble":
    from whytree._model.ensemble import Ensemble  # which a single tree never loads

    if (saved := model.ensemble) is None or not saved.trees:
        raise ValueError("it is damaged: it holds no tree")
    n_classes, start = target.n_classes, None
    if saved.start is not None:
        start = np.array(saved.start, np.float64)
        is_whole = len(start) == (n_classes if n_classes > 2 else 1)
        _require(is_whole and len(saved.trees) % len(start) == 0, "a round of trees is not whole")
    _require(len(saved.tally) == (n_classes or 2), "the list 'tally' has the wrong length")
    trees = tuple(_unpack_tree(tree, schema, n_classes * (start is None)) for tree in saved.trees)
    _require(not any(tree.spreads_blanks for tree in trees), "a branch is not valid")
    figures = np.array(saved.tally, np.float64), saved.oob_score, tuple(saved.validation_losses)
    return Ensemble(schema, target, trees, start, *figures, source=model.source)


def _pack_column(column: Column) -> SavedColumn:
    saved = SavedColumn(**{name: getattr(column, name) for name in SavedColumn.__struct_fields__})
    return saved if column.spelling != Spelling() else replace(saved, spelling=None)


def _unpack_column(saved: SavedColumn) -> Column:
    column = Column(**msgspec.structs.asdict(replace(saved, spelling=saved.spelling or Spelling())))
    _require(
        len(column.known.codes) == len(column.categories), f"{column.name!r} repeats a category"
    )
    _require(column.is_categorical or not column.categories, f"{column.name!r} has a wrong kind")
    return column


def _array(name: str, values: list[Any]) -> Array:
    dtype = np.float64 if name in _FLOAT_FIELDS else bool if name == "saw_blank" else np.int64
    return np.array(values, dtype)  # which also reads None as NaN and "inf" as infinity


def _require(holds: Any, problem: str) -> None:
    if not np.all(holds):
        raise ValueError(f"it is damaged: {problem}")


def _check_shape(tree: Tree, n_classes: int) -> None:
    size = len(tree)
    shapes = {"value": (size, n_classes or 1), "tally": (size, n_classes or 2)}
    for field in fields(Tree):
        usual = tree.listed_node.shape if field.name.startswith("listed_") else (size,)
        is_right = getattr(tree, field.name).shape == shapes.get(field.name, usual)
        _require(is_right, f"the list {field.name!r} has the wrong length")
    # A parent comes before its child, so there is no cycle and `layout` is safe to compute.
    nodes = np.arange(size)
    _require(tree.parent[0] == -1, "the root has a parent")
    _require((tree.parent[1:] >= 0) & (tree.parent[1:] < nodes[1:]), "a node's parent is not valid")
    _require(tree.layout.preorder == nodes, "the nodes are out of order")


def _check_splits(tree: Tree, schema: Schema, is_classifier: bool) -> None:
    n_children, splits = tree.layout.n_children, ~tree.is_leaf
    _require((tree.feature >= -1) & (tree.feature < len(schema)), "a split's column is not valid")
    _require(np.where(splits, n_children >= 2, n_children == 0), "a node has wrong children")
    by_category = splits & schema.is_kind("category", "ordered")[tree.feature]
    cuts = splits & ~by_category
    _require(np.isnan(tree.threshold) == ~cuts, "a threshold is missing or out of place")
    _require(n_children[cuts] == 2, "a cut does not have two children")
    for node in np.flatnonzero(cuts & schema.is_time[tree.feature] & (tree.threshold < np.inf)):
        try:
            schema[tree.feature[node]].decode(tree.threshold[node])
        except OverflowError:
            _require(False, "a date is out of range")

    for branch, lowest in (tree.blank_branch, SPREAD * is_classifier), (tree.unseen_branch, 0):
        _require(((branch >= lowest) & (branch < n_children))[splits], "a branch is not valid")

    owner, code, branch = tree.listed_node, tree.listed_code, tree.listed_branch
    _require((owner >= 0) & (owner < len(tree)), "a category's node is not valid")
    _require(np.isin(np.arange(len(tree)), owner) == by_category, "a split's categories are wrong")
    _require((code >= 0) & (code < schema.n_categories[tree.feature[owner]]), "a bad category")
    _require((branch >= 0) & (branch < n_children[owner]), "a category's branch is not valid")
    step = np.diff(owner)
    _require((step > 0) | ((step == 0) & (np.diff(code) > 0)), "the categories are out of order")


def _check_figures(tree: Tree, is_classifier: bool) -> None:
    splits = ~tree.is_leaf
    for name in ("weight", "value", "impurity", "tally"):
        _require(np.isfinite(getattr(tree, name)), f"the list {name!r} holds a bad number")
    for name in ("weight", "impurity", "rows", "spread_rows"):
        _require(getattr(tree, name) >= 0, f"the list {name!r} holds a negative number")
    weight_below = np.bincount(tree.parent[1:], tree.weight[1:], len(tree))
    _require(tree.weight[0] > 0 and tree.rows[0] > 0, "the tree holds no rows")
    _require((tree.weight * weight_below.astype(bool))[splits] > 0, "a split has no weight")
    rows_below = np.bincount(tree.parent[1:], tree.rows[1:], len(tree))
    _require((rows_below == tree.rows)[splits], "the row counts do not add up")
    if is_classifier:
        _require((tree.value >= 0) & (tree.tally >= 0), "a class has a negative share")
        _require(abs(tree.value.sum(axis=1) - 1) < 1e-6, "the class shares do not add up")
        _require(tree.tally.sum(axis=1) == tree.rows, "the class counts do not add up")
    else:
        _require(tree.tally[:, 1] >= 0, "a variance is negative")
