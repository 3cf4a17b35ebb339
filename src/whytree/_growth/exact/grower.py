"""Growing an exact CART tree from sorted cells.

For each level: partition the cells, scan every column of every open node, split, and sum up the
children.
"""

import numpy as np

from whytree._growth.binary import draws
from whytree._growth.binary.level_grower import LevelGrower, new_rows, root_node, sum_up
from whytree._growth.binary.medians import sum_medians
from whytree._growth.binary.options import GrowthOptions, scale
from whytree._growth.binary.records import CANDIDATE, MOST_IDLE, NODE, Level
from whytree._growth.cells import take_cells
from whytree._growth.criteria import ABSOLUTE
from whytree._growth.exact.halving import propose_halves
from whytree._growth.exact.search import Search, Workspace
from whytree._growth.exact.splitting import Places, split_level
from whytree._model.prefix import OPEN, Prefix
from whytree._model.sample import Sample
from whytree._model.tree import Tree
from whytree._runtime.arrays import Array, read_only
from whytree._runtime.threads import Map, thread_map


def grow_exact(sample: Sample, options: GrowthOptions, prefix: Prefix = OPEN) -> Tree:
    with thread_map(options.n_threads) as each:
        return ExactGrower(sample, options, prefix).grow(each)


class ExactGrower(LevelGrower):
    def __init__(self, sample: Sample, options: GrowthOptions, prefix: Prefix) -> None:
        self.sample, self.scaled = sample, scale(sample, options)
        super().__init__(sample.schema, options, self.scaled.units)
        order = np.flatnonzero(sample.weights).astype(np.uint32)
        if options.criterion == ABSOLUTE:
            order = order[np.argsort(sample.y[order], kind="stable")]
        n_rows = len(order)
        self.places = Places(order, np.empty_like(order), np.empty_like(order))

        by_subset = sample.schema.is_kind("category")
        self.space = Workspace(
            cells=take_cells(sample, order, options.n_threads),
            rows=new_rows(n_rows, sample.n_classes),
            settings=self.scaled.settings,
            moves=self.places.moves,
            category_index=np.where(by_subset, np.cumsum(by_subset) - 1, -1),
            run_sides=np.empty((np.count_nonzero(by_subset), n_rows), np.uint8),
            distances=np.empty(n_rows) if options.criterion == ABSOLUTE else None,
        )
        self.search = Search(sample, options, self.space)
        self.listed = np.empty((n_rows if by_subset.any() else 0, 3), np.int64)
        self.prefixes = {} if prefix is OPEN else {0: prefix}  # by node of the level; else OPEN
        self.n_above = 0  # the nodes of the levels before this one

    def _root(self) -> Level:
        return self._sum_up(root_node(len(self.places.order)))

    def _descend(self, level: Level, depth: int, each: Map) -> tuple[Level | None, Array]:
        given_sides = self._follow_prefix(level.nodes)
        candidates = self._search(level, each, depth > 0)
        if depth >= MOST_IDLE and not self.options.draws_splits:
            self._halve_idle_nodes(level, each, candidates)
        for places, sides in given_sides:  # only now, as the search has needed the last moves
            self.places.moves[places] = sides
        children, listed = self._split(level, candidates)
        self._hand_down_prefix(level.nodes)
        if len(listed):  # each category is given by a row that holds it
            listed[:, 1] = self.sample.matrix[listed[:, 1], level.nodes["feature"][listed[:, 0]]]
        return self._sum_up(children) if len(children) else None, listed

    def _follows_prefix(self) -> bool:
        return any(prefix.split for prefix in self.prefixes.values())

    def _follow_prefix(self, nodes: Array) -> list[tuple[slice, Array]]:
        """Mark the nodes whose splits are given. Returns their places, and the side of each."""
        given_sides = []
        for index, prefix in self.prefixes.items():
            node = nodes[index]
            places = slice(node["start"], node["stop"])
            while split := prefix.split:
                sides = split.route(self.sample.matrix[self.places.order[places], split.column])
                if sides.min() < sides.max():
                    node["given"], node["feature"] = True, split.column
                    self.given[self.n_above + index] = split
                    given_sides.append((places, sides))
                    break
                prefix = self.prefixes[index] = prefix.children[sides[0]]
            node["open"] &= prefix.has_open_end  # else its cells are not needed again
        return given_sides

    def _hand_down_prefix(self, nodes: Array) -> None:
        self.n_above += len(nodes)
        if self.prefixes:
            first_child = 2 * np.cumsum(nodes["feature"] >= 0) - 2
            self.prefixes = {
                int(first_child[index]) + side: child
                for index, prefix in self.prefixes.items()
                for side, child in enumerate(prefix.children)
            }

    def _sum_up(self, nodes: Array) -> Level:
        order, rows, scaled = self.places.order, self.space.rows, self.scaled
        level = sum_up(nodes, order, rows, scaled, self.sample.n_classes)
        if self.space.distances is not None:
            sum_medians(nodes, order, scaled.target, rows, self.space.distances, level.values)
        return level

    def _search(self, level: Level, each: Map, must_partition: bool) -> Array:
        candidates = np.zeros((len(self.space.cells), len(level.nodes)), CANDIDATE)
        if self.options.is_random:  # draws look at the cells, so those must be in place first
            self.search.run(each, level, must_partition, None)
            self._draw(level, candidates)
            must_partition = False
        self.search.run(each, level, must_partition, candidates)
        return candidates

    def _halve_idle_nodes(self, level: Level, each: Map, candidates: Array) -> None:
        nodes, space = level.nodes, self.space
        idle = np.flatnonzero(nodes["open"] & (nodes["idle"] == MOST_IDLE))
        if not len(idle):
            return
        best = candidates["gain"][:, idle].max(axis=0)
        if len(idle := idle[(best >= 0) & (best <= nodes["noise"][idle])]):
            again, halves = Level(*(part[idle] for part in level)), candidates.take(idle, axis=1)
            propose_halves(space.cells, again.nodes, space.category_index, space.run_sides, halves)
            self.search.run(each, again, False, halves)
            candidates[:, idle] = halves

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

    def _release(self) -> None:
        del self.space, self.search

    def _values_around(self, cuts: Array) -> tuple[Array, Array]:
        matrix, columns = self.sample.matrix, cuts["feature"]
        return matrix[cuts["low"], columns], matrix[cuts["high"], columns]
