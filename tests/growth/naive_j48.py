"""J48, written recursively and slowly: the twin of the compiled grower and pruner.

An item is (values, class, weight). Categories are whole numbers, and a blank is NaN.
"""

from dataclasses import dataclass, field
from itertools import pairwise
from math import inf, isnan, log2, sqrt
from statistics import NormalDist

import numpy as np

EPS = 1e-6


@dataclass
class Node:
    sums: np.ndarray
    column: int = -1
    threshold: float | None = None
    children: list = field(default_factory=list)


def information(weights):
    def f(x):
        return x * log2(x) if x > 0 else 0.0

    return f(sum(weights)) - sum(map(f, weights))


class NaiveJ48:
    def __init__(self, matrix, n_values, classes, min_cases=2, confidence=None, raising=True):
        """`n_values` is 0 for a numeric column."""
        self.matrix, self.n_values, self.k = matrix, n_values, classes.max() + 1
        self.min_cases, self.confidence, self.raising = min_cases, confidence, raising
        self.many = [n >= 0.3 * len(matrix) - EPS for n in n_values]
        self.many = [False] * len(n_values) if all(self.many) else self.many
        items = [(row, label, 1.0) for row, label in zip(matrix.tolist(), classes, strict=True)]
        self.root = self.grow(items)
        self.collapse(self.root)
        if confidence:
            self.root = self.prune(self.root, items)

    def sums(self, items):
        return np.bincount([i[1] for i in items], [i[2] for i in items], self.k) + np.zeros(self.k)

    def branch(self, node, value):
        return int(value) if node.threshold is None else int(value > node.threshold)

    def divide(self, node, items):
        parts = [[] for _ in range(self.n_values[node.column] or 2)]
        for item in items:
            if not isnan(item[0][node.column]):
                parts[self.branch(node, item[0][node.column])].append(item)
        weights = np.array([self.sums(part).sum() for part in parts])
        blanks = [item for item in items if isnan(item[0][node.column])]
        return [
            part + [(row, label, w * share) for row, label, w in blanks if share > EPS]
            for part, share in zip(parts, weights / (weights.sum() or 1), strict=True)
        ]

    def candidate(self, column, items):
        """(gain, split information, threshold), or None."""
        weight = self.sums(items).sum()
        known = [item for item in items if not isnan(item[0][column])]
        known_weight = self.sums(known).sum()

        def scored(parts):
            sums = [self.sums(part) for part in parts]
            gain = (information(self.sums(known)) - sum(map(information, sums))) / weight
            sizes = [each.sum() for each in sums]
            info = information([*sizes, weight - known_weight]) / weight
            return (0.0 if abs(gain * known_weight) < EPS else gain), info, sizes

        if self.n_values[column]:
            parts = [[i for i in known if i[0][column] == v] for v in range(self.n_values[column])]
            gain, info, sizes = scored(parts)
            return (gain, info, None) if sum(s > self.min_cases - EPS for s in sizes) >= 2 else None

        least = max(self.min_cases, min(25, 0.1 * known_weight / self.k))
        values, best, n_cuts = sorted({item[0][column] for item in known}), (0.0,), 0
        for low, high in pairwise(values):
            sides = [[i for i in known if (i[0][column] > low) == side] for side in (False, True)]
            gain, info, sizes = scored(sides)
            if low + 1e-5 < high and min(sizes) > least - EPS:
                n_cuts += 1
                best = (gain, info, (low + high) / 2) if gain > best[0] + EPS else best
        if not n_cuts or best[0] - log2(n_cuts) / weight < EPS:
            return None
        threshold = max(v for v in self.matrix[:, column] if v - best[2] < EPS)
        return best[0] - log2(n_cuts) / weight, best[1], threshold

    def grow(self, items):
        node = Node(self.sums(items))
        if node.sums.sum() < 2 * self.min_cases - EPS or node.sums.sum() - node.sums.max() < EPS:
            return node
        valid = {c: found for c in range(len(self.many)) if (found := self.candidate(c, items))}
        counted = [found[0] for column, found in valid.items() if not self.many[column]]
        best = 0.0
        for column, (gain, info, threshold) in valid.items() if counted else ():
            if gain >= np.mean(counted) - 1e-3 and gain / info > best + EPS:
                best, node.column, node.threshold = gain / info, column, threshold
        if node.column >= 0:
            node.children = [self.grow(part) for part in self.divide(node, items)]
        return node

    def leaves(self, node):
        return [leaf for child in node.children for leaf in self.leaves(child)] or [node]

    def collapse(self, node):
        errors = [each.sums.sum() - each.sums.max() for each in (node, *self.leaves(node))]
        if sum(errors[1:]) >= errors[0] - 1e-3:
            node.children = []
        for child in node.children:
            self.collapse(child)

    def added_errors(self, w, e):
        if e < 1:
            base = w * (1 - self.confidence ** (1 / w))
            return base + e * (self.added_errors(w, 1) - base)
        if e + 0.5 >= w:
            return max(w - e, 0)
        z, q = NormalDist().inv_cdf(1 - self.confidence), (e + 0.5) / w
        root = sqrt(q * (1 - q) / w + z * z / (4 * w * w))
        return w * (q + z * z / (2 * w) + z * root) / (1 + z * z / w) - e

    def estimate(self, node):
        sizes = [(leaf.sums.sum(), leaf.sums.max()) for leaf in self.leaves(node)]
        return sum(w - top + self.added_errors(w, w - top) for w, top in sizes if w >= EPS)

    def refill(self, node, items):
        parts = self.divide(node, items) if node.children else []
        children = [self.refill(*pair) for pair in zip(node.children, parts, strict=True)]
        return Node(self.sums(items), node.column, node.threshold, children)

    def prune(self, node, items):
        if not node.children:
            return node
        parts = self.divide(node, items)
        node.children = [self.prune(*pair) for pair in zip(node.children, parts, strict=True)]
        top = max(child.sums.sum() for child in node.children)
        raised = self.refill([c for c in node.children if c.sums.sum() > top - EPS][-1], items)
        as_leaf, as_tree = self.estimate(Node(node.sums)), self.estimate(node)
        as_raised = self.estimate(raised) if self.raising else inf
        if as_leaf < min(as_tree, as_raised) + 0.1 + EPS:
            return Node(node.sums)
        return self.prune(raised, items) if as_raised < as_tree + 0.1 + EPS else node

    def proba(self, row, node=None):
        node = node or self.root
        if not node.children:
            return node.sums / node.sums.sum()
        filled = [child for child in node.children if child.sums.sum() >= EPS]
        if isnan(row[node.column]):
            return sum(c.sums.sum() / node.sums.sum() * self.proba(row, c) for c in filled)
        child = node.children[self.branch(node, row[node.column])]
        return self.proba(row, child if child.sums.sum() >= EPS else Node(node.sums))
