"""What the SQL of one tree and of many has in common: cells, their scope, and limits on size."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cache

from whytree._export.file_text import columns_in_use
from whytree._export.sql_cells import cells_of
from whytree._export.sql_scope import Scope
from whytree._export.sql_syntax import Dialect
from whytree._model.model import Model
from whytree._table.identity import Plain
from whytree._wording.findings import WhytreeError
from whytree._wording.phrases import Message

_MAX_BYTES = 1 << 28  # ours, whatever the database would take


class Writer(ABC):
    def __init__(self, model: Model, sql: Dialect, cells: dict[int, str]) -> None:
        self.sql, self.scope = sql, Scope(sql)
        self.cells = {
            at: cells_of(column, cells[at], self.scope)
            for at, column in columns_in_use(model).items()
        }
        self.number = cache(sql.number)
        self.n_bytes = 0

    @abstractmethod
    def output(self) -> str: ...

    def exp(self, number: str) -> str:
        return f"EXP({number})"

    @abstractmethod
    def chosen_class(self, labels: list[Plain]) -> str: ...

    @abstractmethod
    def probability(self, index: int) -> str: ...

    @abstractmethod
    def too_large(self, problem: Message, share_that_fits: float) -> WhytreeError:
        """The refusal of a query that has a `problem` with one of the dialect's limits."""

    def check_limits(self, n_bytes: float, n_terms: float = 0) -> None:
        """Of the whole query, and of its largest expression. The limit passed by more is named."""
        most_bytes, most_terms = min(self.sql.max_bytes, _MAX_BYTES), self.sql.max_terms
        if (excess := max(n_bytes / most_bytes, n_terms / most_terms)) <= 1:
            return
        if excess == n_bytes / most_bytes:
            problem = Message("is longer than {limit:,.0f} bytes", limit=most_bytes)
        else:
            problem = Message("has more than {limit:,} terms in one expression", limit=most_terms)
        raise self.too_large(problem, 1 / excess)

    def spend(self, *texts: str) -> None:
        """Refuse as soon as the limit is passed, and not after writing the whole query."""
        self.n_bytes += sum(map(len, texts))
        self.check_limits(self.n_bytes // 2)  # the first copy is only a draft

    def of_greatest(self, scores: dict[int, str], answer: Callable[[int], str]) -> str:
        self.spend(*scores.values())
        return self.sql.of_greatest([(score, answer(key)) for key, score in scores.items()])
