"""The splits that a node could have."""

from dataclasses import replace

import numpy as np
import pandas as pd

from whytree._editing.cuts import Cut
from whytree._growth.cart import gain_of, plain_cart
from whytree._model.router import shares_reaching
from whytree._model.sample import Sample
from whytree._model.split import Split
from whytree._model.tree_model import TreeModel
from whytree._split_scores.searched_node import SearchedNode
from whytree._split_scores.split_scores import scores_table
from whytree._wording.phrases import Translator


def ranked_candidates(searched: SearchedNode, say: Translator) -> pd.DataFrame:
    table = scores_table(searched, say)
    return table.iloc[searched.ranking(table)]


def rows_at(model: TreeModel, sample: Sample, node: int) -> Sample:
    """Those that reach the node, each with the weight that does."""
    weights = shares_reaching(model.tree, node, sample.matrix) * sample.weights
    return replace(sample, weights=weights).take(np.flatnonzero(weights))


def best_split(model: TreeModel, sample: Sample, node: int, column: int) -> Split | None:
    """The learner's own; or, where its limits allow none, the best in two with no limits."""
    shares = shares_reaching(model.tree, node, sample.matrix)
    if not np.any(shares * sample.weights):
        return None
    for learner in model.learner, plain_cart(model.learner):
        depth = int(model.tree.layout.depth[node])
        if split := learner.search_node(sample, shares, depth, column).columns[column].split:
            return split
    return None


def with_blanks_placed(cut: Cut, model: TreeModel, here: Sample) -> Cut:
    """As the learner would: ID3 and C4.5 spread them, and CART puts them where they gain most."""
    if cut.blanks is not None:
        return cut
    if model.learner.spreads_blanks:
        return replace(cut, blanks="spread")
    options = replace(cut, blanks="first"), replace(cut, blanks="second")
    splits = [option.as_split(model.schema[cut.column]) for option in options]
    if not np.isnan(values := here.matrix[:, cut.column]).any():
        return options[int(np.bincount(splits[0].route(values), here.weights).argmax())]
    gains = [gain_of(split, here, model.learner) for split in splits]
    return options[int(np.argmax(gains))]
