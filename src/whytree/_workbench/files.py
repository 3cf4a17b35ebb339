"""What the workbench saves and offers for download."""

from typing import Literal

from msgspec import Struct

from whytree._editing.replaying import as_python
from whytree._estimators.model_file import save
from whytree._export.sql import export_sql
from whytree._files.writing import as_text
from whytree._model.rows import Rows
from whytree._report.report import report_page
from whytree._report.review import Review
from whytree._rules.rules import rules
from whytree._wording.findings import WhytreeError, file_error
from whytree._workbench.workbench import Edits, Stage, Workbench


class Wanted(Struct, forbid_unknown_fields=True):
    edits: Edits = []
    kind: Literal["rules", "sql", "report", "command", "python"] = "rules"
    dialect: str = "sqlite"


def saved(wanted: Wanted, workbench: Workbench) -> dict[str, str]:
    """Only to the path that the command line gave, and never to one that a request names."""
    stage, path = workbench.stages(wanted.edits)[-1], workbench.origin.save
    try:
        save(stage.editor.model, path)
    except OSError as error:
        raise WhytreeError("file_error", "Not saved. {why}", why=file_error(error)) from None
    workbench.saved = stage
    return {"message": workbench.say("Saved the edited model to {path}", path=path)}


def download(wanted: Wanted, workbench: Workbench) -> dict[str, str]:
    stage, say, session = workbench.stages(wanted.edits)[-1], workbench.say, workbench.session
    model, (X, y, design) = stage.editor.model, session.held_out or Rows(None, None)
    match wanted.kind:
        case "rules":
            table = rules(model, X, y, sample_weight=design, lang=say.lang).reset_index()
            name, text = "rules.csv", "\ufeff" + as_text(table, "csv")  # by which Excel knows UTF-8
        case "sql":
            name, text = "tree.sql", export_sql(model, dialect=wanted.dialect) + "\n"
        case "report":
            review = Review(model, session.train, session.held_out, None, say)
            name, text = "report.html", report_page(review, command=workbench.command_for(stage))
        case "command":
            name, text = "edits.sh", workbench.command_for(stage) + "\n"
        case "python":
            name, text = "edits.py", _script(workbench, stage)
    return {"name": name, "text": text}


def _script(workbench: Workbench, stage: Stage) -> str:
    origin, session = workbench.origin, workbench.session
    X, y, design = session.train
    target, names = list(y.columns) if y.ndim == 2 else y.name, design.columns
    columns, needed = [*X.columns, *names.names.values()], target if y.ndim == 2 else [target]
    given = {
        "sample_weight": names.weight or names.count or 1,
        "frequency": bool(names.count),
        "groups": names.group,
    }
    is_plain = not names.names and not session.original.is_weighted
    counted = ""
    if names.count:  # of which a part was held out
        counted = (
            f"    counts = {y.index.value_counts(sort=False).to_dict()!r}\n"
            f"    table[{names.count!r}] = [counts.get(line, 0) for line in table.index]\n"
        )
    return f"""import whytree


{as_python(session.edits_of(stage.editor), {} if is_plain else given)}

if __name__ == "__main__":
    held_out = {session.unused!r}
    table = whytree.read_table({origin.data!r}).drop(index=held_out).dropna(subset={needed!r})
{counted}\
    model = edited(whytree.load({str(origin.model_file)!r}), table[{columns!r}], table[{target!r}])
    whytree.save(model, {str(origin.save)!r})
"""
