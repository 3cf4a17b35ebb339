"""`whytree show`"""

from math import inf
from typing import Annotated, Any

from whytree._cli.flags import ModelFile
from whytree._fit.flags import Flag, first_given
from whytree._fit.settings import (
    Labels,
    Lang,
    PictureFile,
    PrintSettings,
    ReadSettings,
    SampleSettings,
)
from whytree._wording.findings import WhytreeError


def show(
    model_file: ModelFile,
    *,
    max_depth: Annotated[int | None, Flag("Show only this many levels.", "N", low=1)] = None,
    nodes: Annotated[bool, Flag("Number the nodes, as `whytree edit` takes them.")] = False,
    picture: PictureFile = None,
    positive: Annotated[
        str | None, Flag("The class whose rate the picture shows.", "CLASS")
    ] = None,
    merge_leaves: Annotated[
        bool, Flag("Draw a branch whose leaves all predict one class as one leaf.")
    ] = False,
    distributions: Annotated[
        str | None, Flag("Draw the distribution of these rows at each split.", "DATA")
    ] = None,
    labels: Labels = None,
    lang: Lang = "en",
    printing: PrintSettings,
    sample: SampleSettings,
    reading: ReadSettings,
) -> None:
    """Print a saved tree, or an ensemble's size, and its importances."""
    import whytree
    from whytree._cli.terminal import Terminal
    from whytree._decision.sentences import decision_sentences
    from whytree._description import overview
    from whytree._estimators.unwrap import estimator_of
    from whytree._fit.inputs import check_outputs, open_model, open_table
    from whytree._fit.model_rows import rows_for
    from whytree._wording.tables import paragraphs

    options: dict[str, Any] = vars(printing) | {"positive": positive, "merge_leaves": merge_leaves}
    if picture is None and (flag := first_given(options | {"distributions": distributions})):
        raise WhytreeError("flag_needs_another", "{flag} goes with --picture FILE.", flag=flag)
    check_outputs([picture], [model_file, distributions, labels])
    with Terminal(lang) as terminal:
        model = open_model(model_file, labels)
        if distributions is not None:
            rows = rows_for(model, open_table(distributions, reading, True), sample)
            options |= {"X": rows.X, "y": rows.y, "sample_weight": rows.design}
        if picture is not None:
            whytree.draw(model, picture, max_depth=max_depth or "auto", lang=lang, **options)
        say = terminal.say
        learner = say("Learner: {learner}", learner=repr(estimator_of(model)))
        print(
            paragraphs(
                f"{model.words(say).task()}\n{learner}",
                " ".join(decision_sentences(model, say)),
                overview.trees_text(model, max_depth or inf, say, nodes),
                overview.importances_text(model, say),
            )
        )
