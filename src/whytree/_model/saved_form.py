"""The fitted part of a model as plain data, for the model file. Pickles build on it.

Nothing in a file is trusted. A change to these structs needs a new VERSION, a migration, and a
sample in `tests/samples`.
"""

from dataclasses import fields
from itertools import chain
from operator import attrgetter
from typing import TYPE_CHECKING, Any, Literal, cast

import msgspec
import numpy as np
import pandas as pd
from msgspec.structs import replace

from whytree._model.builder import tree_from_arrays
from whytree._model.cut_off import CutOff
from whytree._model.damage import damaged, require
from whytree._model.design import DesignRecord
from whytree._model.intervals import Intervals
from whytree._model.learner import EnsembleLearner, Learner, TreeLearner
from whytree._model.model import Model
from whytree._model.profile import Profile
from whytree._model.row_sketch import RowSketch
from whytree._model.targets.kinds import SEVERAL, saved_kind
from whytree._model.targets.number.target import Number
from whytree._model.targets.several.target import Several
from whytree._model.targets.target import Target
from whytree._model.tree import Mark, Tree
from whytree._model.tree_checks import check_trees, with_checked_marks
from whytree._model.tree_model import TreeModel
from whytree._runtime.arrays import Array
from whytree._table.identity import Plain
from whytree._table.schema import PLAINLY, Column, Kind, Schema, Spelling
from whytree._wording.findings import WhytreeError

if TYPE_CHECKING:
    from whytree._model.ensemble import Ensemble

VERSION = 7  # each version has only added keys that have defaults, so all are read alike


_Cut = float | Literal["inf", "-inf"] | None  # JSON has no infinity and no NaN


class SavedColumn(msgspec.Struct, omit_defaults=True, forbid_unknown_fields=True):
    name: str
    kind: Kind
    categories: tuple[Plain, ...] = ()
    has_blanks: bool = False
    labels: dict[str, str] = msgspec.field(default_factory=dict)
    spelling: Spelling | None = None
    holds_bytes: bool = False
    had_numbers: bool = False
    profile: Profile | None = None


class SavedTree(msgspec.Struct, omit_defaults=True, forbid_unknown_fields=True):
    parent: list[int]
    feature: list[int]
    threshold: list[_Cut]
    blank_branch: list[int]
    saw_blank: list[bool]
    unseen_branch: list[int]
    weight: list[float]
    value: list[tuple[float, ...]]  # as lists, they would keep the garbage collector busy
    impurity: list[float]
    rows: list[int]
    spread_rows: list[int]
    tally: list[tuple[float, ...]]
    listed_node: list[int]
    listed_code: list[int]
    listed_branch: list[int]
    design_rows: list[tuple[float, ...]] | None = None
    later_cut: list[_Cut] | None = None
    tests: list[tuple[float, ...]] | None = None
    life_table: list[tuple[float, ...]] | None = None


class SavedEnsemble(msgspec.Struct, omit_defaults=True, forbid_unknown_fields=True):
    trees: list[SavedTree]
    start: list[float] | None
    tally: list[float]
    oob_score: float | None
    validation_losses: list[float]
    rule_figures: dict[str, list[float | None]] | None = None


class SavedTarget(msgspec.Struct, forbid_unknown_fields=True):
    column: SavedColumn
    class_dtype: str | None


class SavedModel(msgspec.Struct, omit_defaults=True, forbid_unknown_fields=True):
    named_columns: bool
    columns: list[SavedColumn]
    target: SavedColumn
    class_dtype: str | None
    tree: SavedTree | None  # None in an ensemble, and in a pickle
    source: str | None
    pruning_steps: dict[str, list[Plain]] | None
    ensemble: SavedEnsemble | None = None
    column_keys: tuple[str, ...] | None = None
    is_resampled: bool = False
    cut_off: CutOff | None = None
    history: tuple[dict[str, Any], ...] = ()
    fidelity: float | None = None
    marks: dict[int, Mark] = msgspec.field(default_factory=dict)
    held_out: tuple[float, int] | None = None
    sketch: RowSketch | None = None
    design: DesignRecord | None = None
    group_sketch: RowSketch | None = None
    target_kind: str | None = None
    target_details: Any = None
    targets: tuple[SavedTarget, ...] = ()  # if there are several
    intervals: Intervals | None = None


def check_version(version: int) -> None:
    if version > VERSION:
        raise WhytreeError(
            "newer_model_format",
            "It is in format version {version}, from a newer whytree; this one reads up to version "
            "{newest}. Upgrade whytree.",
            version=version,
            newest=VERSION,
        )
    require(version >= 1, "version")


def arrays_of(tree: Tree) -> dict[str, Array]:
    arrays = ((name, getattr(tree, name)) for name in SavedTree.__struct_fields__)
    return {name: array for name, array in arrays if array is not None}


def pack(model: Model) -> SavedModel:
    """All but the learner, which the file and the pickle hold as their estimator's arguments."""
    saved = pack_with(model, list(map(_pack_tree, model.all_trees)))
    for at, profile in saved_profiles(model).items():
        saved.columns[at].profile = profile
    return saved


