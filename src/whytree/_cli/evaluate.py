"""`whytree evaluate`"""

from typing import Annotated

from whytree._cli.flags import AsJson, Data, ModelFile, ResultFile, TargetOfData
from whytree._fit.flags import Flag
from whytree._fit.settings import Cost, Horizons, Labels, Lang, ReadSettings, TimedSampleSettings


def evaluate(
    model_file: ModelFile,
    data: Data,
    *,
    by: Annotated[
        str | None, Flag("Compare this column's values, bands or periods.", "COL")
    ] = None,
    against: Annotated[
        str | None,
        Flag("Compare with the decision in this column; VALUE means flagged.", "COL[=VALUE]"),
    ] = None,
    positive: Annotated[
        str | None,
        Flag("The class to catch.  [default: the decision's, or the rarer]", "CLASS"),
    ] = None,
    cost: Cost = None,
    horizons: Horizons = None,
    target: TargetOfData = None,
    output: ResultFile = None,
    as_json: AsJson = False,
    labels: Labels = None,
    lang: Lang = "en",
    sample: TimedSampleSettings,
    reading: ReadSettings,
) -> None:
    """Score a saved model on rows whose truth is known: intervals, gains, calibration, groups."""
    import whytree
    from whytree._cli import sections
    from whytree._cli.terminal import Terminal
    from whytree._fit.inputs import check_outputs, column_and_value, open_model, open_table
    from whytree._fit.model_rows import existing_decision, other_column, scored_rows

    check_outputs([output], [model_file, data, labels])
    sections.check_format(output, as_json)
    with Terminal(lang) as terminal:
        with terminal.working(terminal.say("Checking")):
            model, file = open_model(model_file, labels), open_table(data, reading, as_written=True)
            X, y, design = scored_rows(model, file, sample, target)
            groups = None if by is None else other_column(model, file, by).loc[y.index]
            existing = None
            if against is not None:
                existing = existing_decision(file, *column_and_value(file, against)).loc[y.index]
            result = whytree.evaluate(
                model,
                X,
                y,
                positive=positive,
                by=groups,
                against=existing,
                cost=cost,
                horizons=horizons,
                sample_weight=design,
                lang=lang,
            )
        sections.give(result, output, as_json, terminal)
