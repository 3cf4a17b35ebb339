"""The numpydoc entries of what many public names share. `documented` puts them in place."""

_TABLE = """
X : table
    A pandas, polars or Arrow table, an array, a sparse matrix, a list of rows or of dicts, or a
    dict. It may hold numbers, text, dates and missing values, and is never modified.
y : array-like
    The target of each row, with no missing values.
times : array-like
    The times at which to give survival.
lang : {"en", "zh"}
    The language of any text in the result.
"""

OF_ESTIMATORS = """
max_depth : int or None
    The greatest depth of a tree. None means no limit.
min_samples_split : int or float
    The fewest rows that a node needs to be split. A float is a share of all rows.
min_samples_leaf : int or float
    The fewest rows in a leaf. A float is a share of all rows.
min_weight_fraction_leaf : float
    The least share of the total sample weight in a leaf.
max_leaf_nodes : int or None
    The most leaves. The leaf whose split gains most is split next. Of a tie, the shallower and
    then the leftmost goes first.
min_impurity_decrease : float
    A node is split only if that lowers the whole tree's impurity by this much.
ccp_alpha : float
    The cost of a leaf in cost-complexity pruning, in the units of the criterion.
splitter : {"best", "random"}
    "random" tries one split for each column: a threshold drawn uniformly over the node's range,
    or a random subset of its categories.
max_features : int, float, {"sqrt", "log2"} or None
    How many columns, or what share of them, are drawn at each node. More are drawn if none of them
    can be split. None means all.
random_state : int, RandomState or None
    The seed of every random draw. An int gives the same model on every run, for any `n_jobs`.
class_weight : dict, "balanced" or None
    The weight of each class. It changes the splits, and what a mixed leaf predicts. A fully grown
    tree has no mixed leaf, so limit its size. A key that names no class gets a warning, since a
    fold may lack the class; a clear slip, such as "Bad" for "bad", is an error.
monotonic_cst : list, dict by column name, or None
    1 if the prediction must never fall as a column rises, -1 if it must never rise, and else 0.
    For two classes, the prediction is the probability of the class that sorts last.
categorical_features : "from_dtype", "all", names, positions or a mask
    The columns to treat as categories, besides those that hold text or booleans or have a
    categorical dtype.
max_bins : int or None
    Cut each ordered column only between this many bins of about equal rows, which is much faster
    on large tables. None tries every cut.
shrinkage : float
    Moves each leaf's estimate towards those of its ancestors. The step from a node to its child is
    divided by 1 + shrinkage / the node's rows (Agarwal and others, 2022). No split changes.
merge_categories : bool
    Whether to merge the values of a column with more than 12 categories into a few groups before
    growing, so that such a column cannot win by chance.
n_jobs : int or None
    The number of threads, or -1 for one per core. It never changes the result.
verbose : int
    Whether to print progress.
"""

FITTED = """
classes_ : ndarray
    For classes: their labels, sorted.
feature_importances_ : ndarray
    Each column's share of the total fall in impurity.
n_features_in_ : int
    The number of columns seen in `fit`.
feature_names_in_ : ndarray
    Their names, if those were all text.
tree_ : object
    A read-only view with scikit-learn's arrays, with nodes in preorder. `threshold` is NaN at a
    categorical split, infinite at an "is missing" split, in microseconds for dates, and the first
    of CHAID's several cuts. A multiway tree has `children(node)` in place of `children_left` and
    `children_right`.
"""

OF_METHODS = (
    _TABLE
    + """
sample_weight : array-like or None
    The weight of each row. A weight of 0 leaves the row out.
groups : array-like or None
    Rows with the same value here stay in the same fold.
exposure : array-like or None
    Each row's exposure, such as years. With it, y is a count and the model predicts rates.
check_input : bool
    Accepted as in scikit-learn. Input is always checked.
X_val : table or None
    Validation rows that decide when to stop, whatever `early_stopping` is.
y_val : array-like or None
    Their target.
sample_weight_val : array-like or None
    Their weights.
exposure_val : array-like or None
    Their exposures.
node : int
    The node's number, as the editor prints it.
path : str or path
    The file to write.
"""
)

OF_FUNCTIONS = (
    _TABLE
    + """
model : estimator
    A fitted whytree model, a fitted search over one, or the result of `fit`.
decision_tree : estimator
    A fitted whytree tree, a fitted search over one, or the result of `fit`.
positive : class label or None
    The class of interest. By default it is that of the model's cut-off; or else, of two classes,
    1 or the rarer.
sample_weight : column name, array-like, 1 or None
    How many of the population each row represents. A model that was fitted with unequal weights
    needs it; 1 says that these rows have none.
frequency : bool
    Whether `sample_weight` counts identical rows instead.
groups : column name, array-like or None
    Rows with the same value here, such as one patient's, are not treated as independent.
time : column name, array-like or None
    Each row's date or period.
exposure : column name, array-like or None
    For a model of rates: the exposure over which each row's y was counted.
amount : column name, array-like or None
    An amount of money to add up, which must not be missing or negative. The results gain `amount`,
    `positive_amount` and their ratio, `amount_rate`. With weights, each amount is multiplied by
    its row's weight over the mean weight.
horizons : list of float or None
    For a survival model: the times at which to give survival.
leaf : bool
    Whether to add each row's leaf, with the rate or mean of its training rows.
reasons : int
    How many of the conditions that contributed most to a row's prediction to add.
unfamiliar : bool
    Whether to name the columns in which a row is unlike any in training.
feature_names : list of str or None
    Names to show for the columns, as for a model that was fitted on an array.
class_names : list of str or None
    Names to show for the classes, in the order of `classes_`.
max_depth : int or None
    Show only this many levels. None shows all.
impurity : bool
    Whether to show each node's impurity and gain.
label : str
    Accepted as in scikit-learn, with no effect.
filled : bool
    Whether to fill each leaf with its colour.
node_ids : bool
    Whether to show every node's number.
proportion : bool
    Whether to show shares of the rows.
rounded : bool
    Accepted as in scikit-learn, with no effect.
precision : int or None
    Round thresholds and means to this many decimals. None leaves thresholds exact.
ax : matplotlib Axes or None
    Where to draw.
"""
)
