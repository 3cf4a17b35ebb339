"""Whether the tree is the right size: scores against leaves, going on past its own."""

import warnings

import numpy as np
import pandas as pd

from whytree._estimators.tuning import TunedTreeCV
from whytree._growth.fitting import grow_tree
from whytree._model.folds import folds
from whytree._model.sample import Sample
from whytree._pictures.charts import (
    draw_scores,
    draw_tuning_curves,
    score_name,
    scorer_in_words,
    use_log_scale,
)
from whytree._pictures.palette import INK
from whytree._report.charts import Drawn, as_drawn, new_axes
from whytree._report.review import Review
from whytree._runtime.arrays import Array
from whytree._runtime.progress import progress_to
from whytree._tuning.cuts import Cuts
from whytree._tuning.grid import default_alphas
from whytree._tuning.quick_score import QuickScore
from whytree._wording.findings import collect_findings

_FEWEST_TO_TUNE = 30
_SIZE_LIMITS = "max_depth", "min_samples_leaf", "min_samples_split", "ccp_alpha", "max_leaf_nodes"


def size_chart(review: Review) -> Drawn | None:
    learner, rows = review.model.learner, review.rows
    if len(rows.y) < _FEWEST_TO_TUNE or rows.design.n_groups == 1 or learner.lacks_teacher:
        return None
    say, ax = review.say, new_axes(5.2, 3.4)
    if learner.estimates_by == "teacher" and review.held_out:  # as each fold would fit a teacher
        draw_scores(ax, points := _on_held_out_rows(review), say)
        use_log_scale(ax, points["x"].to_numpy())
        name = scorer_in_words(learner.kind.proper_score, learner.class_weight is not None, say)
        how = say("The validation rows are the held-out ones.")
    else:
        draw_tuning_curves(ax, search := _search_over_sizes(review), "leaves", say)
        name, how = score_name(search, say), say("Cross-validation on the training rows.")
    ax.axvline(review.model.tree.n_leaves, color=INK, lw=1, linestyle="--", label=say("this tree"))
    ax.legend(frameon=False, labelcolor=INK)
    caption = say(
        "Where the training score climbs and the validation score does not, more leaves only "
        "memorise."
    )
    return as_drawn(ax, how + say(" ") + caption, say("leaves"), name)


def _most_taught_leaves(review: Review) -> int:
    """With no limit, a distilled tree would fill its transfer set."""
    return 4 * max(review.model.tree.n_leaves, 8)


def _on_held_out_rows(review: Review) -> pd.DataFrame:
    model, limits = review.model, {"max_depth": None, "min_samples_leaf": 1, "ccp_alpha": 0.0}
    learner = model.learner.with_arguments(max_leaf_nodes=_most_taught_leaves(review), **limits)
    with progress_to(None), collect_findings():
        tree = grow_tree(learner, review.train)
    cuts = Cuts(tree, [np.inf], default_alphas(tree, 0.0, None))

    def scores(sample: Sample) -> Array:
        rows = sample.matrix, sample.y, sample.weights
        return (
            QuickScore(learner.kind.proper_score, model.target.choose, *rows)
            .of_cuts([cuts])
            .ravel()
        )

    tested = learner.weigh(review.scored)
    if model.target.has_unseen(tested.y):
        tested = tested.take(np.flatnonzero(tested.y >= 0))
    validation = scores(tested) if len(tested.y) else np.nan
    return pd.DataFrame(
        {"x": cuts.n_leaves()[0], "training": scores(review.train), "validation": validation}
    )


def _search_over_sizes(review: Review) -> TunedTreeCV:
    search, n_leaves, learner = review.search, review.model.tree.n_leaves, review.model.learner
    if search is not None and search.cv_results_["n_leaves"].max() >= 3 * n_leaves:
        return search
    defaults = type(review.estimator)().get_params()
    limits = {name: defaults[name] for name in _SIZE_LIMITS if name in defaults}
    limits |= {"max_leaf_nodes": None} if "max_leaf_nodes" in limits else {}
    scoring, grid = search and search.scoring, None
    if learner.estimates_by or review.train.follow_up is not None:
        scoring = review.model.target.proper_score
    if learner.measure.is_tested:  # from a tree that no test stops
        limits |= dict.fromkeys(defaults.keys() & {"alpha", "alpha_split"}, 1.0)
        scoring, grid = review.model.target.proper_score, {"ccp_alpha": "auto"}
        limits["max_depth"] = review.model.tree.depth + 2
    if learner.estimates_by == "teacher":
        limits["max_leaf_nodes"], grid = _most_taught_leaves(review), {"ccp_alpha": "auto"}
    divisions = folds(review.train.y, 5, learner.kind, 0, review.rows.design)
    search = TunedTreeCV(
        type(review.estimator)(**review.estimator.get_params(deep=False) | limits)._under(
            review.estimator._top
        ),
        divisions,
        scoring,
        param_grid=grid,
    )
    with collect_findings(), warnings.catch_warnings(action="ignore"):
        return search.fit(*review.rows)
