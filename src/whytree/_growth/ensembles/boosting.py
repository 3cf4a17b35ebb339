"""Gradient boosting with second-order steps (Friedman 2001; Chen and Guestrin 2016)."""

from typing import Any

import numpy as np

from whytree._engine import VARIANCE, Team
from whytree._growth.binary.monotonic import directions_of
from whytree._growth.binary.options import GrowthOptions
from whytree._growth.cart import Cart
from whytree._growth.ensembles import losses
from whytree._growth.ensembles.booster import Booster
from whytree._model.ensemble import Ensemble
from whytree._model.folds import Division, hold_out
from whytree._model.learner import EnsembleLearner
from whytree._model.limits import MANY_CLASSES
from whytree._model.sample import Sample
from whytree._runtime import arguments
from whytree._runtime.progress import report_progress
from whytree._wording.findings import WhytreeError, warn
from whytree._wording.phrases import Message

LOSSES = "squared_error", "absolute_error", "quantile", "poisson", "gamma", "tweedie"
_TREE_ARGUMENTS = (
    "max_leaf_nodes",
    "max_depth",
    "min_samples_leaf",
    "max_bins",
    "categorical_features",
)


class Boosting(EnsembleLearner):
    is_boosted = True

    learning_rate: float
    l2_regularization: float
    subsample: float
    max_features: Any
    max_bins: int
    early_stopping: bool
    validation_fraction: float
    n_iter_no_change: int
    loss = "squared_error"
    quantile = 0.5
    power = 1.5
    monotonic_cst: Any = None

    @property
    def deviance_power(self) -> float:
        return {"poisson": 1.0, "tweedie": self.power, "gamma": 2.0}.get(self.loss, np.inf)

    @property
    def estimated_quantile(self) -> float | None:
        return {"absolute_error": 0.5, "quantile": self.quantile}.get(self.loss)

    @property
    def takes_sparse(self) -> bool:
        return True

    @property
    def member(self) -> Cart:
        given = {name: self.arguments[name] for name in _TREE_ARGUMENTS}
        return Cart("DecisionTreeRegressor", {"criterion": "squared_error", **given})

    def check(self) -> None:
        super().check()
        self.limits(1)
        arguments.one_of("early_stopping", self.early_stopping, (True, False))
        arguments.number("validation_fraction", self.validation_fraction, high=0.9)
        arguments.thread_count(self.n_jobs)
        arguments.positive("learning_rate", self.learning_rate)
        arguments.number("l2_regularization", self.l2_regularization)
        arguments.bin_count(self.max_bins)
        arguments.share("subsample", self.subsample)
        arguments.column_count(self.max_features, 1)
        arguments.count("n_iter_no_change", self.n_iter_no_change)
        arguments.one_of("loss", self.loss, LOSSES)
        if not 1 < arguments.number("power", self.power, 1, 2) < 2:
            arguments.refuse("power", self.power, Message("between 1 and 2, such as 1.5"))
        if not 0 < arguments.number("quantile", self.quantile, 0, 1) < 1:
            arguments.refuse(
                "quantile", self.quantile, Message("a share between 0 and 1, such as 0.9")
            )

    def weigh(self, sample: Sample) -> Sample:
        if self.predicts_logs:
            present = sample.y[sample.weights > 0]
            if present.min() < 0 or not (present.all() if self.loss == "gamma" else present.any()):
                need = (
                    Message("above 0")
                    if self.loss == "gamma"
                    else Message("of 0 or more, and not all 0")
                )
                raise WhytreeError(
                    "target_out_of_range",
                    "The loss {loss!r} needs values of y {need}, not {lowest:g}.",
                    loss=self.loss,
                    need=need,
                    lowest=present.min(),
                )
        return super().weigh(sample)

    def _loss(self, n_classes: int) -> losses.Loss:
        if n_classes:
            return losses.LogLoss(n_classes)
        return {
            "squared_error": losses.SquaredError(),
            "absolute_error": losses.Pinball(0.5, factor=2),
            "quantile": losses.Pinball(self.quantile),
            "poisson": losses.Poisson(),
            "gamma": losses.Gamma(),
            "tweedie": losses.Tweedie(self.power),
        }[self.loss]

    def grow(self, sample: Sample, validation: Sample | None = None) -> Ensemble:
        """With `validation` rows, given or held out, rounds are kept up to their lowest loss."""
        self._check_classes(sample.n_classes)
        limits = self.limits(sample.n_rows).for_two_branches()
        seed, training = arguments.seed(self.random_state), sample
        if self.early_stopping and validation is None:
            train, held = self._held_out(sample, seed)
            training, validation = sample.only(train), sample.take(held)
        directions = directions_of(self.monotonic_cst, sample.schema, sample.target.n_outputs)
        options = GrowthOptions(
            VARIANCE, limits, seed=seed, directions=directions, n_threads=self.n_threads
        )
        with Team(self.n_threads) as team:
            booster = Booster(
                self, self._loss(sample.n_classes), training, validation, options, team
            )
            history = [booster.validation_loss()] if validation else []
            for n_rounds in range(1, self.n_estimators + 1):
                booster.add_round()
                report_progress(n_rounds / self.n_estimators)
                if history:
                    history.append(booster.validation_loss())
                    if n_rounds - np.argmin(history) >= self.n_iter_no_change:
                        break
        if sample.n_rows < limits.min_split_size:
            warn(
                "leaves_too_large",
                "Two leaves of min_samples_leaf={least} need more than these {n} rows, so no tree "
                "has a split. Lower it.",
                least=limits.min_leaf_size,
                n=sample.n_rows,
            )
        n_kept = max(1, int(np.argmin(history))) if history else self.n_estimators
        trees = tuple(booster.finish()[: n_kept * len(booster.start)])
        figures = booster.unscaled(booster.start), sample.tally, None, tuple(history)
        return Ensemble(sample.schema, sample.target, self, trees, *figures)

    def _check_classes(self, n_classes: int) -> None:
        if n_classes == 1:
            raise WhytreeError(
                "constant_target", "Boosting needs two or more classes, but y has only one class."
            )
        if n_classes > MANY_CLASSES and (n_trees := self.n_estimators * n_classes) > self.MAX_TREES:
            raise WhytreeError(
                "too_many_classes",
                "Boosting grows a tree for each of the {n_classes:,} classes in each round, "
                "{n_trees:,} in all; the limit is {limit:,}. Merge rare classes.",
                n_classes=n_classes,
                n_trees=n_trees,
                limit=self.MAX_TREES,
            )

    def _held_out(self, sample: Sample, seed: int) -> Division:
        present, share = np.flatnonzero(sample.weights), self.validation_fraction
        train, held = hold_out(
            sample.y[present], share, self.kind, seed, sample.design.take(present)
        )
        if not len(held):
            raise WhytreeError(
                "too_few_rows",
                "early_stopping has no rows to go by: validation_fraction is {share} of {n} "
                "samples. Raise it.",
                share=self.validation_fraction,
                n=len(present),
            )
        return Division(present[train], present[held])
