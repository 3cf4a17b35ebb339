"""`whytree monitor`"""

from typing import Annotated

from typer import Option

from whytree._cli.flags import AsJson, Data, FindingsFile, Labels, Lang, ModelFile, ReadFlags


def monitor(
    model_file: ModelFile,
    data: Data,
    *,
    reference: Annotated[
        str | None, Option(metavar="FILE", help="Compare with these rows, not the training rows.")
    ] = None,
    output: FindingsFile = None,
    as_json: AsJson = False,
    labels: Labels = None,
    lang: Lang = "en",
    reading: ReadFlags,
) -> None:
    """Check whether new rows are still like those that the model learnt from. Needs no target."""
    import whytree
    from whytree._cli import findings
    from whytree._cli.inputs import check_outputs, open_model, open_table
    from whytree._cli.terminal import Terminal
    from whytree._workflow.model_rows import read_features

    check_outputs([output], [model_file, data, reference, labels])
    findings.check_format(output, as_json)
    with Terminal(lang) as terminal:
        with terminal.working(terminal.say("Checking")):
            model, earlier = open_model(model_file, labels), None
            X = read_features(model, open_table(data, reading, as_written=True))
            if reference is not None:
                earlier = read_features(
                    model, open_table(reference, reading.for_other_file(), True)
                )
            result = whytree.monitor(model, X, earlier, lang=lang)
        findings.give(result, output, as_json, terminal)
