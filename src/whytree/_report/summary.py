"""How the report opens: who is flagged, what is caught and missed, and the worst warning."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from whytree._evaluation.held_out import warn_of_poor_scores
from whytree._model.model import is_rule_set
from whytree._model.targets.classes.scores import FlagCounts
from whytree._report.review import Review
from whytree._rules.flagged import Flagged, flagged_rules
from whytree._screening import columns as screening
from whytree._wording.findings import collect_findings
from whytree._wording.formats import class_name, printable

_MOST_FLAGGED = 5


class Summary(NamedTuple):
    scored_on: str
    lead: list[str]
    flagged: list[Flagged]
    n_more: int
    rest: list[str]


def summary_of_review(review: Review) -> Summary:
    say, rest = review.say, _about_the_model(review)
    if review.positive is None:
        return Summary("", [_against_baseline(review)], [], 0, rest)
    scored = say("On {rows}:", rows=_scored_rows(review))
    rule, effects = review.decision_in_words
    flagged = flagged_rules(review.wording, review.positive) if review.is_tree else []
    if not review.model.target.cut_off:  # which trades accuracy away on purpose
        rest.append(_against_baseline(review))
    n_more = max(0, len(flagged) - _MOST_FLAGGED)
    return Summary(scored, effects, flagged[:_MOST_FLAGGED], n_more, [*rule, *rest])


def _about_the_model(review: Review) -> list[str]:
    model, say = review.model, review.say
    if review.is_tree:
        lines = _about_the_tree(review)
    elif is_rule_set(model):
        lines = [
            say(
                "This model predicts {target} with {n:,} {n:rule/rules}, learnt from {rows:,} "
                "rows.",
                target=printable(model.target.name),
                n=len(model.rules),
                rows=review.train.n_rows,
            )
        ]
    else:
        lines = [
            say(
                "This model predicts {target} with {n:,} trees, learnt from {rows:,} rows. They "
                "are too many to read, so this report has no rules.",
                target=printable(model.target.name),
                n=len(model.trees),
                rows=review.train.n_rows,
            )
        ]
    importances = model.importances()
    if top := [at for at in np.argsort(-importances)[:3].tolist() if importances[at]]:
        names = say(", ").join(printable(model.schema[at].name) for at in top)
        lines.append(say("It relies most on: {names}.", names=names))
    return lines


def _about_the_tree(review: Review) -> list[str]:
    model, say, tree = review.model, review.say, review.model.tree
    lines = [
        say(
            "This tree predicts {target} with {n:,} {n:rule/rules}, learnt from {rows:,} rows.",
            target=printable(model.target.name),
            n=tree.n_leaves,
            rows=tree.rows[0],
        )
    ]
    if n_spare := np.count_nonzero(tree.is_other):
        lines.append(
            say(
                "It also has {n:,} {n:fallback/fallbacks}, for values that a split did not meet in "
                "training.",
                n=n_spare,
            )
        )
    if model.history:
        lines.append(say("It was edited by hand {n:,} {n:time/times}.", n=len(model.history)))
    return lines


def _scored_rows(review: Review) -> str:
    if review.held_out:
        return review.say("{n:,} held-out rows", n=len(review.scored.y))
    return (
        review.resampled.how.name(review.say)
        if review.resampled
        else review.say("the training rows")
    )


def _against_baseline(review: Review) -> str:
    scores, baseline = review.results["scores"], review.results["baseline"]
    return review.wording.words.against_baseline(_scored_rows(review), scores, baseline)


def warnings_of(review: Review) -> tuple[list[str], list[str]]:
    """Those that put the whole model in doubt, the worst first; and the lesser ones."""
    model, say = review.model, review.say
    X = pd.DataFrame(review.rows.X).set_axis(model.schema.names, axis=1)
    with collect_findings() as found:
        codes = [column.name for column in model.schema if column.is_categorical]
        screening.warn_of_leaks(review.rows._replace(X=X), model.learner.kind, codes)
        model.scoring.warn_of_unused_answers(
            model.node_answers[model.tree.is_leaf]
            if review.is_tree
            else model.predict_codes(review.train.matrix)
        )
        if review.held_out or review.resampled:
            warn_of_poor_scores(model, review.evaluation.scores)
    grave = [each.text(say.lang) for each in found]
    if not (review.held_out or review.resampled):
        grave.append(
            say("Scores on the training rows, as none were held out. New rows will do worse.")
        )
    grave += [each.text(say.lang) for each in review.findings]
    grave += _mostly_missed(review)

    lesser = []
    verdicts = review.rules.get("verdict") if review.is_tree else None
    if n_failed := int(np.sum(verdicts == say("does not hold"))):
        lesser.append(
            say("{n:,} {n:rule does/rules do} not hold on the held-out rows.", n=n_failed)
        )
    with collect_findings() as found:
        screening.warn_of_identifiers(X)
        if review.held_out:
            screening.warn_of_repeats((review.train, review.scored))
        screening.warn_of_blanks(X.isna().mean())
    return grave, lesser + [each.text(say.lang) for each in found]


def _mostly_missed(review: Review) -> list[str]:
    """With a cut-off, that was somebody's choice."""
    if review.positive is None or (target := review.model.target).cut_off:
        return []
    flags = FlagCounts.of(review.predictions, review.positive)
    if not 0 < flags.caught < flags.missed:
        return []
    return [
        review.say(
            "The model misses most of the rows that are {label}. If a miss costs more than a false "
            "alarm, set a cut-off.",
            label=class_name(target, review.positive),
        )
    ]
