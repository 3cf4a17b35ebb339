"""`whytree predict`"""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from whytree._cli.flags import Data, Labels, Lang, ModelFile, ReadFlags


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
    labels: Labels = None,
    lang: Lang = "en",
    reading: ReadFlags,
) -> None:
    """Predict each row. Writes the input's columns, then `prediction`."""
    from whytree._cli.inputs import check_outputs, features_for, open_model, open_table
    from whytree._cli.terminal import Terminal, print_bytes
    from whytree._files.writing import as_text, output_format, with_numbers, write_table
    from whytree._words import notify

    check_outputs([output], [model_file, data, labels])
    kind = "csv" if output is None else output_format(output)
    with Terminal(lang) as terminal:
        with terminal.working(terminal.say("Predicting")):
            model = open_model(model_file, labels)
            if proba and not hasattr(model, "predict_proba"):
                raise ValueError("--proba needs a classifier, but this model predicts a number.")
            file = open_table(data, reading, as_written=True)
            added = _results(model, features_for(model, file), proba, explain, lang)

            table = file.grid.cells
            if kind in ("xlsx", "parquet") and file.grid.delimiter is not None:
                table = table.apply(with_numbers)
            header = [cell or name for cell, name in zip(file.grid.header, file.names, strict=True)]
            for wanted, values in added.items():
                name = wanted
                while name in table:
                    name += "_new"
                if name != wanted:
                    notify(
                        "{old} is taken, so the new column is {new}.",
                        old=repr(wanted),
                        new=repr(name),
                    )
                table = table.assign(**{name: values})
                header.append(name)
            table = table.set_axis(header, axis=1) if len(set(header)) == len(header) else table
            if output is not None:
                write_table(table, output)
        if output is None:
            print_bytes(as_text(table, kind))
        else:
            notify("Wrote {n:,} {n:row/rows} to {path}.", n=len(table), path=output)


def _results(model: Any, X: Any, proba: bool, explain: bool, lang: Any) -> dict[str, Any]:
    from whytree._explain.reasons import explain as reasons_for

    target = model._model.target
    results = {"prediction": model.predict(X)}
    if target.labels:
        results["prediction_label"] = [str(target.label(each)) for each in results["prediction"]]
    if proba:
        shares = model.predict_proba(X).T
        results |= {f"proba_{c}": share for c, share in zip(target.categories, shares, strict=True)}
    if explain:
        results["reason"] = [str(reason) for reason in reasons_for(model, X, lang=lang)]
    return results
