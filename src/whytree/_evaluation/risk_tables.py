"""Rows in order of their predicted risk: the gains table, and calibration."""

from functools import cached_property

import numpy as np
import pandas as pd

from whytree._model.cut_off import CLASS_TIE
from whytree._model.predictions import Predictions
from whytree._model.tree_model import TreeModel
from whytree._runtime.arrays import Array
from whytree._statistics.intervals import (
    ratio,
)

_N_BANDS = 10


class RiskTables:
    """The risk is what the model estimates: for classes, the probability of `positive`."""

    def __init__(self, predictions: Predictions, positive: int | None) -> None:
        self.predictions, self.positive, self.model = predictions, positive, predictions.model
        self.scoring, self.weighting = self.model.scoring, predictions.weighting
        self.risk, self.truth = self.scoring.risks(predictions, positive)

    def calibration(self) -> pd.DataFrame:
        """By band of risk, from the lowest. A regression tree has a band for each leaf."""
        if self.predictions.leaves is not None and self.scoring.calibrates_by_leaf:
            table = self._by_leaf[::-1]
            return self._shown(table[table["rows"] > 0])
        return self._shown(self._by_band(None))

    def _shown(self, table: pd.DataFrame) -> pd.DataFrame:
        """Without weights, the rows tell the shares."""
        return table.drop(columns="share") if self.weighting.weights is None else table

    def gains(self, cost: float) -> pd.DataFrame:
        """By leaf or, for many trees, by band, from the highest risk."""
        model, cut = self.model, self.model.target.cut_off
        if not self.scoring.can_rank(self.positive):
            return pd.DataFrame()
        if self.predictions.leaves is not None:
            table = self._by_leaf
        else:
            is_flagged = self.predictions.predicted == self.positive
            is_one_cut = model.target.n_outputs == 2 or (cut and cut.positive == self.positive)
            table = self._by_band(is_flagged if is_one_cut else None)[::-1]
        shares, table = table["share"].to_numpy(), self._shown(table).copy()
        above = shares.cumsum() / shares.cumsum()[-1]
        if self.positive is None:
            return table.assign(cumulative_share=above)
        if "amount" in table:
            so_far = table[["amount", "positive_amount"]].to_numpy().cumsum(axis=0)
            table[["cumulative_amount", "amount_caught"]] = ratio(so_far, so_far[-1])
        caught = np.nancumsum(shares * table["rate"].to_numpy())
        rate, false_alarms = caught[-1], ratio(above - caught, above[-1] - caught[-1])
        # No cut-off can lie between two leaves of the same probability.
        can_cut = np.append(-np.diff(table["predicted"]) > CLASS_TIE, True)
        return table.assign(
            cumulative_share=above,
            caught=ratio(caught, rate),
            lift=ratio(table["rate"], rate),
            ks=np.where(can_cut, abs(ratio(caught, rate) - false_alarms), np.nan),
            cost=np.where(can_cut, (cost * (rate - caught) + above - caught).clip(0), np.nan),
        )

    @cached_property
    def _by_leaf(self) -> pd.DataFrame:
        model = self.model
        assert isinstance(model, TreeModel) and self.predictions.leaves is not None
        tree, risks = model.tree, model.tree.value[:, self.positive or 0]
        figures = {"predicted": risks, **self._figures(self.predictions.leaves, risks)}
        if self.positive is not None:
            figures = {"flagged": model.node_answers == self.positive, **figures}
        leaves = np.flatnonzero(tree.is_leaf & (~tree.is_other | (figures["rows"] > 0)))
        leaves = leaves[np.argsort(-risks[leaves], kind="stable")]
        return _frame({name: each[leaves] for name, each in figures.items()}, leaves, "node")

    def _by_band(self, is_flagged: Array | None) -> pd.DataFrame:
        """Bands of about equal weight, none of which straddles the cut-off."""
        weighting = self.weighting
        levels, ranks = np.unique(self.risk, return_inverse=True)
        bands = np.arange(len(levels))
        if len(levels) > _N_BANDS:
            rows = weighting.sums(ranks, len(levels))
            bands = ((rows.cumsum() - rows / 2) * _N_BANDS / weighting.total).astype(np.int64)
            bands = bands.clip(max=_N_BANDS - 1)
        bands = bands[ranks] if is_flagged is None else 2 * bands[ranks] + is_flagged
        sizes = weighting.sums(bands, 2 * _N_BANDS)
        risks = ratio(weighting.sums(bands, 2 * _N_BANDS, self.risk), sizes)
        figures = {"predicted": risks, **self._figures(bands, risks)}
        if is_flagged is not None:
            figures = {"flagged": np.arange(len(sizes)) % 2 == 1, **figures}
        figures = {name: each[sizes > 0] for name, each in figures.items()}
        return _frame(figures, 1 + np.arange(np.count_nonzero(sizes)), "band")

    def _figures(self, parts: Array, centres: Array) -> dict[str, Array]:
        figures = self.scoring.observed(self.predictions, (self.risk, self.truth), parts, centres)
        money = self.predictions.money(self.positive, parts, len(centres))
        shares = self.weighting.sums(parts, len(centres)) / self.weighting.total
        return {"rows": figures["rows"], "share": shares} | figures | money


def _frame(figures: dict[str, Array], index: Array, name: str) -> pd.DataFrame:
    return pd.DataFrame(figures, pd.Index(index, name=name))
