# The best tree of depth two whose first split cuts a given order of the rows.
#
# Rows cross the cut one by one, which keeps the left side's histogram up to date, and each side's
# best split is read off its histogram. More rows never cost less, so no cut between two others
# costs less than the left side of the first plus the right side of the second. That bound, after
# Brita, van der Linden and Demirovic (2025), rules out most cuts unseen.


# The cuts between two that were tried, with the cost of all that lies outside them.
cdef struct Gap:
    intp low
    double low_cost
    intp high
    double high_cost


# The cost of each side of a cut, and of both if the cut is allowed.
cdef struct CutCosts:
    double left, right, both


def bin_cells(cells, weights, is_category, double most_bins):
    """Give each category a bin, and each other column at most so many bins of like weight.

    `weights` is None if all are equal. Returns the codes by [column, row], and each column's bins.
    """
    cdef Memory memory = Memory()
    cdef intp column, n_columns, n_rows
    n_columns, n_rows = cells.shape
    require(n_rows > 0, "some rows")
    codes, n_bins = np.empty((n_columns, n_rows), np.uint32), np.empty(n_columns, np.int64)
    cdef const int64_t* own = <const int64_t*>memory.read(cells, INT64, n_columns * n_rows)
    cdef const uint8_t* is_free = <const uint8_t*>memory.read(is_category, BOOL, n_columns)
    cdef uint32_t* found = <uint32_t*>memory.write(codes, UINT32, n_columns * n_rows)
    cdef int64_t* counts = <int64_t*>memory.write(n_bins, INT64, n_columns)
    cdef const double* weight = NULL
    if weights is not None:
        weight = <const double*>memory.read(weights, FLOAT64, n_rows)
    with nogil:
        for column in range(n_columns):
            counts[column] = bin_column_of_cells(
                own, n_rows, weight, INFINITY if is_free[column] else most_bins, found
            )
            own, found = own + n_rows, found + n_rows
    return codes, n_bins


cdef intp bin_column_of_cells(
    const int64_t* cells, intp n_cells, const double* weights, double most_bins, uint32_t* codes
) noexcept nogil:
    cdef intp at, n_known = count_known(cells, n_cells), n_values = min(n_known, 1)
    cdef intp code = -1, rank = -1
    cdef double remaining = 0 if weights else n_known, held = 0, quota = 0
    for at in range(n_known - 1):
        n_values += ends_run(cells, at)
    for at in range(n_known if weights else 0):
        remaining += weights[row_of(cells[at])]
    cdef double n_free = min(most_bins, <double>n_values)
    for at in range(n_known):
        if rank_of(cells[at]) != rank:
            if n_values <= n_free or held >= quota:
                remaining -= held
                quota = remaining / n_free * (1 - 1e-9) if n_free >= 2 else INFINITY
                code, held, n_free = code + 1, 0, n_free - 1
            rank, n_values = rank_of(cells[at]), n_values - 1
        codes[row_of(cells[at])] = code
        held += weights[row_of(cells[at])] if weights else 1.0
    for at in range(n_known, n_cells):
        codes[row_of(cells[at])] = code + 1
    return code + 1


