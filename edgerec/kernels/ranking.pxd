cimport cython
from edgerec.kernels.articles cimport ArticleColumns, Mask

cdef Py_ssize_t _READ_TO_SCAN

cdef class Ranking:
    cdef readonly ArticleColumns articles
    cdef public Py_ssize_t size
    cdef public int[::1] members, places, frontier
    cdef public double[::1] scores
    cdef Py_ssize_t _frontier_size, _known_rank, _known_place
    cdef bint _is_cache

    cpdef bint has(self, int article)
    cpdef double score(self, int article)
    cpdef void put(self, int article, double score)
    cpdef void merge(self, int old, int new)
    cpdef void discard(self, int article)
    @cython.locals(article=int)
    cpdef void keep_best(self, Py_ssize_t count)
    cdef double as_of(self, long long now)
    @cython.locals(place=Py_ssize_t)
    cpdef list top(self, Mask mask, Py_ssize_t count, long long now)
    cpdef bint is_among_best(self, int article, Py_ssize_t count)
    @cython.final
    cdef Py_ssize_t _nth(self, Py_ssize_t rank) except -1
    @cython.final
    cdef Py_ssize_t _place(self, int article) except -1
    @cython.final
    cdef bint _beats(self, int article, double score, Py_ssize_t place) except -1
    @cython.final
    cdef bint _is_ahead(self, Py_ssize_t place, Py_ssize_t other) except -1
    @cython.final
    cdef void _settle(self, Py_ssize_t place, int article, double score)
    @cython.final
    cdef Py_ssize_t _move(self, Py_ssize_t source, Py_ssize_t target) except -1
    @cython.final
    cdef void _start_reading(self)
    @cython.final
    cdef Py_ssize_t _read_next(self) except -1
    @cython.final
    cdef Py_ssize_t _pop(self) except -1
    @cython.final
    cdef void _push(self, Py_ssize_t place)
