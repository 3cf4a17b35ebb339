# A tree as rows are sent down it.
#
# A node's *place* is its position among the steps. There siblings are adjacent, so that a step is
# `first_child + branch`. A leaf leads to itself, so a walk need not ask at every step whether it
# has arrived. Of joined trees, the roots take the first places.

from libc.stdint cimport INT32_MAX

cdef enum:
    MOST_USUAL_STEPS = 16  # in deeper trees, many rows end far sooner than the mean


cdef struct Step:
    double threshold  # NaN for a categorical split; infinite for a leaf
    uint32_t column  # any column for a leaf
    uint32_t first_child
    int32_t n_children  # 0 for a leaf
    int32_t node
    int32_t blank_branch
    int32_t unseen_branch
    uint32_t first_listed
    uint32_t n_listed
    double share  # of the weight of it and its siblings


# What a walk reads of a step at a cut. So a third as much of a large tree has to be in the cache.
cdef struct CutStep:
    double threshold
    uint32_t column
    uint32_t first_child


cdef struct ListedBranch:
    double code  # ascending within each split; or one of a cut's later thresholds
    int32_t branch


@cython.final
cdef class Routes:
    """Every index is checked as the steps are made, so that no kernel has to as it follows them."""

    cdef Memory memory
    cdef Step* steps
    cdef CutStep* cuts
    cdef ListedBranch* listed
    cdef uint8_t* usual_steps  # by root: how many a training row took, on average
    cdef intp n_nodes, n_trees, n_columns, depth

    def __cinit__(self, tree):
        cdef Memory lent = Memory()
        cdef intp n_nodes = len(tree.parent)
        require(0 < n_nodes < INT32_MAX and len(tree.feature) == n_nodes, "a tree")
        self.memory, self.n_nodes, self.n_columns = Memory(), n_nodes, 1
        self.steps = <Step*>self.memory.zeros(n_nodes, sizeof(Step))
        cdef const int64_t* parent = read_parents(lent, tree.parent)
        cdef uint32_t* places = self._place_nodes(lent, parent)
        self._read_splits(lent, tree, places)
        self._read_listed(lent, tree, places)
        if tree.later_cut is not None:
            self._list_later_cuts(lent, tree)
        self._copy_cuts()
        self._share_weight(<const double*>read_any(lent, tree.weight, FLOAT64, n_nodes))
        self._count_usual_steps(parent, <const int64_t*>read_any(lent, tree.rows, INT64, n_nodes))

    cdef uint32_t* _place_nodes(self, Memory scratch, const int64_t* parent) except NULL:
        """Link the steps, and return each node's place."""
        cdef uint32_t* places = <uint32_t*>scratch.empty(self.n_nodes, sizeof(uint32_t))
        cdef int32_t* depths = <int32_t*>scratch.zeros(self.n_nodes, sizeof(int32_t))
        cdef int32_t* n_children = <int32_t*>scratch.zeros(self.n_nodes, sizeof(int32_t))
        cdef intp node, place, n_roots = 0
        cdef Step* above
        for node in range(self.n_nodes):
            if parent[node] < 0:
                self.n_trees += 1
            else:
                n_children[parent[node]] += 1
        cdef intp n_taken = self.n_trees
        for node in range(self.n_nodes):
            if parent[node] < 0:
                place = n_roots
                n_roots += 1
            else:
                above = &self.steps[places[parent[node]]]
                place = above.first_child + above.n_children
                above.n_children += 1
                depths[node] = depths[parent[node]] + 1
                self.depth = max(self.depth, depths[node])
            places[node], self.steps[place].node = place, node
            self.steps[place].first_child = n_taken if n_children[node] else place
            n_taken += n_children[node]
        return places

    cdef int _read_splits(self, Memory lent, tree, const uint32_t* places) except -1:
        cdef intp node, n_nodes = self.n_nodes
        cdef const int64_t* feature = read_indices(lent, tree.feature, -1, INT32_MAX)
        cdef const double* cut = <const double*>read_any(lent, tree.threshold, FLOAT64, n_nodes)
        cdef const int64_t* blank = <const int64_t*>read_any(
            lent, tree.blank_branch, INT64, n_nodes
        )
        cdef const int64_t* unseen = <const int64_t*>read_any(
            lent, tree.unseen_branch, INT64, n_nodes
        )
        cdef bint is_sound = True
        cdef Step* step
        for node in range(n_nodes):
            step = &self.steps[places[node]]
            if feature[node] < 0:
                is_sound &= step.n_children == 0
                step.threshold = INFINITY
                continue
            is_sound &= step.n_children >= 2 and SPREAD <= blank[node] < step.n_children
            is_sound &= not isnan(cut[node]) or 0 <= unseen[node] < step.n_children
            step.column, step.threshold = feature[node], cut[node]
            step.blank_branch, step.unseen_branch = blank[node], unseen[node]
            self.n_columns = max(self.n_columns, feature[node] + 1)
        return require(is_sound, "a child for each branch")

    cdef int _copy_cuts(self) except -1:
        cdef const Step* step
        cdef intp place
        self.cuts = <CutStep*>self.memory.empty(self.n_nodes, sizeof(CutStep))
        for place in range(self.n_nodes):
            step = &self.steps[place]
            self.cuts[place] = CutStep(
                NAN if step.n_listed else step.threshold, step.column, step.first_child
            )
        return 0

    cdef int _read_listed(self, Memory lent, tree, const uint32_t* places) except -1:
        cdef intp at, n_listed = len(tree.listed_node)
        cdef const int64_t* node = read_indices(lent, tree.listed_node, 0, self.n_nodes)
        cdef const int64_t* code = <const int64_t*>read_any(lent, tree.listed_code, INT64, n_listed)
        cdef const int64_t* branch = <const int64_t*>read_any(
            lent, tree.listed_branch, INT64, n_listed
        )
        cdef intp room = n_listed + (0 if tree.later_cut is None else self.n_nodes)
        cdef bint is_sound = room < INT32_MAX
        cdef Step* step
        self.listed = <ListedBranch*>self.memory.empty(room, sizeof(ListedBranch))
        for at in range(n_listed):
            step = &self.steps[places[node[at]]]
            is_sound &= 0 <= branch[at] < step.n_children and (at == 0 or node[at - 1] <= node[at])
            is_sound &= isnan(step.threshold)
            if not step.n_listed:
                step.first_listed = at
            step.n_listed += 1
            self.listed[at] = ListedBranch(code[at], branch[at])
        return require(is_sound, "listed categories that are in order, each with a child")

    cdef int _list_later_cuts(self, Memory lent, tree) except -1:
        cdef const double* cut = <const double*>read_any(
            lent, tree.later_cut, FLOAT64, self.n_nodes
        )
        cdef intp branch, at = len(tree.listed_node)
        cdef Step* step
        for step in self.steps[:self.n_nodes]:
            if step.n_children > 2 and not isnan(step.threshold):
                step.first_listed, step.n_listed = at, step.n_children - 2
                for branch in range(1, step.n_children - 1):
                    self.listed[at].code = cut[self.steps[step.first_child + branch].node]
                    at += 1
        return 0

    cdef void _share_weight(self, const double* weight) noexcept:
        cdef Step* step
        cdef Step* child
        cdef double total
        for step in self.steps[:self.n_nodes]:
            total = 0
            for child in self.steps[step.first_child:step.first_child + step.n_children]:
                total += weight[child.node]
            for child in self.steps[step.first_child:step.first_child + step.n_children]:
                child.share = weight[child.node] / total

    cdef int _count_usual_steps(self, const int64_t* parent, const int64_t* rows) except -1:
        """A row takes a step for each node that it reaches below the root."""
        cdef intp node, tree = self.n_trees
        cdef double mean, n_steps = 0
        self.usual_steps = <uint8_t*>self.memory.empty(self.n_trees, sizeof(uint8_t))
        for node in range(self.n_nodes - 1, -1, -1):
            if parent[node] >= 0:
                n_steps += rows[node]
                continue
            mean, n_steps = n_steps / max(rows[node], 1), 0
            tree -= 1
            self.usual_steps[tree] = <uint8_t>max(0.0, min(mean, <double>MOST_USUAL_STEPS))
        return 0


cdef inline intp branch_of(
    const Step* step, double value, const ListedBranch* listed
) noexcept nogil:
    if isnan(value):
        return step.blank_branch
    cdef size_t half, low = step.first_listed, count = step.n_listed
    cdef intp at, branch = value > step.threshold
    if not isnan(step.threshold):
        for at in range(step.n_listed):
            branch += value > listed[low + at].code
        return branch
    if count == 0:
        return step.unseen_branch
    while count > 1:
        half = count >> 1
        low += half if listed[low + half].code <= value else 0
        count -= half
    return listed[low].branch if listed[low].code == value else step.unseen_branch
