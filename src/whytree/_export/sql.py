"""The tree as one SQL query that gives the same answers as `predict`.

CART is a flat CASE with a WHEN per leaf, since SQL Server allows only ten nested levels. In ID3
and C4.5 a NULL spreads a row over leaves, so each probability is a sum of weighted leaves.
"""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np

from whytree._estimators.unwrap import tree_model_of
from whytree._export.sql_cells import cells_of
from whytree._export.sql_dialects import find_dialect
from whytree._export.sql_syntax import Dialect
from whytree._model.conditions import Condition, leaf_rules
from whytree._model.model import TreeModel
from whytree._model.target import CLASS_TIE
from whytree._runtime.arrays import Array

_GROUP = 32  # terms per bracket. SQLite and DuckDB refuse an expression over 1,000 deep.
_MAX_BYTES = 1 << 28  # ours, whatever the database would take
_CASE_NOTE = (
    "/* Quoted names keep their case. If the table was created without quotes,\n"
    "     export again with fold_names=True, or --fold-names on the command line. */"
)


def export_sql(
    model: Any,
    table: str = "data",
    dialect: str = "sqlite",
    proba: bool = False,
    fold_names: bool = False,
) -> str:
    """`SELECT *, ... AS prediction FROM table`. With `proba`, a `proba_<class>` column per class.

    `dialect` is sqlite, duckdb, postgres, mysql, tsql, spark, hive, bigquery or snowflake.
    Dots in `table` separate its schema from its name. `fold_names` is for a table that was created
    with unquoted names, which PostgreSQL keeps in lower case and Snowflake in upper case.
    """
    fitted = tree_model_of(model)
    if proba:
        fitted.target.require_classes("proba")
    sql = find_dialect(dialect)
    stored = sql.folded if fold_names else str
    used = {at: fitted.schema[at].name for at in np.flatnonzero(fitted.is_used).tolist()}
    parts = [sql.identifier(stored(part)) for part in table.split(".")]
    cells = {at: sql.column(parts[-1], stored(name)) for at, name in used.items()}
    if len(set(cells.values())) < len(cells):
        raise ValueError("With fold_names, two of the tree's columns would have the same name.")

    writer = _Writer(fitted, sql, cells)
    columns = ["*", f"{writer.prediction()} AS prediction"]
    names = sql.new_names([f"proba_{label}" for label in fitted.target.categories if proba])
    columns += [f"{writer.probability(k)} AS {sql.identifier(n)}" for k, n in enumerate(names)]
    if any(sql.folded(name) != stored(name) for name in [*table.split("."), *used.values()]):
        columns[0] = f"{_CASE_NOTE}\n  *"
    query = "SELECT\n  " + ",\n  ".join(columns) + f"\nFROM {'.'.join(parts)}"
    writer.check_limits(len(query.encode()), 0)
    return query


