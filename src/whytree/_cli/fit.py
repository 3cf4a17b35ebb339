"""`whytree fit`"""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Option

from whytree._cli.flags import (
    AsJson,
    ClassWeight,
    ClusterFlags,
    ColumnFlags,
    Data,
    Jobs,
    Lang,
    PictureFile,
    ReadFlags,
    Scoring,
    Seed,
    first_given,
)


def _number(purpose: str, low: float = 0) -> Any:
    return Option(min=low, metavar="N", help=purpose)


@dataclass
class TreeFlags:
    algorithm: Annotated[
        Literal["cart", "id3", "c45", "lookahead", "forest", "boosting"],
        Option(help="The learner."),
    ] = "cart"
    criterion: Annotated[
        str | None,
        Option(
            metavar="NAME", help="gini, entropy, errors; squared_error, absolute_error, poisson."
        ),
    ] = None
    variant: Annotated[Literal["j48", "textbook"] | None, Option(help="Which C4.5.")] = None
    max_depth: Annotated[int | None, _number("The most questions on a path.", 1)] = None
    max_leaf_nodes: Annotated[int | None, _number("Grow best first to N leaves.", 2)] = None
    min_samples_split: Annotated[float | None, _number("The fewest rows to split.")] = None
    min_samples_leaf: Annotated[float | None, _number("The fewest rows in a leaf.")] = None
    min_impurity_decrease: Annotated[float | None, _number("cart: the least gain.")] = None
    ccp_alpha: Annotated[float | None, _number("The price of a leaf in pruning.")] = None
    min_gain: Annotated[float | None, _number("id3: the gain that a split must pass.")] = None
    confidence: Annotated[float | None, _number("c45: lower prunes more; J48 uses 0.25.")] = None
    min_cases: Annotated[int | None, _number("c45: the fewest cases in two branches.", 1)] = None
    effort: Annotated[
        str | None,
        Option(metavar="N", help="lookahead: how hard to search; 1 is usual, or `full`."),
    ] = None
    time_limit: Annotated[float | None, _number("lookahead: the most seconds for a search.")] = None
    max_bins: Annotated[int | None, _number("Cut numbers only between N bins.", 2)] = None
    n_estimators: Annotated[int | None, _number("forest, boosting: trees or rounds.", 1)] = None
    learning_rate: Annotated[float | None, _number("boosting: what a tree is shrunk by.")] = None
    early_stopping: Annotated[
        bool | None, Option("--early-stopping", help="boosting: stop when more rounds do not help.")
    ] = None
    class_weight: ClassWeight = None
    monotonic: Annotated[
        str | None,
        Option(
            metavar="SPEC",
            help="cart: as in income=1,debt=-1, whether the prediction, or the probability of the "
            "class that sorts last, rises or falls with a column.",
        ),
    ] = None
    prune: Annotated[
        Literal["none", "cv", "pre", "post"] | None,
        Option(help="How to pick the size.  [default: cv, with no size flag and 100 rows or more]"),
    ] = None
    scoring: Scoring = None
    rule: Annotated[
        Literal["one_se", "best"] | None,
        Option(help="cv: the smallest tree within a standard error of the best, or the best."),
    ] = None
    max_leaves: Annotated[int | None, _number("cv: the most leaves.", 1)] = None
    folds: Annotated[int, _number("cv: the number of folds.", 2)] = 5
    seed: Seed = 0
    n_jobs: Jobs = None

    @property
    def is_ensemble(self) -> bool:
        return self.algorithm in ("forest", "boosting")


def fit(
    data: Data,
    *,
    columns: ColumnFlags,
    save: Annotated[Path | None, Option(metavar="MODEL", help="Save the model as JSON.")] = None,
    picture: PictureFile = None,
    report: Annotated[Path | None, Option(metavar="FILE", help="Write a review as HTML.")] = None,
    test: Annotated[str | None, Option(metavar="FILE", help="Score on these rows.")] = None,
    test_size: Annotated[
        float | None,
        Option(metavar="SHARE", help="The share of rows to hold out; 0 for none.  [default: 0.25]"),
    ] = None,
    validation: Annotated[
        str | None, Option(metavar="FILE", help="The rows for --prune pre or post.")
    ] = None,
    tree: TreeFlags,
    steps: Annotated[bool, Option("--steps", help="Print the working at each node.")] = False,
    as_json: AsJson = False,
    lang: Lang = "en",
    where: ClusterFlags,
    reading: ReadFlags,
) -> None:
    """Grow a tree from a table, print it, and score it on held-out rows."""
    import whytree
    from whytree._cli.fit_notices import (
        report_directions,
        warn_of_poor_scores,
        warn_of_trivial_tree,
    )
    from whytree._cli.fit_results import print_results, results_as_data, write_report
    from whytree._cli.inputs import check_outputs
    from whytree._cli.terminal import Terminal, print_json

    if test is not None and test_size:
        raise ValueError("Pass --test or --test-size, not both.")
    local_flag = first_given(  # of those that take one tree, and its rows in this process
        {"report": report, "steps": steps, "validation": validation}
        | {name: getattr(tree, name) for name in ("scoring", "rule", "max_leaves")}
        | {"prune": tree.prune not in (None, "none")}
    )
    if tree.is_ensemble and (flag := local_flag or first_given({"picture": picture})):
        raise ValueError(
            f"{flag} needs a single tree, but --algorithm {tree.algorithm} grows many."
        )
    check_outputs([save, picture, report], [data, test, validation, columns.labels])
    if picture is not None:
        from whytree._pictures.picture import picture_format

        picture_format(picture)
    with Terminal(lang) as terminal:
        if where.apply_to(data):
            from whytree._cli.folders.cluster import refuse_reading_flags
            from whytree._cli.folders.fit import fit_folder

            refuse_reading_flags(reading)
            if local_flag or tree.algorithm != "cart":
                flag = local_flag or f"--algorithm {tree.algorithm}"
                raise ValueError(
                    f"A cluster does not support {flag}. It grows one binned CART tree."
                )
            outcome = fit_folder(data, test, test_size, columns, tree, where, terminal)
        else:
            from whytree._cli.fit_file import fit_file

            outcome = fit_file(data, test, test_size, validation, columns, tree, reading, terminal)
        model = outcome.trained.model
        warn_of_trivial_tree(model)
        if tree.monotonic is not None:
            report_directions(model, model.learner.arguments["monotonic_cst"])
        warn_of_poor_scores(outcome.scores, tree.class_weight is not None)
        if save is not None:
            whytree.save(model, save)
        if picture is not None:
            whytree.draw(model, picture, lang=lang)
        if report is not None:
            write_report(outcome, report, terminal)
        if as_json:
            print_json(results_as_data(outcome, steps, terminal))
            return
        print_results(outcome, steps, terminal.say)
        if save is not None:
            print("\n" + terminal.say("Saved the model that was scored to {path}", path=save))
