"""Supervised bins, with their weight of evidence, as a scikit-learn transformer."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, Self

import msgspec
import numpy as np
import pandas as pd
from msgspec import structs
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import check_consistent_length, check_is_fitted

from whytree._estimators.bin_tables import bins_table, summary_table
from whytree._growth.woe.binning import FEWEST_OF_A_CATEGORY, ColumnBinner
from whytree._model import saved_form
from whytree._model.bins import NO_BIN, Binning, ColumnBins
from whytree._model.design import Design
from whytree._model.folds import folds
from whytree._model.saved_bins import SavedBinning, pack_binning, unpack_binning
from whytree._model.targets.classes.target import Classes, named_positive
from whytree._runtime import arguments
from whytree._runtime.arrays import Array
from whytree._table.encoding import encode, learn_schema
from whytree._table.frames import as_table, made_dense
from whytree._table.headers import check_columns
from whytree._table.identity import UNSEEN
from whytree._table.schema import Column, Schema
from whytree._table.values import to_float
from whytree._wording.docstrings import documented
from whytree._wording.findings import WhytreeError, warn
from whytree._wording.phrases import Message, Translator

_DIRECTIONS = {"auto": (1, -1), "ascending": (1,), "descending": (-1,), None: (0,)}
_MOST_BINS, _N_FOLDS = 20, 3
_LEAK_IV, _FEWEST_OF_A_CLASS = 2.0, 30


@documented
class TreeBinner(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """A transformer that cuts each column into the few bins which best separate the positive class.

    A bin's weight of evidence (WOE) is ln(its share of the negatives / its share of the positives).
    A missing value or a category that has no bin gets a WOE of 0, or the bin -1. `save`, `load`,
    `report` and `export_sql` take a fitted binner.

    Parameters
    ----------
    max_bins : int
        The most bins in a column, besides those of missing and special values.
    min_bin_share : float
        The least share of the rows in one of those bins.
    monotonic : {"auto", "ascending", "descending"}, None, or a dict of those by column
        The direction of the positive rate along an ordered column. "auto" takes the better one.
    special_values : list, dict of lists by column, or None
        Codes such as -999, each of which gets its own bin.
    output : {"woe", "bin"}
        Whether `transform` gives each cell's WOE, or the number of its bin.
    positive : class label or None
        By default, of two classes, 1 or the rarer. With more classes, it must be named.

    Attributes
    ----------
    summary_ : DataFrame
        A row for each column, with its information value `iv`, and its `test_iv` and `psi` on
        held-out rows. The highest `test_iv` comes first.
    bins_ : dict of DataFrame
        By column, a row for each bin.
    positive_ : class label
        The positive class.

    Notes
    -----
    The bins have the greatest IV that the limits allow, by dynamic programming. With over 128
    values, the candidate cuts are quantiles and those of CART, and then the values near the best.
    So the IV is never below that of a monotonic tree.

    Categories are ordered by their rate, and then merged. Those with under 5 rows are pooled first,
    and any new category joins them. A bin that lacks one class gains half a row of each, so that
    its WOE is finite.

    `test_iv` and `psi` are means over three folds, for each of which the bins are found again.
    `test_iv` is the lesser of the held-out rows' own IV and their IV by the training WOE, so a
    pattern that they do not repeat counts for nothing. One above 2 is named as a likely leak.

    Examples
    --------
    >>> import whytree
    >>> binner = whytree.TreeBinner().fit({"late": [0] * 4 + [5] * 4}, [0, 0, 0, 1, 0, 1, 1, 1])
    >>> binner.transform({"late": [1, 9]}).round(2).tolist()
    [[1.1], [-1.1]]
    """

    __module__ = "whytree"
    _binning: Binning

    def __init__(
        self,
        max_bins: int = 6,
        min_bin_share: float = 0.05,
        monotonic: Any = "auto",
        special_values: Any = None,
        output: str = "woe",
        positive: Any = None,
        *,
        categorical_features: Any = "from_dtype",
    ) -> None:
        self.max_bins, self.min_bin_share, self.monotonic = max_bins, min_bin_share, monotonic
        self.special_values, self.output, self.positive = special_values, output, positive
        self.categorical_features = categorical_features

    def _check(self) -> None:
        arguments.count("max_bins", self.max_bins, 2, _MOST_BINS)
        arguments.number("min_bin_share", self.min_bin_share, 0, 0.5)
        arguments.one_of("output", self.output, ("woe", "bin"))

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Find the bins, on all rows.

        Returns
        -------
        self
        """
        self._check()
        table = made_dense(as_table(X))
        design, (target, codes) = (
            Design.of(sample_weight, len(table)),
            Classes.learn(Classes.read(y, len(table))),
        )
        schema, matrix = learn_schema(table, self.categorical_features)
        check_consistent_length(table, groups)
        rows = np.flatnonzero(design.row_weights(len(table)))
        design = (design if groups is None else design.with_groups(np.asarray(groups))).take(rows)
        weights = design.row_weights(len(rows)) / design.row_weights(len(rows)).mean()
        positive = named_positive(target, self.positive, target.tally(codes[rows], weights))
        flags = 1 * (codes[rows] == positive)
        has_folds = np.bincount(flags).min() >= _N_FOLDS and design.n_draws(len(rows)) >= _N_FOLDS
        divisions = folds(pd.Series(flags), _N_FOLDS, Classes, 0, design) if has_folds else []
        if (fewest := int(np.bincount(flags).min())) < _FEWEST_OF_A_CLASS < len(rows) / 2:
            warn(
                "too_few_of_a_class",
                "One side of the target has only {n} {n:row/rows}, so even a high IV may be "
                "chance.",
                n=fewest,
            )
        trends = _by_column(self.monotonic, schema, "auto")
        specials = _by_column(self.special_values, schema, None)
        found = []
        for at, column in enumerate(schema):
            arguments.one_of("monotonic", trends[at], list(_DIRECTIONS))
            limits = self.max_bins, self.min_bin_share, _DIRECTIONS[trends[at]]
            values, own = matrix[rows, at].astype(np.float64), _encoded(specials[at], column)
            binner = ColumnBinner(column, values, flags, weights, *limits, own)
            found.append(_without_rare(column, binner.bins(divisions), values))
        columns, bins = zip(*found, strict=True)
        self._adopt(Binning(replace(schema, columns=columns), bins, target.categories[positive]))
        if leaks := [c.name for c, own in found if (own.test_iv or 0) > _LEAK_IV]:
            warn(
                "leak",
                "The information value of {columns:some} is too good to be true. If a column is "
                "known only after the outcome, it is a leak: leave it out.",
                columns=leaks,
            )
        return self

    def transform(self, X: Any) -> Array:
        """Give each cell's WOE, or the number of its bin.

        Returns
        -------
        ndarray of shape (rows, columns)
        """
        check_is_fitted(self)
        self._check()
        schema = self._binning.schema
        check_columns(table := made_dense(as_table(X, schema)), schema, type(self).__name__)
        return self._binning.transform(encode(table, schema, self._binning.is_used), self.output)

    @property
    def summary_(self) -> pd.DataFrame:
        return summary_table(self._fitted(), Translator("en"))

    @property
    def bins_(self) -> dict[str, pd.DataFrame]:
        binning, say = self._fitted(), Translator("en")
        pairs = zip(binning.schema, binning.columns, strict=True)
        return {column.name: bins_table(column, own, say) for column, own in pairs}

    @property
    def positive_(self) -> Any:
        return self._fitted().positive

    def _fitted(self) -> Binning:
        check_is_fitted(self)
        return self._binning

    def _adopt(self, binning: Binning) -> Self:
        self.__dict__.pop("feature_names_in_", None)
        self._binning, self.n_features_in_ = binning, len(binning.schema)
        if binning.schema.is_named:
            self.feature_names_in_ = np.array(binning.schema.names, object)
        return self

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.sparse = True
        tags.target_tags.required = True
        return tags

    def __getstate__(self) -> dict[str, Any]:
        """As in the file, so that it survives upgrades."""
        state = dict(vars(self))
        if "_binning" in state:
            state["_binning"] = saved_form.VERSION, msgspec.json.encode(pack_binning(self._binning))
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        if saved := state.get("_binning"):
            saved_form.check_version(saved[0])
            self._binning = unpack_binning(msgspec.json.decode(saved[1], type=SavedBinning))


