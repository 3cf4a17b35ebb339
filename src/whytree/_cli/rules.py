"""`whytree rules`"""

from pathlib import Path
from typing import Annotated, Literal

from whytree._cli.flags import ModelFile, TargetOfData
from whytree._fit.flags import Flag
from whytree._fit.settings import Labels, Lang, ReadSettings, SampleSettings
from whytree._wording.findings import WhytreeError


def rules(
    model_file: ModelFile,
    data: Annotated[
        str | None, Flag("Held-out rows on which to check the rules.", "[DATA]", names=("DATA",))
    ] = None,
    *,
    positive: Annotated[
        str | None,
        Flag("The class whose rate to give.  [default: the decision's, or the leaf's]", "CLASS"),
    ] = None,
    target: TargetOfData = None,
    output: Annotated[
        Path | None, Flag("A .csv, .md or .xlsx file.", "FILE", names=("--output", "-o"))
    ] = None,
    form: Annotated[
        Literal["text", "csv", "markdown"], Flag("For standard output.", names=("--format",))
    ] = "text",
    labels: Labels = None,
    lang: Lang = "en",
    sample: SampleSettings,
    reading: ReadSettings,
) -> None:
    """List a tree's rules with real counts, and check them on held-out rows."""
    import whytree
    from whytree._cli import rule_tables
    from whytree._cli.terminal import Terminal, print_bytes
    from whytree._files.writing import as_text, output_format, write_table
    from whytree._fit.inputs import check_outputs, open_model, open_table
    from whytree._fit.model_rows import scored_rows
    from whytree._wording.findings import notify

    check_outputs([output], [model_file, data, labels])
    kind = form if output is None else output_format(output)
    if form not in ("text", kind):
        raise WhytreeError(
            "format_conflict",
            "--format {format} does not suit {path}, whose ending sets the format.",
            format=form,
            path=output,
        )
    with Terminal(lang) as terminal:
        with terminal.working(terminal.say("Checking")):
            model, X, y, design = open_model(model_file, labels), None, None, None
            if data is not None:
                file = open_table(data, reading, as_written=True)
                X, y, design = scored_rows(model, file, sample, target)
            table = whytree.rules(model, X, y, positive, sample_weight=design, lang=lang)
        if kind == "text":
            rule_tables.print_rules(table, model, positive, terminal.say)
        elif output is None:
            print_bytes(as_text(rule_tables.for_format(table, kind), kind))
        else:
            write_table(
                rule_tables.for_format(table, kind), output, rule_tables.excel_formats(table)
            )
            notify(
                "file_written", "Wrote {n:,} {n:rule/rules} to {path}.", n=len(table), path=output
            )
