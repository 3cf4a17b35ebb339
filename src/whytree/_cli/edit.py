"""`whytree edit`"""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, ClassVar

from typer import Option

from whytree._cli.flags import (
    AsJson,
    Data,
    Labels,
    Lang,
    ModelFile,
    PageFlags,
    PictureFile,
    ReadFlags,
    ReportFile,
    TargetOfData,
    TestFile,
    first_given,
)


def _edits(metavar: str, purpose: str) -> Any:
    return Option(metavar=metavar, help=purpose)


@dataclass
class EditFlags:
    sections: ClassVar = {"split": "Edits"}

    split: Annotated[
        list[str] | None, _edits("NODE:RULE", "Split a node anew; by a column alone, at its best.")
    ] = None
    move: Annotated[
        list[str] | None, _edits("NODE:RULE", "Change a node's question, and keep its branches.")
    ] = None
    collapse: Annotated[list[str] | None, _edits("NODE", "Make a node a leaf.")] = None
    grow: Annotated[
        list[str] | None, _edits("NODE[:LIMITS]", "Continue its leaves, as in all:max_depth=5.")
    ] = None
    round: Annotated[list[str] | None, _edits("auto|COL=STEP,...", "Round the thresholds.")] = None
    predict_as: Annotated[list[str] | None, _edits("NODE:CLASS", "Set a leaf's answer.")] = None
    positive: Annotated[str | None, _edits("CLASS", "The class that --threshold flags.")] = None
    threshold: Annotated[float | None, _edits("SHARE", "Move the cut-off to here.")] = None


def edit(
    model_file: ModelFile,
    data: Data,
    *,
    edits: EditFlags,
    save: Annotated[Path | None, Option(metavar="MODEL", help="Save the edited model.")] = None,
    picture: PictureFile = None,
    report: ReportFile = None,
    test: TestFile = None,
    test_size: Annotated[
        float | None,
        Option(metavar="SHARE", help="The share of rows to hold out.  [default: as in `fit`]"),
    ] = None,
    seed: Annotated[
        int | None, Option(min=0, metavar="N", help="Picks those rows.  [default: as in `fit`]")
    ] = None,
    target: TargetOfData = None,
    labels: Labels = None,
    as_json: AsJson = False,
    lang: Lang = "en",
    page: PageFlags,
    reading: ReadFlags,
) -> None:
    """Edit a tree by hand, and see what that costs. With no edit, open the workbench.

    Edits are made in the order given, and each takes the nodes as they are numbered by then.
    `whytree show MODEL --nodes` has the numbers.
    """
    import whytree
    from whytree._cli import edit_results
    from whytree._cli.edit_order import edits_in_order
    from whytree._cli.inputs import check_outputs, open_model, open_table
    from whytree._cli.terminal import Terminal, command_line
    from whytree._editing.replaying import applied
    from whytree._workflow.editing import Desk
    from whytree._workflow.model_rows import rows_for

    if test is not None and test_size:
        raise ValueError("Pass --test or --test-size, not both.")
    check_outputs([save, picture, report], [data, test, labels])
    check_outputs([picture, report], [model_file])  # which --save may replace
    with Terminal(lang) as terminal:
        model = open_model(model_file, labels)
        wanted = edits_in_order(edits, model)
        if not wanted and (
            flag := first_given({"picture": picture, "report": report, "json": as_json})
        ):
            raise ValueError(f"{flag} goes with an edit. With none, the workbench opens.")
        with terminal.working(terminal.say("Reading")):
            rows = rows_for(model, open_table(data, reading, as_written=True), target)
            test_file = test and open_table(test, reading.for_other_file(), as_written=True)
            desk = Desk.of(model, rows, test_file or test_size, seed)
        if not wanted:
            from whytree._cli.workbench import open_workbench

            open_workbench(desk, model_file, data, test is not None, save, page, terminal)
            return
        editor = desk.start
        for each in wanted:
            editor = applied(editor, each)
        if picture is not None:
            whytree.draw(editor.model, picture, lang=lang)
        if report is not None:
            from whytree._report.case import Case
            from whytree._report.report import write_report

            X_test, y_test = desk.held_out or (None, None)
            with terminal.working(terminal.say("Writing the report")):
                case = Case(editor.model, *desk.train, X_test, y_test, None, terminal.say)
                write_report(case, report, terminal.notices, command_line())
        if save is not None:
            whytree.save(editor.model, save)
        edit_results.give(desk, editor, save, as_json, terminal)
