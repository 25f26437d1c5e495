cimport cython
from libc cimport math
from edgerec.kernels.articles cimport ArticleColumns, Mask
from edgerec.kernels.counters cimport DecayedCounter
from edgerec.kernels.decay cimport growth
from edgerec.kernels.picks cimport Pick
from edgerec.kernels.readers cimport ReaderColumns

cdef long long _DAY

@cython.locals(
    sums=dict, labels=tuple, action=int, article=int, time=cython.longlong, weight=double, amount=double, total=double
)
cpdef dict label_weights(
    ReaderColumns readers, int reader, list descriptions, long long now, Py_ssize_t depth, list actions, double half_life
)

@cython.final
cdef class Matches:
    cdef ArticleColumns _table
    cdef Mask _mask
    cdef list _descriptions, _articles, _ages, _points
    cdef dict _portrait
    cdef long long _now
    cdef readonly dict places
    cdef readonly list affinities, stories, resonances

    @cython.locals(article=int)
    cpdef void add_newest(self, list labelled, Py_ssize_t count, long long since)
    @cython.locals(article=int)
    cpdef void add_leaders(self, list leaders, Py_ssize_t count, bint needs_affinity)
    cdef bint _add(self, int article) except -1
    @cython.locals(labels=tuple, weight=double, total=double)
    cdef double _sum(self, int article, dict by_label)
    @cython.locals(resonance=Py_ssize_t)
    cpdef void add_stories(self, story_mates, numbers, Py_ssize_t depth)
    @cython.locals(labels=tuple, weight=double, is_liked=bint)
    cdef bint _is_liked(self, int article) except -1
    @cython.locals(age=cython.longlong)
    cpdef list freshness(self)
    @cython.locals(values=list, value=double, most=double)
    cpdef list popularity(self, DecayedCounter votes, dict interests)
    @cython.locals(worst=double, best=double, unit=double, points=double, value=double, weight=double)
    cpdef void award(self, list values, double usual, dict by_label, double least_spread)
    cdef double _weight(self, Py_ssize_t place, double usual, dict by_label)
    @cython.locals(
        best=Py_ssize_t, most=double, points=double, tenths=double, age=cython.longlong, least_age=cython.longlong
    )
    cpdef Pick take_best(self, str reason)
