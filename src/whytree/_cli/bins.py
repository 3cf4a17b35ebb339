"""`whytree bins`"""

from pathlib import Path
from typing import Annotated, Literal

from whytree._cli.flags import AsJson, Data, ResultFile
from whytree._fit.flags import Flag
from whytree._fit.settings import (
    ColumnSettings,
    Lang,
    ReadSettings,
    ReportFile,
    TimedSampleSettings,
)


def bins(
    data: Data,
    *,
    positive: Annotated[
        str | None, Flag("The class to set against the rest.  [default: the rarer]", "CLASS")
    ] = None,
    max_bins: Annotated[
        int, Flag("The most bins, besides those of missing values and special codes.", "N", low=2)
    ] = 6,
    min_bin_share: Annotated[float, Flag("The least share of the rows in a bin.", "SHARE")] = 0.05,
    monotonic: Annotated[
        Literal["auto", "ascending", "descending", "none"],
        Flag("The direction of the rate along each ordered column."),
    ] = "auto",
    special: Annotated[
        list[str] | None, Flag("A code such as -999, which gets its own bin; repeatable.", "VALUE")
    ] = None,
    output: ResultFile = None,
    picture: Annotated[Path | None, Flag("Draw a chart of each column.", "FILE")] = None,
    report: ReportFile = None,
    save: Annotated[Path | None, Flag("Save the bins as JSON, for `export`.", "FILE")] = None,
    as_json: AsJson = False,
    lang: Lang = "en",
    columns: ColumnSettings,
    sample: TimedSampleSettings,
    reading: ReadSettings,
) -> None:
    """Cut each column into its best few bins, with WOE and IV, and rank the columns."""
    import whytree
    from whytree._cli import sections
    from whytree._cli.terminal import Terminal, command_line
    from whytree._fit.bins import binned
    from whytree._fit.inputs import check_outputs, load_dataset
    from whytree._report.path import check_report_path

    check_outputs([output, picture, report, save], [data, columns.labels])
    if report is not None:
        check_report_path(report)
    sections.check_format(output, as_json)
    if picture is not None:
        from whytree._pictures.bins import bins_figure
        from whytree._pictures.saving import picture_format, save_figure

        picture_format(picture)
    trend = None if monotonic == "none" else monotonic
    binner = whytree.TreeBinner(max_bins, min_bin_share, trend, special, positive=positive)
    with Terminal(lang) as terminal:
        with terminal.working(terminal.say("Checking")):
            result = binned(load_dataset(data, columns, sample, reading), binner, terminal.say)
            if save is not None:
                whytree.save(binner, save)
            if picture is not None:
                tables = {name: result.bins.loc[name] for name in result.columns.index}
                label = result._label
                save_figure(bins_figure(result.columns, tables, label, terminal.say), picture)
            if report is not None:
                from whytree._report.bins import bins_page
                from whytree._report.report import write_page

                write_page(
                    bins_page(result, terminal.say, terminal.notices, command_line()), report
                )
        sections.give(result, output, as_json, terminal)
