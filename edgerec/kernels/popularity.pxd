cimport cython
from edgerec.kernels.articles cimport ArticleColumns, Mask
from edgerec.kernels.context cimport Context
from edgerec.kernels.counters cimport DecayedCounter, WindowCounter

cdef double _SMOOTHING_VOTES

@cython.final
cdef class Popularity:
    cdef readonly WindowCounter views, clicks
    cdef readonly DecayedCounter votes, fast_votes, slow_votes, onward

    cpdef void on_view(self, int article, Context before, double vote)
    cpdef void on_vote(self, int article, long long time, double vote)
    @cython.locals(votes=double, article=int)
    cpdef list rising(self, Mask mask, Py_ssize_t count, long long now)
    cpdef void on_click(self, int article, long long time)
