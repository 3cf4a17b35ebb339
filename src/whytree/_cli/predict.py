"""`whytree predict`"""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

from whytree._cli.flags import Data, ModelFile, NoteFlags
from whytree._fit.flags import Flag
from whytree._fit.settings import ClusterSettings, Labels, Lang, ReadSettings
from whytree._wording.findings import WhytreeError


def predict(
    model_file: ModelFile,
    data: Data,
    *,
    output: Annotated[
        Path | None,
        Flag("A .csv, .tsv, .xlsx or .parquet file.", "FILE", names=("--output", "-o")),
    ] = None,
    proba: Annotated[bool, Flag("Add each class's probability.")] = False,
    explain: Annotated[bool, Flag("Add each row's reason.")] = False,
    exposure: Annotated[
        str | None, Flag("For a model of rates: the exposure, to add the expected count.", "COL")
    ] = None,
    notes: NoteFlags,
    labels: Labels = None,
    lang: Lang = "en",
    where: ClusterSettings,
    reading: ReadSettings,
) -> None:
    """Predict each row. Writes the input's columns, then `prediction`."""
    from whytree._cli.terminal import Terminal, print_bytes
    from whytree._explanation.added_columns import AddedColumns
    from whytree._explanation.row_notes import RowNotes
    from whytree._files.writing import as_text, as_written, output_format, write_table
    from whytree._fit.inputs import check_outputs, open_model, open_table
    from whytree._fit.model_rows import exposure_in, features_for
    from whytree._wording.findings import notify

    def asked_for(terminal: Terminal) -> AddedColumns:
        model = open_model(model_file, labels)
        horizons = notes.horizons or model.target.horizons or None
        asked = notes.leaf, notes.reasons, notes.unfamiliar
        return AddedColumns(model, proba, explain, RowNotes(model, *asked, terminal.say, horizons))

    if where.apply_to(data):
        from whytree._cli.predict_folder import predict_folder
        from whytree._fit.inputs import refuse_reading_flags

        refuse_reading_flags(reading)
        if output is None:
            raise WhytreeError(
                "needs_output", "A cluster writes a Parquet folder. Name a new one with --output."
            )
        with Terminal(lang) as terminal, terminal.working(terminal.say("Predicting")):
            additions = asked_for(terminal)
            predict_folder(data, output, additions, where)
        return

    check_outputs([output], [model_file, data, labels])
    kind = "csv" if output is None else output_format(output)
    with Terminal(lang) as terminal:
        with terminal.working(terminal.say("Predicting")):
            additions = asked_for(terminal)
            file = open_table(data, reading, as_written=True)
            additions = replace(additions, exposure=exposure_in(additions.model, file, exposure))
            added = additions.columns(features_for(additions.model, file))
            names = additions.names_beside(file.names)
            table = as_written(file, kind, dict(zip(names, added, strict=True)))
            if output is not None:
                write_table(table, output)
        if output is None:
            print_bytes(as_text(table, kind))
        else:
            notify("file_written", "Wrote {n:,} {n:row/rows} to {path}.", n=len(table), path=output)
