cimport cython
from edgerec.kernels.articles cimport ArticleColumns
from edgerec.kernels.ranking cimport Ranking

cdef Py_ssize_t _MOST_CELLS, _MOST_WINDOWS, _LEAST_TO_COMPACT
cdef long long _MINUTE, _LONGEST_MINUTES

cdef long long _rounded(long long minute, long long age) noexcept

cdef class WindowSums(Ranking):
    cdef long long first_minute

@cython.final
cdef class RollingSums:
    cdef ArticleColumns _articles
    cdef public Py_ssize_t size, compact_at
    cdef public int[::1] cell_articles, cell_minutes, cell_amounts, last_cells
    cdef dict _windows

    @cython.locals(window=WindowSums)
    cpdef void add(self, int article, long long time, int amount)
    @cython.locals(window=WindowSums)
    cpdef WindowSums over(self, long long length, long long now)
    cpdef void merge(self, int old, int new)
    cdef void _append(self, int article, long long minute, int amount)
    cdef void _set_last(self, int article, Py_ssize_t cell)
    @cython.locals(is_in_reach=bint)
    cdef void _compact(self, long long now)
    @cython.locals(sums=cython.double[::1], window=WindowSums)
    cdef WindowSums _summed(self, long long first_minute)
