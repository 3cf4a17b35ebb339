# Encoded rows, read where they lie: in single or double precision, by rows or by columns.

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


cdef EncodedRows encoded_rows(Memory memory, matrix, intp least_columns) except *:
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
    )


cdef inline double value_at(const EncodedRows* matrix, intp row, intp column) noexcept nogil:
    cdef intp at = row * matrix.row_step + column * matrix.column_step
    if matrix.is_single:
        return (<const float*>matrix.cells)[at]
    return (<const double*>matrix.cells)[at]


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
