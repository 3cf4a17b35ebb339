"""A rule set in SQL, with a WHEN for each rule."""

from collections.abc import Iterator
from functools import cached_property

from whytree._description.rule_list import rule_texts
from whytree._export.sql_ensemble import EnsembleWriter
from whytree._export.sql_syntax import joined
from whytree._model.rule_set import RuleSet
from whytree._table.identity import Plain
from whytree._wording.phrases import Translator


class RuleWriter(EnsembleWriter):
    model: RuleSet

    @cached_property
    def tests(self) -> list[str]:
        return [joined(list(map(self.test, rule)), " AND ") for rule in self.model.rules]

    def chosen_class(self, labels: list[Plain]) -> str:
        model, literal = self.model, self.sql.literal
        answers = [literal(labels[model.positive])] * len(self.tests)
        return _case(self.tests, answers, literal(labels[model.unflagged]))

    def fired(self, n_reasons: int, say: Translator) -> Iterator[str]:
        """As `fired_columns`."""
        sql, tests = self.sql, self.tests
        numbers = [f"CASE WHEN {e} THEN '; {n}' ELSE '' END" for n, e in enumerate(tests, 1)]
        yield sql.text_from.format(
            sql.concatenated([sql.as_text.format("''"), "''", *numbers], "\n    "), 3
        )
        ones = [f"CASE WHEN {test} THEN 1 ELSE 0 END" for test in tests]
        texts = list(map(sql.literal, rule_texts(self.model, say)))
        for place in range(n_reasons):
            counts = [f"{joined(ones[:n], ' + ')} = {place + 1}" for n in range(1, len(ones) + 1)]
            self.spend(*counts)
            yield _case(counts[place:], texts[place:], "''")


def _case(tests: list[str], answers: list[str], otherwise: str) -> str:
    whens = "".join(
        f"\n    WHEN {test} THEN {then}" for test, then in zip(tests, answers, strict=True)
    )
    return f"CASE{whens}\n    ELSE {otherwise}\n  END" if whens else otherwise
