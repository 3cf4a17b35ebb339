# The memory that kernels work on: their own scratch space, and arrays that Python lends them.

from cpython.buffer cimport (
    PyBUF_C_CONTIGUOUS, PyBUF_FORMAT, PyBUF_STRIDES, PyBUF_WRITABLE, PyBuffer_Release,
    PyObject_GetBuffer,
)
from cpython.pyport cimport PY_SSIZE_T_MAX
from libc.stdlib cimport calloc, free, malloc, realloc

# The type of an array's elements: 16 x its kind + its size in bytes.
cdef enum Element:
    BOOL = 0x01
    INT8 = 0x11
    INT16 = 0x12
    INT32 = 0x14
    INT64 = 0x18
    UINT8 = 0x21
    UINT16 = 0x22
    UINT32 = 0x24
    UINT64 = 0x28
    FLOAT32 = 0x34
    FLOAT64 = 0x38


cdef enum:
    LARGE_BLOCK = 1 << 22  # bytes, from which NumPy asks the system for huge pages


# An array of two dimensions, in any order. Its steps count elements.
cdef struct Strided:
    const void* data
    intp n_rows, n_columns, row_step, column_step
    int element


cdef struct Holding:
    Holding* previous
    void* block  # NULL for an array that is lent
    Py_buffer view


@cython.final
cdef class Memory:
    """Keeps every pointer that it gives valid for as long as it lives.

    Each block is allocated by itself, so that AddressSanitizer sees where it ends.
    """

    cdef Holding* last

    def __dealloc__(self):
        cdef Holding* holding
        while self.last:
            holding, self.last = self.last, self.last.previous
            free(holding.block)
            PyBuffer_Release(&holding.view)
            free(holding)

    cdef Holding* _hold(self) except NULL:
        cdef Holding* holding = <Holding*>allocated(calloc(1, sizeof(Holding)))
        holding.previous, self.last = self.last, holding
        return holding

    cdef void* empty(self, intp count, intp size) except NULL:
        """Room for `count` elements of `size` bytes."""
        if byte_count(count, size) >= LARGE_BLOCK:
            return self.write(np.empty(count * size, np.uint8), UINT8, count * size)
        cdef Holding* holding = self._hold()
        holding.block = allocated(malloc(byte_count(count, size)))
        return holding.block

    cdef void* zeros(self, intp count, intp size) except NULL:
        cdef Holding* holding = self._hold()
        holding.block = allocated(calloc(byte_count(count, size), 1))
        return holding.block

    cdef const void* read(self, array, Element element, intp count) except NULL:
        """The elements of a C-contiguous array, which must have exactly `count` of this type."""
        return self._borrow(array, element, count, 0)

    cdef void* write(self, array, Element element, intp count) except NULL:
        return self._borrow(array, element, count, PyBUF_WRITABLE)

    cdef int read_strided(self, array, Strided* strided) except -1:
        """The caller must check the type of its elements."""
        cdef Py_buffer* view = &self._hold().view
        PyObject_GetBuffer(array, view, PyBUF_STRIDES | PyBUF_FORMAT)
        require(view.ndim == 2 and element_of(view), "a table of aligned numbers")
        strided.data, strided.element = view.buf, element_of(view)
        strided.n_rows, strided.n_columns = view.shape[0], view.shape[1]
        strided.row_step = view.strides[0] // view.itemsize
        strided.column_step = view.strides[1] // view.itemsize
        return 0

    cdef void* _borrow(self, array, Element element, intp count, int flags) except NULL:
        cdef Py_buffer* view = &self._hold().view
        PyObject_GetBuffer(array, view, flags | PyBUF_C_CONTIGUOUS | PyBUF_FORMAT)
        if element_of(view) != element:
            raise TypeError(f"A kernel got an array of the wrong type, {view.format.decode()!r}.")
        if view.len != count * view.itemsize:
            raise ValueError(f"A kernel got {view.len // view.itemsize} elements for {count}.")
        return view.buf if view.buf else <void*>view


cdef int element_of(const Py_buffer* view) noexcept:
    """Its `Element`, or 0 for any other, such as one that is byte-swapped or not aligned."""
    cdef char code = view.format[0]
    if code == 0 or view.format[1]:
        return 0
    if code in b"bhilqn":
        return 0x10 + view.itemsize
    if code in b"BHILQN":
        return 0x20 + view.itemsize
    if code in b"fd":
        return 0x30 + view.itemsize
    return BOOL if code == b"?" else 0


cdef int out_of_memory() except -1 with gil:
    raise MemoryError


cdef inline void* allocated(void* block) except NULL nogil:
    if not block:
        out_of_memory()
    return block


cdef intp byte_count(intp count, intp size) except -1 nogil:
    """At least 1, since an allocation of nothing may give NULL."""
    if count < 0 or size < 0 or (size and count > PY_SSIZE_T_MAX // size):
        out_of_memory()
    return max(count * size, 1)


cdef int resize(void* pointer, intp count, intp size) except -1 nogil:
    """Give the block at `pointer[0]`, which may be NULL, a new length. Its owner must free it."""
    cdef void** block = <void**>pointer
    block[0] = allocated(realloc(block[0], byte_count(count, size)))
    return 0


cdef int require(bint condition, str what) except -1:
    """Refuse arguments that would take a kernel out of bounds."""
    if not condition:
        raise ValueError(f"A kernel needs {what}.")
    return 0
