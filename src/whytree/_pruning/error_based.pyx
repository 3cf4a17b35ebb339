# C4.5's error-based pruning with subtree raising, as J48 does it (Quinlan 1993, chapter 4).
#
# The tree itself is not changed. For each place, `tests` has the step whose split (and children)
# that node ends up with, or NULL for a leaf. Raising a subtree is then one assignment. The
# recursion is spelt out as frames on a stack, so that depth is no limit.

cdef const double J48_EPSILON = 1e-6  # J48 takes two figures as equal within this
cdef const double SIMPLER_BY = 0.1  # errors that a simpler tree may add and still be preferred

globals().update(J48_EPSILON=J48_EPSILON)


cdef enum PruningPhase:
    ENTER_NODE
    VISIT_CHILDREN
    DECIDE_NODE


cdef struct PrunedItem:
    int32_t row
    int32_t label
    double weight


# The known items of one branch. After raising, a category can have a group but no child.
cdef struct ItemGroup:
    double value
    double weight
    intp key
    intp start
    intp stop


cdef struct PruningFrame:
    intp place
    bint is_pruning  # or else it only estimates what raising would give
    intp start  # its items
    intp stop
    intp room  # where its items are copied to, group after group, with blanks last
    intp first_group
    PruningPhase phase
    intp first_blank
    intp next_group
    intp last_group
    intp largest  # the place of its heaviest child
    double known_weight
    double as_leaf  # the three estimates of its errors
    double as_tree
    double as_raised


cdef inline void begin_frame(
    PruningFrame* frame, intp place, bint is_pruning, intp start, intp stop, intp room
) noexcept nogil:
    frame.place, frame.is_pruning, frame.phase = place, is_pruning, ENTER_NODE
    frame.start, frame.stop, frame.room = start, stop, room


