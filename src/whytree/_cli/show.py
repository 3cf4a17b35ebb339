"""`whytree show`"""

from math import inf
from typing import Annotated, Any

from typer import Option

from whytree._cli.flags import Labels, Lang, ModelFile, PictureFile, ReadFlags, first_given


def show(
    model_file: ModelFile,
    *,
    max_depth: Annotated[
        int | None, Option(min=1, metavar="N", help="Show only this many levels.")
    ] = None,
    nodes: Annotated[
        bool, Option("--nodes", help="Number the nodes, as `whytree edit` takes them.")
    ] = False,
    picture: PictureFile = None,
    title: Annotated[str | None, Option(metavar="TEXT", help="The picture's title.")] = None,
    positive: Annotated[
        str | None, Option(metavar="CLASS", help="The class whose rate the picture shows.")
    ] = None,
    merge_leaves: Annotated[
        bool, Option("--merge-leaves", help="Draw a branch that decides alike as one leaf.")
    ] = False,
    distributions: Annotated[
        str | None, Option(metavar="DATA", help="Draw how these rows lie at each split.")
    ] = None,
    labels: Labels = None,
    lang: Lang = "en",
    reading: ReadFlags,
) -> None:
    """Print a saved tree, or an ensemble's size, and its importances."""
    import whytree
    from whytree._cli import describe
    from whytree._cli.inputs import check_outputs, open_model, open_table
    from whytree._cli.terminal import Terminal
    from whytree._estimators.unwrap import estimator_of
    from whytree._text.decision import decision_sentences
    from whytree._workflow.model_rows import rows_for

    options: dict[str, Any] = {"title": title, "positive": positive, "merge_leaves": merge_leaves}
    if picture is None and (flag := first_given(options | {"distributions": distributions})):
        raise ValueError(f"{flag} goes with --picture FILE.")
    check_outputs([picture], [model_file, distributions, labels])
    with Terminal(lang) as terminal:
        model = open_model(model_file, labels)
        if distributions is not None:
            options["X"], options["y"] = rows_for(model, open_table(distributions, reading, True))
        if picture is not None:
            whytree.draw(model, picture, max_depth=max_depth or "auto", lang=lang, **options)
        describe.print_task(model, terminal.say)
        print(terminal.say("Learner: {learner}", learner=repr(estimator_of(model))) + "\n")
        if sentences := decision_sentences(model.target, terminal.say):
            print(" ".join(sentences) + "\n")
        describe.print_trees(model, max_depth or inf, terminal.say, nodes)
        describe.print_importances(model, terminal.say)
