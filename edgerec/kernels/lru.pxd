cimport cython

@cython.final
cdef class LruOrder:
    cdef public Py_ssize_t size
    cdef public int[::1] newer, older

    cpdef bint has(self, int number)
    cpdef int oldest(self)
    cpdef void touch(self, int number)
    cpdef void discard(self, int number)
