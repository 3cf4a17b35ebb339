"""The settings of `fit`, in groups, some of which other commands share."""

import dataclasses
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from whytree._fit.flags import Flag
from whytree._wording.phrases import Language

Lang = Annotated[Language, Flag("The language.  [default: the locale's]")]
Labels = Annotated[
    Path | Mapping[Any, Any] | None, Flag("A JSON file of names for each column's codes.", "FILE")
]
PictureFile = Annotated[Path | None, Flag("Draw the tree: .svg, .png, .pdf, .tif or .eps.", "FILE")]
Horizons = Annotated[
    list[str] | None, Flag("Times at which to give survival, as in 365,730.", "TIMES")
]
ReportFile = Annotated[Path | None, Flag("Write a review as HTML.", "FILE")]
TestFile = Annotated[str | object | None, Flag("Score on these rows.", "FILE")]
Seed = Annotated[int, Flag("Seeds splits and folds.", "N", 0, 2**32 - 1)]
Jobs = Annotated[int | None, Flag("Threads, or -1 for one per core.", "N")]
ScoreName = Annotated[
    str | None, Flag("A scikit-learn score, such as roc_auc or f1_macro.", "NAME")
]
ClassWeight = Annotated[
    str | Mapping[Any, float] | None, Flag("`balanced`, or weights such as bad=5,good=1.", "SPEC")
]
Cost = Annotated[float | None, Flag("How many false alarms a missed positive costs.", "N")]

SIZE_FLAGS = (
    "max_depth",
    "max_leaf_nodes",
    "min_samples_split",
    "min_samples_leaf",
    "min_impurity_decrease",
    "ccp_alpha",
    "min_gain",
    "confidence",
    "min_cases",
)


@dataclass
class ColumnSettings:
    target: Annotated[
        str | object | None,
        Flag(
            "The column to predict, or several with commas.  [default: the last]",
            "COL",
            section="Columns",
        ),
    ] = None
    task: Annotated[str, Flag("classification or regression.", "KIND")] = "auto"
    event: Annotated[
        str | object | None,
        Flag("For survival: the column that tells an event from a censored time.", "COL[=VALUE]"),
    ] = None
    features: Annotated[
        list[str] | None,
        Flag("Use only these columns, as in a,b,c.", "COLS"),
    ] = None
    ignore: Annotated[list[str] | None, Flag("Leave these columns out.", "COLS")] = None
    categorical: Annotated[
        list[str] | None,
        Flag("Treat the numbers in these columns as categories; or `all`.", "COLS"),
    ] = None
    ordered: Annotated[
        list[str] | Mapping[Any, Any] | None,
        Flag(
            "Treat a column's categories as ordered, in the order given or a natural one; "
            "repeatable.",
            "COL[=A,B,C]",
        ),
    ] = None
    labels: Labels = None

    @property
    def has_codes(self) -> bool:
        """Codes must be seen as they were written: 3.1 and 3.10 may be two of them."""
        return bool(
            self.categorical or self.ordered or self.labels or self.task == "classification"
        )


@dataclass
class SampleSettings:
    """With a saved model, each is by default the column that it was fitted with."""

    weight: Annotated[
        str | object | None,
        Flag(
            "Sampling weights: how many of the population a row represents; or `none`.",
            "COL",
            section="How the rows were sampled",
        ),
    ] = None
    count: Annotated[
        str | object | None,
        Flag("Frequencies: how many identical rows each line counts for.", "COL"),
    ] = None
    group: Annotated[
        str | object | None,
        Flag(
            "Rows with the same value here, such as one customer's, stay together; or `none`.",
            "COL",
        ),
    ] = None
    exposure: Annotated[
        str | object | None,
        Flag("The exposure over which the target was counted, such as years.", "COL"),
    ] = None
    amount: Annotated[
        str | object | None, Flag("An amount of money to add up in the results; or `none`.", "COL")
    ] = None


@dataclass
class TimedSampleSettings(SampleSettings):
    time: Annotated[
        str | object | None,
        Flag("Each row's date, so that models are tested on later rows; or `none`.", "COL"),
    ] = None


@dataclass
class ReadSettings:
    sheet: Annotated[
        str | int | None,
        Flag(
            "A sheet's name or number.", "NAME", section="Reading the file, where it is ambiguous"
        ),
    ] = None
    encoding: Annotated[str | None, Flag("The encoding, such as gbk or cp1252.", "NAME")] = None
    delimiter: Annotated[
        str | None, Flag("The delimiter: a character, `tab` or `whitespace`.", "CHAR")
    ] = None
    header_row: Annotated[int | None, Flag("The row of column names; 0 for none.", "N", 0)] = None
    skip_rows: Annotated[
        list[str] | None,
        Flag("Rows that are not data, as in 2,16.", "ROWS"),
    ] = None
    keep_rows: Annotated[
        list[str] | None,
        Flag("Rows to keep, though they look like notes, totals or slips.", "ROWS"),
    ] = None
    decimal: Annotated[Literal[".", ","] | None, Flag("The decimal mark.")] = None
    date_order: Annotated[
        Literal["dmy", "mdy", "ymd"] | None, Flag("The order of day, month and year.")
    ] = None
    missing: Annotated[
        list[str] | None,
        Flag("More text that means a missing value, such as -999; repeatable.", "TEXT"),
    ] = None
    not_missing: Annotated[
        list[str] | None, Flag("A mark such as N/A that is a real value.", "TEXT")
    ] = None
    rename_duplicates: Annotated[bool, Flag("Add its number to a repeated column name.")] = False

    def for_other_file(self) -> Self:
        """For --test and --validation. Row numbers belong to the main file alone."""
        return dataclasses.replace(self, skip_rows=None, keep_rows=None)


