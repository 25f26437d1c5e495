cimport cython
from edgerec.kernels.articles cimport ArticleColumns
from edgerec.kernels.decay cimport Decay
from edgerec.kernels.ranking cimport Ranking

cdef double _LEAST_SCORE
cdef long long _MAX_SKEW

cdef class DecayedCounter(Ranking):
    cdef readonly Decay decay
    cdef public double half_life
    cdef public long long newest
    cdef Py_ssize_t _capacity

    cpdef void add(self, int article, long long time, double weight)
    cpdef double value(self, int article, long long now)
    cdef double as_of(self, long long now)
    cdef void _rescale(self, double factor)
    @cython.locals(found=Py_ssize_t, end=Py_ssize_t, cell=Py_ssize_t, child=Py_ssize_t, floor=double, best_left=double)
    cpdef list leaders(self, Py_ssize_t count)

cdef class WindowCounter(Ranking):
    cdef Py_ssize_t _most_hits
    cdef long long _span
    cdef public Py_ssize_t first, edge, end
    cdef public int[::1] hit_articles
    cdef public long long[::1] hit_times

    cpdef void add(self, int article, long long time)
    cdef double as_of(self, long long now)
    cpdef void merge(self, int old, int new)
    cdef void _trim(self)
    cdef bint _is_first_past(self)
    cdef void _count(self, Py_ssize_t cell, int change)
    cdef void _make_room(self)
    cdef void _copy(self, Py_ssize_t source, Py_ssize_t target)
