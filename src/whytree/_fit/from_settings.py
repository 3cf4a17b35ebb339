"""From `fit`'s settings to an estimator, the way to size it, and the goal of its decision."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict
from typing import Any, get_args

from whytree._estimators.algorithms import estimator_for
from whytree._fit.by_hand import ByHand
from whytree._fit.dataset import Dataset
from whytree._fit.decision import positive_in
from whytree._fit.flags import first_given, flag_of
from whytree._fit.inputs import class_weight_from
from whytree._fit.settings import SIZE_FLAGS, DecisionSettings, HandSettings, LearnerSettings
from whytree._fit.sizing import Sizing
from whytree._model.cut_off import CutOffGoal, GoalKind
from whytree._model.targets.classes.target import Classes
from whytree._model.targets.number.target import Number
from whytree._model.targets.rate.target import Rate
from whytree._model.targets.several.target import Several
from whytree._table.names import key_of
from whytree._tuning.cut_offs import goal_from
from whytree._wording.findings import WhytreeError
from whytree._wording.phrases import Message

_OTHER_FLAGS = (
    "criterion",
    "variant",
    "shrinkage",
    "effort",
    "time_limit",
    "max_bins",
    "n_estimators",
    "learning_rate",
    "loss",
    "quantile",
    "splitter",
    "early_stopping",
    "power",
    "alpha",
    "alpha_merge",
    "max_rules",
    "max_conditions",
    "min_support",
    "min_lift",
)
_LEARNER_FLAGS = "algorithm", *SIZE_FLAGS, *_OTHER_FLAGS  # with none, whytree picks the learner


def sizing_from(flags: LearnerSettings, has_validation: bool) -> Sizing:
    tuning = first_given(
        {"max_leaves": flags.max_leaves, "scoring": flags.scoring, "rule": flags.rule != "one_se"}
    )
    has_validation &= flags.algorithm != "boosting"  # which stops by those rows itself
    method = flags.prune or ("post" if has_validation else None)
    if has_validation and method not in ("pre", "post"):
        raise WhytreeError(
            "flag_needs_another", "--validation goes with --prune pre or --prune post."
        )
    if tuning and method not in (None, "cv"):
        raise WhytreeError("flag_needs_another", "{flag} goes with --prune cv.", flag=tuning)
    sets_a_learner = any(getattr(flags, name) is not None for name in _LEARNER_FLAGS)
    is_automatic = method in (None, "cv") and not sets_a_learner
    return Sizing(
        method or ("cv" if tuning else "given" if flags.is_sized else "auto"),
        is_automatic,
        flags.scoring,
        flags.rule,
        flags.max_leaves,
        flags.folds,
        flags.seed,
        flags.n_jobs,
        flags.shrinkage is None,
    )


def goal_of(flags: DecisionSettings) -> CutOffGoal | None:
    if first_given(asdict(flags)) is None:
        return None
    confidence = flags.promise_confidence
    if confidence is not None and flags.min_sensitivity is None and flags.min_specificity is None:
        raise WhytreeError(
            "flag_needs_another",
            "--promise-confidence goes with --min-sensitivity or --min-specificity.",
        )
    given = {kind: getattr(flags, kind) for kind in get_args(GoalKind)}
    return goal_from(given, 0.9 if confidence is None else confidence, flag_of)


def hand_of(flags: HandSettings) -> ByHand:
    first = flags.first_split[0] if flags.first_split else None
    if len(flags.first_split or ()) > 1:
        raise WhytreeError(
            "bad_flag_value",
            "--first-split takes one rule. Force further splits with `whytree edit`.",
        )
    if flags.round is None:
        return ByHand(first)
    if isinstance(flags.round, Mapping):
        steps = {key_of(name): step for name, step in flags.round.items()}
        return ByHand(first, {"edit": "round", "arguments": {"steps": steps}})
    from whytree._editing.replaying import from_flag

    return ByHand(first, from_flag("--round", flags.round))


def estimator_from(data: Dataset, flags: LearnerSettings) -> Any:
    if flags.name not in data.kind.estimators:
        raise _not_offered(flags.name, data)
    estimator = estimator_for(flags.name, data.kind)()
    offered = estimator.get_params()
    settings: dict[str, Any] = {"categorical_features": data.categorical or "from_dtype"}
    given = asdict(flags)
    if data.kind is Rate:
        settings |= {name: "poisson" for name in ("criterion", "loss") if name in offered}
    if "alpha_split" in offered and flags.alpha is not None:
        settings["alpha_split"] = given.pop("alpha")
    for name in (*SIZE_FLAGS, *_OTHER_FLAGS, "class_weight"):
        if (value := given.get(name)) is None:
            continue
        if name not in offered:
            is_of_task = (name == "class_weight" and data.kind.task != Classes.task) or (
                name in ("loss", "quantile", "power") and flags.name == "boosting"
            )
            raise _does_not_apply(name, data.kind.task if is_of_task else flags.name)
        is_count = name.startswith("min_samples") and value >= 1 and value.is_integer()
        settings[name] = int(value) if is_count else value
    if flags.quantile is not None and settings.setdefault("loss", "quantile") != "quantile":
        raise WhytreeError("flag_needs_another", "--quantile goes with --loss quantile.")
    if flags.power is not None and settings.setdefault("loss", "tweedie") != "tweedie":
        raise WhytreeError("flag_needs_another", "--power goes with --loss tweedie.")
    if flags.effort not in (None, "full"):
        with suppress(ValueError):  # the learner words the complaint
            settings["effort"] = float(settings["effort"])
    if "class_weight" in settings:
        settings["class_weight"] = class_weight_from(flags.class_weight, data)
    if flags.monotonic is not None:
        if "monotonic_cst" not in offered:
            raise _does_not_apply("monotonic", flags.name)
        settings["monotonic_cst"] = _directions(flags.monotonic)
    if "n_jobs" in offered:
        settings["n_jobs"] = flags.n_jobs
    if flags.is_ensemble or flags.algorithm == "distilled" or flags.splitter:
        settings["random_state"] = flags.seed
    return estimator.set_params(**settings)


def rule_arguments(data: Dataset, flags: DecisionSettings, hand: ByHand) -> dict[str, Any]:
    """A rule set decides and rounds as it is fitted."""
    given = asdict(flags)
    for name in "threshold", "min_specificity", "promise_confidence":
        if given.pop(name) is not None:
            raise _does_not_apply(name, "rules")
    given["positive"] = positive_in(data, flags.positive)
    return given | {
        "round_to": hand.rounding and (hand.rounding["arguments"].get("steps") or "auto")
    }


def _not_offered(algorithm: str, data: Dataset) -> WhytreeError:
    if data.kind is not Number:
        return WhytreeError(
            "flag_does_not_apply",
            "--algorithm {algorithm} does not apply to {what}. Use {others:or}.",
            algorithm=algorithm,
            what=Message("several targets") if issubclass(data.kind, Several) else data.kind.task,
            others=list(data.kind.estimators),
        )
    return WhytreeError(
        "needs_classes",
        "--algorithm {algorithm} predicts classes, but the target {column!r} is a quantity. "
        "Use --algorithm cart, or --task classification.",
        algorithm=algorithm,
        column=data.target_name,
    )


def _does_not_apply(name: str, what: str) -> WhytreeError:
    return WhytreeError(
        "flag_does_not_apply", "{flag} does not apply to {what}.", flag=flag_of(name), what=what
    )


def _directions(spec: str | Mapping[Any, int]) -> dict[str, int]:
    if isinstance(spec, Mapping):
        return {key_of(name): sign for name, sign in spec.items()}
    pairs = [part.rpartition("=")[::2] for part in spec.replace("，", ",").split(",")]
    if any(not name or sign.strip() not in ("1", "+1", "-1", "0") for name, sign in pairs):
        raise WhytreeError(
            "bad_flag_value",
            "--monotonic takes pairs such as income=1,debt=-1, not {value!r}.",
            value=spec,
        )
    return {name.strip(): int(sign) for name, sign in pairs}
