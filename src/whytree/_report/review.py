"""A model with its rows, and the figures that several parts of the report draw on."""

from functools import cached_property
from typing import Any, cast

import pandas as pd

from whytree._decision.sentences import decision_sentences
from whytree._description.tree_wording import TreeWording
from whytree._estimators.tuning import TunedTreeCV
from whytree._estimators.unwrap import estimator_of, model_of
from whytree._evaluation.evaluate import evaluate_sample
from whytree._evaluation.held_out import unseen_rows
from whytree._evaluation.resampled import Resampled
from whytree._model.rows import Rows
from whytree._model.tree_model import TreeModel
from whytree._model.widening import with_unused_values
from whytree._pictures.colouring import colouring_of
from whytree._rules.rules import rules
from whytree._wording.findings import collect_findings
from whytree._wording.phrases import Translator


class Review:
    """It scores the `test` rows, or else the `resampled` ones, or else the training rows."""

    def __init__(
        self,
        model: Any,
        rows: Rows,
        test: Rows | None,
        positive: Any,
        say: Translator,
        resampled: Resampled | None = None,
    ) -> None:
        self.estimator, self.say, self.resampled = estimator_of(model), say, resampled
        self.model: Any = cast(Any, with_unused_values(model_of(model), rows.X))
        self.is_tree = isinstance(model_of(model), TreeModel)  # the sections on its nodes need one
        self.search = model if isinstance(model, TunedTreeCV) else None
        self.wording = TreeWording(self.model, say, mean_digits=4)
        self.colouring = colouring_of(self.model, self.model.positive_class(positive))
        self.positive = self.colouring.positive
        self._positive_class = (
            None if self.positive is None else self.model.target.decode(self.positive)
        )

        self.rows = rows._replace(X=self.model.table(rows.X))
        with collect_findings() as self.findings:
            self.held_out = test and unseen_rows(self.model, rows.X, test)
        self.train = self.model.training_sample(*self.rows).for_many_fits()
        self.scored = self.model.sample(*self.held_out) if self.held_out else self.train
        if resampled:
            self.predictions = resampled.predictions
            self.evaluation = resampled.evaluation(say)
        else:
            self.predictions, self.evaluation = evaluate_sample(
                self.model, self.scored, say, self._positive_class
            )
        self.results = self.model.scoring.summary(self.predictions)

    @cached_property
    def rules(self) -> pd.DataFrame:
        X, y, design = self.held_out or Rows(None, None)
        return rules(
            self.model, X, y, self._positive_class, sample_weight=design, lang=self.say.lang
        )

    @property
    def decision_in_words(self) -> tuple[list[str], list[str]]:
        """Which rows count as flagged, and what that does to the scored ones."""
        notes, cut = list(self.evaluation._section("decision").notes), self.model.target.cut_off
        is_own = cut is not None and cut.positive == self.positive
        n_on_rule = len(decision_sentences(self.model, self.say)) if is_own else 1
        return notes[:n_on_rule], notes[n_on_rule:]
