"""Classes: a node keeps each one's share, and answers with the likeliest, or by a cut-off."""

from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
import pandas as pd

from whytree._model.cut_off import CLASS_TIE
from whytree._model.damage import require
from whytree._model.design import PLAIN, Design
from whytree._model.inputs import as_target
from whytree._model.targets.classes.encoding import (
    classes_as_text,
    looks_like_classes,
    sorted_classes,
)
from whytree._model.targets.classes.scoring import ClassScoring
from whytree._model.targets.classes.words import ClassWords
from whytree._model.targets.target import CodeWriter, Target, name_of
from whytree._model.tree import Tree
from whytree._runtime.arrays import Array
from whytree._statistics.links import class_shares
from whytree._statistics.outliers import stray_classes
from whytree._statistics.scores import class_sums
from whytree._table.categories import looks_like_identifier
from whytree._table.identity import UNSEEN, plain
from whytree._table.values import factorize, kind_of
from whytree._wording.findings import WhytreeError, notify, warn
from whytree._wording.phrases import Translator

if TYPE_CHECKING:
    from whytree._model.model import Model
    from whytree._model.sample import Sample

_DTYPES = {"object", "bool", "float16", "float32", "float64"} | {
    f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)
}


@dataclass(frozen=True)
class Classes(Target):
    """y is encoded as the numbers of the sorted classes, with UNSEEN for any other."""

    # The categories as `predict` returns them, in the type that y had.
    classes: Array = field(default_factory=lambda: np.empty(0), compare=False, kw_only=True)

    task = "classification"
    estimators: ClassVar = {
        "cart": "DecisionTreeClassifier",
        "id3": "ID3Classifier",
        "c45": "C45Classifier",
        "lookahead": "LookaheadTreeClassifier",
        "conditional": "ConditionalTreeClassifier",
        "chaid": "CHAIDClassifier",
        "distilled": "DistilledTreeClassifier",
        "forest": "RandomForestClassifier",
        "boosting": "BoostedTreesClassifier",
        "rules": "RuleSetClassifier",
    }
    criteria = "gini", "entropy", "log_loss"
    likelihood_criterion = "entropy"
    proper_score = "neg_brier_score"
    small_tree_leaves = 16
    colours = "palette"

    @classmethod
    def suits(cls, y: pd.Series) -> bool:
        return looks_like_classes(y)

    @classmethod
    def checked(cls, y: pd.Series, is_named: bool) -> pd.Series:
        if not is_named and looks_like_identifier(n_distinct := y.nunique(), len(y)):
            raise WhytreeError(
                "target_like_identifier",
                "The target {column!r} has {n:,} classes in {rows:,} rows, like an identifier. "
                "Name another with --target, or pass --task classification.",
                column=y.name,
                n=n_distinct,
                rows=len(y),
            )
        has_fractions = y.dtype.kind == "f" and not np.array_equal(y, np.rint(y))
        if has_fractions or kind_of(y) not in ("number", "category", "ordered"):
            notify(
                "classes_as_text",
                "The classes of {column!r} are not whole numbers, so the model gives them as text.",
                column=y.name,
            )
            return classes_as_text(y)
        return y

    @classmethod
    def mistyped_rows(cls, y: pd.Series) -> Array:
        return stray_classes(y)

    @classmethod
    def strata(cls, y: Any) -> Array:
        return pd.factorize(y)[0]

    @classmethod
    def learn(cls, y: pd.Series, design: Design = PLAIN) -> tuple[Self, Array]:
        classes, codes = sorted_classes(y)
        return cls(name_of(y), "category", tuple(map(plain, classes)), classes=classes), codes

    @classmethod
    def restore(cls, column: dict[str, Any], class_dtype: str | None, details: Any) -> Self:
        values, classes = list(column["categories"]), np.empty(0)
        if class_dtype in _DTYPES:
            with suppress(ValueError, OverflowError):
                classes = np.array(values, class_dtype)
        require(column["kind"] == "category" and 0 < len(values) == len(classes), "target")
        require(classes.tolist() == values, "class_dtype")
        return cls(**column, classes=classes)

    @property
    def class_dtype(self) -> str:
        return self.classes.dtype.name

    def encode(self, y: pd.Series) -> Array:
        positions, distinct = factorize(y)
        codes = np.array(list(map(self.known.find, distinct)), np.int32)
        distinct = list(map(plain, distinct))
        is_text = isinstance(self.categories[0], str)
        if codes.max() == UNSEEN and (len(codes) > 1 or is_text != isinstance(distinct[0], str)):
            raise WhytreeError(
                "unknown_class",
                "y holds values such as {value!r}, but the model's classes are such as {label!r}.",
                value=distinct[0],
                label=self.categories[0],
            )
        new = np.flatnonzero(codes == UNSEEN)
        if len(new) and len(new := new[np.isin(new, positions)]):  # a category may have no rows
            warn(
                "unknown_class",
                "The target is {labels:some} in {n:,} {n:row/rows}. The model has no such class, "
                "so they count as none of its classes.",
                labels=[distinct[at] for at in new],
                n=int(np.isin(positions, new).sum()),
            )
        return codes[positions]

    def as_scored(self, y: Any) -> Any:
        """y in the type of the classes, which scikit-learn's scores insist on."""
        if getattr(y, "dtype", None) == self.classes.dtype or np.ndim(y) != 1:
            return y
        y = as_target(y, len(y))
        positions, distinct = factorize(y)
        codes = np.array(list(map(self.known.find, distinct)), np.int32)[positions]
        return y.infer_objects() if UNSEEN in codes else self.classes[codes]

    def has_unseen(self, y: Array) -> bool:
        return bool(y.min() < 0)

    @property
    def output_names(self) -> list[Any]:
        return list(map(self.label, self.categories))

    @property
    def n_scores(self) -> int:
        """Two classes have one score, the second's log-odds."""
        return self.n_outputs if self.n_outputs > 2 else 1

    @property
    def n_codes(self) -> int:
        return self.n_outputs + 1

    @property
    def tally_width(self) -> int:
        return self.n_outputs

    def tally(self, y: Array, weights: Array | None = None, follow_up: Any = None) -> Array:
        if weights is None:
            return np.bincount(y, minlength=self.n_outputs).astype(np.float64)
        return self.mean_outputs(y, weights) * len(y)

    def leaf_sums(
        self, tree: Tree, leaves: Array, sample: "Sample", weights: Array | None
    ) -> Array:
        """A class that the tree lacks counts in no column."""
        return class_sums(leaves, len(tree), sample.y + 1, self.n_codes, weights)[:, 1:]

    def tally_nodes(self, tree: Tree, sums: Array, weights: Array, rows: Array) -> Array:
        if np.array_equal(weights, rows):
            return tree.sum_upwards(sums)
        shares = tree.sum_upwards(sums) / np.where(weights > 0, weights, 1)[:, np.newaxis]
        return shares * rows[:, np.newaxis]

    def observed(self, tally: Array, rows: Any) -> Array:
        return tally / np.expand_dims(rows, -1)

    def mean_squared_error(self, tally: Array, rows: Array, outputs: Array) -> Array:
        shares = self.observed(tally, rows)
        return np.sum(shares * (1 - shares) + (shares - outputs) ** 2, axis=1)

    def as_outputs(self, y: Array) -> Array:
        return y[:, np.newaxis] == np.arange(self.n_outputs)

    def output_of(self, y: Array, rated: Any) -> Array:
        return y == rated

    def outputs_among(self, other: Self, outputs: Array) -> Array:
        return outputs @ self.as_outputs(self.codes_of(other.classes))

    def mean_outputs(self, y: Array, weights: Array | None) -> Array:
        sums = np.bincount(y, weights, self.n_outputs)
        return sums / sums.sum()

    def check_figures(self, tree: Tree) -> None:
        require(
            (tree.value >= 0) & (abs(tree.value.sum(axis=1, keepdims=True) - 1) < 1e-6), "value"
        )
        adds_up = np.isclose(tree.tally.sum(axis=1), tree.rows, 1e-12, 0)
        require((tree.tally >= 0) & adds_up[:, np.newaxis], "tally")
        require(set(tree.decided.values()) <= set(range(self.n_outputs)), "marks")

    def outputs_of_scores(self, scores: Array) -> Array:
        return class_shares(scores, self.n_outputs)

    def outputs_of_estimator(self, estimator: Any, table: Any) -> Array:
        if not hasattr(estimator, "predict_proba"):
            return 1.0 * self.as_outputs(self.codes_of(np.ravel(estimator.predict(table))))
        shares = np.asarray(estimator.predict_proba(table), np.float64)
        codes = self.codes_of(np.asarray(getattr(estimator, "classes_", self.classes)))
        return shares @ self.as_outputs(codes) if shares.shape[1:] == codes.shape else shares[:0]

    def codes_of(self, predicted: Array) -> Array:
        """Of another estimator's classes."""
        positions, labels = pd.factorize(predicted)
        codes = [self.known.find(label) for label in labels]
        if UNSEEN in codes or None in codes:
            raise WhytreeError(
                "teacher_has_other_classes",
                "The teacher predicts {predicted:some}, but the classes of y are {classes:some}.",
                predicted=list(map(plain, labels)),
                classes=self.categories,
            )
        return np.array(codes)[positions]

    def choose(self, outputs: Array) -> Any:
        ranks = outputs - CLASS_TIE * np.arange(self.n_outputs)
        if cut := self.cut_off:
            is_above = cut.flags(outputs[..., cut.positive])
            ranks[..., cut.positive] = np.where(is_above, np.inf, -np.inf)
        return ranks.argmax(axis=-1)

    def decode_all(self, encoded: Array) -> Array:
        return self.classes[encoded]

    def expression(self, writer: CodeWriter) -> str:
        is_mixed = self.classes.dtype == object
        return writer.chosen_class(list(self.categories) if is_mixed else self.classes.tolist())

    def output_behind(self, answers: Any) -> Any:
        return answers

    def departs(self, answer: Any, tally: Array, rows: int) -> bool:
        return bool(answer != self.choose(tally / rows))

    def usual_positive(self, tally: Array) -> int | None:
        """Of two classes: 1 or true if they are 0 and 1, and else the rarer."""
        if self.n_outputs != 2:
            return None
        return int(self.categories == (0, 1) or tally[1] <= tally[0])

    def require_classes(self, what: str) -> None:
        return

    @property
    def quick_scores(self) -> tuple[str, ...]:
        ranking = ["roc_auc"] * (self.n_outputs == 2)
        return "accuracy", "balanced_accuracy", "neg_brier_score", *ranking

    def points(self, y: Array, answers: Array) -> Array:
        return answers == y

    def plain_score(self, y: Array, answers: Array, weights: Array | None = None) -> float:
        return float(np.average(answers == y, weights=weights))

    def trivial_score(self, y: Array) -> float:
        return float(np.bincount(y).max() / len(y))

    def scoring(self, model: "Model") -> ClassScoring:
        return ClassScoring(model)

    def words(self, model: "Model", say: Translator) -> ClassWords:
        return ClassWords(model, say)


def named_positive(target: Target, given: Any, tally: Array) -> int:
    """For a learner that sets one class against the rest."""
    if np.count_nonzero(tally) < 2:
        raise WhytreeError("constant_target", "This needs two classes, but y has only one class.")
    code = target.usual_positive(tally) if given is None else target.index_of(given)
    if code is None:
        raise WhytreeError(
            "needs_positive_class",
            "Only binary classification is supported, but the target has {n:,} classes. Name the "
            "one to set against the rest as positive, or with --positive.",
            n=len(target.categories),
        )
    return code