class _Writer:
    def __init__(self, model: TreeModel, sql: Dialect, cells: dict[int, str]) -> None:
        self.model, self.sql = model, sql
        self.cells = {at: cells_of(model.schema[at], cell, sql) for at, cell in cells.items()}
        self.number = cache(sql.number)
        self.n_bytes = 0
        # A row that `predict` would refuse gets NULL, and never the class of some branch.
        self.refusals = "".join(
            f"\n    WHEN {each.unreadable} THEN NULL"
            for each in self.cells.values()
            if each.unreadable
        )

        part = cache(self._part)
        self.leaves: dict[int, str] = {}  # each leaf's test, or its share of the row
        self.n_terms = 0
        for leaf, rule in leaf_rules(model.tree):
            parts = [part(condition) for condition in rule]
            self.leaves[leaf] = _joined(parts, " * " if model.tree.spreads_blanks else " AND ")
            self.n_terms += sum(part.count(",") + 5 for part in parts)
            self._spend(self.leaves[leaf])

    def prediction(self) -> str:
        model = self.model
        if not model.target.is_classes:
            return self._case(lambda leaf: self.number(float(model.tree.value[leaf, 0])))
        labels = [self.sql.literal(label) for label in model.target.literals]
        if not model.tree.spreads_blanks:
            return self._case(lambda leaf: labels[model.node_classes[leaf]])

        cut = model.target.cut_off
        choice = self._likeliest(
            {k: each for k, each in enumerate(labels) if not cut or k != cut.positive}
        )
        if cut:
            share, bar = self._sum(model.tree.value[:, cut.positive]), cut.threshold + CLASS_TIE
            is_above = f"{share} > {self.number(bar)}"
            choice = f"CASE WHEN {is_above} THEN {labels[cut.positive]} ELSE {choice} END"
        return self._unless_refused(choice)

    def _likeliest(self, labels: dict[int, str]) -> str:
        """The label of whichever of these classes has the largest sum over the leaves."""
        value, first, last = self.model.tree.value, min(labels), max(labels)
        if first == last:
            return labels[first]
        if len(labels) == 2:
            lead = self._sum(value[:, last] - value[:, first])
            tie = self.number((last - first) * CLASS_TIE)
            return f"CASE WHEN {lead} > {tie} THEN {labels[last]} ELSE {labels[first]} END"
        scores = {k: f"{self._sum(value[:, k])} - {self.number(k * CLASS_TIE)}" for k in labels}
        self._spend(*scores.values())
        self.check_limits(0, self.n_terms * 2 * np.count_nonzero(value) / len(value))
        whens = "".join(f"\n  WHEN {score} THEN {labels[k]}" for k, score in scores.items())
        greatest = _joined(list(scores.values()), ", ", self.sql.greatest, bracket=True)
        return f"CASE {greatest}{whens}\n  END"

    def probability(self, index: int) -> str:
        shares = self.model.tree.value[:, index]
        if self.model.tree.spreads_blanks:
            return self._unless_refused(self._sum(shares))
        return self._case(lambda leaf: self.number(float(shares[leaf])))

    def check_limits(self, n_bytes: int, n_terms: float) -> None:
        if n_bytes > (limit := min(self.sql.max_bytes, _MAX_BYTES)):
            problem = f"is longer than {limit:,.0f} bytes"
        elif n_terms > self.sql.max_terms:
            problem = f"has more than {self.sql.max_terms:,} terms in one expression"
        else:
            return
        raise ValueError(
            f"The query for these {self.model.tree.n_leaves:,} leaves {problem}, the limit for "
            f"{self.sql.name}. Make the tree smaller (max_depth, ccp_alpha, or TunedTreeCV with "
            "max_leaves), or use export_python."
        )

    def _spend(self, *texts: str) -> None:
        """Refuse as soon as the limit is passed, and not after writing the whole query."""
        self.n_bytes += sum(map(len, texts))
        self.check_limits(self.n_bytes // 2, self.n_terms)  # the first copy is only a draft

    def _case(self, outcome: Callable[[int], str]) -> str:
        *tested, (last, _) = self.leaves.items()
        whens = "".join(f"\n    WHEN {test} THEN {outcome(leaf)}" for leaf, test in tested)
        self._spend(whens)
        if not tested:
            return outcome(last)
        return f"CASE{self.refusals}{whens}\n    ELSE {outcome(last)}\n  END"

    def _sum(self, by_node: Array) -> str:
        terms = [
            f"{self.number(float(by_node[leaf]))} * {share}"
            for leaf, share in self.leaves.items()
            if by_node[leaf]
        ]
        self._spend(*terms)
        return _joined(terms or [self.number(0.0)], "\n    + ", bracket=True)

    def _part(self, condition: Condition) -> str:
        cells = self.cells[condition.column]
        return cells.share(condition) if self.model.tree.spreads_blanks else cells.test(condition)

    def _unless_refused(self, value: str) -> str:
        return f"CASE{self.refusals}\n    ELSE {value}\n  END" if self.refusals else value


def _joined(terms: Sequence[str], operator: str, function: str = "", bracket: bool = False) -> str:
    """Join terms in nested groups, so that the depth grows only with their logarithm."""
    while len(terms) > _GROUP:
        groups = [terms[at : at + _GROUP] for at in range(0, len(terms), _GROUP)]
        terms = [f"{function}({operator.join(g)})" if len(g) > 1 else g[0] for g in groups]
    return f"{function}({operator.join(terms)})" if bracket else operator.join(terms)