@cython.final
cdef class ErrorPruner:
    """For a tree and the rows that it was grown on. `z` is the normal deviate of `confidence`."""

    cdef Memory memory
    cdef Routes routes
    cdef EncodedRows matrix
    cdef double confidence, z
    cdef const Step** tests
    cdef PruningFrame* frames
    cdef PrunedItem* items
    cdef ItemGroup* groups
    cdef intp* group_of_key  # -1 between uses
    cdef double* class_weights
    cdef intp n_rows, n_classes, n_keys, item_room, group_room

    def __cinit__(
        self,
        Routes routes not None,
        matrix,
        classes,
        weights,
        intp most_categories,
        double confidence,
        double z,
    ):
        cdef Memory memory = Memory()
        self.memory, self.routes, self.confidence, self.z = memory, routes, confidence, z
        self.matrix = encoded_rows(memory, matrix, routes.n_columns)
        cdef intp row, key, n_rows = self.matrix.n_rows
        require(n_rows <= INT32_MAX, "fewer rows")
        cdef const int32_t* label = <const int32_t*>read_any(memory, classes, INT32, n_rows)
        cdef const double* weight = <const double*>read_any(memory, weights, FLOAT64, n_rows)
        self._make_room(n_rows, 0)
        for row in range(n_rows):
            if weight[row] != 0:
                require(label[row] >= 0, "known classes")
                self.items[self.n_rows] = PrunedItem(row, label[row], weight[row])
                self.n_rows += 1
                self.n_classes = max(self.n_classes, <intp>label[row] + 1)
        self.class_weights = <double*>memory.empty(self.n_classes, sizeof(double))
        self.tests = <const Step**>memory.empty(routes.n_nodes, sizeof(Step*))
        self.frames = <PruningFrame*>memory.zeros(routes.depth + 2, sizeof(PruningFrame))
        self.n_keys = max(most_categories, 2) + 1  # with one for the unseen
        self.group_of_key = <intp*>memory.empty(self.n_keys, sizeof(intp))
        for key in range(self.n_keys):
            self.group_of_key[key] = -1

    def __dealloc__(self):
        free(self.items)
        free(self.groups)

    def prune(self, bint raising):
        """For each node, the node whose subtree takes its place, or -1 if it is to be a leaf."""
        cdef const Step* steps = self.routes.steps
        cdef intp place, n_nodes = self.routes.n_nodes
        for place in range(n_nodes):
            self.tests[place] = &steps[place] if steps[place].n_children else NULL
        with nogil:
            self._run(raising)
        found = np.empty(n_nodes, np.int64)
        cdef int64_t* raised = <int64_t*>self.memory.write(found, INT64, n_nodes)
        for place in range(n_nodes):
            raised[steps[place].node] = self.tests[place].node if self.tests[place] else -1
        return found

    cdef int _run(self, bint raising) except -1 nogil:
        cdef PruningFrame* frame = self.frames
        cdef double errors, margin = SIMPLER_BY + J48_EPSILON
        cdef int64_t work = 0
        begin_frame(frame, 0, True, 0, self.n_rows, self.n_rows)
        while True:
            if frame.phase == ENTER_NODE:
                count_work(&work, frame.stop - frame.start + self.n_classes)
                errors = frame.as_leaf = self._leaf_errors(frame)
                if self.tests[frame.place]:
                    self._divide(frame)
                    frame.phase, frame.as_tree = VISIT_CHILDREN, 0
                    continue
            elif frame.phase == VISIT_CHILDREN:
                frame[1].first_group = frame.last_group
                if frame.next_group < frame.last_group:
                    self._gather_child(frame)
                    frame += 1
                    continue
                errors = frame.as_tree
                if frame.is_pruning:
                    frame.phase, frame.as_raised = DECIDE_NODE, INFINITY
                    if raising:
                        begin_frame(
                            frame + 1, frame.largest, False, frame.start, frame.stop, frame.room
                        )
                        frame += 1
                    continue
            else:
                errors = frame.as_tree
                if frame.as_leaf < min(errors, frame.as_raised) + margin:
                    self.tests[frame.place], errors = NULL, frame.as_leaf
                elif frame.as_raised < errors + margin:
                    self.tests[frame.place], frame.phase = self.tests[frame.largest], ENTER_NODE
                    continue

            if frame == self.frames:
                return 0
            frame -= 1
            if frame.phase == VISIT_CHILDREN:
                frame.as_tree += errors
            else:
                frame.as_raised = errors

    cdef int _make_room(self, intp n_items, intp n_groups) except -1 nogil:
        if n_items > self.item_room:
            resize(&self.items, 2 * n_items, sizeof(PrunedItem))
            self.item_room = 2 * n_items
        if n_groups > self.group_room:
            resize(&self.groups, 2 * n_groups, sizeof(ItemGroup))
            self.group_room = 2 * n_groups
        return 0

    cdef double _leaf_errors(self, const PruningFrame* frame) noexcept nogil:
        """The upper confidence limit of the errors that its items would make as one leaf."""
        cdef double added, rate, spread, root, exact, weight = 0, largest = 0
        cdef intp at
        memset(self.class_weights, 0, self.n_classes * sizeof(double))
        for at in range(frame.start, frame.stop):
            self.class_weights[self.items[at].label] += self.items[at].weight
        for at in range(self.n_classes):
            weight += self.class_weights[at]
            largest = max(largest, self.class_weights[at])
        if weight < J48_EPSILON:
            return 0
        cdef double errors = weight - largest, whole = max(errors, 1.0)
        if whole + 0.5 >= weight:
            added = max(weight - whole, 0.0)
        else:  # Wilson's limit, with a continuity correction
            rate, spread = (whole + 0.5) / weight, self.z * self.z / weight
            root = sqrt(rate * (1 - rate) / weight + spread / (4 * weight))
            added = weight * (rate + spread / 2 + self.z * root) / (1 + spread) - whole
        if errors < 1:  # interpolate from the exact limit for no errors
            exact = weight * (1 - pow(self.confidence, 1 / weight))
            added = exact + errors * (added - exact)
        return errors + added

    cdef inline intp _key_of(self, const Step* test, double value) noexcept nogil:
        if not isnan(test.threshold):
            return value > test.threshold
        return 1 + <intp>value if 0 <= value < self.n_keys - 1 else 0

    cdef int _divide(self, PruningFrame* frame) except -1 nogil:
        """Counting-sort the frame's items into one group per branch, and find the heaviest."""
        cdef const Step* test = self.tests[frame.place]
        cdef intp at, key, size = frame.stop - frame.start
        cdef intp first = frame.first_group, last = first, position = frame.room
        # A child's items come after these, and are no more.
        self._make_room(frame.room + 2 * size, first + min(size, self.n_keys) + 1)
        cdef ItemGroup* group
        cdef double value, lead
        for at in range(frame.start, frame.stop):
            value = value_at(&self.matrix, self.items[at].row, test.column)
            if isnan(value):
                continue
            key = self._key_of(test, value)
            if self.group_of_key[key] < 0:
                self.group_of_key[key], self.groups[last] = last, ItemGroup(value, 0, key, 0, 0)
                last += 1
            group = &self.groups[self.group_of_key[key]]
            group.weight += self.items[at].weight
            group.stop += 1

        cdef const ItemGroup* largest = &self.groups[first]
        frame.known_weight = 0
        for group in self.groups[first:last]:
            group.start, position = position, position + group.stop
            group.stop = group.start
            frame.known_weight += group.weight
            lead = group.weight - largest.weight
            if lead > J48_EPSILON or (lead > -J48_EPSILON and group.key > largest.key):
                largest = group  # here the last of a tie wins
        frame.first_blank, frame.next_group, frame.last_group = position, first, last
        frame.largest = test.first_child
        if last > first:
            frame.largest += branch_of(test, largest.value, self.routes.listed)

        for at in range(frame.start, frame.stop):
            value = value_at(&self.matrix, self.items[at].row, test.column)
            if isnan(value):
                self.items[position] = self.items[at]
                position += 1
            else:
                group = &self.groups[self.group_of_key[self._key_of(test, value)]]
                self.items[group.stop] = self.items[at]
                group.stop += 1
        for group in self.groups[first:last]:
            self.group_of_key[group.key] = -1
        return 0

    cdef void _gather_child(self, PruningFrame* frame) noexcept nogil:
        """Set up the frame above this with the next group's items and its share of the blanks."""
        cdef const Step* test = self.tests[frame.place]
        cdef const ItemGroup* group = &self.groups[frame.next_group]
        cdef intp at, start = frame.room + frame.stop - frame.start
        cdef intp stop = start + group.stop - group.start
        cdef double share = group.weight / frame.known_weight
        frame.next_group += 1
        memcpy(&self.items[start], &self.items[group.start], (stop - start) * sizeof(PrunedItem))
        if share > J48_EPSILON:
            for at in range(frame.first_blank, start):
                self.items[stop] = self.items[at]
                self.items[stop].weight *= share
                stop += 1
        cdef intp child = test.first_child + branch_of(test, group.value, self.routes.listed)
        begin_frame(frame + 1, child, frame.is_pruning, start, stop, stop)
