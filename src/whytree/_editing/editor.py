"""`edit`: changing a tree by hand, with every figure counted again after each change."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from whytree._decision.intervals import without_intervals
from whytree._decision.sentences import cut_off_sentence
from whytree._description.tree_text import tree_text
from whytree._description.tree_wording import TreeWording
from whytree._editing import candidates, rounding
from whytree._editing.cuts import Cut
from whytree._editing.history import record
from whytree._editing.rebuilding import rebuilt
from whytree._editing.rule_text import parse_rule
from whytree._editing.sketch import Sketch
from whytree._editing.values import code_of, threshold_of
from whytree._estimators.unwrap import estimator_of, tree_model_of, with_model
from whytree._model.conditions import branches, rule_of
from whytree._model.cut_off import CutOff, CutOffGoal
from whytree._model.given_rows import rows_given
from whytree._model.sample import Sample
from whytree._model.split import SPREAD, Split
from whytree._model.tree import Mark
from whytree._model.tree_model import TreeModel
from whytree._model.widening import widened_for
from whytree._runtime import arguments
from whytree._split_scores.searched_node import SearchedNode
from whytree._table.identity import plain
from whytree._table.names import position_of
from whytree._wording.docstrings import documented
from whytree._wording.findings import WhytreeError, notify, warn
from whytree._wording.phrases import Language, Message, Translator

LIMITS = (
    "max_depth",
    "max_leaf_nodes",
    "min_samples_split",
    "min_samples_leaf",
    "min_weight_fraction_leaf",
    "min_impurity_decrease",
    "ccp_alpha",
    "min_gain",
    "min_cases",
    "confidence",
    "pruned",
    "alpha",
    "alpha_split",
    "alpha_merge",
)


@documented
def edit(
    model: Any,
    X: Any,
    y: Any,
    sample_weight: Any = None,
    *,
    frequency: bool = False,
    groups: Any = None,
    exposure: Any = None,
) -> "Editor":
    """Open a fitted tree for editing by hand.

    Every count and estimate will be that of X and y, which need not be the training rows.

    Returns
    -------
    Editor
        Its methods make the edits.

    Examples
    --------
    >>> import whytree
    >>> X, y = {"age": [21, 34, 47, 60]}, [1, 2, 7, 9]
    >>> tree = whytree.DecisionTreeRegressor(max_depth=1).fit(X, y)
    >>> whytree.edit(tree, X, y).split(0, "age <= 50").model.predict({"age": 55}).tolist()
    [9.0]
    """
    fitted = without_intervals(tree_model_of(model))
    rows = rows_given(fitted, X, y, sample_weight, frequency, groups, exposure=exposure)[0]
    fitted = widened_for(fitted, rows.X)
    sample = fitted.training_sample(*rows).for_many_fits()
    if not fitted.has_counts_of(sample):
        fitted = replace(fitted, source=None, held_out=None, fidelity=None)
    return Editor(estimator_of(model), rebuilt(fitted, Sketch.of(fitted.tree)[0], sample), sample)


@documented
@dataclass(frozen=True, repr=False, eq=False)
class Editor:
    """A fitted tree with its rows, to be changed by hand. `edit` makes one.

    Each edit returns a new editor. Printing one shows the tree with the number of each node. Nodes
    are numbered in preorder, so an edit can change the numbers of those after it.

    Attributes
    ----------
    model : estimator
        The tree as it stands, with its cut-off, shrinkage and labels.
    history : list of dict
        Each `edit` with its `arguments` and its `words`. It is saved with the model.

    Examples
    --------
    >>> import whytree
    >>> X, y = {"age": [21, 34, 47, 60]}, [1, 2, 7, 9]
    >>> editor = whytree.edit(whytree.DecisionTreeRegressor().fit(X, y), X, y)
    >>> editor.collapse(1).collapse(2).model.get_n_leaves()
    2
    """

    _estimator: Any
    _model: TreeModel
    _sample: Sample

    @property
    def model(self) -> Any:
        """The tree as it stands, as an estimator of the class that was given."""
        return with_model(self._estimator, self._model)

    @property
    def history(self) -> list[dict[str, Any]]:
        """Each `edit` with its `arguments`, and in `words`. It is saved with the model."""
        return deepcopy(list(self._model.history))

    def candidates(self, node: int, *, lang: Language = "en") -> pd.DataFrame:
        """List each column's best split at a node, the best first.

        Returns
        -------
        DataFrame
            With the columns of `split_scores`.
        """
        searched = SearchedNode(self._model, self._sample, self._node(node))
        return candidates.ranked_candidates(searched, Translator(lang))

    def split(
        self,
        node: int,
        column: Any,
        at: Any = None,
        *,
        blanks: Any = None,
        keep_below: bool = False,
    ) -> "Editor":
        """Split a node, in place of all that was below it.

        Parameters
        ----------
        column : name, position or str
            The column; or a whole rule as whytree prints it, such as "income <= 30000".
        at : number, date, list of categories or None
            The threshold, or the categories of the first branch. By default, the best.
        blanks : {"first", "second", "spread"} or None
            Where missing values go. Only ID3 and C4.5 spread them. By default, where the learner
            would put them.
        keep_below : bool
            Whether to keep the node's two branches, and change only its question.

        Returns
        -------
        Editor
        """
        model, node = self._model, self._node(node)
        here = candidates.rows_at(model, self._sample, node)
        if not len(here.y):
            raise WhytreeError(
                "empty_node",
                "Node {node} cannot be split, as none of the rows reaches it.",
                node=node,
            )
        split, given = self._split_for(node, here, column, at, blanks)
        sides = split.route(here.matrix[:, split.column])
        if len(np.unique(sides[sides != SPREAD])) < 2:
            raise WhytreeError(
                "useless_split",
                "That split of {column!r} sends all {n:,} rows of node {node} the same way.",
                column=given["column"],
                n=len(here.y),
                node=node,
            )
        nodes = Sketch.of(model.tree)
        n_branches = split.n_branches
        old = nodes[node].split
        is_as_before = (
            old is not None
            and old.column == split.column
            and np.array_equal(old.route(here.matrix[:, old.column]), sides)
        )
        if keep_below and not (
            n_branches == len(nodes[node].children) and (n_branches == 2 or is_as_before)
        ):
            raise WhytreeError(
                "cannot_keep_below",
                "What is below node {node} can be kept only if it has two branches.",
                node=node,
            )
        if not keep_below:
            nodes[node].children = [Sketch() for _ in range(n_branches)]
        nodes[node].split, nodes[node].mark = split, Mark("split")

        def words(say: Translator, new: TreeModel) -> str:
            rule = TreeWording(new, say).condition(next(iter(branches(new.tree, node).values())))
            rule = rule if n_branches == 2 else given["column"]
            return say("Split {where} by: {rule}", where=self._where(node, say), rule=rule)

        given |= {"keep_below": True} if keep_below else {}
        return self._after(nodes[0], "split", {"node": node, **given}, words)

    def _split_for(
        self, node: int, here: Sample, column: Any, at: Any, blanks: Any
    ) -> tuple[Split, dict[str, Any]]:
        """With the arguments that give the same split again."""
        model, schema = self._model, self._model.schema
        names = {*schema.names, *(schema.keys or ())}
        if isinstance(column, str) and column not in names and at is None:
            cut = parse_rule(column, self._sample)
        elif at is not None:
            cut = Cut.of(schema, schema.position(column), at, blanks)
        else:
            name = schema[position := schema.position(column)].name
            if blanks is not None:
                raise WhytreeError(
                    "flag_needs_another",
                    "blanks goes with at. The best split has its own place for them.",
                )
            if (best := candidates.best_split(model, self._sample, node, position)) is None:
                raise WhytreeError(
                    "useless_split",
                    "Column {column!r} cannot split node {node}: it has one value there.",
                    column=name,
                    node=node,
                )
            return best, {"column": name}
        if cut.blanks == "spread" and not model.learner.spreads_blanks:
            raise WhytreeError(
                "cannot_spread_blanks",
                "Only ID3 and C4.5 spread missing values. Send them down one branch.",
            )
        if model.learner.is_constrained:
            cut = cut.in_order(schema[cut.column])
        cut = candidates.with_blanks_placed(cut, model, here)
        return cut.as_split(schema[cut.column]), cut.as_arguments(schema)

    def collapse(self, node: int) -> "Editor":
        """Make a node a leaf.

        Returns
        -------
        Editor
        """
        node, nodes = self._node(node), Sketch.of(self._model.tree)
        if nodes[node].split is None:
            notify(
                "already_a_leaf",
                "Node {node} is a leaf already. To drop it, collapse its parent.",
                node=node,
            )
            return self
        nodes[node].split, nodes[node].children, nodes[node].mark = None, [], Mark("collapsed")

        def words(say: Translator, _: TreeModel) -> str:
            return say("Collapsed {where}", where=self._where(node, say))

        return self._after(nodes[0], "collapse", {"node": node}, words)

    def grow(
        self, /, node: int | None = None, *, levels: int | None = None, **limits: Any
    ) -> "Editor":
        """Let the model's learner continue each leaf below a node.

        A leaf whose answer was set by hand is left, unless it is the node itself.

        Parameters
        ----------
        node : int or None
            The node's number, or None for the whole tree.
        levels : int or None
            The most levels by which a leaf grows, however deep it lies.
        **limits : dict
            Size limits such as `max_depth`, in place of the model's own. They count from the root.

        Returns
        -------
        Editor
        """
        model, top = self._model, 0 if node is None else self._node(node)
        offered = [each for each in LIMITS if each in model.learner.arguments]
        for name in limits:
            position_of(name, offered, Message("limit"))
        learner = model.learner.with_arguments(**limits)
        learner.check()
        if levels is not None:
            deepest = int(model.tree.layout.depth[top : top + model.tree.layout.size[top]].max())
            reach = {"max_depth": deepest + arguments.count("levels", levels)}
            learner = model.learner.with_arguments(**reach | limits)
        nodes = Sketch.of(model.tree)
        for each in nodes[top].walk():
            is_left = each.origin in model.tree.decided and each.origin != node
            each.is_open = not is_left and not model.tree.is_other[each.origin]
        grown = rebuilt(model, nodes[0], self._sample, learner, levels)
        if not (n_more := grown.tree.n_leaves - model.tree.n_leaves):
            defaults = type(self._estimator)().get_params()
            own = {name: learner.arguments[name] for name in LIMITS if name in learner.arguments}
            tight = [f"{k}={v}" for k, v in own.items() if v != defaults[k] or (v and "max" in k)]
            notify(
                "nothing_to_grow",
                "No leaf could be split. The limits: {limits:list}.",
                limits=tight or ["-"],
            )

        def words(say: Translator) -> str:
            where = self._where(top, say)
            return say("Grew {n:,} more {n:leaf/leaves} below {where}", n=n_more, where=where)

        given = {name: None if value is None else plain(value) for name, value in limits.items()}
        given |= {} if levels is None else {"levels": int(levels)}
        return self._holding(grown, record("grow", {"node": node and top, **given}, words))

    def round(self, steps: Any = None) -> "Editor":
        """Round the thresholds.

        The history tells how many rows `changed_leaf` and `changed_decision`.

        Parameters
        ----------
        steps : dict or None
            A step for some columns: a number, or "year", "month", "day", "hour", "minute" or
            "second". A date is cut after the last day of a month. With the step "auto", and by
            default for all, a threshold becomes the roundest number that moves at most 3% of the
            node's rows, and adds no more squared error than six typical rows have there.

        Returns
        -------
        Editor
        """
        model, tree, sample = self._model, self._model.tree, self._sample
        checked = None if steps is None else rounding.checked_steps(model, steps)
        changed, nodes = rounding.rounded_splits(model, sample, checked), Sketch.of(tree)
        for node, split in changed.items():
            nodes[node].split, nodes[node].mark = split, nodes[node].mark or Mark("rounded")
        new, matrix = rebuilt(model, nodes[0], sample), sample.matrix[sample.weights > 0]
        n_leaf = rounding.count_moved(model, changed, matrix)
        n_decision = n_leaf
        if model.target.is_categorical:
            n_decision = int(np.sum(new.predict_codes(matrix) != model.predict_codes(matrix)))

        def words(say: Translator) -> str:
            return say(
                "Rounded {n:,} {n:threshold/thresholds}: {leaf:,} {leaf:row/rows} changed leaf, "
                "and {decision:,} changed decision",
                n=sum(len({*own.cuts} - {*tree.split(at).cuts}) for at, own in changed.items()),
                leaf=n_leaf,
                decision=n_decision,
            )

        by_name = (
            None
            if checked is None
            else {model.schema[at].name: step for at, step in checked.items()}
        )
        counts = {"changed_leaf": n_leaf, "changed_decision": n_decision}
        return self._holding(new, record("round", {"steps": by_name}, words, **counts))

    def predict_as(self, node: int, label: Any) -> "Editor":
        """Set a leaf's prediction.

        Its class probabilities do not change, and a row that missing values spread over several
        leaves still goes by those.

        Parameters
        ----------
        label : class label or float
            The class or the number.

        Returns
        -------
        Editor
        """
        model, node = self._model, self._node(node)
        if not model.tree.is_leaf[node]:
            raise WhytreeError(
                "not_a_leaf", "Node {node} is not a leaf. Collapse it first.", node=node
            )
        target, nodes = model.target, Sketch.of(model.tree)
        answer = code_of(target, label) if target.is_categorical else threshold_of(target, label)
        nodes[node].mark = Mark("decided", float(answer))

        def words(say: Translator, new: TreeModel) -> str:
            answer = TreeWording(new, say).prediction(new.node_prediction(node))
            return say(
                "Set {where} to predict {answer}", where=self._where(node, say), answer=answer
            )

        return self._after(
            nodes[0], "predict_as", {"node": node, "label": target.decode(answer)}, words
        )

    def decide(self, positive: Any, threshold: float) -> "Editor":
        """Move the cut-off, as `whytree.decide` does.

        Parameters
        ----------
        positive : class label
            The class to flag.
        threshold : float
            The probability above which a row is flagged.

        Returns
        -------
        Editor
        """
        target = self._model.target
        target.require_classes("A cut-off")
        code, threshold = target.index_of(positive), arguments.number("threshold", threshold, 0, 1)
        new = self._model.with_cut_off(CutOff(code, threshold, CutOffGoal("threshold", threshold)))
        given = {"positive": target.decode(code), "threshold": threshold}
        entry = record("decide", given, lambda say: cut_off_sentence(new.target, say).rstrip(".。"))
        return self._holding(new, entry)

    def _node(self, node: Any) -> int:
        arguments.node_id(node, len(self._model.tree))
        return int(node)

    def _where(self, node: int, say: Translator) -> str:
        rule = TreeWording(self._model, say).rule(rule_of(self._model.tree, node))
        return say("node {node} ({rule})", node=node, rule=rule)

    def _after(
        self,
        sketch: Sketch,
        name: str,
        given: dict[str, Any],
        words: Callable[[Translator, TreeModel], str],
    ) -> "Editor":
        new = rebuilt(self._model, sketch, self._sample)
        return self._holding(new, record(name, given, lambda say: words(say, new)))

    def _holding(self, new: TreeModel, entry: dict[str, Any]) -> "Editor":
        if (cut := new.target.cut_off) and cut.aim and cut.aim.kind not in ("cost", "threshold"):
            warn(
                "cut_off_outdated",
                "The cut-off stays where it was, but after an edit it may no longer meet its "
                "{goal}. Set it again on other rows.",
                goal=cut.aim.kind,
            )
            new = new.with_cut_off(CutOff(cut.positive, cut.threshold))
        outdated: dict[str, Any] = {"pruning_steps": None, "fidelity": None}
        return replace(self, _model=replace(new, history=(*new.history, entry), **outdated))

    def __repr__(self) -> str:
        return tree_text(
            TreeWording(self._model, Translator("en"), mean_digits=6), shows_nodes=True
        )
