"""How often each top split is chosen again on resampled rows, as a table of text."""

import numpy as np

from whytree._analysis.robustness import N_RESAMPLES, Stability, top_split_stability
from whytree._model.conditions import rule_of
from whytree._report.case import Case
from whytree._runtime.progress import progress_to
from whytree._text.formats import percent, printable


def stability_table(case: Case) -> list[list[str]]:
    say = case.say
    with progress_to(None):
        found = top_split_stability(case.model, case.train)
    headings = [say("node"), say("split on"), say("chosen again"), say("cuts found")]
    return [[*headings, say("otherwise"), say("rule")], *(_row(case, each) for each in found)]


def _row(case: Case, found: Stability) -> list[str]:
    say, schema, tree = case.say, case.model.schema, case.model.tree
    names, own = dict(enumerate(map(printable, schema.names))), int(tree.feature[found.node])
    cuts = []
    if found.thresholds:
        ends = np.quantile(found.thresholds, [0.05, 0.95], method="nearest")
        cuts = list(dict.fromkeys(case.wording.threshold(schema[own], end) for end in ends))
    rivals = [
        f"{names.get(at, say('no split'))} {percent(n / N_RESAMPLES)}"
        for at, n in found.winners.most_common()
        if at != own
    ]
    return [
        str(found.node),
        names[own],
        percent(found.winners[own] / N_RESAMPLES),
        " … ".join(cuts),
        say(", ").join(rivals),
        case.wording.rule(rule_of(tree, found.node)),
    ]


def stability_notes(case: Case) -> list[str]:
    notes = [
        case.say(
            "Each was searched again on {n} bootstrap resamples of the training rows. One that is "
            "often replaced has a close rival, and is not a finding in itself.",
            n=N_RESAMPLES,
        )
    ]
    if case.model.learner.estimates_by == "teacher":
        notes.append(
            case.say("These searches had no teacher, so they show what the rows alone say.")
        )
    return notes
