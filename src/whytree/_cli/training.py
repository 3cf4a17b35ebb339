"""From `fit`'s flags to a fitted tree: which learner, which rows, and how its size is chosen."""

from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd

from whytree._cli.dataset import Dataset
from whytree._cli.fit import TreeFlags
from whytree._cli.flags import flag_of
from whytree._cli.inputs import rows_for
from whytree._estimators.algorithms import estimator_for, predicts_numbers
from whytree._estimators.multiway import C45Classifier
from whytree._estimators.tuning import TunedTreeCV
from whytree._estimators.unwrap import model_of
from whytree._files.reading import TableFile
from whytree._model.folds import FEWEST_TO_SPLIT, HELD_OUT_SHARE, hold_out, make_folds
from whytree._model.model import Model
from whytree._text.prune import prune
from whytree._words import Language, notify

FEWEST_TO_TUNE = 100

_SIZE_FLAGS = (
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
_OTHER_FLAGS = (
    "criterion",
    "variant",
    "class_weight",
    "effort",
    "time_limit",
    "max_bins",
    "n_estimators",
    "learning_rate",
    "early_stopping",
)


@dataclass
class Trained:
    model: Model
    X: pd.DataFrame  # the rows that it was grown on
    y: pd.Series
    pruning: str  # none, cv, pre or post
    search: TunedTreeCV | None = None


def held_out_share(given: float | None, n_rows: int) -> float:
    """With no share given, a small table is used whole."""
    if given is None and n_rows < FEWEST_TO_SPLIT:
        notify("With {n} rows, the table is too small to split, and is used whole.", n=n_rows)
        return 0.0
    if given is not None and not 0 <= given < 1:
        raise ValueError(f"--test-size is a share from 0 to below 1, such as 0.25, not {given}.")
    return HELD_OUT_SHARE if given is None else given


def train(
    data: Dataset, rows: np.ndarray, flags: TreeFlags, validation: TableFile | None, lang: Language
) -> Trained:
    X, y = data.X[rows], data.y[rows]
    pruning = _pruning(flags, len(y), validation is not None)
    learner = learner_from(data, flags)
    if isinstance(learner, C45Classifier) and (flags.prune == "none" or pruning in ("pre", "post")):
        learner.set_params(pruned=False)
    if pruning == "cv":
        folds = make_folds(
            min(flags.folds, len(y)), X, pd.factorize(y)[0], data.is_classes, seed=flags.seed
        )
        search = TunedTreeCV(
            learner,
            folds,
            data.scoring(flags.scoring, y, flags.class_weight is not None),
            flags.rule or "one_se",
            max_leaves=flags.max_leaves,
            n_jobs=flags.n_jobs,
        ).fit(X, y)
        return Trained(data.annotate(search.best_estimator_), X, y, pruning, search)
    if pruning == "none":
        return Trained(data.annotate(learner.fit(X, y)), X, y, pruning)

    if validation is None:
        held = hold_out(y, HELD_OUT_SHARE, data.is_classes, flags.seed)
        if not held.any():
            raise ValueError("There are too few rows to set some aside. Pass --validation FILE.")
        X, y, X_val, y_val = X[~held], y[~held], X[held], y[held]
    model = data.annotate(learner.fit(X, y))
    if validation is not None:
        X_val, y_val = rows_for(model, validation)
    method: Any = pruning
    return Trained(model_of(prune(model, X_val, y_val, method, lang=lang)), X, y, pruning)


def _pruning(flags: TreeFlags, n_rows: int, has_validation: bool) -> str:
    tuning = [
        name for name in ("max_leaves", "scoring", "rule") if getattr(flags, name) is not None
    ]
    pruning: str | None = flags.prune or ("post" if has_validation else None)
    if has_validation and pruning not in ("pre", "post"):
        raise ValueError("--validation goes with --prune pre or --prune post.")
    if tuning and pruning not in (None, "cv"):
        raise ValueError(f"{flag_of(tuning[0])} goes with --prune cv.")
    if pruning is not None:
        return pruning
    return "cv" if tuning or (n_rows >= FEWEST_TO_TUNE and not is_sized(flags)) else "none"


def is_sized(flags: TreeFlags) -> bool:
    return flags.is_ensemble or any(getattr(flags, name) is not None for name in _SIZE_FLAGS)


def learner_from(data: Dataset, flags: TreeFlags) -> Any:
    if not data.is_classes and not predicts_numbers(flags.algorithm):
        raise ValueError(
            f"--algorithm {flags.algorithm} predicts classes, but the target {data.y.name!r} is a "
            "quantity. Use --algorithm cart, or --task classification."
        )
    learner = estimator_for(flags.algorithm, data.is_classes)()
    offered = learner.get_params()
    settings: dict[str, Any] = {"categorical_features": data.categorical or "from_dtype"}
    given = asdict(flags)
    for name in (*_SIZE_FLAGS, *_OTHER_FLAGS):
        if (value := given[name]) is None:
            continue
        if name not in offered:
            kind = "regression" if name == "class_weight" else flags.algorithm
            raise ValueError(f"{flag_of(name)} does not apply to {kind}.")
        is_count = name.startswith("min_samples") and value >= 1 and value.is_integer()
        settings[name] = int(value) if is_count else value
    if flags.effort not in (None, "full"):
        with suppress(ValueError):  # the learner words the complaint
            settings["effort"] = float(settings["effort"])
    if "class_weight" in settings:
        settings["class_weight"] = data.class_weight(flags.class_weight)
    if flags.monotonic is not None:
        if "monotonic_cst" not in offered:
            raise ValueError(f"--monotonic does not apply to {flags.algorithm}.")
        settings["monotonic_cst"] = _directions(flags.monotonic)
    if "n_jobs" in offered:
        settings["n_jobs"] = flags.n_jobs
    if flags.is_ensemble:
        settings["random_state"] = flags.seed
    return learner.set_params(**settings)


def _directions(spec: str) -> dict[str, int]:
    pairs = [part.rpartition("=")[::2] for part in spec.replace("，", ",").split(",")]
    if any(not name or sign.strip() not in ("1", "+1", "-1", "0") for name, sign in pairs):
        raise ValueError(f"--monotonic takes pairs such as income=1,debt=-1, not {spec!r}.")
    return {name.strip(): int(sign) for name, sign in pairs}
