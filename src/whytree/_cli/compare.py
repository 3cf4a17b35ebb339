"""`whytree compare`"""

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
    as_json: AsJson = False,
    lang: Lang = "en",
    reading: ReadFlags,
) -> None:
    """Cross-validate every learner on the same folds, beside the trivial baseline."""
    import whytree
    from whytree._cli.inputs import class_weight_from, load_dataset
    from whytree._cli.terminal import Terminal, print_json, print_table
    from whytree._text.formats import figure
    from whytree._workflow.score_choice import choose_score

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
        if as_json:
            models = table.reset_index().to_dict("records")
            print_json({"scoring": scoring, "folds": folds, "models": models})
            return
        if class_weight is not None and dataset.is_classes:
            scoring = say("class-weighted {score}", score=scoring)
        print(say("{score}: mean ± spread over the same {n} folds", score=scoring, n=folds))
        headings = [say("model"), say("training"), say("validation")]
        rows = [[*headings, say("leaves"), say("depth"), say("seconds")]]
        for row in table.itertuples():
            train = f"{figure(row.train_score)} ± {figure(row.train_std)}"
            validation = f"{figure(row.validation_score)} ± {figure(row.validation_std)}"
            size = [figure(row.leaves, 1), figure(row.depth, 1), figure(row.seconds)]
            rows.append([row.Index, train, validation, *size])
        print_table(rows, "<>>>>>")
