"""The columns that `whytree predict` adds to a table."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from whytree._explanation.explain import explain
from whytree._explanation.row_notes import RowNotes
from whytree._model.model import Model
from whytree._runtime.arrays import Array
from whytree._wording.findings import notify


@dataclass(frozen=True)
class AddedColumns:
    model: Model
    proba: bool
    explained: bool
    notes: RowNotes
    exposure: Array | None = None  # of the rows, for a model of rates

    def __post_init__(self) -> None:
        if self.proba:
            self.model.target.require_classes("--proba")

    def names_beside(self, taken: Collection[str]) -> list[str]:
        answers, names = [], []
        for target, ending in zip(self.model.target.parts, endings_of(self.model), strict=True):
            answers += [
                f"prediction{ending}",
                *["expected"] * (self.exposure is not None),
                *[f"prediction{ending}_label"] * bool(target.labels),
                *(f"proba{ending}_{label}" for label in target.categories * self.proba),
            ]
        for wanted in [*answers, *["reason"] * self.explained, *self.notes.names]:
            name = wanted
            while name in taken or name in names:
                name += "_new"
            if name != wanted:
                notify(
                    "column_renamed",
                    "{old!r} is taken, so the new column is {new!r}.",
                    old=wanted,
                    new=name,
                )
            names.append(name)
        return names

    def columns(self, X: Any) -> list[Any]:
        model, matrix, columns = self.model, self.model.encode(X), list[Any]()
        for part in model.parts:
            columns.append(predicted := part.predict(matrix))
            if self.exposure is not None:
                columns.append(predicted * self.exposure)
            if part.target.labels:
                columns.append([str(part.target.label(each)) for each in predicted])
            if self.proba:
                columns.extend(part.outputs(matrix).T)
        if self.explained:
            columns.append([str(reason) for reason in explain(model, X, lang=self.notes.say.lang)])
        return columns + self.notes.columns(X, matrix)


def endings_of(model: Model) -> list[str]:
    """By target: what tells its columns from those of the others."""
    return [f"_{each.name}" * model.target.is_several for each in model.target.parts]
