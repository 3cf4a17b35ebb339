"""A tree as Python functions of nested ifs."""

from collections import deque
from typing import Any

from whytree._export.python_tests import known_test, share_passing
from whytree._model.conditions import Condition, branches
from whytree._model.tree_model import TreeModel
from whytree._table.identity import Plain
from whytree._table.schema import Column

_MAX_NESTING = 40  # Python allows 100 levels, so deeper subtrees get functions of their own


def tree_functions(model: TreeModel, name: str, labels: list[Plain] | None) -> list[str]:
    """The first is `name`_0. A leaf gives the shares of the `labels`, or else its outputs."""
    tree, spreads = model.tree, model.tree.spreads_blanks
    leave = "yield" if spreads else "return"
    functions, roots = [], deque([0])
    while roots:
        root = roots.popleft()
        lines = [f"def {name}_{root}(x, share_1):" if spreads else f"def {name}_{root}(x):"]
        pending = [(root, 1, "")]  # a node, its indentation, and the line that opens it
        while pending:
            node, level, opening = pending.pop()
            indent = "    " * level
            if opening:
                lines.append(indent[4:] + opening)
            if tree.is_leaf[node]:
                share = f"share_{level}, " if spreads else ""
                lines.append(f"{indent}{leave} {share}{_leaf(model, node, labels)}")
            elif level > _MAX_NESTING:
                roots.append(node)
                call = f"from {name}_{node}(x, share_{level})" if spreads else f"{name}_{node}(x)"
                lines.append(f"{indent}{leave} {call}")
            else:
                openings = _openings(model, node, level)
                pending += [(child, level + 1, text) for child, text in reversed(openings)]
        functions.append("\n".join(lines))
    return functions


def _openings(model: TreeModel, node: int, level: int) -> list[tuple[int, str]]:
    column = model.schema[model.tree.feature[node]]
    children = branches(model.tree, node)
    if model.tree.spreads_blanks:
        return [
            (child, f"if share_{level + 1} := share_{level} * {share_passing(column, condition)}:")
            for child, condition in children.items()
        ]
    *tested, last = children
    tests = [_test(column, children[child]) for child in tested]
    openings = [f"{'elif' if number else 'if'} {test}:" for number, test in enumerate(tests)]
    return [*zip(tested, openings, strict=True), (last, "else:")]


def _test(column: Column, condition: Condition) -> str:
    cell = f"x[{column.name!r}]"
    if condition.admits_all:
        return f"{cell} is not None"
    test = known_test(column, cell, condition)
    return f"{cell} is None or {test}" if condition.blank else f"{cell} is not None and {test}"


def _leaf(model: TreeModel, node: int, labels: list[Plain] | None) -> str:
    shares, rows = model.tree.value[node].tolist(), model.tree.rows[node]
    value: Any = shares if model.target.is_several else shares[0]
    if labels is not None:
        value = {label: p for label, p in zip(labels, shares, strict=True) if p}
    return f"{value!r}  # node {node}, training rows: {rows}"
