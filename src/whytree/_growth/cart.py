"""Growing a CART tree, one level at a time.

For each level: partition the cells, scan every column of every open node, split, and sum up the
children. Python only sequences these steps, which is where threads, progress and Ctrl-C come in.
"""

import math

import numpy as np

from whytree._engine import draws
from whytree._engine.criteria import ABSOLUTE, POISSON
from whytree._engine.excess import sum_deviances
from whytree._engine.jit import Array, read_only
from whytree._engine.level import CANDIDATE, NODE, Rows
from whytree._engine.medians import sum_medians
from whytree._engine.node_sums import sum_classes, sum_numbers
from whytree._engine.splitting import Places, split_level
from whytree._engine.workers import Map, thread_map
from whytree._growth.assembly import Level, assemble, join_nodes, new_level
from whytree._growth.best_first import LeafBudget
from whytree._growth.cart_options import CartOptions, scale
from whytree._growth.cart_search import Search, Workspace
from whytree._growth.monotonic import bound_children
from whytree._growth.sample import Sample
from whytree._growth.thresholds import between, midpoints
from whytree._progress import report_progress
from whytree._tree.tree import Tree


def grow_cart(sample: Sample, options: CartOptions) -> Tree:
    with thread_map(options.n_threads) as each:
        return CartGrower(sample, options).grow(each)


class CartGrower:
    def __init__(self, sample: Sample, options: CartOptions) -> None:
        self.sample, self.options = sample, options
        self.scaled = scale(sample, options)
        order = np.flatnonzero(sample.weights).astype(np.uint32)
        if options.criterion == ABSOLUTE:
            order = order[np.argsort(sample.target[order], kind="stable")]
        n_rows = len(order)
        self.places = Places(order, np.empty_like(order), np.empty_like(order))

        weights = np.ones(n_rows)
        amounts = weights if sample.n_classes > 2 else np.empty(n_rows)
        by_subset = sample.schema.is_kind("category")
        self.space = Workspace(
            cells=sample.take_cells(order, options.n_threads),
            rows=Rows(np.zeros(n_rows, np.uint16), amounts, weights),
            settings=self.scaled.settings,
            moves=self.places.moves,
            category_index=np.where(by_subset, np.cumsum(by_subset) - 1, -1),
            run_sides=np.empty((np.count_nonzero(by_subset), n_rows), np.uint8),
            distances=np.empty(n_rows) if options.criterion == ABSOLUTE else None,
        )
        self.search = Search(sample, options, self.space)
        self.listed = np.empty((n_rows if by_subset.any() else 0, 3), np.int64)
        self.seeds = [np.array([options.seed], np.uint64)]  # by level, if the tree is random

    def grow(self, each: Map) -> Tree:
        options = self.options
        budget = LeafBudget(int(options.max_leaves)) if options.max_leaves < math.inf else None
        max_depth = min(options.max_depth, options.max_leaves - 1)
        levels = [self._root()]
        listed = [np.empty((0, 3), np.int64)]  # the splits' categories, as (node, row, side)
        n_before = 0
        while len(levels) <= max_depth:
            level = levels[-1]
            children, level_listed = self._split(level, self._search(level, each, len(levels) > 1))
            if not len(children):
                break
            if len(level_listed):
                listed.append(level_listed + np.array([n_before, 0, 0]))
            n_before += len(level.nodes)
            if budget:
                children["open"] = budget.admit_children(level.nodes)
            levels.append(self._sum_up(children))
            self._hand_down(level.nodes, levels[-1])
            report_progress((len(levels) - 1) / min(max_depth, len(levels) + 8))
        del self.space, self.search  # the tree is put together without the cells
        return self._assemble(levels, np.concatenate(listed))

    def _root(self) -> Level:
        nodes = np.zeros(1, NODE)
        nodes["stop"], nodes["open"] = len(self.places.order), True
        nodes["lowest"], nodes["highest"] = -np.inf, np.inf
        return self._sum_up(nodes)

    def _sum_up(self, nodes: Array) -> Level:
        level = new_level(nodes, self.sample.n_classes)
        order, rows = self.places.order, self.space.rows
        weights, target, _, settings = self.scaled
        add_up = sum_classes if self.sample.n_classes else sum_numbers
        add_up(nodes, order, target, weights, rows, settings, *level[1:])
        if self.options.criterion == POISSON:
            sum_deviances(nodes, rows)
        elif self.space.distances is not None:
            sum_medians(nodes, order, target, rows, self.space.distances, level.values)
        return level

    def _search(self, level: Level, each: Map, must_partition: bool) -> Array:
        candidates = np.zeros((len(self.space.cells), len(level.nodes)), CANDIDATE)
        if self.options.is_random:  # draws look at the cells, so those must be in place first
            self.search.run(each, level, must_partition, None)
            self._draw(level, candidates)
            must_partition = False
        self.search.run(each, level, must_partition, candidates)
        return candidates

    def _draw(self, level: Level, candidates: Array) -> None:
        space, n_drawn = self.space, self.options.n_drawn_columns
        drawn_for = space.cells, level.nodes, self.seeds[-1]
        if n_drawn is not None:
            draws.draw_columns(*drawn_for, n_drawn, np.empty(len(space.cells), int), candidates)
        if self.options.draws_splits:
            values = read_only(self.sample.matrix, "K"), self.places.order
            draws.draw_splits(
                *drawn_for, *values, space.category_index, space.run_sides, candidates
            )

    def _split(self, level: Level, candidates: Array) -> tuple[Array, Array]:
        space, places = self.space, self.places
        children = np.zeros(2 * len(level.nodes), NODE)
        n_children, n_listed = split_level(
            level.nodes,
            candidates,
            space.cells,
            space.category_index,
            space.run_sides,
            space.settings.min_gain,
            places,
            children,
            self.listed,
        )
        self.places = Places(places.next_order, places.moves, places.order)
        children.resize(n_children, refcheck=False)
        return children, self.listed[:n_listed]

    def _hand_down(self, nodes: Array, children: Level) -> None:
        """Give the children their parents' seeds and bounds."""
        if self.options.is_random:
            parent_seeds = self.seeds[-1][nodes["feature"] >= 0]
            self.seeds.append(np.empty(len(children.nodes), np.uint64))
            draws.seed_children(parent_seeds, self.seeds[-1])
        if self.options.directions is not None:
            bound_children(nodes[nodes["feature"] >= 0], children, self.options.directions)

    def _assemble(self, levels: list[Level], listing: Array) -> Tree:
        matrix, schema, nodes = self.sample.matrix, self.sample.schema, join_nodes(levels)
        feature = nodes["feature"]
        listing[:, 1] = matrix[listing[:, 1], feature[listing[:, 0]]]
        cuts = np.flatnonzero((feature >= 0) & ~schema.is_kind("category")[feature])
        low, high = (matrix[nodes[row][cuts], feature[cuts]] for row in ("low_row", "high_row"))
        is_time = schema.is_time[feature[cuts]]
        threshold = np.full(len(nodes), np.nan)
        if self.options.draws_splits:
            shares = np.empty(len(cuts))
            draws.draw_shares(np.concatenate(self.seeds)[cuts], shares)
            threshold[cuts] = between(low, high, is_time, shares)
        else:
            threshold[cuts] = midpoints(low, high, is_time)
        threshold[cuts[np.isnan(high)]] = np.inf  # "is missing"
        max_leaves, units = self.options.max_leaves, self.scaled.units
        return assemble(schema, levels, nodes, threshold, listing, units, max_leaves)
