cimport cython

cdef long long[::1] _NO_KEYS
cdef double[::1] _NO_VALUES

@cython.final
cdef class KeyMap:
    cdef public Py_ssize_t size
    cdef public long long[::1] keys
    cdef public double[::1] values

    cpdef bint has(self, long long key)
    cpdef double get(self, long long key, double default)
    cpdef void put(self, long long key, double value)
    cpdef void discard(self, long long key)
    cpdef void clear(self)
    cdef Py_ssize_t _find(self, long long key)
    cpdef void reserve(self, Py_ssize_t count)
