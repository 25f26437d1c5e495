cimport cython
from edgerec.kernels.articles cimport ArticleColumns
from edgerec.kernels.decay cimport Decay

cdef Py_ssize_t _SCALES, _CLICKS, _BY_RATE, _BY_SHARE, _KINDS, _WIDTH, _APPEAL_SCALE
cdef double _PRIOR_CLICKS

@cython.final
cdef class TeaserCounts:
    cdef ArticleColumns _articles
    cdef public float[::1] sums
    cdef public long long[::1] first_shown, last_shown
    cdef public double[::1] landmarks
    cdef list _decays
    cdef double[::1] _weights

    @cython.locals(decay=Decay)
    cpdef void restored(self)
    cdef bint knows(self, int article)
    @cython.locals(article=int)
    cpdef void show(self, list articles, list rates, long long time)
    @cython.locals(total=double)
    cpdef void click(self, list articles, list rates, Py_ssize_t chosen, long long time)
    cpdef void merge(self, int old, int new)
    @cython.locals(decay=Decay)
    cpdef void read_at(self, long long now)
    cpdef double ratio(self, int article, Py_ssize_t scale, bint by_share)
    @cython.locals(kind=Py_ssize_t)
    cpdef double expected(self, int article, Py_ssize_t scale, bint by_share)
    @cython.locals(decay=Decay)
    cdef void _weigh(self, long long time)
    cdef void _add(self, int article, Py_ssize_t kind, double amount)
    cdef void _open(self, int article, long long time)
