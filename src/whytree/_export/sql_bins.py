"""Each column's WOE, or its bin, as an SQL expression."""

from whytree._export.file_text import columns_in_use
from whytree._export.sql_cells import cells_of
from whytree._export.sql_scope import Scope
from whytree._export.sql_syntax import Dialect
from whytree._model.bins import NO_BIN, Binning


def bin_columns(binning: Binning, output: str, sql: Dialect, cells: dict[int, str]) -> list[str]:
    found, used = [], columns_in_use(binning)
    number = sql.number if output == "woe" else str
    for at, (bins, outputs) in enumerate(
        zip(binning.columns, binning.outputs(output), strict=True)
    ):
        answers, scope = list(map(number, outputs.tolist())), Scope(sql)
        own = cells_of(used.get(at, binning.schema[at]), cells[at], scope)
        whens = (
            f"\n    WHEN {own.test(condition)} THEN {answers[to]}"
            for to, condition in bins.conditions(at, binning.schema[at])
        )
        of_blanks = answers[len(bins) - 1 if bins.has_blanks else NO_BIN]
        found.append(scope.around(f"CASE{''.join(whens)}\n    ELSE {of_blanks}\n  END"))
    return found
