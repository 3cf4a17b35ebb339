# Counting coded columns in a histogram of their ranks, which loses nothing.

# With fewer rows, or more lines for each, sorting a node's cells is quicker.
cdef enum:
    FEWEST_COUNTED_ROWS = 5
    MOST_LINES_PER_ROW = 3


cdef struct CountedColumn:
    uint32_t home, first_float


cdef struct Counter:
    double* histogram  # zeros, between batches
    intp n_lines
    intp* columns  # that the node at hand counts
    CountedColumn* batch  # those that the histogram holds at once
    intp n_batched, width


cdef inline bint is_counted(const Counter* counter, Form form, intp n_rows) noexcept nogil:
    return (
        form.form == CODED
        and n_rows >= FEWEST_COUNTED_ROWS
        and form.blank < min(MOST_LINES_PER_ROW * n_rows, counter.n_lines)
    )


cdef void count_batch(
    Counter* counter,
    const intp* wanted,
    intp n_wanted,
    const ColumnForms* columns,
    const Node* node,
    const Rows* rows,
) noexcept nogil:
    """Add up as many of the first `wanted` columns as the histogram holds."""
    cdef intp n_lines = 0
    cdef Form form
    counter.n_batched = 0
    while counter.n_batched < n_wanted:
        form = columns.forms[wanted[counter.n_batched]]
        if n_lines + form.blank >= counter.n_lines:
            break
        counter.batch[counter.n_batched] = CountedColumn(form.home, n_lines * counter.width)
        n_lines += form.blank + 1
        counter.n_batched += 1
    if uses_avx2:
        count_rows_by_avx2(counter, columns, node, rows)
    else:
        count_rows(counter, columns, node, rows)


cdef inline void count_rows(
    const Counter* counter, const ColumnForms* columns, const Node* node, const Rows* rows
) noexcept nogil:
    """A row adds to many columns in turn, so that no sum has to wait for the one before."""
    cdef const CountedColumn* batch = counter.batch
    cdef const uint8_t* codes
    cdef double* histogram = counter.histogram
    cdef double* line
    cdef double weight, first, second
    cdef intp place, turn, field, n_batched = counter.n_batched, width = counter.width
    for place in range(node.start, node.stop):
        codes, weight = columns.codes + rows.order[place] * columns.n_coded, rows.weights[place]
        if width > NARROW:
            field = SLOTS + rows.slots[place]
            for turn in range(n_batched):
                line = histogram + batch[turn].first_float + width * codes[batch[turn].home]
                line[ROWS] += 1
                line[WEIGHT] += weight
                line[field] += weight
            continue
        first, second = rows.amounts[place], 0
        if rows.n_classes > 2:  # of which two are left
            second = weight * rows.slots[place]
            first = weight - second
        for turn in range(n_batched):
            line = histogram + batch[turn].first_float + NARROW * codes[batch[turn].home]
            add_four(line, 1, weight, first, second)


cdef avx2_void count_rows_by_avx2(
    const Counter* counter, const ColumnForms* columns, const Node* node, const Rows* rows
) noexcept nogil:
    count_rows(counter, columns, node, rows)
