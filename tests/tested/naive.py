"""Conditional inference and CHAID, as their papers state them."""

import itertools
import math

import numpy as np
import pandas as pd
from scipy import stats


def scores(column):
    if isinstance(column.dtype, pd.CategoricalDtype) and column.dtype.ordered:
        return column.cat.codes.to_numpy(float)[:, None]
    if column.dtype.kind == "f":
        return column.to_numpy()[:, None]
    return pd.get_dummies(column.astype(object)).to_numpy(float)


def statistic(G, H):
    G, H = G - G.mean(axis=0), H - H.mean(axis=0)
    A, B, C = G.T @ G, H.T @ H, G.T @ H
    inverse = [np.linalg.pinv(each, 1e-10) for each in (A, B)]
    df = np.linalg.matrix_rank(A, 1e-9) * np.linalg.matrix_rank(B, 1e-9)
    return (len(G) - 1) * np.trace(inverse[0] @ C @ inverse[1] @ C.T), df


def column_tests(X, y):
    found = {}
    for name in X:
        known = X[name].notna()
        found[name] = statistic(scores(X[name][known]), scores(y[known]))
    found = {name: each for name, each in found.items() if each[1]}
    return {
        name: (value, df, -np.expm1(len(found) * stats.chi2.logcdf(value, df)))
        for name, (value, df) in found.items()
    }


def best_split_statistic(column, y):
    """Of the rows that have a value."""
    y, column = y[column.notna()], column.dropna()
    if (G := scores(column)).shape[1] == 1:
        sides = [G[:, 0] <= cut for cut in np.unique(G)]
    else:
        subsets = itertools.product([0, 1], repeat=G.shape[1])
        sides = [G @ subset > 0 for subset in subsets]
    least = max(7, math.ceil(len(y) / 100))
    allowed = (side for side in sides if least <= side.sum() <= len(y) - least)
    return max(statistic(1.0 * side[:, None], scores(y))[0] for side in allowed)


def p_of(groups, levels, y):
    parts = [y[np.isin(levels, group)] for group in groups]
    if y.dtype.kind == "f":
        return stats.f_oneway(*parts)
    table = pd.DataFrame([part.value_counts() for part in parts]).fillna(0)
    return stats.chi2_contingency(table, correction=False)


def merged(levels, y, is_ordered, least=7, alpha=0.05):
    """`levels` are whole numbers, with 99 for a blank. Returns the groups."""
    groups = [[level] for level in np.unique(levels)]

    def may_merge(pair):
        return not is_ordered or pair[1] == pair[0] + 1 or groups[pair[1]] == [99]

    def likest(pairs):
        p = {pair: p_of([groups[at] for at in pair], levels, y).pvalue for pair in pairs}
        pair = max(p, key=lambda each: round(p[each], 9))
        return pair, p[pair]

    def pairs():
        return list(filter(may_merge, itertools.combinations(range(len(groups)), 2)))

    while len(groups) > 2 and (found := likest(pairs()))[1] > alpha:
        groups[found[0][0]] += groups.pop(found[0][1])
    while len(groups) > 1 and min(sizes := [np.isin(levels, g).sum() for g in groups]) < least:
        one, other = likest([pair for pair in pairs() if np.argmin(sizes) in pair])[0]
        groups[one] += groups.pop(other)
    return groups


def ways_to_merge(n_categories, n_groups, is_ordered, has_blanks):
    """By trying every assignment."""
    found = set()
    for groups in itertools.product(range(n_groups), repeat=n_categories):
        in_line = groups[: n_categories - has_blanks]
        is_contiguous = len(list(itertools.groupby(in_line))) == len(set(in_line))
        if len(set(groups)) == n_groups and (is_contiguous or not is_ordered):
            found.add(tuple(pd.factorize(np.array(groups))[0]))
    return len(found)
