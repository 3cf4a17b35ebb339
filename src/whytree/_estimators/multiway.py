"""ID3 and C4.5."""

from typing import Any

from whytree._estimators.tree_estimator import TreeClassifier
from whytree._growth.multiway.learners import C45, ID3
from whytree._wording.docstrings import documented


@documented
class ID3Classifier(TreeClassifier):
    """Quinlan's ID3: splits by information gain, with a branch for each category.

    A categorical column is used once on a path. A numeric one is cut in two, and can be used again.
    Integer codes count as numbers unless `categorical_features` names them.

    Parameters
    ----------
    criterion : {"entropy", "gini"}
        With "gini", this is the multiway "CART" of many tutorials.
    min_gain : float
        A split needs a gain above this.

    Notes
    -----
    A column's gain is scaled by the share of the rows that have a value in it. A row with a missing
    value goes down every branch in proportion, in training and in prediction. Row counts and
    `apply` put it in the leaf that gets most of it.

    With many missing values, every leaf of a large tree would hold a part of nearly every row. So
    once a node holds parts of over 512 rows, and of over 32 for each whole row, parts under 1/16 of
    a row are not followed further. They keep their weight, and count as missing in every column.
    There `split_scores`, which follows them all, can differ from the tree.

    Each split on categories has one more leaf, for any other value, which predicts as its parent
    does. `get_n_leaves` does not count it, and `rules` lists it. Text and pictures show it only
    where a value from training leads there.

    A weight counts as that many cases, also in the size limits. Weights that add up to less than 4,
    as AdaBoost's do, are scaled to a mean of 1. In a table of under 100 cases, part of a case
    counts as a whole one, because textbooks split nodes of 1.5 cases.

    Examples
    --------
    >>> import whytree
    >>> tree = whytree.ID3Classifier().fit({"sky": ["sun", "rain", "snow"]}, ["go", "stay", "ski"])
    >>> whytree.export_dict(tree)
    {'sky': {'rain': 'stay', 'snow': 'ski', 'sun': 'go'}}
    """

    __module__ = "whytree"
    _learner_class = ID3

    def __init__(
        self,
        *,
        criterion: str = "entropy",
        min_gain: float = 0.0,
        max_depth: int | None = None,
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        min_weight_fraction_leaf: float = 0.0,
        class_weight: Any = None,
        ccp_alpha: float = 0.0,
        categorical_features: Any = "from_dtype",
    ) -> None:
        self._keep(locals())


@documented
class C45Classifier(TreeClassifier):
    """Quinlan's C4.5: splits by gain ratio, and prunes by estimated errors.

    Of the columns with at least the average gain, it takes the one with the highest gain ratio. It
    treats missing values, unseen categories and weights as `ID3Classifier` does, but the "j48"
    variant follows every part of every row.

    Parameters
    ----------
    variant : {"j48", "textbook"}
        "j48" grows the tree of Weka's J48, which is not always that of Quinlan's release 8.
        "textbook" leaves out J48's extra rules. With `pruned=False, min_cases=1` it grows the tree
        that a student gets by hand.
    pruned : bool
        Whether to prune by estimated errors.
    confidence : float
        The confidence of those estimates: above 0, and at most 0.5. A smaller value prunes more.
    min_cases : int
        A split needs two branches with at least this many cases.
    subtree_raising : bool
        Whether pruning may replace a node by its largest child.

    Notes
    -----
    To break ties as Weka does, pass a categorical dtype that lists the categories in the order of
    the ARFF file.

    Examples
    --------
    >>> import whytree
    >>> X = {"sky": ["sun", "sun", "rain", "rain"], "day": ["a", "b", "c", "d"]}
    >>> whytree.export_dict(whytree.C45Classifier().fit(X, ["go", "go", "stay", "stay"]))
    {'sky': {'rain': 'stay', 'sun': 'go'}}
    """

    __module__ = "whytree"
    _learner_class = C45

    def __init__(
        self,
        *,
        variant: str = "j48",
        pruned: bool = True,
        confidence: float = 0.25,
        min_cases: int = 2,
        subtree_raising: bool = True,
        max_depth: int | None = None,
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        min_weight_fraction_leaf: float = 0.0,
        class_weight: Any = None,
        ccp_alpha: float = 0.0,
        categorical_features: Any = "from_dtype",
    ) -> None:
        self._keep(locals())
