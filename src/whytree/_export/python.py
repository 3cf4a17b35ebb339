"""A model as a Python module that needs only the standard library.

Users' text enters the module only through `repr`, and never in a comment.
"""

import math
import sys
from typing import TYPE_CHECKING, Any, cast

from whytree._estimators.pipelines import exported_model
from whytree._explanation.row_notes import RowNotes
from whytree._export.python_cells import reading_code
from whytree._export.python_notes import note_functions
from whytree._export.python_tests import share_passing
from whytree._export.python_trees import tree_functions
from whytree._model.conditions import rule_of
from whytree._model.cut_off import CLASS_TIE
from whytree._model.model import Model
from whytree._model.tree_model import TreeModel
from whytree._table.identity import Plain
from whytree._wording.docstrings import documented
from whytree._wording.phrases import Language, Translator

if TYPE_CHECKING:
    from whytree._model.ensemble import Ensemble


_DOCSTRING = '''"""A model of decision trees, exported by whytree.

A cell can be a value or text: a plain number, an ISO 8601 date, a category, or a mark such as NA.
"""'''

_PREDICT = '''
def predict(row):
    """The prediction for a dict of column names and values. None or NaN is missing."""
'''
_LIKELIEST = f"CLASSES[max({{}}, key=lambda k: shares[k] - k * {CLASS_TIE})]"
_EXP = f"""
def _exp(score):
    return math.exp(score) if score <= {math.log(sys.float_info.max)} else math.inf
"""

_PROBA = '''
def predict_proba(row):
    """Each class's probability."""
    return {**dict.fromkeys(CLASSES, 0.0), **_node_0(_read(row))}
'''

_SPREAD_PROBA = '''
def predict_proba(row):
    """Each class's probability. A missing value sends part of the row down each branch."""
    total = dict.fromkeys(CLASSES, 0.0)
    for share, leaf in _node_0(_read(row), 1.0):
        for label, probability in leaf.items():
            total[label] += share * probability
    return total
'''

_FOREST_PROBA = '''
def predict_proba(row):
    """Each class's probability: the mean over the trees."""
    x, total = _read(row), dict.fromkeys(CLASSES, 0.0)
    for tree in TREES:
        for label, probability in tree(x).items():
            total[label] += probability
    return {label: each / len(TREES) for label, each in total.items()}
'''

_BOOSTED_PROBA = '''
def predict_proba(row):
    """Each class's probability. Of two classes, the first has a score of 0."""
    x, scores = _read(row), list(START)
    for number, tree in enumerate(TREES):
        scores[number % len(scores)] += tree(x)
    scores = [0.0] * (len(CLASSES) - len(scores)) + scores
    powers = [math.exp(score - max(scores)) for score in scores]
    return {label: power / sum(powers) for label, power in zip(CLASSES, powers)}
'''


_SEVERAL_PROBA = '''
def predict_proba(row):
    """By target: each class's probability."""
    shares = iter(_outputs(_read(row)))
    return {name: dict(zip(classes, shares)) for name, classes in CLASSES.items()}


def _likeliest(shares):
    """Of classes that tie up to rounding, the first wins."""
    return max(enumerate(shares), key=lambda pair: shares[pair[1]] - pair[0] * TIE)[1]
'''


@documented
def export_python(
    model: Any,
    *,
    leaf: bool = False,
    reasons: int = 0,
    unfamiliar: bool = False,
    horizons: Any = None,
    lang: Language = "en",
) -> str:
    """Export a model as a Python module, with the same answers as `predict`.

    The module needs only the standard library of Python 3.11 or newer.

    Returns
    -------
    str
        Source that defines `predict(row)` and, for classes, `predict_proba(row)`. A row is a dict,
        in which None or NaN is missing. `leaf`, `reasons` and `unfamiliar` each add a function of
        that name, and `horizons` adds `survival(row)` for a single tree. A model with intervals has
        `predict_interval(row)`, and a rule set has `rules_fired(row)`. With several targets, each
        answer is a dict by their names.

    Examples
    --------
    >>> import whytree
    >>> tree = whytree.DecisionTreeClassifier().fit({"x": [1, 9]}, ["ok", "ill"])
    >>> module = {}
    >>> exec(whytree.export_python(tree), module)
    >>> module["predict"]({"x": 7})
    'ill'
    """
    fitted = exported_model(model)
    notes = RowNotes(fitted, leaf, reasons, unfamiliar, Translator(lang), horizons).for_code()
    imports, reading = reading_code(fitted)
    writer = _Writer(fitted)
    answer = writer.of_several() if fitted.target.is_several else fitted.target.expression(writer)
    predict = _PREDICT + "".join(f"    {line}\n" for line in [*writer.steps, f"return {answer}"])
    imports |= {"import math"} if any("math." in each for each in writer.functions) else set()
    lines = sorted(imports, key=lambda line: ("from " in line, line))
    header = "\n\n".join(filter(None, [_DOCSTRING, "\n".join(lines), "\n".join(writer.constants)]))
    body = [predict, *writer.functions, *note_functions(notes, cast(Any, fitted))]
    body += [*writer.trees, *reading]
    return "\n\n\n".join(part.strip("\n") for part in [header, *body]) + "\n"