@dataclass
class ClusterSettings:
    dask: Annotated[
        bool,
        Flag(
            "Work on a local Dask cluster, as for any Parquet folder.",
            section="Tables larger than memory",
        ),
    ] = False
    scheduler: Annotated[
        str | None, Flag("Work on the Dask cluster at this address.", "ADDRESS")
    ] = None

    def apply_to(self, data: Any) -> bool:
        is_folder = isinstance(data, str | os.PathLike) and Path(data).is_dir()
        files = Path(data).rglob("*") if is_folder else ()
        has_parquet = any(file.suffix in (".parquet", ".parq", ".pq") for file in files)
        return self.dask or self.scheduler is not None or has_parquet


def _number(purpose: str, low: float = 0, section: str | None = None) -> Flag:
    return Flag(purpose, "N", low, section=section)


@dataclass
class LearnerSettings:
    algorithm: Annotated[
        Literal[
            "cart",
            "id3",
            "c45",
            "c4.5",
            "lookahead",
            "distilled",
            "conditional",
            "chaid",
            "forest",
            "boosting",
            "rules",
        ]
        | None,
        Flag(
            "cart, id3, c45, lookahead, distilled, conditional, chaid, forest, boosting or rules.  "
            "[default: the best small tree; cart with a flag of its own]",
            "NAME",
            section="Learner",
        ),
    ] = None
    class_weight: ClassWeight = None
    monotonic: Annotated[
        str | Mapping[Any, int] | None,
        Flag(
            "As in income=1,debt=-1, whether the prediction, or the probability of the class that "
            "sorts last, rises or falls with a column.",
            "SPEC",
        ),
    ] = None
    seed: Seed = 0
    n_jobs: Jobs = None
    max_depth: Annotated[int | None, _number("The greatest depth of the tree.", 1, "Size")] = None
    max_leaf_nodes: Annotated[int | None, _number("Grow best first to N leaves.", 2)] = None
    min_samples_split: Annotated[float | None, _number("The fewest rows to split.")] = None
    min_samples_leaf: Annotated[float | None, _number("The fewest rows in a leaf.")] = None
    ccp_alpha: Annotated[
        float | None, _number("The cost of a leaf in cost-complexity pruning.")
    ] = None
    prune: Annotated[
        Literal["none", "cv", "pre", "post"] | None,
        Flag("How to pick the size.  [default: cv, with no size flag and 100 rows or more]"),
    ] = None
    scoring: ScoreName = None
    rule: Annotated[
        Literal["one_se", "best"],
        Flag("cv: the smallest tree within a standard error of the best, or the best."),
    ] = "one_se"
    max_leaves: Annotated[
        int | None, _number("A cap on the leaves of the tree that is picked.", 1)
    ] = None
    folds: Annotated[int, _number("cv: the number of folds.", 2)] = 5
    criterion: Annotated[
        str | None,
        Flag(
            "gini, entropy, errors; squared_error, absolute_error, poisson.",
            "NAME",
            section="Settings of one learner",
        ),
    ] = None
    min_impurity_decrease: Annotated[float | None, _number("cart: the least gain.")] = None
    shrinkage: Annotated[
        float | None, _number("cart: shrinks each leaf's estimate towards its ancestors'.")
    ] = None
    max_bins: Annotated[int | None, _number("Cut numbers only between N bins.", 2)] = None
    min_gain: Annotated[float | None, _number("id3: the gain that a split must pass.")] = None
    variant: Annotated[
        Literal["j48", "textbook"] | None,
        Flag("c45: Weka's J48, or the textbook's C4.5.  [default: j48]"),
    ] = None
    confidence: Annotated[float | None, _number("c45: lower prunes more; J48 uses 0.25.")] = None
    min_cases: Annotated[int | None, _number("c45: the fewest cases in two branches.", 1)] = None
    alpha: Annotated[
        float | None, _number("conditional, chaid: the significance level for a split.")
    ] = None
    alpha_merge: Annotated[
        float | None, _number("chaid: the significance level for merging categories.")
    ] = None
    effort: Annotated[
        str | float | int | None,
        Flag("lookahead: how hard to search; 1 is usual, or `full`.", "N"),
    ] = None
    time_limit: Annotated[float | None, _number("lookahead: the most seconds for a search.")] = None
    n_estimators: Annotated[
        int | None,
        _number("forest, boosting: trees or rounds.", 1, "Settings of ensembles and rules"),
    ] = None
    splitter: Annotated[
        Literal["best", "random"] | None, Flag("forest: random gives extra trees.")
    ] = None
    learning_rate: Annotated[
        float | None, _number("boosting: the factor on each tree's contribution.")
    ] = None
    loss: Annotated[
        Literal["squared_error", "absolute_error", "quantile", "poisson", "tweedie", "gamma"]
        | None,
        Flag("boosting: the loss, for a number."),
    ] = None
    quantile: Annotated[
        float | None, _number("boosting: the quantile to predict, such as 0.9.")
    ] = None
    power: Annotated[float | None, _number("boosting: Tweedie's, between 1 and 2.")] = None
    early_stopping: Annotated[
        bool | None,
        Flag("boosting: stop when more rounds do not help."),
    ] = None
    max_rules: Annotated[int | None, _number("rules: the most rules.", 1)] = None
    max_conditions: Annotated[int | None, _number("rules: the most conditions in a rule.", 1)] = (
        None
    )
    min_support: Annotated[
        float | None, _number("rules: the least share of the rows that a rule covers.")
    ] = None
    min_lift: Annotated[float | None, _number("rules: the least lift of a rule.")] = None

    def __post_init__(self) -> None:
        self.algorithm = "c45" if self.algorithm == "c4.5" else self.algorithm

    @property
    def name(self) -> str:
        return self.algorithm or "cart"

    @property
    def is_ensemble(self) -> bool:
        return self.algorithm in ("forest", "boosting", "rules")

    @property
    def is_sized(self) -> bool:
        has_own_size = self.is_ensemble or self.algorithm in ("distilled", "conditional", "chaid")
        return has_own_size or any(getattr(self, name) is not None for name in SIZE_FLAGS)


