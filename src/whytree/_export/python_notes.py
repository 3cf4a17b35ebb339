"""The exported functions that give a row's leaf, its reasons, and what is unfamiliar in it."""

from collections.abc import Iterator
from math import isnan, nan

from whytree._description.rule_list import rule_texts
from whytree._engine import SHARE_TIE
from whytree._explanation.row_notes import Fact, RowNotes, RowText, TreeReasons
from whytree._export.python_tests import share_passing
from whytree._model.conditions import Condition, leaf_rules
from whytree._model.model import is_rule_set
from whytree._model.tree_model import TreeModel

_LEAF = f'''
def leaf(row):
    """The id of the row's leaf, and its real rate or mean in training.

    A row that blanks spread gets its heaviest leaf.
    """
    shares = _leaf_shares(_read(row))
    least = max(shares.values()) * (1 - {SHARE_TIE})
    node = next(node for node, share in shares.items() if share >= least)
    return node, LEAF_RATES[node]
'''


_INTERVAL = '''
def predict_interval(row):
    """The low and the high end, between which a share of {} of new rows fall."""
    centre, margin = predict(row), {}
    return centre - margin, centre + margin
'''

_FIRED = '''
def rules_fired(row):
    """The numbers of the rules that hit the row."""
    x = _read(row)
    hits = [
{}    ]
    return [number for number, is_hit in enumerate(hits, 1) if is_hit]
'''

_RULE_REASONS = '''
def reasons(row):
    """The first rules that hit the row."""
    return [RULES[number - 1] for number in rules_fired(row)[:{}]]


RULES = {!r}
'''

_SURVIVAL = '''
def survival(row):
    """At each horizon: the chance that the event has not happened by then."""
    shares = _leaf_shares(_read(row))
    return dict(zip(HORIZONS, CURVES[max(shares, key=shares.get)]))
'''


def note_functions(notes: RowNotes, model: TreeModel) -> Iterator[str]:
    writer, by_leaf = _Writer(model), model.intervals and isinstance(model, TreeModel)
    rules = dict(leaf_rules(model.tree)) if notes.leaf or len(notes.times) or by_leaf else {}
    if rules:
        operator = " * " if model.tree.spreads_blanks else " and "
        shares = [
            f"        {leaf}: {writer.joined(rule, operator)}," for leaf, rule in rules.items()
        ]
        yield "\n".join(["def _leaf_shares(x):", "    return {", *shares, "    }"])
    if model.intervals:
        margins = model.intervals.margins
        margin = "MARGINS[max(shares := _leaf_shares(_read(row)), key=shares.get)]"
        yield _INTERVAL.format(model.intervals.coverage, margin if by_leaf else repr(margins[0]))
        yield from [f"MARGINS = { {leaf: margins[leaf] for leaf in rules}!r}"] * bool(by_leaf)
    if notes.leaf:
        rates = notes.leaf_rates().tolist() if notes.has_leaf_rate else [nan] * len(model.tree)
        known = {leaf: None if isnan(rates[leaf]) else rates[leaf] for leaf in rules}
        yield from (_LEAF, f"LEAF_RATES = {known!r}")
    if len(notes.times):
        curves = dict(zip(rules, notes.leaf_survival()[list(rules)].tolist(), strict=True))
        yield from (_SURVIVAL, f"HORIZONS = {notes.times.tolist()!r}\nCURVES = {curves!r}")
    if is_rule_set(listed := notes.model):
        tests = "".join(f"        {writer.joined(rule, ' and ')},\n" for rule in listed.rules)
        yield _FIRED.format(tests)
        if notes.n_reasons:
            yield _RULE_REASONS.format(notes.n_reasons, rule_texts(listed, notes.say))
    elif notes.n_reasons:
        yield writer.reasons(TreeReasons(model, notes.n_reasons, notes.say))
    if notes.unfamiliar:
        lines = [
            "def unfamiliar(row):",
            '    """What the row holds that the tree has no evidence for."""',
            "    x, found = _read(row), []",
        ]
        for phrase in notes.doubts():
            lines += [f"    if {writer.test(phrase)}:", f"        found.append({phrase.text!r})"]
        yield "\n".join([*lines, "    return found"])


class _Writer:
    def __init__(self, model: TreeModel) -> None:
        self.model = model

    def joined(self, conditions: list[Condition], operator: str) -> str:
        tests = (share_passing(self.model.schema[each.column], each) for each in conditions)
        return operator.join(tests) or "True"

    def test(self, phrase: RowText) -> str:
        return self.joined(phrase.conditions, " or ")

    def reasons(self, reasons: TreeReasons) -> str:
        lines = [
            "def reasons(row):",
            '    """The facts that spoke for the prediction, the weightiest first."""',
            "    x = _read(row)",
        ]
        for node, rule in reasons.leading.stops():
            lists = [
                f"[{', '.join(map(self._fact, reasons.at(node, answer)))}]"
                for answer in reasons.answers_at(node)
            ]
            chosen = lists[0]
            if len(set(lists)) > 1:
                chosen = f"[{', '.join(lists)}][CLASSES.index(predict(row))]"
            lines += [f"    if {self.joined(rule, ' and ')}:", f"        return {chosen}"]
        return "\n".join(lines)

    def _fact(self, fact: Fact) -> str:
        exceptions = (f"{each.text!r} if {self.test(each)} else " for each in fact.exceptions)
        return "".join(exceptions) + repr(fact.text)
