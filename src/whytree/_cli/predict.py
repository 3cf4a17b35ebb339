"""`whytree predict`"""

from pathlib import Path
from typing import Annotated

from typer import Option

from whytree._cli.flags import ClusterFlags, Data, Labels, Lang, ModelFile, NoteFlags, ReadFlags


def predict(
    model_file: ModelFile,
    data: Data,
    *,
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="FILE", help="A .csv, .tsv, .xlsx or .parquet file."),
    ] = None,
    proba: Annotated[bool, Option("--proba", help="Add each class's probability.")] = False,
    explain: Annotated[bool, Option("--explain", help="Add each row's reason.")] = False,
    notes: NoteFlags,
    labels: Labels = None,
    lang: Lang = "en",
    where: ClusterFlags,
    reading: ReadFlags,
) -> None:
    """Predict each row. Writes the input's columns, then `prediction`."""
    from whytree._cli.inputs import check_outputs, open_model, open_table
    from whytree._cli.terminal import Terminal, print_bytes
    from whytree._files.writing import as_text, as_written, output_format, write_table
    from whytree._text.row_notes import RowNotes
    from whytree._words import notify
    from whytree._workflow.additions import Additions
    from whytree._workflow.model_rows import features_for

    def asked_for(terminal: Terminal) -> Additions:
        model = open_model(model_file, labels)
        by_row = RowNotes(model, notes.leaf, notes.reasons, notes.unfamiliar, terminal.say)
        return Additions(model, proba, explain, by_row)

    if where.apply_to(data):
        from whytree._cli.folders.cluster import refuse_reading_flags
        from whytree._cli.folders.predict import predict_folder

        refuse_reading_flags(reading)
        if output is None:
            raise ValueError("A cluster writes a Parquet folder. Name a new one with --output.")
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
            added = additions.columns(features_for(additions.model, file))
            names = additions.names_beside(file.names)
            table = as_written(file, kind, dict(zip(names, added, strict=True)))
            if output is not None:
                write_table(table, output)
        if output is None:
            print_bytes(as_text(table, kind))
        else:
            notify("Wrote {n:,} {n:row/rows} to {path}.", n=len(table), path=output)
