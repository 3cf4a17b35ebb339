"""`whytree edit`"""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from whytree._cli.flags import AsJson, Data, ModelFile, PageFlags, TargetOfData
from whytree._fit.flags import Flag, first_given
from whytree._fit.settings import (
    Labels,
    Lang,
    PictureFile,
    ReadSettings,
    ReportFile,
    TestFile,
    TimedSampleSettings,
)
from whytree._wording.findings import WhytreeError


@dataclass
class EditFlags:
    split: Annotated[
        list[str] | None,
        Flag("Split a node by a rule, or by a column's best split.", "NODE:RULE", section="Edits"),
    ] = None
    move: Annotated[
        list[str] | None, Flag("Change a node's question, and keep its branches.", "NODE:RULE")
    ] = None
    collapse: Annotated[list[str] | None, Flag("Make a node a leaf.", "NODE")] = None
    grow: Annotated[
        list[str] | None, Flag("Grow the leaves below a node, as in 2:levels=1.", "NODE[:LIMITS]")
    ] = None
    round: Annotated[list[str] | None, Flag("Round the thresholds.", "auto|COL=STEP,...")] = None
    predict_as: Annotated[list[str] | None, Flag("Set a leaf's answer.", "NODE:CLASS")] = None
    positive: Annotated[str | None, Flag("The class that --threshold flags.", "CLASS")] = None
    threshold: Annotated[float | None, Flag("Move the cut-off to here.", "SHARE")] = None


def edit(
    model_file: ModelFile,
    data: Data,
    *,
    edits: EditFlags,
    save: Annotated[Path | None, Flag("Save the edited model.", "MODEL")] = None,
    picture: PictureFile = None,
    report: ReportFile = None,
    test: TestFile = None,
    test_size: Annotated[
        float | None,
        Flag("The share of rows to hold out.  [default: as in `fit`]", "SHARE"),
    ] = None,
    seed: Annotated[
        int | None,
        Flag("The seed that picks the held-out rows.  [default: as in `fit`]", "N", low=0),
    ] = None,
    target: TargetOfData = None,
    labels: Labels = None,
    as_json: AsJson = False,
    lang: Lang = "en",
    page: PageFlags,
    sample: TimedSampleSettings,
    reading: ReadSettings,
) -> None:
    """Edit a tree by hand, and see what that costs. With no edit, open the workbench.

    Edits are made in the order given, and each takes the nodes as they are numbered by then.
    `whytree show MODEL --nodes` has the numbers.
    """
    import whytree
    from whytree._cli import edit_results
    from whytree._cli.edit_order import edits_in_order
    from whytree._cli.terminal import Terminal, command_line
    from whytree._editing.replaying import applied
    from whytree._fit.edit_session import EditSession
    from whytree._fit.inputs import check_one_test, check_outputs, open_model, open_table
    from whytree._fit.model_rows import rows_for
    from whytree._report.path import check_report_path

    check_one_test(test, test_size)
    check_outputs([save, picture, report], [data, test, labels])
    check_outputs([picture, report], [model_file])  # which --save may replace
    if report is not None:
        check_report_path(report)
    with Terminal(lang) as terminal:
        model = open_model(model_file, labels)
        wanted = edits_in_order(edits, model)
        if not wanted and (
            flag := first_given({"picture": picture, "report": report, "json": as_json})
        ):
            raise WhytreeError(
                "flag_needs_another",
                "{flag} goes with an edit. With none, the workbench opens.",
                flag=flag,
            )
        with terminal.working(terminal.say("Reading")):
            file = open_table(data, reading, as_written=True)
            rows = rows_for(model, file, sample, target)
            test_file = None if test is None else open_table(test, reading.for_other_file(), True)
            session = EditSession.of(model, rows, test_file or test_size, seed)
        if not wanted:
            from whytree._cli.workbench import open_workbench, origin_of

            open_workbench(session, origin_of(model_file, data, file, labels, save), page, terminal)
            return
        editor = session.start
        for each in wanted:
            editor = applied(editor, each)
        if picture is not None:
            whytree.draw(editor.model, picture, lang=lang)
        if report is not None:
            from whytree._report.report import write_report
            from whytree._report.review import Review

            with terminal.working(terminal.say("Writing the report")):
                review = Review(editor.model, session.train, session.held_out, None, terminal.say)
                write_report(review, report, terminal.notices, command_line())
        if save is not None:
            whytree.save(editor.model, save)
        edit_results.give(session, editor, save, as_json, terminal)