def saved_profiles(model: Model) -> dict[int, Profile]:
    is_spare = model.has_spare_values.tolist()
    return {at: profile for at, profile in model.profiles.items() if not is_spare[at]}


def pack_with(model: Model, trees: list[SavedTree]) -> SavedModel:
    """Without the profiles. A pickle passes no `trees`, and keeps both apart."""
    columns, sketch = list(map(pack_column, model.schema)), model.sketch
    for at in np.flatnonzero(model.has_spare_values).tolist():  # such as people's addresses
        columns[at].categories, columns[at].had_numbers = (), model.schema[at].is_coded
        sketch = None if sketch and at in sketch.columns else sketch
    saved = SavedModel(
        named_columns=model.schema.is_named,
        columns=columns,
        target=pack_column(model.target),
        class_dtype=model.target.class_dtype,
        target_kind=model.target.saved_as,
        target_details=msgspec.to_builtins(model.target.details),
        targets=tuple(
            SavedTarget(pack_column(own), own.class_dtype)
            for own in model.target.parts * model.target.is_several
        ),
        intervals=model.intervals,
        tree=None,
        source=model.source,
        pruning_steps=None,
        column_keys=model.schema.keys,
        cut_off=model.target.cut_off,
        held_out=model.held_out,
        sketch=sketch,
        group_sketch=model.group_sketch,
        design=None if model.design == DesignRecord() else model.design,
    )
    if not isinstance(model, TreeModel):
        return replace(saved, ensemble=_pack_ensemble(cast("Ensemble", model), trees))
    return replace(
        saved,
        tree=trees[0] if trees else None,
        pruning_steps=None if model.pruning_steps is None else model.pruning_steps.to_dict("list"),
        is_resampled=model.is_resampled,
        history=model.history,
        fidelity=model.fidelity,
        marks=dict(model.tree.marks),
    )


def unpack(saved: SavedModel, learner: Learner) -> Model:
    profiles = {at: each.profile for at, each in enumerate(saved.columns) if each.profile}
    return unpack_with(saved, learner, tuple(map(unpack_column, saved.columns)), profiles, None)


def unpack_with(
    saved: SavedModel,
    learner: Learner,
    columns: tuple[Column, ...],
    profiles: dict[int, Profile],
    trees: list[Tree] | None,
) -> Model:
    """`trees` are those of a pickle, which `saved` then lacks."""
    schema = Schema(columns, saved.named_columns, saved.column_keys)
    require(schema.keys is None or len(schema.keys) == len(schema), "column_keys")
    require(0 < len(schema) == len(set(schema.names)), "columns")
    target = _unpack_target(saved, learner.kind)
    require(saved.tree is None or saved.ensemble is None, "ensemble")
    share, seed = saved.held_out or (0, 0)
    require(0 <= share < 1 and seed >= 0, "held_out")
    require(saved.sketch is None or saved.sketch.is_valid(len(schema)), "sketch")
    require(saved.group_sketch is None or saved.group_sketch.is_valid(1), "group_sketch")
    names = "source", "held_out", "sketch", "group_sketch", "intervals"
    shared = {name: getattr(saved, name) for name in names}
    shared |= {"profiles": profiles, "design": _checked_design(saved.design, target)}
    if saved.ensemble is not None:
        _check_intervals(saved.intervals, target, 1)
        return _unpack_ensemble(saved.ensemble, schema, target, learner, trees, shared)
    if not isinstance(learner, TreeLearner):
        raise damaged("estimator")
    try:
        steps = None if saved.pruning_steps is None else pd.DataFrame(saved.pruning_steps)
    except (ValueError, OverflowError):
        raise damaged("pruning_steps") from None
    (tree,) = trees or _unpack_trees([saved.tree] if saved.tree else [], schema, target)
    tree = with_checked_marks(tree, saved.marks, target) if saved.marks else tree
    _check_intervals(saved.intervals, target, len(tree))
    origin = saved.is_resampled, steps, saved.history, saved.fidelity
    return TreeModel(schema, target, learner, tree, *origin, **cast(Any, shared))


def _check_intervals(intervals: Intervals | None, target: Target, n_regions: int) -> None:
    if intervals is not None:
        require(type(target) is Number and 0 < intervals.coverage < 1, "intervals")
        require(len(intervals.margins) == n_regions and min(intervals.margins) >= 0, "intervals")


def _checked_design(design: DesignRecord | None, target: Target) -> DesignRecord:
    design = design or DesignRecord()
    require(design.draws is None or 0 < design.draws < 2**53, "design")
    tally = design.unweighted_tally
    require(tally is None or len(tally) == target.tally_width, "design")
    return design


