"""All that `fit` does to come from rows to a model, so that it can be done again on other rows."""

from dataclasses import dataclass, replace
from typing import Any, Literal

from sklearn.base import clone

from whytree._decision.intervals import calibrated, rows_needed
from whytree._editing.prune import prune
from whytree._estimators.tuning import TunedTreeCV
from whytree._estimators.unwrap import model_of, tree_model_of
from whytree._evaluation.held_out import of_other_groups
from whytree._files.reading import TableFile
from whytree._fit.by_hand import ByHand
from whytree._fit.dataset import Dataset
from whytree._fit.decision import Decision
from whytree._fit.model_rows import rows_for
from whytree._fit.score_choice import checked_score
from whytree._fit.settings import SampleSettings
from whytree._fit.sizing import Sizing, can_tune, tuned
from whytree._fit.small_tree import SmallTree, small_tree
from whytree._model.folds import HELD_OUT_SHARE, Division, folds, hold_out
from whytree._model.model import Model
from whytree._model.prefix import OPEN
from whytree._model.rows import Rows
from whytree._model.tree_model import TreeModel
from whytree._wording.findings import WhytreeError
from whytree._wording.phrases import Language

_CALIBRATING_SHARE = 0.25


@dataclass
class Trained:
    model: Model
    rows: Rows  # that it was grown on
    pruning: str  # none, cv, pre or post
    search: TunedTreeCV | None = None  # that picked its size
    choice: SmallTree | None = None
    estimator: Any = None  # as it was fitted, before any labels or decision
    validation: Rows | None = None  # the rows that pruned it
    n_calibrating: int = 0  # rows, which set its intervals


@dataclass(frozen=True)
class Procedure:
    data: Dataset
    estimator: Any
    sizing: Sizing
    validation: TableFile | None
    decision: Decision | None
    hand: ByHand
    lang: Language
    coverage: float | None = None  # of the intervals
    n_rows: int = 0  # that the final model has, so that a fold makes the same choices by it
    fallback: Decision | None = None  # for a fold that is too small to keep the decision's promise

    @property
    def is_tuned(self) -> bool:
        method = self.sizing.method
        return method == "cv" or (method == "auto" and can_tune(self.data.kind, self.n_rows))

    def train(self, rows: Rows) -> Trained:
        if self.coverage is None:
            return self._grown(rows)
        n_draws = rows.design.n_draws(len(rows.y))
        share = max(_CALIBRATING_SHARE, min(2 * rows_needed(self.coverage) / n_draws, 0.5))
        train, held = hold_out(rows.y, share, self.data.kind, self.sizing.seed, rows.design)
        trained = self._grown(rows.take(train))
        sample = trained.model.sample(*rows.take(held if len(held) else train[:1]))
        model = calibrated(trained.model, sample, self.coverage)
        return replace(trained, model=model, n_calibrating=len(held))

    def _grown(self, rows: Rows) -> Trained:
        """The cut-off is set last, since rounding changes the leaves' probabilities."""
        estimator = clone(self.estimator)
        top, history = self.hand.top(self.data, estimator, rows)
        trained = self._sized(estimator if top is OPEN else estimator._under(top), rows)
        model = self.hand.rounded(trained.model, trained.rows)
        if not isinstance(model, TreeModel):
            return replace(trained, model=self._decided(model, trained.rows))
        # The learner repeats a forced split on each fold, and rounding moves few rows.
        decided = self._decided(replace(model, history=()), trained.validation or trained.rows)
        return replace(
            trained,
            model=replace(
                tree_model_of(decided, takes_several=True), history=history + model.history
            ),
        )

    def _decided(self, model: Model, rows: Rows) -> Model:
        try:
            return self.decision.apply(model, rows) if self.decision else model
        except WhytreeError as error:
            if self.fallback is None or error.code != "promise_not_met":
                raise
            return self.fallback.apply(model)

    def _sized(self, estimator: Any, rows: Rows) -> Trained:
        sizing, decision, choice = self.sizing, self.decision, None
        if sizing.method in ("none", "pre", "post") and "pruned" in estimator.get_params():
            estimator.set_params(pruned=False)
        if sizing.method == "pre" or sizing.method == "post":
            return self._pruned(estimator, rows, sizing.method)
        if sizing.is_automatic:  # that tree is the same whatever is decided by it
            estimator, decision = estimator.set_params(merge_categories=True), None
        if sizing.is_automatic and self._suits_a_small_tree:
            choice = small_tree(estimator, rows, self._folds(rows), sizing)
            estimator = choice.estimator
        elif self.is_tuned:
            estimator = _search(estimator, self._folds(rows), self.data, sizing, decision).fit(
                *rows
            )
        elif self.validation is not None:  # boosting; a stump first tells how to read those rows
            stump = clone(estimator).set_params(n_estimators=1, early_stopping=False).fit(*rows)
            X_val, y_val, design = self._validation_rows(self.data.annotate(stump), rows)
            estimator.fit(*rows, X_val=X_val, y_val=y_val, sample_weight_val=design)
        else:
            estimator.fit(*rows)
        search = estimator if isinstance(estimator, TunedTreeCV) else None
        pruning = "cv" if search else "none"
        return Trained(self.data.annotate(estimator), rows, pruning, search, choice, estimator)

    @property
    def _suits_a_small_tree(self) -> bool:
        has_room = can_tune(self.data.kind, self.n_rows) and self.sizing.max_leaves != 1
        return has_room and "distilled" in self.data.kind.estimators

    def _folds(self, rows: Rows) -> list[Division]:
        return folds(rows.y, self.sizing.folds, self.data.kind, self.sizing.seed, rows.design)

    def _validation_rows(self, model: Model, trained: Rows) -> Rows:
        assert self.validation is not None
        return of_other_groups(rows_for(model, self.validation, SampleSettings()), trained.design)

    def _pruned(self, estimator: Any, rows: Rows, method: Literal["pre", "post"]) -> Trained:
        held = None
        if self.validation is None:
            train, test = hold_out(
                rows.y, HELD_OUT_SHARE, self.data.kind, self.sizing.seed, rows.design
            )
            if not len(test):
                raise WhytreeError(
                    "too_few_rows",
                    "There are too few rows to set some aside. Pass --validation FILE.",
                )
            rows, held = rows.take(train), rows.take(test)
        model = self.data.annotate(estimator.fit(*rows))
        held = held or self._validation_rows(model, rows)
        if self.decision and not self.decision.needs_rows:  # so that pruning counts its errors
            model = self.decision.apply(model)
        pruned = prune(model, held.X, held.y, method, sample_weight=held.design, lang=self.lang)
        return Trained(model_of(pruned), rows, method, validation=held)


def _search(
    estimator: Any, folds: Any, data: Dataset, sizing: Sizing, decision: Decision | None
) -> TunedTreeCV:
    search = tuned(estimator, data.kind, sizing.may_shrink).set_params(
        cv=folds, rule=sizing.rule, max_leaves=sizing.max_leaves, n_jobs=sizing.n_jobs
    )
    scoring: Any = decision and decision.score
    if decision and decision.needs_rows and data.y.nunique() == 2:
        scoring = "roc_auc"  # as such a cut-off depends only on the order of the risks
    if sizing.scoring is not None:
        scoring = checked_score(sizing.scoring, estimator._learner().kind)
    if scoring in (None, search.scoring):
        return search
    return search.set_params(scoring=scoring, param_grid=None)  # which may not see shrinkage
