"""How the tree was grown, in words, and as the call that grows it again."""

from typing import Any

import whytree
from whytree._description.column_kinds import kind_name
from whytree._model.learner import Learner
from whytree._pictures.charts import score_name
from whytree._report.review import Review
from whytree._wording.formats import printable
from whytree._wording.phrases import Translator


def settings_of(review: Review) -> list[tuple[str, str]]:
    say, learner, names = review.say, review.model.learner, _argument_names(review.say)
    defaults = type(review.estimator)().get_params(deep=False)
    changed = {
        name: value
        for name, value in learner.arguments.items()
        if repr(value) != repr(defaults[name])
    }
    rows = [(say("Learner"), _learner_name(learner, say))]
    rows += (
        [(say("Criterion"), learner.measure.impurity.text(say.lang))]
        if learner.criterion and not learner.measure.is_tested
        else []
    )
    rows += [(names[name], _value(value, say)) for name, value in changed.items() if name in names]
    if (search := review.search) is not None:
        how = say(
            "{n}-fold cross-validation, by {score}",
            n=search.n_splits_,
            score=score_name(search, say),
        )
        if search.rule == "one_se":
            how += say("; ") + say("the smallest tree within one standard error of the best")
        rows.append((say("Size chosen by"), how))
    roles = {
        "weight": say("Weight"),
        "count": say("Count"),
        "group": say("Group"),
        "time": say("Time"),
        "exposure": say("Exposure"),
        "amount": say("Amount"),
    }
    rows += [
        (roles[role], printable(name)) for role, name in review.model.design.columns.names.items()
    ]
    columns = (f"{printable(c.name)} ({kind_name(c, say)})" for c in review.model.schema)
    call = ", ".join(f"{name}={value!r}" for name, value in changed.items())
    return [
        *rows,
        (say("Columns"), say(", ").join(columns)),
        (say("In Python"), f"whytree.{learner.name}({call})"),
        (say("Version"), f"whytree {whytree.__version__}"),
    ]


def _value(value: Any, say: Translator) -> str:
    return {"None": say("no limit"), "balanced": say("balanced")}.get(str(value), str(value))


def _learner_name(learner: Learner, say: Translator) -> str:
    by_estimator = {name: algorithm for algorithm, name in learner.kind.estimators.items()}
    algorithm = learner.arguments.get("algorithm", by_estimator[learner.name])
    return {
        "c45": "C4.5",
        "distilled": say("distilled"),
        "forest": say("random forest"),
        "boosting": say("boosting"),
        "lookahead": say("lookahead"),
        "conditional": say("conditional inference"),
        "rules": say("rule set"),
    }.get(algorithm, algorithm.upper())


def _argument_names(say: Translator) -> dict[str, str]:
    """Of those that a reviewer would ask about. The call has them all."""
    return {
        "max_depth": say("Maximum depth"),
        "max_leaf_nodes": say("Maximum leaves"),
        "min_samples_leaf": say("Minimum rows in a leaf"),
        "min_samples_split": say("Minimum rows to split"),
        "min_cases": say("Minimum cases in two branches"),
        "min_impurity_decrease": say("Minimum gain"),
        "min_gain": say("Minimum gain"),
        "ccp_alpha": say("Price of a leaf"),
        "confidence": say("Confidence in pruning"),
        "alpha": say("Significance level"),
        "alpha_split": say("Significance level"),
        "alpha_merge": say("Level for merging"),
        "max_rules": say("Maximum rules"),
        "max_conditions": say("Maximum conditions in a rule"),
        "flag_share": say("Share of the rows to flag"),
        "shrinkage": say("Shrinkage"),
        "class_weight": say("Class weights"),
        "monotonic_cst": say("Monotonic constraints"),
        "random_state": say("Seed"),
    }
