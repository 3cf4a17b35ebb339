"""What stands around each of a query's answers: the values that it names, and its checks."""

from whytree._export.sql_syntax import Dialect

_READING = (
    "/* Marks such as NA mean a missing value. Other text that cannot be read gets no answer. */"
)


class Scope:
    def __init__(self, sql: Dialect) -> None:
        self.sql = sql
        self.values: dict[str, str] = {}
        self.checks: list[str] = []

    def named(self, name: str, value: str) -> str:
        """A name for the value or, where the dialect cannot give it one, the value itself."""
        if not self.sql.scope:
            return value
        # SQLite gives a subquery's column another name than true or false.
        name = self.sql.new_names(["true", "false", *self.values, name])[-1]
        self.values[name] = value
        return self.sql.reference.format(self.sql.identifier(name))

    def reject(self, test: str, message: str) -> None:
        """For a row that must never get the answer of some branch."""
        self.checks.append(f"\n    WHEN {test}\n    THEN {message}")

    def around(self, answer: str) -> str:
        is_sound = "1 = 1"
        if self.checks:
            problem = f"CASE {_READING}{''.join(self.checks)}\n  END"
            is_sound = f"{self.sql.raised.format(problem)} IS NULL"
        if self.values:
            define, quoted = self.sql.definition.format, self.sql.identifier
            named = (f"\n    {define(quoted(name), value)}" for name, value in self.values.items())
            return self.sql.scope.format(answer, ",".join(named), is_sound)
        return f"CASE WHEN {is_sound} THEN {answer} END" if self.checks else answer
