"""`compare`: every learner on the same folds."""

from collections.abc import Iterator
from time import perf_counter
from typing import Any, NamedTuple

import pandas as pd
from sklearn.base import clone
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.metrics import check_scoring

from whytree._estimators.algorithms import estimator_for
from whytree._estimators.multiway import C45Classifier, ID3Classifier
from whytree._estimators.tuning import TunedTreeCV
from whytree._fit.small_tree import most_leaves, shrunk_cart
from whytree._model.folds import check_room, folds, sklearn_folds
from whytree._model.given_rows import rows_given
from whytree._model.inputs import as_target
from whytree._model.sample import Sample
from whytree._model.targets.kinds import kind_for
from whytree._runtime import arguments
from whytree._runtime.progress import progress_to, report_progress
from whytree._statistics.scores import squared_error_skill
from whytree._table.frames import take_rows
from whytree._tuning.sklearn_scorers import scored_class, scorer_for, takes_weights
from whytree._wording.docstrings import documented
from whytree._wording.findings import WhytreeError, collect_findings
from whytree._wording.phrases import Language, Translator

_INNER_FOLDS = 5
_BASELINES = {"neg_brier_score": DummyClassifier, "neg_mean_squared_error": DummyRegressor}


class _Rows(NamedTuple):
    table: Any
    y: Any
    sample: Sample  # with the weights of the classes
    weights: Any  # of the rows and the classes, where the score takes them

    def weighting(self, rows: Any) -> dict[str, Any]:
        return {} if self.weights is None else {"sample_weight": self.weights[rows]}


@documented
def compare(
    X: Any,
    y: Any,
    *,
    task: str = "auto",
    cv: Any = 5,
    scoring: Any = None,
    sample_weight: Any = None,
    frequency: bool = False,
    groups: Any = None,
    time: Any = None,
    class_weight: Any = None,
    categorical_features: Any = "from_dtype",
    random_state: int = 0,
    n_jobs: int | None = None,
    lang: Language = "en",
) -> pd.DataFrame:
    """Cross-validate every learner and a trivial baseline on the same folds.

    ID3 and CART are pruned by `TunedTreeCV` within each training fold, and C4.5 by its own method.
    The shrunk and the distilled tree have as many leaves as `fit` allows. The rest have their
    default settings.

    Parameters
    ----------
    task : {"auto", "classification", "regression"}
        The kind of target.
    cv : int or scikit-learn splitter
        The folds. They keep groups together, and with a `time` they test only on later rows.
    scoring : str, callable or None
        A scikit-learn scorer. By default it is accuracy or R². For a rare class, pass "roc_auc" or
        "balanced_accuracy", as `whytree compare` does by itself.
    sample_weight : column name, array-like or None
        How many of the population each row represents. It counts in the scores too.
    class_weight : dict, "balanced" or None
        The weight of each class, in the learners and in the scores.
    categorical_features : "from_dtype", "all", names, positions or a mask
        As in the estimators.
    random_state : int
        The seed of the folds and of the learners.
    n_jobs : int or None
        The number of threads, or -1 for one per core.

    Returns
    -------
    DataFrame
        A row for each model: `train_score` and `validation_score`, with `train_std` and
        `validation_std` over the folds; the mean `leaves` (of all trees) and `depth`; the median
        `seconds` of a fit; and `skill`, which is 1 minus its squared error over the baseline's.

    Examples
    --------
    >>> import whytree
    >>> results = whytree.compare({"x": range(60)}, [x >= 30 for x in range(60)], cv=2)
    >>> float(results.loc["baseline", "validation_score"])
    0.5
    """
    (table, y, design), _ = rows_given(None, X, y, sample_weight, frequency, groups, time=time)
    y = as_target(y, len(table))
    kind = kind_for(task, y)
    offered = estimator_for("cart", kind)().get_params()
    given = {"categorical_features": categorical_features, "class_weight": class_weight}
    shared = {name: value for name, value in given.items() if name in offered}
    # Check the input, and raise any notice about it, once and not in every fold.
    checker = estimator_for("cart", kind)(**shared)
    learner = checker._learner()
    sample = learner.prepare(table, y, design)
    y = sample.target.decode_all(sample.y)
    if cv is None or arguments.is_whole(cv):
        check_room(cv := 5 if cv is None else cv, design.n_groups or len(y))
        divisions = folds(y, cv, kind, random_state, design)
    else:
        divisions = sklearn_folds(cv, table, y, kind, design.groups)
    # The rarer class is that of the whole table, whichever it is in one fold.
    if sample.target.categories and (label := scored_class(scoring, y)) is not None:
        scoring = scorer_for(checker, scoring, label)
    sample = learner.weigh(sample)
    weights: Any = sample.weights
    is_weighted = class_weight is not None or design.relative_weights is not None
    if not is_weighted or not takes_weights(check_scoring(checker, scoring)):
        weights = None

    learners = dict(_learners(sample, shared, scoring, n_jobs, random_state, Translator(lang)))
    rows = _Rows(table, y, sample, weights)
    results: list[dict[str, float]] = []
    for learner in learners.values():
        runs = []
        for train, test in divisions:
            with progress_to(None), collect_findings():
                runs.append(_run(learner, rows, train, test, scoring, random_state))
            report_progress((len(results) + len(runs) / len(divisions)) / len(learners))
        results.append(_summary(pd.DataFrame(runs)))
    return pd.DataFrame(results, index=pd.Index(learners, name="model"))


