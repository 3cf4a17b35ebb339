"""What the SQL of one tree and of many has in common: cells, refusals, and the limits on size."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import cache

from whytree._export.sql_cells import cells_of
from whytree._export.sql_syntax import Dialect
from whytree._model.model import Model

_GROUP = 32  # terms per bracket. SQLite and DuckDB refuse an expression over 1,000 deep.
_MAX_BYTES = 1 << 28  # ours, whatever the database would take


class Writer(ABC):
    def __init__(self, model: Model, sql: Dialect, cells: dict[int, str]) -> None:
        self.sql = sql
        self.cells = {at: cells_of(model.schema[at], cell, sql) for at, cell in cells.items()}
        self.number = cache(sql.number)
        self.n_bytes = self.n_terms = 0
        # A row that `predict` would refuse gets NULL, and never the class of some branch.
        self.refusals = "".join(
            f"\n    WHEN {each.unreadable} THEN NULL"
            for each in self.cells.values()
            if each.unreadable
        )

    @abstractmethod
    def prediction(self) -> str: ...

    @abstractmethod
    def probability(self, index: int) -> str: ...

    @abstractmethod
    def too_large(self, problem: str, share_that_fits: float) -> str:
        """The refusal of a query that has a `problem` with one of the dialect's limits."""

    def check_limits(self, n_bytes: float, n_terms: float) -> None:
        limit, name = min(self.sql.max_bytes, _MAX_BYTES), self.sql.name
        if n_bytes > limit:
            problem = f"is longer than {limit:,.0f} bytes, the limit for {name}"
            raise ValueError(self.too_large(problem, limit / n_bytes))
        if n_terms > (most := self.sql.max_terms):
            problem = f"has more than {most:,} terms in one expression, the limit for {name}"
            raise ValueError(self.too_large(problem, most / n_terms))

    def spend(self, *texts: str) -> None:
        """Refuse as soon as the limit is passed, and not after writing the whole query."""
        self.n_bytes += sum(map(len, texts))
        self.check_limits(self.n_bytes // 2, self.n_terms)  # the first copy is only a draft

    def of_greatest(self, scores: dict[int, str], outcome: Callable[[int], str]) -> str:
        self.spend(*scores.values())
        whens = "".join(f"\n  WHEN {score} THEN {outcome(key)}" for key, score in scores.items())
        greatest = joined(list(scores.values()), ", ", self.sql.greatest, bracket=True)
        return f"CASE {greatest}{whens}\n  END"

    def unless_refused(self, value: str) -> str:
        return f"CASE{self.refusals}\n    ELSE {value}\n  END" if self.refusals else value


def joined(terms: Sequence[str], operator: str, function: str = "", bracket: bool = False) -> str:
    """Join terms in nested groups, so that the depth grows only with their logarithm."""
    while len(terms) > _GROUP:
        groups = [terms[at : at + _GROUP] for at in range(0, len(terms), _GROUP)]
        terms = [f"{function}({operator.join(g)})" if len(g) > 1 else g[0] for g in groups]
    return f"{function}({operator.join(terms)})" if bracket else operator.join(terms)