def _by_column(given: Any, schema: Schema, usual: Any) -> list[Any]:
    if not isinstance(given, Mapping):
        return [given] * len(schema)
    named = {schema.position(name): own for name, own in given.items()}
    return [named.get(at, usual) for at in range(len(schema))]


def _encoded(specials: Any, column: Column) -> list[float]:
    """Those that the column could hold."""
    if isinstance(specials, str) or not isinstance(specials, Iterable | None):
        arguments.refuse("special_values", specials, Message("a list, or a dict of lists"))
    found = []
    for value in () if specials is None else specials:
        try:
            own = (
                column.known.find(value)
                if column.is_categorical
                else to_float(value, column.kind, column.name)
            )
        except WhytreeError:
            continue
        if own is not None and np.isfinite(own) and not (column.is_categorical and own == UNSEEN):
            found.append(float(own))
    return found


def _without_rare(column: Column, bins: ColumnBins, values: Array) -> tuple[Column, ColumnBins]:
    """Rare categories go where any other does, and may be people's names, so none is kept."""
    if column.kind != "category" or bins.other == NO_BIN:
        return column, bins
    rows = np.bincount(values[values >= 0].astype(int), minlength=len(bins.groups))
    codes = np.arange(len(rows))
    is_kept = (
        (np.array(bins.groups) != bins.other)
        | (rows >= FEWEST_OF_A_CATEGORY)
        | np.isin(codes, bins.specials)
    )
    kept = codes[is_kept].tolist()
    specials = tuple(float(kept.index(int(code))) for code in bins.specials)
    categories = tuple(column.categories[code] for code in kept)
    return replace(column, categories=categories, had_numbers=column.is_coded), structs.replace(
        bins, groups=tuple(bins.groups[code] for code in kept), specials=specials
    )
