cimport cython
from libc cimport math
from edgerec.kernels.articles cimport ArticleColumns, Mask
from edgerec.kernels.counters cimport DecayedCounter
from edgerec.kernels.picks cimport Pick

cdef long long _DAY
cdef Mask _EVERY_ARTICLE

@cython.final
cdef class Matches:
    cdef ArticleColumns _table
    cdef Mask _mask
    cdef list _descriptions, _articles, _ages, _points
    cdef dict _portrait
    cdef long long _now
    cdef public bint needs_affinity
    cdef readonly dict places
    cdef readonly list affinities, stories, resonances

    @cython.locals(article=int)
    cpdef void add_first(self, list labelled, Py_ssize_t count)
    @cython.locals(article=int)
    cpdef void add_leaders(self, DecayedCounter votes, Py_ssize_t count)
    cdef void _add(self, int article, double affinity)
    @cython.locals(weight=double, total=double)
    cdef double _sum(self, int article, dict by_label)
    @cython.locals(age=cython.longlong)
    cpdef list freshness(self)
    @cython.locals(values=list, value=double, most=double)
    cpdef list popularity(self, DecayedCounter votes, dict interests)
    cpdef list weights(self, double usual, dict by_label)
    @cython.locals(worst=double, best=double, unit=double, points=double, value=double, weight=double)
    cpdef void award(self, list values, list weights, double least_spread)
    @cython.locals(
        best=Py_ssize_t, most=double, points=double, tenths=double, age=cython.longlong, least_age=cython.longlong
    )
    cpdef Pick take_best(self, str reason)