def _unpack_target(saved: SavedModel, kind: type[Target]) -> Target:
    if saved.target_kind == Several.saved_as:
        require(kind in SEVERAL and len(saved.targets) > 1 and not saved.cut_off, "targets")
        return SEVERAL[kind].of(
            [kind.restore(_fields_of(own.column), own.class_dtype, None) for own in saved.targets]
        )
    n_classes, cut = len(saved.target.categories), saved.cut_off
    if cut:
        is_valid = 0 <= cut.positive < n_classes and 0 <= cut.threshold <= 1
        is_valid &= (cut.aim is None or cut.aim.value >= 0) and 0 <= (cut.flagged_share or 0) <= 1
        require(is_valid and n_classes > 1, "cut_off")
    column, kind = _fields_of(saved.target) | {"cut_off": cut}, saved_kind(kind, saved.target_kind)
    return kind.restore(column, saved.class_dtype, saved.target_details)


def _fields_of(saved: SavedColumn) -> dict[str, Any]:
    column = unpack_column(saved)
    return {each.name: getattr(column, each.name) for each in fields(Column)}


def _pack_tree(tree: Tree) -> SavedTree:
    lists: dict[str, Any] = {
        name: array.tolist() if array.ndim == 1 else list(zip(*array.T.tolist(), strict=True))
        for name, array in arrays_of(tree).items()
    }
    for name in lists.keys() & {"threshold", "later_cut"}:
        for node in np.flatnonzero(
            np.isinf(getattr(tree, name))
        ).tolist():  # NaN is written as null
            lists[name][node] = str(lists[name][node])
    return SavedTree(**lists)


def _unpack_trees(saved: list[SavedTree], schema: Schema, target: Target) -> list[Tree]:
    require(len(saved) > 0, "tree")
    try:
        trees = [tree_from_arrays(**_flattened(each)) for each in saved]
    except (ValueError, OverflowError):
        raise damaged("tree") from None
    check_trees(trees, schema, target)
    return trees


def _flattened(saved: SavedTree) -> dict[str, Any]:
    """The tree's lists, in which None will become NaN and "inf" infinity."""
    lists = {name: each for name, each in msgspec.structs.asdict(saved).items() if each is not None}
    nested = lists.keys() & {"value", "tally", "design_rows", "tests", "life_table"}
    for name in nested:  # since NumPy is slow to read nested lists
        (width,) = set(map(len, lists[name]))
        lists[name] = np.fromiter(chain.from_iterable(lists[name]), np.float64).reshape(-1, width)
    return lists


def _pack_ensemble(model: "Ensemble", trees: list[SavedTree]) -> SavedEnsemble:
    return SavedEnsemble(
        trees=trees,
        start=None if model.start is None else model.start.tolist(),
        tally=model.tally.tolist(),
        oob_score=model.oob_score,
        validation_losses=list(model.validation_losses),
        rule_figures=getattr(model, "figures", None),
    )


def _unpack_ensemble(
    saved: SavedEnsemble,
    schema: Schema,
    target: Target,
    learner: Learner,
    trees: list[Tree] | None,
    shared: dict[str, Any],
) -> "Ensemble":
    from whytree._model.ensemble import Ensemble  # which a single tree never loads

    if not isinstance(learner, EnsembleLearner) or learner.is_boosted != (saved.start is not None):
        raise damaged("estimator")
    start = None if saved.start is None else np.array(saved.start)
    of_trees = target if start is None else Number(target.name, "number")
    trees = trees or _unpack_trees(saved.trees, schema, of_trees)
    if start is not None:
        require(len(start) == target.n_scores and len(trees) % len(start) == 0, "start")
    require(len(saved.tally) == target.tally_width, "tally")
    if saved.trees:  # as in a file; a pickle's go unchecked
        require(not any(each.spreads_blanks for each in trees), "blank_branch")
    figures = np.array(saved.tally, np.float64), saved.oob_score, tuple(saved.validation_losses)
    if not learner.is_rule_set:
        return Ensemble(schema, target, learner, tuple(trees), start, *figures, **shared)
    from whytree._model.rule_set import FIGURES, RuleSet

    listed = (saved.rule_figures or {}).items()
    shared["figures"] = {name: [np.nan if e is None else e for e in own] for name, own in listed}
    model = RuleSet(schema, target, learner, tuple(trees), start, *figures, **shared)
    require(target.cut_off is not None and model.figures.keys() >= {*FIGURES}, "rule_figures")
    require({len(own) for _, own in listed} == {len(model.rule_trees)}, "rule_figures")
    return model


_column_fields = attrgetter(*(each.name for each in fields(Column)))


def pack_column(column: Column) -> SavedColumn:
    saved = SavedColumn(*_column_fields(column))
    if saved.spelling is PLAINLY or saved.spelling == PLAINLY:  # the first is far quicker
        saved.spelling = None
    return saved


def unpack_column(saved: SavedColumn) -> Column:
    saved.spelling = saved.spelling or PLAINLY
    column = Column(*_column_fields(saved))
    if column.categories:
        require(column.is_categorical, "kind")
        is_distinct = len(set(column.categories)) == len(column.categories)
        require(is_distinct, "categories")
    if saved.profile:
        require(saved.profile.suits(column), "profile")
    return column
