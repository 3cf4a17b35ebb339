"""`whytree show`"""

from math import inf
from typing import Annotated

from typer import Option

from whytree._cli.flags import Labels, Lang, ModelFile, PictureFile


def show(
    model_file: ModelFile,
    *,
    max_depth: Annotated[
        int | None, Option(min=1, metavar="N", help="Show only this many levels.")
    ] = None,
    picture: PictureFile = None,
    labels: Labels = None,
    lang: Lang = "en",
) -> None:
    """Print a saved tree, or an ensemble's size, and its importances."""
    import whytree
    from whytree._cli import describe
    from whytree._cli.inputs import open_model
    from whytree._cli.terminal import Terminal
    from whytree._estimators.unwrap import estimator_of
    from whytree._text.decision import decision_sentences

    with Terminal(lang) as terminal:
        model = open_model(model_file, labels)
        if picture is not None:
            whytree.draw(model, picture, max_depth=max_depth or "auto", lang=lang)
        describe.print_task(model, terminal.say)
        print(terminal.say("Learner: {learner}", learner=repr(estimator_of(model))) + "\n")
        if sentences := decision_sentences(model.target, terminal.say):
            print(" ".join(sentences) + "\n")
        describe.print_trees(model, max_depth or inf, terminal.say)
        describe.print_importances(model, terminal.say)
