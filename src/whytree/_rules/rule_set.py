"""Each rule of a rule set, with a check on held-out rows."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from whytree._description.rule_list import training_table
from whytree._model.sample import Sample
from whytree._rules.leaf_figures import verdict_words
from whytree._statistics import verdicts
from whytree._wording.phrases import Translator

if TYPE_CHECKING:
    from whytree._model.rule_set import RuleSet


def rule_table(model: "RuleSet", held_out: Sample | None, say: Translator) -> pd.DataFrame:
    """A rule's decision is right if its rate is above that of all rows, or pays for a cost."""
    table = training_table(model, say)
    if held_out is None:
        return table
    tested = model.as_table(model.figures_on(held_out))
    trained, found = (
        tuple(e[["rate", "effective_rows"]].to_numpy(float).T) for e in (table, tested)
    )
    cost = model.target.cut_off and model.target.cut_off.cost
    bar = 1 / (1 + cost) if cost else held_out.weighting.mean(held_out.y == model.positive)
    claims = verdicts.check_rates((trained[0], trained[1]), (found[0], found[1]))
    sides = verdicts.check_decisions(found[0], found[1], np.array(bar), np.array(True))
    checks = {
        "verdict": verdicts.overall(claims, sides, found[1]),
        "rate_check": claims,
        "decision_check": sides,
    }
    words = verdict_words(say)
    in_words = {name: [words[code] for code in codes] for name, codes in checks.items()}
    return table.join(tested.add_prefix("test_")).assign(**in_words)
