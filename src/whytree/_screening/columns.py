"""Looking over a table for columns and rows that would make a tree look better than it is."""

import re

import numpy as np
import pandas as pd

from whytree._estimators.algorithms import estimator_for
from whytree._model.rows import Rows
from whytree._model.sample import Sample
from whytree._model.targets.several.target import Several
from whytree._model.targets.target import Target
from whytree._runtime.arrays import Array
from whytree._runtime.progress import progress_to
from whytree._table.categories import looks_like_identifier, warn_of_identifier
from whytree._table.values import kind_of
from whytree._wording.findings import WhytreeError, collect_findings, warn

_ID_NAME = re.compile(
    r"(?:^|[\W_])(?i:id|no|nr|number|key|index|row|uid)\.?$|[a-z]I[Dd]$|^(?i:id)[\W_]|号码?$|ID$"
)
_HOLDER_NAME = re.compile(
    r"(?i)^(?:account|acct|customer|client|patient|member|policy|case|serial|record|ref)"
    r"[\W_]?(?:code|num|#)?$|^[账帐]户$"
)
_FEWEST_COUNTED = 50  # in a smaller table, 1 to n may well be hours or ages
_MOSTLY_BLANK = 0.3
_LEAK_SCORE = 0.98
_LEAK_ROWS = range(30, 4001)  # fewer prove nothing, and more add nothing


def is_identifier(column: pd.Series) -> bool:
    """Text with few repeats; or whole numbers that number the rows, or are unique and so named."""
    kind, n_known = kind_of(column), int(column.count())
    if kind == "category":
        return looks_like_identifier(column.nunique(), n_known)
    if kind != "number" or n_known < 10 or (column.head(100).dropna() % 1 != 0).any():
        return False
    n_distinct = column.nunique()
    counts_rows = n_distinct == n_known == float(column.max()) - float(column.min()) + 1
    counts_rows &= n_known >= _FEWEST_COUNTED
    is_named_so = bool(_ID_NAME.search(str(column.name)))
    if counts_rows or (is_named_so and n_distinct > 0.9 * n_known):
        return True
    return n_distinct == len(column) and _rises_like_serial_numbers(column)


def _rises_like_serial_numbers(column: pd.Series) -> bool:
    """What is left of a count once rows are dropped. A sorted quantity ranges more widely."""
    values = column.to_numpy(np.float64)
    gaps = np.diff(values)
    if gaps.min() < 1 or values[0] < 0:
        return False
    is_dense = np.median(gaps) <= 3 and gaps.min() < gaps.max()
    is_narrow = values[0] >= 10_000 and values[-1] < 1.5 * values[0]
    is_long = len(values) >= _FEWEST_COUNTED
    return bool(_HOLDER_NAME.search(str(column.name)) or (is_long and (is_dense or is_narrow)))


def warn_of_blanks(blank_shares: pd.Series) -> None:
    for name, share in blank_shares.items():
        if share > _MOSTLY_BLANK:
            warn(
                "many_blanks", "Column {column!r} is {share:.0%} missing.", column=name, share=share
            )


def warn_of_leaks(given: Rows, kind: type[Target], codes: list[str]) -> None:
    """Grow a tree on each column alone, on half of the rows, and score it on the other half."""
    X, y, design = given
    if issubclass(kind, Several):
        for name in y:
            warn_of_leaks(given._replace(y=y[name]), kind.each, codes)
        return
    rows = np.random.default_rng(0).permutation(len(y))
    if design.groups is not None:  # one row of each, or any column that tells them apart would leak
        rows = rows[~pd.Index(design.groups[rows]).duplicated()]
    if len(rows := rows[: _LEAK_ROWS[-1]]) < _LEAK_ROWS[0]:
        return
    X, train, test = X.iloc[rows], slice(0, None, 2), slice(1, None, 2)
    try:
        with collect_findings():
            target, encoded = kind.learn(y.iloc[rows])
            kind.learn(y.iloc[rows[train]])
    except WhytreeError:  # as when these few rows hold no event
        return
    if min(len(np.unique(encoded[half])) for half in (train, test)) < 2:
        return
    y, trivial = y.iloc[rows], target.trivial_score(encoded[test])
    tree = estimator_for("cart", kind)(max_depth=12 if target.n_outputs > 1 else 8)
    for name in X:
        with progress_to(None), collect_findings():
            tree.set_params(categorical_features="all" if name in codes else None)
            predicted = tree.fit(X[[name]][train], y.iloc[train]).predict(X[[name]][test])
        score = target.plain_score(encoded[test], target.encode_answers(predicted))
        if (score - trivial) / (1 - trivial) >= _LEAK_SCORE:
            warn(
                "leak",
                "Column {column!r} alone gives away the target. If it is known only after the "
                "outcome, it is a leak: leave it out with --ignore.",
                column=name,
            )


def repeated_rows(matrix: Array, among: Array) -> Array:
    return _hashes(matrix).isin(_hashes(among)).to_numpy()


def _hashes(matrix: Array) -> pd.Series:
    return pd.util.hash_pandas_object(pd.DataFrame(matrix, dtype=np.float64), index=False)


def warn_of_repeats(*divisions: tuple[Sample, Sample]) -> int:
    """Returns how many test rows training also has. With groups, it is known whose they are."""
    n_repeats = 0
    for train, test in divisions:
        held_out, seen = (np.column_stack([each.matrix, each.y]) for each in (test, train))
        n_repeats += int(repeated_rows(held_out, seen).sum())
    if n_repeats and train.design.groups is None and not _is_coarse(train):
        warn(
            "repeated_test_rows",
            "{n:,} of the {total:,} test rows also {n:occurs/occur} among the training rows. "
            "Repeated records make scores look better than they are.",
            n=n_repeats,
            total=sum(len(test.y) for _, test in divisions),
        )
    return n_repeats


def _is_coarse(sample: Sample) -> bool:
    """Whether most rows equal another with a different target. Equal rows are then other people."""
    cells = _hashes(sample.y).groupby(_hashes(sample.matrix))
    return bool(np.mean(cells.transform("nunique") > 1) > 0.5)


def warn_of_identifiers(X: pd.DataFrame) -> None:
    for name in X:
        if is_identifier(X[name]):
            warn_of_identifier(name, X[name].nunique(), X[name].count())
