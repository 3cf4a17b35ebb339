# Choosing one node's split.

cdef enum:
    TINY_NODE_ROWS = 8


# What all threads share. Each changes only the places of its own nodes, or its own columns.
cdef struct ExactWork:
    ColumnForms columns
    KeptStored kept
    const EncodedRows* sparse  # NULL for a dense table
    Rows rows
    uint32_t* moves  # by place: its side in a split, and then the place that it moves to
    const EncodedRows* matrix  # NULL unless splits are drawn
    intp n_drawn  # columns
    double max_depth, most_splits
    intp shared_rows  # threads share the columns of a node that has so many


cdef struct Places:
    int32_t start, stop


# One thread's own.
cdef struct Searcher:
    const ExactWork* work
    Scan scan
    Medians medians
    Counter counter
    intp* shuffled  # the columns in order, but while some are drawn
    Places* constant_over  # by column: a node in which it has one value
    int64_t* cells
    int64_t* spare
    PendingBlock* pending
    uint16_t* slots  # by class
    uint8_t* sides  # by category
    uint32_t* runs  # three lists, as long as those of a sparse column
    uint8_t* has_cells  # by sparse column, while a small node `is_marked`
    bint is_marked


cdef int set_up_searcher(
    Searcher* own,
    const ExactWork* work,
    const Settings* settings,
    directions,
    double* distances,
    intp histogram_floats,
    Memory memory,
) except -1:
    cdef const BinLayout* layout = &work.columns.layout
    cdef intp n_rows = work.rows.n_places, most_runs = most_lines(layout, True)
    own.work = work
    set_up_scan(&own.scan, settings, layout, slots_of(&work.rows), directions, memory)

    cdef intp n_spare = n_rows + 1
    if work.columns.stored.cells:
        own.scan.totals = new_lines(most_lines(layout, False), own.scan.width, memory)
        own.runs = <uint32_t*>memory.empty(3 * most_lines(layout, False), sizeof(uint32_t))
        own.has_cells = <uint8_t*>memory.zeros(layout.n_columns, 1)
        n_spare += work.kept.firsts[n_rows] if work.kept.cells else 0
    if distances:
        own.scan.medians = &own.medians
        own.medians.distances, own.medians.weights = distances, work.rows.weights
        own.medians.tree = <FenwickLine*>memory.empty(n_rows + 1, sizeof(FenwickLine))
        own.medians.run_starts = <intp*>memory.empty(most_runs + 1, sizeof(intp))
    own.counter.n_lines = min(layout.n_lines, histogram_floats // own.scan.width)
    own.counter.histogram = new_lines(own.counter.n_lines, own.scan.width, memory)
    clear_floats(own.counter.histogram, own.counter.n_lines * own.scan.width)
    own.counter.columns = <intp*>memory.empty(layout.n_columns, sizeof(intp))
    own.counter.batch = <CountedColumn*>memory.empty(layout.n_columns, sizeof(CountedColumn))
    own.shuffled = new_shuffle(layout.n_columns, memory)
    own.constant_over = <Places*>memory.zeros(layout.n_columns, sizeof(Places))
    own.cells = <int64_t*>memory.empty(n_rows + 1, sizeof(int64_t))
    own.spare = <int64_t*>memory.empty(n_spare, sizeof(int64_t))
    own.pending = <PendingBlock*>memory.empty(n_rows // BLOCK + 1, sizeof(PendingBlock))
    own.slots = <uint16_t*>memory.empty(work.rows.n_classes, sizeof(uint16_t))
    own.sides = <uint8_t*>memory.empty(most_runs, 1)
    return 0


cdef intp choose_column(
    Searcher* own, Node* node, const double* values, bint is_searched
) noexcept nogil:
    """The column of the node's best split, which is left in the scan, or -1.

    If it `is_searched`, the scan has every column's best split already. As in scikit-learn, more
    than `n_drawn` columns are drawn until one varies.

    Where every split ties at no gain, the lowest threshold wins, which peels off one row. If that
    goes on, as for absolute error on a target that is mostly zeros, the tree gets as deep as the
    table is long. So after MOST_IDLE such splits, each column offers only its most even one.
    """
    cdef intp first = 0, last = own.work.n_drawn, n_turns = 0, n_columns = own.scan.layout.n_columns
    cdef bint has_varied, is_idle, halves = False, is_drawn = last < n_columns
    cdef intp* columns = own.shuffled
    if own.work.kept.cells:
        prepare_scan(own, values)
        columns, is_searched = own.counter.columns, True
        last = n_columns = sweep_stored(own, node, columns)
    elif own.work.sparse and is_worth_marking(own.work, node):
        mark_columns(own, node, True)
    while True:
        while is_drawn and n_turns < last:
            draw_column(node, n_turns, own.shuffled, n_columns)
            n_turns += 1
        has_varied = (is_searched and not halves) or search_columns(
            own, node, values, columns + first, last - first, halves
        )
        is_idle = node.idle == MOST_IDLE and 0 <= node.leader <= node.noise
        if not has_varied and last < n_columns:
            first, last = last, last + 1
        elif is_idle and not halves and not own.work.matrix:
            first, halves, node.leader = 0, True, NO_GAIN
        else:
            break
    if own.is_marked:
        columns, last = own.counter.columns, list_marked(own, columns, last, own.counter.columns)
    cdef intp column = best_column(&own.scan, node, columns, last)
    unshuffle(own.shuffled, n_turns)
    if own.is_marked:
        mark_columns(own, node, False)
    return column


cdef bint search_columns(
    Searcher* own,
    Node* node,
    const double* values,
    const intp* columns,
    intp n_columns,
    bint halves,
) noexcept nogil:
    """Write each column's best split, unless it cannot be the winner. Says whether any varies."""
    cdef const ExactWork* work = own.work
    cdef Scan* scan = &own.scan
    cdef Counter* counter = &own.counter
    cdef Places* known
    cdef intp at, column, n_counted = 0, n_done = 0, last_wanted = scan.layout.n_columns
    cdef bint has_varied = False, has_lines = not (scan.medians or work.matrix or halves)
    cdef bint may_count = has_lines and not work.rows.vectors
    cdef Picked stored
    # Once a column reaches the most that any split could gain, later ones can only tie and lose.
    cdef double enough = most_gain(node, &work.rows, &scan.settings)
    prepare_scan(own, values)
    for at in range(n_columns):
        column = columns[at]
        if own.is_marked and not own.has_cells[column]:
            continue
        if work.columns.places:
            fetch_stored(own, columns + at, n_columns - at)
        elif at + 1 < n_columns and work.columns.n_rows > CACHED_ROWS:
            fetch_first_ranks(&work.columns, columns[at + 1], node, &work.rows)
        scan.choices[column].gain, known = NO_GAIN, &own.constant_over[column]
        if column > last_wanted or (known.start <= node.start and node.stop <= known.stop):
            continue
        if work.columns.places:
            stored = pick_stored(&work.columns, column, node, &work.rows, own.cells, own.spare)
            if not stored.count:
                continue
            if has_lines:
                has_varied |= scan_stored(own, node, column, stored)
                continue
        if may_count and is_counted(counter, work.columns.forms[column], size_of(node)):
            counter.columns[n_counted] = column
            n_counted += 1
        elif scan_cells(own, node, column, halves):
            has_varied = True
            last_wanted = column if scan.choices[column].gain >= enough else last_wanted
        else:
            known[0] = Places(node.start, node.stop)

    cdef double* lines
    cdef intp n_filled
    counter.width = scan.width
    while n_done < n_counted:
        columns = counter.columns + n_done
        count_batch(counter, columns, n_counted - n_done, &work.columns, node, &work.rows)
        for at in range(counter.n_batched):
            column, lines = columns[at], counter.histogram + counter.batch[at].first_float
            n_filled = list_filled(scan, column, lines)
            has_varied |= n_filled > 1
            if n_filled <= 1:
                own.constant_over[column] = Places(node.start, node.stop)
            elif column < last_wanted:
                scan_column(scan, node, column, lines, node.mean)
                last_wanted = column if scan.choices[column].gain >= enough else last_wanted
            clear_filled(lines, scan.width, scan.filled + scan.layout.starts[column], n_filled)
        n_done += counter.n_batched
    return has_varied


cdef inline bint scan_cells(Searcher* own, Node* node, intp column, bint halves) noexcept nogil:
    """Says whether the column varies."""
    cdef const ExactWork* work = own.work
    cdef Form form = work.columns.forms[column]
    cdef NodeCells found = cells_of_node(&work.columns, column, node, &work.rows, own.cells)
    cdef const int64_t* cells = found.cells
    if found.lowest == found.highest:
        return False
    if form.form != KEPT:
        cells = sort_node_cells(found, size_of(node), form.blank, own.spare)
    cdef GivenCut given = even_cut(cells, size_of(node)) if halves else GivenCut(0, 0)
    if own.scan.layout.is_category[column]:
        scan_runs(&own.scan, node, column, cells, given.n_left, work.matrix != NULL, &work.rows)
        return True
    if work.matrix:
        given = drawn_cut(cells, node, column, work.matrix, &work.rows)
    scan_cuts(&own.scan, node, column, cells, given, &work.rows, own.pending)
    return True


cdef inline void prepare_scan(Searcher* own, const double* values) noexcept nogil:
    if own.work.rows.vectors:
        own.scan.means = values
    elif own.work.rows.n_classes > 2:
        narrow_to_present_classes(&own.scan, values, own.work.rows.n_classes)


cdef void narrow_to_present_classes(
    Scan* scan, const double* values, intp n_classes
) noexcept nogil:
    """Give the scan the sums of the node's slots, and lines that are just wide enough for them."""
    cdef intp label, n_slots = 0
    for label in range(n_classes):
        scan.sums[n_slots] = values[label]
        n_slots += values[label] > 0
    scan.n_slots, scan.width = n_slots, line_width(n_slots)


cdef void number_present_classes(
    Searcher* own, const Node* node, const double* values
) noexcept nogil:
    """Turn each row's class into its slot. Deep in a tree, few of many classes are left."""
    cdef const Rows* rows = &own.work.rows
    cdef intp label, place, n_slots = 0
    for label in range(rows.n_classes):
        own.slots[label] = n_slots if values[label] > 0 else 0
        n_slots += values[label] > 0
    if n_slots < rows.n_classes:
        for place in range(node.start, node.stop):
            rows.slots[place] = own.slots[rows.slots[place]]


cdef inline double most_gain(
    const Node* node, const Rows* rows, const Settings* settings
) noexcept nogil:
    cdef double most = node.weight * node.impurity
    if size_of(node) == 2:
        return 0
    if size_of(node) <= TINY_NODE_ROWS and rows.numbers and settings.criterion == VARIANCE:
        most = gain_of_target_itself(node, rows.amounts + node.start, rows.weights + node.start)
    return most * (1 - node.tie / 100)


cdef double gain_of_target_itself(
    const Node* node, const double* amounts, const double* weights
) noexcept nogil:
    """No split lowers the squared error more than the best cut of the target does."""
    cdef double excess, left_weight, most = 0
    cdef intp cut, at, is_left, n_left
    for cut in range(size_of(node)):
        excess, left_weight, n_left = 0, 0, 0
        for at in range(size_of(node)):
            is_left = amounts[at] * weights[cut] <= amounts[cut] * weights[at]
            excess += is_left * amounts[at]
            left_weight += is_left * weights[at]
            n_left += is_left
        if n_left < size_of(node):
            most = max(most, excess * excess / (left_weight * right_weight_of(node, left_weight)))
    return most * node.weight
