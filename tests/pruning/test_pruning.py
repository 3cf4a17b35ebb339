from dataclasses import replace

import numpy as np
import pytest
import sklearn.tree
from sklearn.base import clone

from tests.support import (
    LEARNERS,
    example,
    fitted_on_random,
    random_table,
    reference,
    shared_table,
)
from whytree import DecisionTreeClassifier, DecisionTreeRegressor, ID3Classifier, export_dict, prune
from whytree._estimators.unwrap import with_model


def naive_path(tree):
    """Collapse the weakest link, again and again."""
    path = {}
    alpha = 0.0
    while True:
        cost = tree.impurity * tree.weight / tree.weight[0]
        is_leaf = tree.is_leaf & ~tree.is_other
        path[round(alpha, 11)] = cost[is_leaf].sum(), is_leaf.sum()
        links = {}
        for node in np.flatnonzero(~tree.is_leaf):
            below = slice(node, node + tree.layout.size[node])
            links[node] = (cost[node] - cost[below] @ is_leaf[below]) / (is_leaf[below].sum() - 1)
        if not links:
            return path
        alpha = min(links.values())
        tree = tree.cut(np.arange(len(tree)) == min(links, key=links.get))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("learner", [name for name in LEARNERS if name != "lookahead"])
def test_the_path_equals_its_slow_twin_and_each_alpha_gives_its_tree(learner, seed):
    model, X, y = fitted_on_random(learner, seed, 80)
    path, expected = model.cost_complexity_pruning_path(X, y), naive_path(model._model.tree)
    impurities, n_leaves = zip(*expected.values(), strict=True)
    assert path.ccp_alphas == pytest.approx(list(expected), abs=1e-10)
    assert path.impurities == pytest.approx(impurities)
    for alpha, count in list(zip(path.ccp_alphas, n_leaves, strict=True))[1::3]:
        assert clone(model).set_params(ccp_alpha=alpha).fit(X, y).get_n_leaves() == count


@pytest.mark.parametrize("learner", [DecisionTreeClassifier, DecisionTreeRegressor])
def test_the_path_equals_that_of_scikit_learn(learner):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(500, 1)).astype("f4")
    y = (X[:, 0] + rng.normal(size=500) > 0) * 1
    ours, theirs = (
        kind(max_depth=4).cost_complexity_pruning_path(X, y)
        for kind in (learner, getattr(sklearn.tree, learner.__name__))
    )
    is_last = np.append(np.diff(theirs.ccp_alphas) > 1e-12, True)
    assert ours.ccp_alphas == pytest.approx(theirs.ccp_alphas[is_last])
    assert ours.impurities == pytest.approx(theirs.impurities[is_last])


@pytest.mark.parametrize(
    ("fit", "settings"),
    [("grown", {"min_samples_split": 20, "min_samples_leaf": 7}), ("depth3", {"max_depth": 3})],
)
def test_the_path_equals_the_weakest_links_of_rpart(fit, settings):
    links = reference("rpart")["tables"]["cpu_with_vendor"]["fits"][fit]["weakest_link"][::-1]
    X, y = shared_table("cpu_with_vendor")
    path = DecisionTreeRegressor(**settings).cost_complexity_pruning_path(X, y)
    assert path.ccp_alphas[1:] / y.var(ddof=0) == pytest.approx(
        [k["cp"] for k in links if k["cp"] > 0]
    )
    assert path.impurities[1:] / y.var(ddof=0) == pytest.approx(
        [k["rel_error"] for k in links if k["cp"] > 0]
    )


@pytest.mark.parametrize(
    ("case", "options"),
    [
        ("pre_pruned", {"method": "pre"}),
        ("post_pruned", {}),
        ("post_pruned_also_on_equal", {"cut_on_tie": True}),
    ],
)
def test_the_watermelon_example(case, options):
    section = reference("textbook")["watermelon_2_pruning"]
    book = section["book_order_class_tie_to_否"]
    X, y = shared_table("watermelon_2")
    train, check = (np.array(section[ids]) - 1 for ids in ("train_ids", "validation_ids"))
    X = X[book["column_order"]]
    model = ID3Classifier().fit(X.iloc[train], y[train])
    pruned = prune(model, X.iloc[check], y[check], **options)

    assert [7 * each.score(X.iloc[check], y[check]) for each in (model, pruned)] == [3, 5]
    assert export_dict(model) == book["unpruned"]["tree"]
    assert export_dict(pruned) == book[case]["tree"]
    steps = {
        "root/" + step.rule.replace(" = ", "=").replace(" and ", "/") if step.node else "root": [
            round(7 * step.score_before),
            round(7 * step.score_after),
            step.decision,
        ]
        for step in pruned.pruning_steps_.itertuples()
    }
    assert steps == book[case]["steps"]


@pytest.mark.parametrize("method", ["pre", "post"])
@pytest.mark.parametrize("learner", LEARNERS)
def test_each_step_has_the_scores_of_the_trees_that_it_compares(learner, method):
    model, _, _ = fitted_on_random(learner, 0, 150, max_depth=5)
    X, y = random_table(9, 200, 0 if learner == "regressor" else 2)
    pruned, tree = prune(model, X, y, method), model._model.tree

    def score(collapsed):
        predicted = with_model(model, replace(model._model, tree=tree.cut(collapsed))).predict(X)
        return -np.mean((predicted - y) ** 2) if learner == "regressor" else np.mean(predicted == y)

    collapsed = np.full(len(tree), method == "pre")
    for step in pruned.pruning_steps_.itertuples():
        changed = collapsed ^ (np.arange(len(tree)) == step.node)
        assert [step.score_before, step.score_after] == pytest.approx(
            [score(collapsed), score(changed)]
        )
        assert (step.decision in ("prune", "split")) == (score(changed) > score(collapsed) + 1e-12)
        collapsed = changed if step.decision in ("prune", "split") else collapsed
    assert pruned.get_n_leaves() == tree.cut(collapsed).n_leaves
    assert not hasattr(model, "pruning_steps_")


def test_validation_labels_of_another_type_are_refused():
    X, y = example("weather")
    with pytest.raises(ValueError, match="classes are such as 'no'"):
        prune(ID3Classifier().fit(X, y), X, np.zeros(14, int))
