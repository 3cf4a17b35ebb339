"""The tree as one SQL query that gives the same answers as `predict`.

CART is a flat CASE with a WHEN per leaf, since SQL Server allows only ten nested levels. In ID3
and C4.5 a NULL spreads a row over leaves, so each probability is a sum of weighted leaves.
"""

import sys
from collections.abc import Callable, Sequence
from functools import cache
from math import inf
from typing import Any

import numpy as np

from whytree._engine.jit import Array
from whytree._estimators.base import unwrap
from whytree._export.sql_dialects import Dialect, find_dialect
from whytree._table.schema import Column
from whytree._tree.conditions import Choice, Condition, Interval, leaf_rules
from whytree._tree.model import Model
from whytree._tree.tree import CLASS_TIE

_GROUP = 32  # terms per bracket. SQLite and DuckDB refuse an expression over 1,000 deep.
_MAX_BYTES = 1 << 28  # ours, whatever the database would take


def export_sql(
    model: Any, table: str = "data", dialect: str = "sqlite", proba: bool = False
) -> str:
    """`SELECT *, ... AS prediction FROM table`. With `proba`, a `proba_<class>` column per class.

    `dialect` is sqlite, duckdb, postgres, mysql, tsql, spark, hive, bigquery or snowflake.
    Dots in `table` separate its schema from its name. Blanks must be NULL.
    """
    fitted = unwrap(model)._model
    if proba and fitted.classes is None:
        raise ValueError("proba needs a classifier, but this model predicts a number.")
    sql = find_dialect(dialect)
    parts = [sql.identifier(part) for part in table.split(".")]
    writer = _Writer(fitted, sql, parts[-1])
    columns = ["*", f"{writer.prediction()} AS prediction"]
    for index, label in enumerate(fitted.target.categories if proba else ()):
        columns.append(f"{writer.probability(index)} AS {sql.identifier(f'proba_{label}')}")
    query = "SELECT\n  " + ",\n  ".join(columns) + f"\nFROM {'.'.join(parts)}"
    writer.check_limits(len(query.encode()), 0)
    return query


class _Writer:
    def __init__(self, model: Model, sql: Dialect, table: str) -> None:
        self.model, self.sql = model, sql
        self.cell = cache(lambda index: sql.column(table, model.schema[index].name))
        self.number, self.literal = cache(sql.number), cache(sql.literal)
        self.threshold = cache(lambda index, number: sql.threshold(model.schema[index], number))
        self.n_bytes = 0

        part = cache(self._share if model.tree.spreads_blanks else self._test)
        self.leaves: dict[int, str] = {}  # each leaf's test, or its share of the row
        self.n_terms = 0
        for leaf, rule in leaf_rules(model.tree):
            parts = [part(condition) for condition in rule]
            self.leaves[leaf] = _joined(parts, " * " if model.tree.spreads_blanks else " AND ")
            self.n_terms += sum(len(c.codes) + 2 if isinstance(c, Choice) else 5 for c in rule)
            self._spend(self.leaves[leaf])

    def prediction(self) -> str:
        model = self.model
        if model.classes is None:
            return self._case(lambda leaf: self.number(float(model.tree.value[leaf, 0])))
        labels = [self.sql.literal(label) for label in model.classes.tolist()]
        if not model.tree.spreads_blanks:
            return self._case(lambda leaf: labels[model.node_classes[leaf]])

        value = model.tree.value
        if len(labels) == 2:
            lead = self._sum(value[:, 1] - value[:, 0])
            tie = self.number(CLASS_TIE)
            return f"CASE WHEN {lead} > {tie} THEN {labels[1]} ELSE {labels[0]} END"
        scores = [
            f"{self._sum(value[:, k])} - {self.number(k * CLASS_TIE)}" for k in range(len(labels))
        ]
        self._spend(*scores)
        self.check_limits(0, self.n_terms * 2 * np.count_nonzero(value) / len(value))
        whens = "".join(
            f"\n  WHEN {s} THEN {label}" for s, label in zip(scores, labels, strict=True)
        )
        return f"CASE {_joined(scores, ', ', self.sql.greatest, bracket=True)}{whens}\n  END"

    def probability(self, index: int) -> str:
        shares = self.model.tree.value[:, index]
        if self.model.tree.spreads_blanks:
            return self._sum(shares)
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
        return f"CASE{whens}\n    ELSE {outcome(last)}\n  END" if tested else outcome(last)

    def _sum(self, by_node: Array) -> str:
        terms = [
            f"{self.number(float(by_node[leaf]))} * {share}"
            for leaf, share in self.leaves.items()
            if by_node[leaf]
        ]
        self._spend(*terms)
        return _joined(terms or [self.number(0.0)], "\n    + ", bracket=True)

    def _test(self, condition: Condition) -> str:
        is_null = f"{self.cell(condition.column)} IS NULL"
        if condition.admits_none:
            return is_null if condition.blank else "1 = 0"
        known = self._known(condition)
        return f"({known} OR {is_null})" if condition.blank else known

    def _share(self, condition: Condition) -> str:
        return (
            f"CASE WHEN {self.cell(condition.column)} IS NULL THEN {self.number(condition.blank)} "
            f"WHEN {self._known(condition)} THEN 1 ELSE 0 END"
        )

    def _known(self, condition: Condition) -> str:
        """The test for a value that is not NULL. It is never true of NULL."""
        column, cell = self.model.schema[condition.column], self.cell(condition.column)
        if condition.admits_all:
            return f"{cell} IS NOT NULL"
        if isinstance(condition, Interval):
            cell = self.sql.ordered(column, cell)
            bounds = [(">", condition.low), ("<=", condition.high)]
            return " AND ".join(
                self._comparison(condition.column, cell, sign, bound)
                for sign, bound in bounds
                if bound is not None and bound < inf
            )
        values = [column.categories[code] for code in sorted(condition.codes)]
        if _holds_text(column):
            cell = self.sql.exact_text.format(cell)
            literals = [self.literal(str(value)) for value in values]
        else:
            literals = [self.sql.literal(value) for value in values]
        if len(values) == 1:
            return f"{cell} {'<>' if condition.negated else '='} {literals[0]}"
        return f"{cell} {'NOT IN' if condition.negated else 'IN'} ({', '.join(literals)})"

    def _comparison(self, index: int, cell: str, sign: str, bound: float) -> str:
        if bound == -inf:  # for which SQL has no literal
            sign, bound = ">=" if sign == ">" else "<", -sys.float_info.max
        return f"{cell} {sign} {self.threshold(index, bound)}"


def _holds_text(column: Column) -> bool:
    return any(isinstance(column.categories[end], str) for end in (0, -1))


def _joined(terms: Sequence[str], operator: str, function: str = "", bracket: bool = False) -> str:
    """Join terms in nested groups, so that the depth grows only with their logarithm."""
    while len(terms) > _GROUP:
        groups = [terms[at : at + _GROUP] for at in range(0, len(terms), _GROUP)]
        terms = [f"{function}({operator.join(g)})" if len(g) > 1 else g[0] for g in groups]
    return f"{function}({operator.join(terms)})" if bracket else operator.join(terms)
