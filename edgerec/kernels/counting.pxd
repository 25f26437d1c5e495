cimport cython
from edgerec.kernels.articles cimport ArticleColumns
from edgerec.kernels.clock cimport TrafficClock
from edgerec.kernels.context cimport Context
from edgerec.kernels.covisitation cimport CovisitationTable
from edgerec.kernels.view_counts cimport ViewCounts

cdef long long _CATEGORY_CODES, _SUPPORTER_CODES

cpdef int category_code(long long key) noexcept

@cython.final
cdef class TableWriter:
    cdef CovisitationTable table
    cdef int kind, reads
    cdef bint by_votes, counts_entries, is_mirrored

@cython.final
cdef class ActiveCounts:
    cdef readonly ArticleColumns articles
    cdef Py_ssize_t _capacity
    cdef list view_counts, _writers
    cdef ViewCounts _slow
    cdef readonly ViewCounts categories
    cdef readonly TrafficClock clock
    cdef public Py_ssize_t extent
    cdef public int[::1] slot_articles
    cdef public double[::1] lifetime_views
    cdef public unsigned short[::1] article_slots
    cdef public list free_slots

    cpdef int slot_of(self, int article)
    @cython.locals(slot=int)
    cpdef void activate_all(self, list articles)
    cpdef int activate(self, int article)
    @cython.locals(counts=ViewCounts, writer=TableWriter, is_onward=bint, supporter=int)
    cpdef void count(self, int article, Context before, double weight, double vote, double lateness)
    @cython.locals(counts=ViewCounts, writer=TableWriter)
    cpdef void merge(self, int old, int new)
    cdef void _seat(self, int article, int slot)
    @cython.locals(counts=ViewCounts)
    cdef void _free(self, int slot)
    @cython.locals(counts=ViewCounts)
    cdef void _reserve(self)
    @cython.locals(writer=TableWriter)
    cdef void _evict(self)
