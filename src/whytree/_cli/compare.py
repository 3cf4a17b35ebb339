"""`whytree compare`"""

from pathlib import Path
from typing import Annotated

from whytree._cli.flags import AsJson, Data
from whytree._fit.flags import Flag, first_given
from whytree._fit.settings import (
    ClassWeight,
    ColumnSettings,
    Jobs,
    Lang,
    ReadSettings,
    ScoreName,
    Seed,
    TimedSampleSettings,
)
from whytree._wording.findings import WhytreeError, findings_as_data


def compare(
    data: Data,
    *,
    columns: ColumnSettings,
    folds: Annotated[int, Flag("The number of folds.", "N", low=2)] = 5,
    scoring: ScoreName = None,
    class_weight: ClassWeight = None,
    seed: Seed = 0,
    n_jobs: Jobs = None,
    picture: Annotated[
        Path | None, Flag("Plot skill against leaves: .svg, .png or .pdf.", "FILE")
    ] = None,
    as_json: AsJson = False,
    lang: Lang = "en",
    sample: TimedSampleSettings,
    reading: ReadSettings,
) -> None:
    """Cross-validate every learner on the same folds, beside the trivial baseline."""
    import whytree
    from whytree._cli.terminal import Terminal, print_json, print_table
    from whytree._fit.inputs import check_outputs, class_weight_from, load_dataset
    from whytree._fit.score_choice import choose_score
    from whytree._model.targets.classes.target import Classes
    from whytree._wording.formats import figure

    if flag := first_given({"event": columns.event, "exposure": sample.exposure}):
        raise WhytreeError(
            "flag_does_not_apply",
            "compare scores classes and numbers, and so takes no {flag}. Run `whytree fit "
            "--validate cv` with each --algorithm: the same --seed gives the same folds.",
            flag=flag,
        )
    check_outputs([picture], [data, columns.labels])
    if picture is not None:
        from whytree._pictures.saving import picture_format

        picture_format(picture)
    with Terminal(lang) as terminal:
        say = terminal.say
        with terminal.working(say("Comparing")):
            dataset = load_dataset(data, columns, sample, reading)
            if len(dataset.y) < max(folds, 6):
                raise WhytreeError(
                    "too_few_rows",
                    "{n} rows are too few to compare on {folds} folds.",
                    n=len(dataset.y),
                    folds=folds,
                )
            scoring = choose_score(scoring, dataset.y, dataset.kind, class_weight is not None)
            table = whytree.compare(
                dataset.X,
                dataset.y,
                task=dataset.kind.task,
                cv=folds,
                sample_weight=dataset.design,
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
            found = findings_as_data(terminal.findings, lang)
            print_json({"scoring": scoring, "folds": folds, "models": models, **found})
            return
        if class_weight is not None and issubclass(dataset.kind, Classes):
            scoring = say("class-weighted {score}", score=scoring)
        print(say("{score}: mean ± spread over the same {n} folds", score=scoring, n=folds))
        if name := dataset.design.columns.weight:
            print(say("The scores are weighted by {name!r}.", name=name))
        if name := dataset.design.columns.group:
            print(say("The rows of each {name!r} stay together.", name=name))
        if name := dataset.design.columns.time:
            print(say("By {name!r}, each fold is later than its training rows.", name=name))
        headings = [say("model"), say("training"), say("validation"), say("skill")]
        rows = [[*headings, say("leaves"), say("depth"), say("seconds")]]
        for row in table.itertuples():
            train = f"{figure(row.train_score)} ± {figure(row.train_std)}"
            validation = f"{figure(row.validation_score)} ± {figure(row.validation_std)}"
            size = [figure(row.leaves, 1), figure(row.depth, 1), figure(row.seconds)]
            rows.append([row.Index, train, validation, figure(row.skill), *size])
        print_table(rows, "<>>>>>>")
        print(say("Skill is the share of the baseline's squared error that a learner removes."))
