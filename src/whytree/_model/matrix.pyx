# Encoded rows, read where they lie: in single or double precision, by rows, by columns or
# sparse.

from cpython.buffer cimport PyBUF_RECORDS_RO

ctypedef fused encoded_t:
    float
    double


cdef struct EncodedRows:
    const void* cells
    bint is_single
    intp n_rows
    intp n_columns
    intp row_step  # in cells
    intp column_step
    # NULL unless it is sparse, when the cells are the stored ones.
    const int64_t* row_starts
    const int32_t* stored_columns
    double* spread_row  # zeros, but while one row is spread out in it


cdef EncodedRows encoded_rows(Memory memory, matrix, intp least_columns) except *:
    if not isinstance(matrix, np.ndarray):
        return sparse_rows(memory, matrix, least_columns)
    cdef Py_buffer* view = &memory._hold().view
    PyObject_GetBuffer(matrix, view, PyBUF_RECORDS_RO)
    require(view.ndim == 2 and view.shape[1] >= least_columns, "a matrix with all its columns")
    cdef int element = element_of(view)
    cdef intp size = view.itemsize
    if element not in (FLOAT32, FLOAT64) or view.strides[0] % size or view.strides[1] % size:
        # Such as a field of packed records, whose cells are not aligned.
        copy = np.asarray(matrix).astype(np.float64, "C", "safe")
        return encoded_rows(memory, copy, least_columns)
    return EncodedRows(
        view.buf,
        element == FLOAT32,
        view.shape[0],
        view.shape[1],
        view.strides[0] // size,
        view.strides[1] // size,
        NULL,
        NULL,
        NULL,
    )


cdef EncodedRows sparse_rows(Memory memory, matrix, intp least_columns) except *:
    """Of a `SparseMatrix`, which has checked its indices."""
    cdef EncodedRows rows
    rows.n_rows, rows.n_columns = matrix.shape
    require(rows.n_columns >= least_columns, "a matrix with all its columns")
    rows.row_starts = <const int64_t*>memory.read(matrix.row_starts, INT64, rows.n_rows + 1)
    cdef intp n_stored = rows.row_starts[rows.n_rows]
    rows.is_single, rows.row_step, rows.column_step = matrix.dtype == np.float32, 0, 0
    rows.cells = memory.read(matrix.values, FLOAT32 if rows.is_single else FLOAT64, n_stored)
    rows.stored_columns = <const int32_t*>memory.read(matrix.stored_columns, INT32, n_stored)
    rows.spread_row = <double*>memory.zeros(rows.n_columns, sizeof(double))
    return rows


cdef inline double cell_at(const EncodedRows* matrix, intp at) noexcept nogil:
    if matrix.is_single:
        return (<const float*>matrix.cells)[at]
    return (<const double*>matrix.cells)[at]


cdef inline double value_at(const EncodedRows* matrix, intp row, intp column) noexcept nogil:
    if cython.likely(not matrix.row_starts):
        return cell_at(matrix, row * matrix.row_step + column * matrix.column_step)
    cdef intp stop = matrix.row_starts[row + 1]
    cdef intp at = first_from(matrix.stored_columns, matrix.row_starts[row], stop, column)
    return cell_at(matrix, at) if at < stop and matrix.stored_columns[at] == column else 0.0


cdef inline intp first_from(const int32_t* ascending, intp low, intp high, intp key) noexcept nogil:
    """The first place in `low:high` that holds `key` or more, or else `high`."""
    cdef intp middle
    while low < high:
        middle = (low + high) >> 1
        if ascending[middle] < key:
            low = middle + 1
        else:
            high = middle
    return low


cdef const void* read_any(Memory memory, array, Element element, intp count) except NULL:
    """As `Memory.read`, but from a copy if the array has gaps or is not aligned."""
    flags = array.flags
    is_plain = flags.c_contiguous and flags.aligned
    return memory.read(array if is_plain else array.copy(), element, count)


cdef const int64_t* read_indices(Memory memory, array, intp low, intp high) except NULL:
    """The elements of an int64 array, which must all lie in `range(low, high)`."""
    cdef intp at, count = len(array)
    cdef const int64_t* indices = <const int64_t*>read_any(memory, array, INT64, count)
    for at in range(count):
        if not low <= indices[at] < high:
            require(False, "indices that are in range")
    return indices


cdef intp list_present(const double* weights, intp n_rows, int64_t* rows) noexcept nogil:
    """Write the rows that have weight, and return how many they are."""
    cdef intp row, n_present = 0
    for row in range(n_rows):
        rows[n_present] = row
        n_present += weights[row] != 0
    return n_present