@dataclass
class DecisionSettings:
    positive: Annotated[
        str | object | None,
        Flag(
            "The class to flag. One of the next five sets the cut-off.", "CLASS", section="Decision"
        ),
    ] = None
    cost: Cost = None
    threshold: Annotated[float | None, Flag("Flag above this probability.", "SHARE")] = None
    flag_share: Annotated[
        float | None,
        Flag("Flag at most this share of the rows.", "SHARE"),
    ] = None
    min_sensitivity: Annotated[
        float | None, Flag("Catch at least this share of new positives.", "SHARE")
    ] = None
    min_specificity: Annotated[
        float | None,
        Flag("Leave at least this share of new negatives unflagged.", "SHARE"),
    ] = None
    promise_confidence: Annotated[
        float | None,
        Flag("The confidence of a minimum sensitivity or specificity.  [default: 0.9]", "SHARE"),
    ] = None


@dataclass
class HandSettings:
    first_split: Annotated[
        list[str] | None,
        Flag("Begin with this rule, such as 'late_payments > 0'.", "RULE", section="Edits"),
    ] = None
    round: Annotated[
        str | Mapping[Any, Any] | None, Flag("Round the thresholds.", "auto|COL=STEP,...")
    ] = None


@dataclass
class PrintSettings:
    width_mm: Annotated[
        float | None, Flag("The printed width.", "MM", section="The picture, for a paper")
    ] = None
    title: Annotated[str | None, Flag("The picture's title.", "TEXT")] = None
    dpi: Annotated[float | None, Flag("The resolution of a PNG or TIFF.", "N")] = None
    black_and_white: Annotated[bool, Flag("Draw it in greys.")] = False
    left_to_right: Annotated[bool, Flag("Put the root on the left.")] = False


@dataclass(kw_only=True)
class FitSettings:
    save: Annotated[Path | None, Flag("Save the model as JSON.", "MODEL")] = None
    picture: PictureFile = None
    report: ReportFile = None
    test: TestFile = None
    test_size: Annotated[
        float | None, Flag("The share of rows to hold out; 0 for none.  [default: 0.25]", "SHARE")
    ] = None
    test_from: Annotated[
        str | object | None, Flag("With --time, hold out the rows from then on.", "WHEN")
    ] = None
    validate: Annotated[
        Literal["holdout", "cv", "bootstrap"] | None,
        Flag("How to score the model.  [default: holdout; cv for a small table]"),
    ] = None
    validation: Annotated[
        str | object | None, Flag("The rows for --prune pre or post, or to stop boosting.", "FILE")
    ] = None
    save_test: Annotated[
        Path | None,
        Flag("Write the held-out rows, for `evaluate`.", "FILE"),
    ] = None
    horizons: Horizons = None
    interval: Annotated[
        float | None, Flag("Give each prediction an interval that covers this share.", "SHARE")
    ] = None
    steps: Annotated[
        bool, Flag("Print each node's calculation: its gains, its choice and any tie.")
    ] = False
    lang: Lang = "en"
    columns: ColumnSettings
    sample: TimedSampleSettings
    decision: DecisionSettings
    learner: LearnerSettings
    by_hand: HandSettings
    printing: PrintSettings
    cluster: ClusterSettings
    reading: ReadSettings
