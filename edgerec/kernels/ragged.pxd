cimport cython

@cython.final
cdef class RaggedRows:
    cdef public Py_ssize_t extent
    cdef public int[::1] starts, lengths
    cdef public list free_blocks

    cpdef void reserve(self, Py_ssize_t rows)
    cpdef Py_ssize_t resize(self, Py_ssize_t row, int length)
    cdef Py_ssize_t _take(self, int order)

cdef int _order(int length)
