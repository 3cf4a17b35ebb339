"""`whytree monitor`"""

from typing import Annotated

from whytree._cli.flags import AsJson, Data, ModelFile, ResultFile
from whytree._fit.flags import Flag
from whytree._fit.settings import Labels, Lang, ReadSettings, SampleSettings


def monitor(
    model_file: ModelFile,
    data: Data,
    *,
    reference: Annotated[
        str | None, Flag("Compare with these rows, not the training rows.", "FILE")
    ] = None,
    output: ResultFile = None,
    as_json: AsJson = False,
    labels: Labels = None,
    lang: Lang = "en",
    sample: SampleSettings,
    reading: ReadSettings,
) -> None:
    """Check whether new rows are still like those that the model learnt from. Needs no target."""
    import whytree
    from whytree._cli import sections
    from whytree._cli.terminal import Terminal
    from whytree._fit.inputs import check_outputs, open_model, open_table
    from whytree._fit.model_rows import unlabelled_rows
    from whytree._model.rows import Rows

    check_outputs([output], [model_file, data, reference, labels])
    sections.check_format(output, as_json)
    with Terminal(lang) as terminal:
        with terminal.working(terminal.say("Checking")):
            model, old = open_model(model_file, labels), Rows(None, None)
            new = unlabelled_rows(model, open_table(data, reading, as_written=True), sample, False)
            if reference is not None:
                file = open_table(reference, reading.for_other_file(), True)
                old = unlabelled_rows(model, file, sample, needs_weights=True)
            result = whytree.monitor(
                model,
                new.X,
                old.X,
                sample_weight=new.design,
                sample_weight_reference=old.design,
                lang=lang,
            )
        sections.give(result, output, as_json, terminal)
