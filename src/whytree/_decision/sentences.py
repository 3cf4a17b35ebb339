"""A model's decision, and what it does to some rows, in words."""

from whytree._model.cut_off import CutOff
from whytree._model.model import Model
from whytree._model.predictions import Predictions
from whytree._model.targets.classes.scores import FlagCounts
from whytree._model.targets.target import Target
from whytree._wording.formats import class_name, fine_percent, percent, rounded
from whytree._wording.phrases import Translator


def cut_off_sentence(target: Target, say: Translator) -> str:
    assert target.cut_off is not None
    return say(
        "A row is flagged as {label} when its probability of that is above {threshold}.",
        label=class_name(target, target.cut_off.positive),
        threshold=fine_percent(target.cut_off.threshold),
    )


def decision_sentences(model: Model, say: Translator) -> list[str]:
    """The cut-off and what it was set for. None for a model without one."""
    if (cut := (target := model.target).cut_off) is None:
        return []
    if model.learner.is_rule_set:
        label = class_name(target, cut.positive)
        return [say("A row is flagged as {label} when any rule hits it.", label=label)]
    return [cut_off_sentence(target, say), *_purpose(cut, class_name(target, cut.positive), say)]


def _purpose(cut: CutOff, label: str, say: Translator) -> list[str]:
    if (goal := cut.aim) is None or goal.kind == "threshold":
        return []
    share, confidence = fine_percent(goal.value), fine_percent(goal.confidence or 0)
    match goal.kind:
        case "cost":
            text = say(
                "There it breaks even, if a missed {label} costs as much as {cost} false alarms.",
                label=label,
                cost=rounded(goal.value),
            )
        case "flag_share":
            text = say("That was set to flag at most {share} of the rows.", share=share)
        case "min_sensitivity":
            text = say(
                "That was set to catch at least {share} of new {label} rows, with {confidence} "
                "confidence.",
                share=share,
                label=label,
                confidence=confidence,
            )
        case "min_specificity":
            text = say(
                "That was set to pass at least {share} of new rows that are not {label}, with "
                "{confidence} confidence.",
                share=share,
                label=label,
                confidence=confidence,
            )
    return [text]


def effect_sentences(
    predictions: Predictions, positive: int, cost: float | None, say: Translator
) -> list[str]:
    """The counts are of real rows, and the shares and costs are by weight."""
    real, flags = (
        FlagCounts.of_real_rows(predictions, positive),
        FlagCounts.of(predictions, positive),
    )
    label = class_name(predictions.model.target, positive)

    def share(part: float, whole: float) -> str:
        text = percent(part / whole)
        return text if predictions.weighting.weights is None else say("{rate} by weight", rate=text)

    lines = [
        say(
            "It flags {flagged:,} of the {rows:,} rows ({share}), with {false:,} false "
            "{false:alarm/alarms}.",
            flagged=real.flagged,
            rows=real.rows,
            share=share(flags.flagged, flags.rows),
            false=real.false_alarms,
        )
    ]
    if flags.positives:
        lines.append(
            say(
                "Of the {n:,} that are {label}, it catches {caught:,} ({share}) and misses "
                "{missed:,}.",
                n=real.positives,
                label=label,
                caught=real.caught,
                share=share(flags.caught, flags.positives),
                missed=real.missed,
            )
        )
    if cost is not None:
        own, of_all, of_none = (rounded(each, 3) for each in flags.costs(cost))
        lines.append(
            say(
                "The cost per row is {own} false alarms, against {all} for flagging all and {none} "
                "for flagging none.",
                own=own,
                all=of_all,
                none=of_none,
            )
        )
    return lines
