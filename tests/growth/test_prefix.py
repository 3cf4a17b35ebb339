"""Growing below a given top, counting and refitting."""

from dataclasses import fields

import numpy as np
import pytest

from tests.support import LEARNERS, column, fitted_on_random, random_table
from whytree import (
    C45Classifier,
    DecisionTreeClassifier,
    DecisionTreeRegressor,
    ID3Classifier,
    LookaheadTreeClassifier,
    edit,
)
from whytree._model.prefix import LEAF, OPEN, Prefix
from whytree._model.split import Split
from whytree._model.tree import Tree

GREEDY = {
    "plain": DecisionTreeClassifier(min_samples_leaf=2),
    "depth": DecisionTreeClassifier(max_depth=4, criterion="entropy"),
    "leaves": DecisionTreeRegressor(max_leaf_nodes=11),
    "seeds": DecisionTreeClassifier(splitter="random", max_features=3, random_state=3),
    "bounds": DecisionTreeRegressor(monotonic_cst={"real": 1, "tenths": -1}),
    "medians": DecisionTreeRegressor(criterion="absolute_error", max_depth=5),
    "id3": ID3Classifier(max_depth=4),
    "c45": C45Classifier(variant="textbook", pruned=False, max_depth=4),
}


def assert_same_tree(one, other, names=None):
    for name in names or [each.name for each in fields(Tree) if not each.kw_only]:
        np.testing.assert_allclose(
            getattr(one, name), getattr(other, name), 1e-12, 1e-12, err_msg=name
        )


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("kind", GREEDY)
def test_growing_below_any_top_of_a_tree_gives_that_tree(kind, seed):
    learner = GREEDY[kind]._learner()
    n_classes = (2 + seed % 2) * (learner.kind.task == "classification")
    sample = learner.prepare(*random_table(seed, 150, n_classes))
    whole = learner.grow(sample)
    is_opened = (np.random.default_rng(seed).random(len(whole)) < 0.3) | whole.is_leaf
    prefix = Prefix.of(whole, np.flatnonzero(is_opened)[int(is_opened[0]) :].tolist())
    assert prefix.split is not None and prefix.has_open_end
    assert_same_tree(learner.grow(sample, prefix), whole)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("learner", LEARNERS)
def test_a_refit_on_the_training_rows_changes_nothing(learner, seed):
    estimator, X, y = fitted_on_random(learner, seed)
    model = estimator._model
    assert_same_tree(edit(estimator, X, y)._model.tree, model.tree)


def test_counting_leaves_the_estimates_alone_and_a_refit_works_them_out_again():
    model = DecisionTreeRegressor(criterion="absolute_error").fit(column(1, 3), [0, 10])._model
    rows = column(0, 1, 2, 5), [1, 2, 9, 4]
    counted, refitted = model.count(model.sample(*rows)).tree, edit(model, *rows)._model.tree
    for tree in (counted, refitted):
        assert tree.threshold[0] == 2
        assert (tree.rows.tolist(), tree.tally[:, 0].tolist()) == ([4, 3, 1], [4, 4, 4])
    assert counted.value[:, 0].tolist() == [5, 0, 10]
    assert refitted.value[:, 0].tolist() == [3, 2, 4]


@pytest.mark.parametrize(
    "estimator",
    [
        DecisionTreeClassifier(max_depth=2),
        DecisionTreeClassifier(max_depth=2, max_bins=8),
        DecisionTreeClassifier(max_leaf_nodes=3),
        LookaheadTreeClassifier(max_depth=2),
        ID3Classifier(max_depth=2),
    ],
    ids=repr,
)
def test_a_given_split_is_kept_as_given_and_counts_towards_the_limits(estimator):
    learner = estimator._learner()
    sample = learner.prepare(column(*range(8)), [0, 0, 0, 0, 1, 1, 1, 0])
    tree = learner.grow(sample, Prefix.under(Split(0, 0.25), [LEAF, OPEN]))
    assert tree.threshold[0] == 0.25
    assert (tree.weight[1], tree.n_leaves, tree.depth) == (1, 3, 2)


def test_no_limit_holds_back_a_prefix_but_a_split_that_divides_nothing_is_left_out():
    learner = DecisionTreeClassifier(max_depth=1, max_leaf_nodes=2, min_samples_leaf=3)._learner()
    sample = learner.prepare(column(0, 1, 2, 3), [0, 0, 0, 1])
    idle = Prefix.under(Split(0, -5.0), [LEAF, Prefix.under(Split(0, 0.5), [OPEN, OPEN])])
    tree = learner.grow(sample, Prefix.under(Split(0, 2.0), [idle, OPEN]))
    assert tree.threshold[~tree.is_leaf].tolist() == [2.0, 0.5]
    assert tree.rows.tolist() == [4, 3, 1, 2, 1]
