"""A model as one SQL query that gives the same answers as `predict`."""

from collections.abc import Callable
from functools import partial
from typing import Any, cast

import numpy as np

from whytree._estimators.pipelines import exported_model
from whytree._estimators.unwrap import is_binner
from whytree._explanation.added_columns import endings_of
from whytree._explanation.row_notes import RowNotes
from whytree._export.sql_bins import bin_columns
from whytree._export.sql_dialects import find_dialect
from whytree._export.sql_notes import note_columns
from whytree._export.sql_syntax import Dialect
from whytree._export.sql_tree import TreeWriter
from whytree._model.model import Model
from whytree._model.tree_model import TreeModel
from whytree._wording.docstrings import documented
from whytree._wording.findings import WhytreeError
from whytree._wording.phrases import Language, Translator

_CASE_NOTE = (
    "/* Quoted names keep their case. If the table was created without quotes,\n"
    "     export again with fold_names=True, or --fold-names on the command line. */"
)


@documented
def export_sql(
    model: Any,
    table: str = "data",
    dialect: str = "sqlite",
    proba: bool = False,
    fold_names: bool = False,
    *,
    leaf: bool = False,
    reasons: int = 0,
    unfamiliar: bool = False,
    horizons: Any = None,
    lang: Language = "en",
) -> str:
    """Export a model as an SQL query, with the same answers as `predict`.

    Parameters
    ----------
    table : str
        The table to read. Dots separate its schema from its name. It must not already have a column
        with the name of one that is added.
    dialect : str
        "sqlite", "duckdb", "postgres", "mysql", "tsql", "spark", "hive", "bigquery" or "snowflake".
    proba : bool
        Whether to add a `proba_<class>` column for each class, in the order of `classes_`. In a
        name that the database would refuse or confuse, a forbidden mark becomes `_`, and a clash
        gets a number.
    fold_names : bool
        Pass True if the table was created with unquoted names, which PostgreSQL keeps in lower case
        and Snowflake in upper case.

    Returns
    -------
    str
        `SELECT *, ... AS prediction FROM table`, with the other columns that `whytree predict`
        adds. Several targets have a `prediction_<target>` each. A `TreeBinner` gives a
        `<column>_woe` or a `<column>_bin` for each column.

    Examples
    --------
    >>> import whytree
    >>> tree = whytree.DecisionTreeClassifier().fit({"x": [1, 9]}, ["ok", "ill"])
    >>> whytree.export_sql(tree, table="visits", dialect="postgres").splitlines()[-1]
    'FROM "visits"'
    """
    sql = find_dialect(dialect)
    if is_binner(model):
        binning = model._fitted()
        source = _Source(sql, table, dict(enumerate(binning.schema.names)), fold_names)
        names = sql.new_names([f"{name}_{model.output}" for name in binning.schema.names])
        values = bin_columns(binning, model.output, sql, source.cells)
        return source.query(values, list(map(sql.identifier, names)))
    fitted = exported_model(model)
    if proba:
        fitted.target.require_classes("proba")
    used = {at: fitted.schema[at].name for at in np.flatnonzero(fitted.is_used).tolist()}
    source = _Source(sql, table, used, fold_names)
    notes = RowNotes(fitted, leaf, reasons, unfamiliar, Translator(lang), horizons).for_code()
    writers = [_writer(part, sql, source.cells, proba) for part in fitted.parts]
    names, answers = [], list[tuple[Any, Callable[[], str]]]()
    for writer, ending in zip(writers, endings_of(fitted), strict=True):
        target = writer.model.target
        names += [f"prediction{ending}"]
        answers += [(writer, partial(target.expression, writer))]
        for code, label in enumerate(target.categories * proba):
            names += [f"proba{ending}_{label}"]
            answers += [(writer, partial(writer.probability, code))]
    names = [e if e == "prediction" else sql.identifier(e) for e in sql.new_names(names)]
    names += notes.names
    if len(used) + len(names) > sql.max_columns:
        raise WhytreeError(
            "export_too_large",
            "The query would give more than {limit:,} columns, the limit for {dialect}. Leave out "
            "proba, or use export_python.",
            limit=sql.max_columns,
            dialect=sql.name,
        )
    values = [writer.scope.around(write()) for writer, write in answers]
    values += map(writers[0].scope.around, note_columns(notes, writers[0]))
    query = source.query(values, names)
    writers[0].check_limits(len(query.encode()), max(map(sql.count_terms, values)))
    return query


class _Source:
    """The table that a query reads, and the columns of it that are `used`."""

    def __init__(self, sql: Dialect, table: str, used: dict[int, str], fold_names: bool) -> None:
        stored = sql.folded if fold_names else str
        self.parts = [sql.identifier(stored(part)) for part in table.split(".")]
        self.cells = {at: sql.column(self.parts[-1], stored(name)) for at, name in used.items()}
        if len(set(self.cells.values())) < len(used):
            raise WhytreeError(
                "cannot_export_name",
                "With fold_names, two of the tree's columns would have the same name.",
            )
        names = *table.split("."), *used.values()
        self.has_case = any(sql.folded(name) != stored(name) for name in names)

    def query(self, values: list[str], names: list[str]) -> str:
        added = (f"{value} AS {name}" for value, name in zip(values, names, strict=True))
        columns = [f"{_CASE_NOTE}\n  *" if self.has_case else "*", *added]
        return "SELECT\n  " + ",\n  ".join(columns) + f"\nFROM {'.'.join(self.parts)}"


def _writer(model: Model, sql: Dialect, cells: dict[int, str], proba: bool) -> Any:
    if isinstance(model, TreeModel):
        return TreeWriter(model, sql, cells)
    from whytree._export.sql_ensemble import EnsembleWriter  # which one tree never loads
    from whytree._export.sql_rules import RuleWriter

    writer = RuleWriter if model.learner.is_rule_set else EnsembleWriter
    return writer(cast(Any, model), sql, cells, proba)
