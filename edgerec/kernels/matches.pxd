cimport cython
from edgerec.kernels.articles cimport ArticleColumns, Mask

@cython.final
cdef class Matches:
    cdef ArticleColumns _table
    cdef list _descriptions, _points
    cdef dict _portrait
    cdef long long _now
    cdef readonly dict places
    cdef readonly list labels, affinities, ages, stories, resonances

    cpdef void add(self, labelled, Mask mask, Py_ssize_t count, bint needs_affinity)
    @cython.locals(weight=double, affinity=double)
    cdef void _add(self, int article, bint needs_affinity)
    @cython.locals(worst=double, best=double, points=double, value=double, weight=double)
    cpdef void award(self, values, weights)
