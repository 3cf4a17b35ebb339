"""What the workbench saves and offers for download."""

from typing import Literal

from msgspec import Struct

from whytree._estimators.model_file import save
from whytree._export.sql import export_sql
from whytree._files.writing import as_text
from whytree._model.rows import Rows
from whytree._report.report import report_page
from whytree._report.review import Review
from whytree._rules.rules import rules
from whytree._wording.findings import WhytreeError, file_error
from whytree._workbench.origin import version_of
from whytree._workbench.replays import command_for, replay_command, replay_script
from whytree._workbench.workbench import Edits, Workbench


class Wanted(Struct, forbid_unknown_fields=True):
    edits: Edits = []
    kind: Literal["rules", "sql", "report", "command", "python"] = "rules"
    dialect: str = "sqlite"
    version: str = ""  # of the saved file, as the tab last knew it


def saved(wanted: Wanted, workbench: Workbench) -> dict[str, str]:
    """Only to the path that the command line gave, or beside it. A request names none."""
    stage, origin, say = workbench.stages(wanted.edits)[-1], workbench.origin, workbench.say
    try:
        path = origin.path_to_save(wanted.version)
        is_diverted = path != origin.save and not path.exists()
        save(stage.editor.model, path)
        version = version_of(path)
    except OSError as error:
        raise WhytreeError("file_error", "Not saved. {why}", why=file_error(error)) from None
    workbench.saved.add(stage.fingerprint)
    if path.resolve() == origin.model_file.resolve():
        workbench.in_model_file = stage
    warning = say(
        "{old} was changed by another tab or program, and is kept. This tree is in {new}.",
        old=origin.save,
        new=path,
    )
    return {
        "message": say("Saved the edited model to {path}", path=path),
        "warning": warning if is_diverted else "",
        "version": version,
    }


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
            command = ""  # once the model's file is saved over, no command makes this tree from it
            if workbench.in_model_file is workbench.first:
                command = command_for(workbench, stage, session.edits_of(stage.editor))
            name, text = "report.html", report_page(review, command=command)
        case "command":
            name, text = "edits.sh", replay_command(workbench, stage) + "\n"
        case "python":
            name, text = "edits.py", replay_script(workbench, stage)
    return {"name": name, "text": text}
