cimport cython
from edgerec.kernels cimport decay, vectors
from edgerec.kernels.articles cimport ArticleColumns
from edgerec.kernels.lru cimport LruOrder
from edgerec.kernels.ragged cimport RaggedRows

cdef double _HALF_LIFE
cdef Py_ssize_t _MOST_PER_READER, _MOST_IN_ALL

@cython.final
cdef class Impressions:
    cdef ArticleColumns _table
    cdef public Py_ssize_t size
    cdef readonly LruOrder order
    cdef readonly RaggedRows rows
    cdef public int[::1] articles
    cdef public float[::1] counts
    cdef public long long[::1] times

    cdef Py_ssize_t find(self, int reader, int article) except -2
    cdef double count(self, Py_ssize_t cell, long long now)
    cpdef void add(self, int reader, int article, long long time, double count)
    cpdef list of(self, int reader)
    cpdef void clear(self, int reader)
    @cython.locals(cell=Py_ssize_t)
    cdef Py_ssize_t _cell(self, int reader, int article) except -2
    @cython.locals(oldest=Py_ssize_t, start=Py_ssize_t)
    cdef Py_ssize_t _room(self, int reader, int article) except -1
    cdef Py_ssize_t _resize(self, int reader, int length) except -1