@cython.final
cdef class TwoLevels:
    """A search among some rows of a `Problem` (see shallow.py). It starts with none."""

    cdef Memory memory
    cdef Strided codes
    cdef Addition addition
    cdef Scan scan
    cdef Node node
    cdef intp* columns
    cdef bint is_classes
    cdef double leaf_cost, noise
    cdef readonly intp n_floats  # of a histogram
    cdef double* whole
    cdef double* left
    cdef double* right

    def __cinit__(self, problem):
        cdef Memory memory = Memory()
        cdef BinLayout layout
        cdef Settings settings
        self.memory, self.is_classes = memory, problem.n_classes > 0
        self.leaf_cost, self.noise = problem.leaf_cost, problem.noise
        read_layout(&layout, problem.layout, memory)
        read_settings(&settings, problem.settings, len(problem.pairs), memory)
        set_up_scan(&self.scan, &settings, &layout, count_slots(problem.n_classes), None, memory)
        read_addition(&self.addition, &self.codes, problem.codes, problem.pairs, &layout, memory)
        self.addition.width, self.addition.centre = self.scan.width, problem.centre
        self.columns = new_shuffle(layout.n_columns, memory)
        self.whole = new_lines(layout.n_lines, self.scan.width, memory)
        self.left = new_lines(layout.n_lines, self.scan.width, memory)
        self.right = new_lines(layout.n_lines, self.scan.width, memory)
        self.n_floats = layout.n_lines * self.scan.width
        clear_floats(self.whole, self.n_floats)

    def add_rows(self, rows):
        cdef Memory memory = Memory()
        cdef const uint32_t* own = borrow_order(rows, self.codes.n_rows, memory)
        cdef intp n_rows = len(rows)
        with nogil:
            self._add(own, n_rows, 1, self.whole)

    def take_rest(self, TwoLevels whole not None, TwoLevels part not None):
        """Take the rows that `part` leaves of `whole`."""
        require(whole.n_floats == part.n_floats == self.n_floats, "histograms of one layout")
        combine(self.whole, whole.whole, -1, part.whole, self.n_floats)

    def stump_costs(self, bint is_greedy=False):
        """The cost with each column's best split, or infinity where none pays for its leaf.

        A greedy split goes by Gini impurity or squared error, and its leaves are free.
        """
        cdef Memory memory = Memory()
        cdef intp column, n_columns = self.scan.layout.n_columns
        cdef int criterion = self.scan.settings.criterion
        cdef double leaf_cost = 0 if is_greedy else self.leaf_cost
        costs = np.empty(n_columns)
        cdef double* cost = <double*>memory.write(costs, FLOAT64, n_columns)
        with nogil:
            self.scan.settings.criterion = VARIANCE if is_greedy else criterion
            self._describe(self.whole)
            for column in range(n_columns):
                self.scan.choices[column].gain = NO_GAIN
                cost[column] = self._least_cost(self.whole, leaf_cost, &column, 1)
                if best_column(&self.scan, &self.node, &column, 1) < 0:
                    cost[column] = INFINITY
            self.scan.settings.criterion = criterion
        return costs

    def sides(self, intp column):
        """By bin: whether the column's split that `stump_costs` last went by sends it right."""
        cdef Memory memory = Memory()
        require(0 <= column < self.scan.layout.n_columns, "one of its columns")
        cdef const Choice* choice = &self.scan.choices[column]
        cdef intp at, first = self.scan.layout.starts[column]
        cdef intp n_lines = count_lines(&self.scan.layout, column)
        require(choice.gain >= 0, "a column that can be split")
        sides = np.arange(n_lines) > choice.low
        cdef uint8_t* goes_right = <uint8_t*>memory.write(sides, BOOL, n_lines)
        if self.scan.layout.is_category[column]:
            for at in range(first, first + choice.n_filled):
                goes_right[self.scan.filled[at]] = self.scan.sides[at]
        goes_right[n_lines - 1] = choice.blank_side == 1
        return sides

    def best_first_cut(self, sweep, intp stride, intp finest, double bound):
        """The least cost of a cut between two runs of the cells in `sweep`, and its position.

        Cuts are tried about `stride` rows apart. Gaps between them are then halved, down to
        `finest` rows, where they may hide a cost under `bound` and under the best so far. A `bound`
        of infinity turns both checks off.
        """
        cdef Memory memory = Memory()
        cdef intp n_cells = len(sweep), position = 0, cut, n_gaps = 0, best_cut = 0
        cdef const int64_t* cells = <const int64_t*>memory.read(sweep, INT64, n_cells)
        cdef uint32_t* rows = <uint32_t*>memory.empty(n_cells, sizeof(uint32_t))
        cdef Gap* gaps = <Gap*>memory.empty(n_cells + 2, sizeof(Gap))
        cdef uint32_t highest = 0
        for cut in range(n_cells):
            rows[cut] = row_of(cells[cut])
            highest = max(highest, rows[cut])
        require(n_cells and stride > 0 and <intp>highest < self.codes.n_rows, "some of its rows")
        cdef double best = INFINITY, left_cost = self.leaf_cost
        cdef CutCosts costs
        cdef Gap gap
        with nogil:
            clear_floats(self.left, self.n_floats)
            while position < n_cells:
                cut = cut_near(cells, position, position + stride, n_cells)
                if cut - position < stride // 2 or cut == position:
                    cut = min(position + stride, n_cells)
                    while cut < n_cells and not ends_run(cells, cut - 1):
                        cut += 1
                costs = CutCosts(self.leaf_cost, self.leaf_cost, INFINITY)
                if cut < n_cells:
                    costs = self._try_cut(rows, n_cells, position, cut)
                if costs.both < best - self.noise:
                    best, best_cut = costs.both, cut
                gaps[n_gaps] = Gap(position, left_cost, cut, costs.right)
                position, left_cost, n_gaps = cut, costs.left, n_gaps + 1

            position = gaps[n_gaps - 1].low
            while n_gaps:
                n_gaps -= 1
                gap = gaps[n_gaps]
                if gap.high - gap.low <= finest:
                    continue
                if bound < INFINITY and gap.low_cost + gap.high_cost >= min(best, bound):
                    continue
                cut = cut_near(cells, gap.low, (gap.low + gap.high) // 2, gap.high)
                if cut == gap.low:
                    continue
                costs, position = self._try_cut(rows, n_cells, position, cut), cut
                if costs.both < best - self.noise:
                    best, best_cut = costs.both, cut
                gaps[n_gaps] = Gap(gap.low, gap.low_cost, cut, costs.right)
                gaps[n_gaps + 1] = Gap(cut, costs.left, gap.high, gap.high_cost)
                n_gaps += 2
        return best, best_cut

    cdef void _add(
        self, const uint32_t* rows, intp n_rows, double sign, double* histogram
    ) noexcept nogil:
        self.addition.rows, self.addition.n_rows = rows, n_rows
        self.addition.sign, self.addition.histogram = sign, histogram
        add_rows(&self.addition)

    cdef CutCosts _try_cut(
        self, const uint32_t* rows, intp n_rows, intp position, intp cut
    ) noexcept nogil:
        """Move the cut on from `position`."""
        cdef CutCosts costs
        if n_rows - cut < max(cut - position, position - cut):  # as in a column that is mostly 0
            position = n_rows
            memcpy(self.left, self.whole, self.n_floats * sizeof(double))
        if cut > position:
            self._add(rows + position, cut - position, 1, self.left)
        else:
            self._add(rows + cut, position - cut, -1, self.left)
        combine(self.right, self.whole, -1, self.left, self.n_floats)
        costs.left = self._side_cost(self.left)
        cdef double left_weight = self.node.weight
        costs.right = self._side_cost(self.right)
        cdef bint fits = (
            min(cut, n_rows - cut) >= self.scan.settings.min_leaf_rows
            and min(left_weight, self.node.weight) >= self.scan.settings.min_leaf_weight
        )
        costs.both = costs.left + costs.right if fits else INFINITY
        return costs

    cdef void _describe(self, const double* histogram) noexcept nogil:
        cdef intp n_lines = count_lines(&self.scan.layout, 0)
        describe_lines(
            &self.scan, &self.node, histogram, n_lines, self.addition.centre, self.is_classes
        )

    cdef double _side_cost(self, const double* histogram) noexcept nogil:
        self._describe(histogram)
        return self._least_cost(histogram, self.leaf_cost, self.columns, self.scan.layout.n_columns)

    cdef double _least_cost(
        self, const double* histogram, double leaf_cost, const intp* columns, intp n_columns
    ) noexcept nogil:
        """Of the node that was last described, with at most one split."""
        cdef double loss = self.node.weight * self.node.impurity
        if size_of(&self.node) < self.scan.settings.min_split_rows or loss <= leaf_cost:
            return loss + leaf_cost
        self.node.leader = leaf_cost
        scan_histogram(&self.scan, &self.node, histogram, self.addition.centre, columns, n_columns)
        return loss + 2 * leaf_cost - self.node.leader


cdef intp cut_near(const int64_t* cells, intp low, intp wanted, intp high) noexcept nogil:
    """The cut between `low` and `high` that is nearest to `wanted`, or else `low`."""
    cdef intp distance
    for distance in range(max(wanted - low, high - wanted)):
        if low < wanted - distance < high and ends_run(cells, wanted - distance - 1):
            return wanted - distance
        if low < wanted + distance < high and ends_run(cells, wanted + distance - 1):
            return wanted + distance
    return low