def _learners(
    sample: Sample,
    shared: dict[str, Any],
    scoring: Any,
    n_jobs: int | None,
    seed: int,
    say: Translator,
) -> Iterator[tuple[str, Any]]:
    def both(name: str, unpruned: Any, pruned: Any = None) -> Iterator[tuple[str, Any]]:
        yield say("{name} unpruned", name=name), unpruned
        tuned = TunedTreeCV(unpruned, scoring=scoring, n_jobs=n_jobs)
        yield say("{name} pruned", name=name), pruned or tuned

    kind, seeded = type(sample.target), {"random_state": seed, "n_jobs": n_jobs, **shared}
    yield say("baseline"), _BASELINES[kind.proper_score]()
    if "id3" in kind.estimators:
        yield from both("ID3", ID3Classifier(**shared))
        yield from both("C4.5", C45Classifier(pruned=False, **shared), C45Classifier(**shared))
    yield from both("CART", estimator_for("cart", kind)(**shared))
    lookahead = estimator_for("lookahead", kind)(**shared)
    yield say("lookahead, depth {depth}", depth=lookahead.max_depth), lookahead
    budget = most_leaves(kind, sample.n_rows)
    shrunk = shrunk_cart(kind, budget, n_jobs=n_jobs, **shared).set_params(rule="best")
    yield say("CART shrunk"), shrunk
    yield say("distilled"), estimator_for("distilled", kind)(budget, **seeded)
    yield say("random forest"), estimator_for("forest", kind)(**seeded)
    yield say("boosting"), estimator_for("boosting", kind)(**seeded)


def _run(
    learner: Any, rows: _Rows, train: Any, test: Any, scoring: Any, seed: int
) -> dict[str, float]:
    y, design = rows.y[train], rows.sample.design.take(train)
    model, X = clone(learner), take_rows(rows.table, train)
    if isinstance(model, TunedTreeCV):
        kind, n_units = type(rows.sample.target), design.n_groups or len(y)
        # R² needs two rows in a fold.
        n_folds = min(_INNER_FOLDS, n_units if kind.strata(y) is not None else max(2, n_units // 2))
        model.cv = folds(y, n_folds, kind, seed, design)
    start = perf_counter()
    is_baseline = isinstance(model, DummyClassifier | DummyRegressor)  # with no `class_weight`
    model.fit(X, y, **rows.weighting(train) if is_baseline else {"sample_weight": design})
    seconds = perf_counter() - start
    model = getattr(model, "best_estimator_", model)  # as a search has a score of its own

    trees = [model] if hasattr(model, "get_depth") else getattr(model, "estimators_", [])
    return {
        "train": _score(model, rows, train, scoring),
        "validation": _score(model, rows, test, scoring),
        "leaves": sum(tree.get_n_leaves() for tree in trees) or 1,
        "depth": max((tree.get_depth() for tree in trees), default=0),
        "seconds": seconds,
        "skill": _skill(model, rows, train, test),
    }


def _score(model: Any, rows: _Rows, part: Any, scoring: Any) -> float:
    scorer, X = check_scoring(model, scoring), take_rows(rows.table, part)
    try:
        return scorer(model, X, rows.y[part], **rows.weighting(part))
    except WhytreeError:
        raise
    except ValueError as error:  # scikit-learn's, for a score that does not suit the target
        raise WhytreeError(
            "cannot_score", "A fold could not be scored: {why}", why=str(error)
        ) from error


def _skill(model: Any, rows: _Rows, train: Any, test: Any) -> float:
    target, y, weights = rows.sample.target, rows.sample.y, rows.sample.weights
    outputs = target.outputs_of_estimator(model, take_rows(rows.table, test))
    usual = target.mean_outputs(y[train], weights[train])
    return squared_error_skill(target.as_outputs(y[test]), outputs, usual, weights[test])


def _summary(runs: pd.DataFrame) -> dict[str, float]:
    return {
        "train_score": runs["train"].mean(),
        "train_std": runs["train"].std(ddof=0),
        "validation_score": runs["validation"].mean(),
        "validation_std": runs["validation"].std(ddof=0),
        "leaves": runs["leaves"].mean(),
        "depth": runs["depth"].mean(),
        "seconds": runs["seconds"].median(),  # the first fit may include imports
        "skill": runs["skill"].mean(),
    }
