"""`whytree export`"""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any, Literal

from whytree._cli.flags import ModelFile, NoteFlags
from whytree._fit.flags import Flag, first_given
from whytree._fit.settings import Lang
from whytree._wording.findings import WhytreeError, warn


def export(
    model_file: ModelFile,
    *,
    form: Annotated[
        Literal["sql", "python", "onnx", "dot"], Flag("What to write.", names=("--format",))
    ],
    output: Annotated[
        Path | None, Flag("Write it to this file.", "FILE", names=("--output", "-o"))
    ] = None,
    dialect: Annotated[
        str,
        Flag("sqlite, duckdb, postgres, mysql, tsql, spark, hive, bigquery or snowflake.", "NAME"),
    ] = "sqlite",
    table: Annotated[str, Flag("The table that the SQL reads.", "NAME")] = "data",
    proba: Annotated[bool, Flag("Add probabilities to the SQL.")] = False,
    lang: Lang = "en",
    fold_names: Annotated[
        bool,
        Flag("postgres, snowflake: the table was created without quotes."),
    ] = False,
    notes: NoteFlags,
) -> None:
    """Write a model as SQL, Python or ONNX that equals `predict`, or a tree as Graphviz DOT."""
    import whytree
    from whytree._cli.terminal import Terminal, print_bytes
    from whytree._files.atomic import replacing
    from whytree._fit.inputs import check_outputs

    check_outputs([output], [model_file])
    model = whytree.load(model_file)
    with Terminal(lang):
        noted = first_given({name: given or None for name, given in asdict(notes).items()})
        if noted and form in ("dot", "onnx"):
            raise WhytreeError(
                "flag_needs_another", "{flag} goes with --format sql or python.", flag=noted
            )
        if form == "onnx":
            if output is None:
                raise WhytreeError("needs_output", "ONNX is not text. Name its file with --output.")
            whytree.export_onnx(model, output)
            _name_what_needs_converting(model)
            return
        if form == "dot":
            code = whytree.export_graphviz(model, lang=lang) or ""
        elif form == "sql":
            options: dict[str, Any] = asdict(notes) | {"lang": lang}
            code = whytree.export_sql(model, table, dialect, proba, fold_names, **options) + "\n"
        else:
            code = whytree.export_python(model, lang=lang, **asdict(notes))
        if form != "dot":
            _name_what_needs_converting(model)
    if output is None:
        print_bytes(code)
        return
    with replacing(output) as stream:
        stream.write(code.encode())


def _name_what_needs_converting(model: Any) -> None:
    from whytree._export.file_text import columns_in_use

    fitted = model._fitted()
    spellings = {column.name: column.spelling for column in columns_in_use(fitted).values()}
    if names := [
        name
        for name, each in spellings.items()
        if each.percent or each.currency or each.decimal == "," or each.date_order
    ]:
        warn(
            "export_needs_conversion",
            "The export gives no answer for text such as 12% or 25/3/2024, and takes 0.12 and real "
            "dates instead. Convert these columns as you load them: {columns:some}.",
            columns=names,
        )
