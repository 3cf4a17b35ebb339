"""Several answers in words, each under its target's name."""

from functools import cached_property
from typing import Any, NoReturn

from whytree._model.targets.target import one_target_only
from whytree._model.targets.words import Words, WriteNumber
from whytree._wording.formats import printable


class SeveralWords(Words):
    @cached_property
    def _parts(self) -> dict[str, Words]:
        return {printable(part.target.name): part.words(self.say) for part in self.model.parts}

    def task(self) -> str:
        return "\n".join(each.task() for each in self._parts.values())

    def answer(self, value: Any, write: WriteNumber) -> str:
        pairs = zip(self._parts.items(), value, strict=True)
        texts = (f"{name} = {words.answer(own, write)}" for (name, words), own in pairs)
        return self.say("; ").join(texts)

    def leaf(self, node: int, answer: str, evidence: str, weights: str | None) -> str:
        return f"{answer} ({evidence})"

    def beside_rows(self, node: int, rated: int | None, write: WriteNumber) -> str:
        comma, found = self.say(", {text}", text=""), ""
        for name, words in self._parts.items():
            if text := words.beside_rows(node, None, write).removeprefix(comma):
                found += f"{self.say('; ')}{name}: {text}"
        return found

    def card(self, node: int, rows: str, is_leaf: bool, rated: int | None) -> list[str]:
        lines = [rows]
        for name, words in self._parts.items():
            model = words.model
            positive = model.positive_class()
            if positive is None and model.target.categories:
                positive = int(model.node_answers[node])
            lines.append(f"{name}: {words.card(node, rows, False, positive)[-1]}")
        return lines

    def _only_of_a_part(self, *given: Any, **named: Any) -> NoReturn:
        raise one_target_only()

    level_name = level_heading = level_of = plain_score = ensemble_reason = _only_of_a_part
    baseline_note = against_baseline = gains_heading = _only_of_a_part
