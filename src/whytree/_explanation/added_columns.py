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
        target, names = self.model.target, []
        for wanted in [
            "prediction",
            *["expected"] * (self.exposure is not None),
            *["prediction_label"] * bool(target.labels),
            *(f"proba_{label}" for label in target.categories * self.proba),
            *["reason"] * self.explained,
            *self.notes.names,
        ]:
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
        model, target = self.model, self.model.target
        matrix = model.encode(X)
        columns: list[Any] = [model.predict(matrix)]
        if self.exposure is not None:
            columns.append(columns[0] * self.exposure)
        if target.labels:
            columns.append([str(target.label(each)) for each in columns[0]])
        if self.proba:
            columns.extend(model.outputs(matrix).T)
        if self.explained:
            columns.append([str(reason) for reason in explain(model, X, lang=self.notes.say.lang)])
        return columns + self.notes.columns(X, matrix)
