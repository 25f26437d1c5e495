cimport cython
from edgerec.kernels.articles cimport ArticleColumns, Mask
from edgerec.kernels.context cimport Context
from edgerec.kernels.counters cimport DecayedCounter, WindowCounter
from edgerec.kernels.rolling cimport RollingSums, WindowSums

cdef double _SMOOTHING_VOTES, _SMOOTHING_READS, _LEAST_READS

@cython.final
cdef class Popularity:
    cdef readonly WindowCounter views, clicks
    cdef readonly DecayedCounter votes, fast_votes, slow_votes, onward
    cdef readonly RollingSums reads, depths, timed_reads

    cpdef void on_view(self, int article, Context before, double vote)
    cpdef void on_vote(self, int article, long long time, double vote)
    @cython.locals(votes=double, article=int)
    cpdef list rising(self, Mask mask, Py_ssize_t count, long long now)
    @cython.locals(views=WindowSums, timed=WindowSums, article=int, depth=double, reads=double)
    cpdef list deepest(self, Mask mask, Py_ssize_t count, long long window, long long now)
    cpdef void on_click(self, int article, long long time)
