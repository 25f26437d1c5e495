cimport cython
from edgerec.kernels.articles cimport ArticleColumns
from edgerec.kernels.context cimport Context
from edgerec.kernels.counters cimport DecayedCounter, WindowCounter

@cython.final
cdef class Popularity:
    cdef readonly WindowCounter views, clicks
    cdef readonly DecayedCounter votes, fast_votes, slow_votes, onward

    cpdef void on_view(self, int article, Context before, double vote)
    cpdef void on_vote(self, int article, long long time, double vote)
    cpdef void on_click(self, int article, long long time)
