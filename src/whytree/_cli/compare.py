"""`whytree compare`"""

from pathlib import Path
from typing import Annotated

from typer import Option

from whytree._cli.flags import (
    AsJson,
    ClassWeight,
    ColumnFlags,
    Data,
    Jobs,
    Lang,
    ReadFlags,
    Scoring,
    Seed,
)


def compare(
    data: Data,
    *,
    columns: ColumnFlags,
    folds: Annotated[int, Option(min=2, metavar="N", help="The number of folds.")] = 5,
    scoring: Scoring = None,
    class_weight: ClassWeight = None,
    seed: Seed = 0,
    n_jobs: Jobs = None,
    picture: Annotated[
        Path | None, Option(metavar="FILE", help="Plot skill against leaves: .svg, .png or .pdf.")
    ] = None,
    as_json: AsJson = False,
    lang: Lang = "en",
    reading: ReadFlags,
) -> None:
    """Cross-validate every learner on the same folds, beside the trivial baseline."""
    import whytree
    from whytree._cli.inputs import check_outputs, class_weight_from, load_dataset
    from whytree._cli.terminal import Terminal, print_json, print_table
    from whytree._text.formats import figure
    from whytree._workflow.score_choice import choose_score

    check_outputs([picture], [data, columns.labels])
    if picture is not None:
        from whytree._pictures.saving import picture_format

        picture_format(picture)
    with Terminal(lang) as terminal:
        say = terminal.say
        with terminal.working(say("Comparing")):
            dataset = load_dataset(data, columns, reading)
            if len(dataset.y) < max(folds, 6):
                raise ValueError(f"{len(dataset.y)} rows are too few to compare on {folds} folds.")
            scoring = choose_score(scoring, dataset.y, dataset.is_classes, class_weight is not None)
            table = whytree.compare(
                dataset.X,
                dataset.y,
                task="classification" if dataset.is_classes else "regression",
                cv=folds,
                scoring=scoring,
                class_weight=class_weight_from(class_weight, dataset),
                categorical_features=dataset.categorical or "from_dtype",
                random_state=seed,
                n_jobs=n_jobs,
                lang="en" if as_json else lang,
            )
        if picture is not None:
            from matplotlib.figure import Figure

            from whytree._pictures.saving import save_figure

            ax = Figure((7.5, 4.5), layout="constrained").subplots()
            save_figure(whytree.plot_comparison(table, ax=ax, lang=lang).figure, picture)
        if as_json:
            models = table.reset_index().to_dict("records")
            print_json({"scoring": scoring, "folds": folds, "models": models})
            return
        if class_weight is not None and dataset.is_classes:
            scoring = say("class-weighted {score}", score=scoring)
        print(say("{score}: mean ± spread over the same {n} folds", score=scoring, n=folds))
        headings = [say("model"), say("training"), say("validation"), say("skill")]
        rows = [[*headings, say("leaves"), say("depth"), say("seconds")]]
        for row in table.itertuples():
            train = f"{figure(row.train_score)} ± {figure(row.train_std)}"
            validation = f"{figure(row.validation_score)} ± {figure(row.validation_std)}"
            size = [figure(row.leaves, 1), figure(row.depth, 1), figure(row.seconds)]
            rows.append([row.Index, train, validation, figure(row.skill), *size])
        print_table(rows, "<>>>>>>")
        print(say("Skill is the share of the baseline's squared error that a learner removes."))
