cimport cython
from libc cimport math
from edgerec.kernels.batch cimport Batch
from edgerec.kernels.articles cimport ArticleColumns
from edgerec.kernels.decay cimport Decay

cdef Py_ssize_t _SCALES, _CLICKS, _BY_RATE, _BY_SHARE, _KINDS, _WIDTH
cdef float _PRIOR_CLICKS

@cython.final
cdef class TeaserCounts:
    cdef ArticleColumns _articles
    cdef public float[::1] sums
    cdef public long long[::1] first_shown, last_shown
    cdef public double[::1] landmarks
    cdef list _decays
    cdef double[::1] _weights, _factors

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
    @cython.locals(clicks=float, by_rate=float, by_share=float)
    cdef void describe(self, int article, Batch batch, Py_ssize_t column)
    @cython.locals(decay=Decay)
    cdef void _weigh(self, long long time)
    cdef void _add(self, int article, Py_ssize_t kind, double amount)
    cdef void _open(self, int article, long long time)