class _Writer:
    """Writing the answer leaves here what it needs: `steps` come before it, in `predict`."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.constants: list[str] = []
        self.steps: list[str] = []
        self.functions: list[str] = []
        self.trees: list[str] = []

    def output(self) -> str:
        self._write_trees(None)
        if isinstance(self.model, TreeModel):
            return "_node_0(_read(row))"
        self.steps.append("x = _read(row)")
        total = "sum(tree(x) for tree in TREES)"
        return f"START[0] + {total}" if self.model.learner.is_boosted else f"{total} / len(TREES)"

    def of_several(self) -> str:
        self._write_trees(None)
        means = "[sum(each) / len(TREES) for each in zip(*(tree(x) for tree in TREES))]"
        outputs = "_node_0(x)" if isinstance(self.model, TreeModel) else means
        self.functions.append(f"def _outputs(x):\n    return {outputs}")
        classes = {each.name: list(each.categories) for each in self.model.target.parts}
        if not any(classes.values()):
            self.constants.append(f"TARGETS = {list(classes)!r}")
            return "dict(zip(TARGETS, _outputs(_read(row))))"
        self.constants += [f"CLASSES = {classes!r}", f"TIE = {CLASS_TIE}"]
        self.functions.append(_SEVERAL_PROBA)
        return "{name: _likeliest(shares) for name, shares in predict_proba(row).items()}"

    def exp(self, number: str) -> str:
        self.functions.append(_EXP)  # where NumPy's gives infinity, Python's raises
        return f"_exp({number})"

    def chosen_class(self, labels: list[Plain]) -> str:
        model, cut = self.model, self.model.target.cut_off
        self._write_trees(None if model.learner.is_boosted else labels)
        self.constants.append(f"CLASSES = {labels!r}")
        if isinstance(model, TreeModel):
            self.functions.append(_SPREAD_PROBA if model.tree.spreads_blanks else _PROBA)
            self.steps += _set_by_hand(model) if model.tree.decided else []
        else:
            self.functions.append(_BOOSTED_PROBA if model.learner.is_boosted else _FOREST_PROBA)
        self.steps.append("shares = list(predict_proba(row).values())")
        if cut is None:
            self.steps.append("# Of classes that tie up to rounding, the first wins.")
            return _LIKELIEST.format("range(len(CLASSES))")
        self.constants.append(f"POSITIVE, THRESHOLD = {cut.positive}, {cut.threshold!r}")
        self.steps += [
            f"if shares[POSITIVE] > THRESHOLD + {CLASS_TIE}:",
            "    return CLASSES[POSITIVE]",
            "others = (k for k in range(len(CLASSES)) if k != POSITIVE)",
        ]
        return _LIKELIEST.format("others")

    def _write_trees(self, labels: list[Plain] | None) -> None:
        if isinstance(self.model, TreeModel):
            self.trees = tree_functions(self.model, "_node", labels)
            return
        model = cast("Ensemble", self.model)
        members = {f"_tree{number}": member for number, member in enumerate(model.members())}
        for name, member in members.items():
            self.trees += tree_functions(member, name, labels)
        self.trees.append("TREES = [\n" + "".join(f"    {name}_0,\n" for name in members) + "]")
        self.trees += [] if model.start is None else [f"START = {model.start.tolist()!r}"]


def _set_by_hand(model: TreeModel) -> list[str]:
    """Lines of `predict`, for the leaves whose class does not follow from their probabilities."""
    lines = ["x = _read(row)"]
    for leaf, answer in model.tree.decided.items():
        shares = [share_passing(model.schema[c.column], c) for c in rule_of(model.tree, leaf)]
        lines.append(f"if min([{', '.join([*shares, '1'])}]) == 1:  # node {leaf}, set by hand")
        lines.append(f"    return CLASSES[{int(answer)}]")
    return lines
