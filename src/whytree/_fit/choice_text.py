"""How `fit` came by its learner and the tree's size, for people and as JSON."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from whytree._estimators.tuning import TunedTreeCV
from whytree._estimators.unwrap import estimator_of
from whytree._fit.procedure import Trained
from whytree._fit.small_tree import SmallTree
from whytree._fit.training import ScoredModel
from whytree._wording.formats import figure, percent, rounded
from whytree._wording.phrases import Translator
from whytree._wording.tables import lined_up

_MOST_DECISIONS_SHOWN = 30


def choice_as_data(scored: ScoredModel) -> dict[str, Any]:
    trained, choice = scored.trained, scored.trained.choice
    search = trained.search or (choice and choice.search)
    return {
        "choice": choice and choice.reason,
        "pruning": trained.pruning,
        "tuning": search and _tuning(search),
        "teacher": None if scored.teaching is None else scored.teaching.to_dict(),
    }


def choice_text(trained: Trained, say: Translator) -> str:
    lines = [_why_chosen(trained.choice, say)] if trained.choice else []
    if trained.search:
        lines += _tuning_lines(_tuning(trained.search), say)
    elif trained.pruning in ("pre", "post"):
        lines += _pruning_lines(trained, say)
    return "\n".join(lines)


def teaching_text(teaching: pd.Series | None, say: Translator) -> str:
    if teaching is None:
        return ""
    skills = say(
        "Skill, the share of the baseline's squared error that is removed: this tree {tree}, its "
        "teacher {teacher}, plain CART of the same size {cart}.",
        **{name: figure(teaching[name]) for name in ("tree", "teacher", "cart")},
    )
    line = say("Fidelity to the teacher (R²): {share}.", share=figure(teaching["fidelity"]))
    if 0 < (kept := teaching["lead_kept"]) <= 1:
        line += say(" ") + say("The tree keeps {share} of its lead over CART.", share=percent(kept))
    return f"{skills}\n{line}"


def _why_chosen(choice: SmallTree, say: Translator) -> str:
    return {
        "taught": say(
            "Learner: a tree of at most {n} leaves, distilled from an ensemble, since "
            "cross-validated CART (the smallest tree within one standard error of the best) was "
            "not clearly better. --algorithm cart grows a plain one.",
            n=choice.budget,
        ),
        "as_good": say("Learner: CART, since a tree distilled from an ensemble did no better."),
        "no_signal": say("Learner: CART, which found no split that does better than chance."),
        "many_rows": say(
            "Learner: CART, since a table this large leaves little for a teacher to add."
        ),
    }[choice.reason]


def _tuning(search: TunedTreeCV) -> dict[str, Any]:
    results = search.cv_results_
    allowed = results["n_leaves"] <= (search.max_leaves or np.inf)
    best = int(np.nanargmax(np.where(allowed, results["mean_test_score"], np.nan)))
    return {
        "scoring": str(search.scoring),
        "class_weighted": search._is_class_weighted,
        "rule": search.rule,
        "folds": search.n_splits_,
        "candidates": len(results["params"]),
        "chosen": search.best_params_,
        "score": search.best_score_,
        "best_score": results["mean_test_score"][best],
        "best_standard_error": results["se_test_score"][best],
        "best_leaves": results["n_leaves"][best],
    }


def _tuning_lines(tuning: dict[str, Any], say: Translator) -> Iterator[str]:
    yield say(
        "Size: tuned by {folds}-fold cross-validation on the training rows, over {candidates:,} "
        "candidates",
        folds=tuning["folds"],
        candidates=tuning["candidates"],
    )
    chosen = ", ".join(f"{name}={value}" for name, value in tuning["chosen"].items())
    score, name = rounded(tuning["score"], 4), tuning["scoring"]
    if tuning["class_weighted"]:
        name = say("class-weighted {score}", score=name)
    yield "  " + say("Chose {chosen}, with {name} {score}.", chosen=chosen, name=name, score=score)
    if tuning["rule"] == "best":
        yield "  " + say("No other candidate scored higher.")
        return
    yield "  " + say(
        "It is the smallest tree within one standard error ({error}) of the best, {best} with "
        "{n:,} {n:leaf/leaves}.",
        error=rounded(tuning["best_standard_error"], 2),
        best=rounded(tuning["best_score"], 4),
        n=tuning["best_leaves"],
    )


def _pruning_lines(trained: Trained, say: Translator) -> Iterator[str]:
    decisions = estimator_of(trained.model).pruning_steps_
    if trained.pruning == "pre":
        yield (say("Size: pre-pruning, top down, on validation rows"))
    else:
        yield (say("Size: post-pruning, bottom up, on validation rows"))
    words = {
        "keep": say("keep"),
        "prune": say("prune"),
        "split": say("split it"),
        "stop": say("stop"),
    }
    rows = [
        [figure(step.score_before), figure(step.score_after), words[step.decision], step.rule]
        for step in decisions.head(_MOST_DECISIONS_SHOWN).itertuples()
    ]
    yield lined_up(
        [[say("score before"), say("score after"), say("decision"), say("node")], *rows], ">><<"
    )
    if len(decisions) > len(rows):
        yield ("  " + say("and {n:,} more decisions", n=len(decisions) - len(rows)))
