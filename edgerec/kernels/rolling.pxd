cimport cython
from edgerec.kernels.articles cimport ArticleColumns
from edgerec.kernels.ranking cimport Ranking

cdef Py_ssize_t _MOST_CELLS, _MOST_WINDOWS, _LEAST_TO_COMPACT, _BLOCK
cdef long long _MINUTE, _LONGEST_MINUTES

cdef long long _rounded(long long minute, long long age) noexcept

cdef class WindowSums(Ranking):
    cdef long long first_minute

    cdef void shift(self, int article, int amount)

@cython.final
cdef class RollingSums:
    cdef ArticleColumns _articles
    cdef public Py_ssize_t size, compact_at
    cdef public int[::1] cell_articles, cell_minutes, cell_amounts, last_cells, least_minutes, greatest_minutes
    cdef dict _windows

    @cython.locals(window=WindowSums)
    cpdef void add(self, int article, long long time, int amount)
    @cython.locals(window=WindowSums)
    cpdef WindowSums over(self, long long length, long long now)
    cpdef void merge(self, int old, int new)
    cdef void _append(self, int article, long long minute, int amount)
    cdef void _note_minute(self, Py_ssize_t cell)
    cdef void _set_last(self, int article, Py_ssize_t cell)
    @cython.locals(is_in_reach=bint, is_kept=bint, window=WindowSums)
    cdef void _compact(self, long long now)
    @cython.locals(block=Py_ssize_t, cell=Py_ssize_t)
    cdef void _slide(self, WindowSums window, long long first_minute)
    @cython.locals(sums=cython.double[::1], window=WindowSums)
    cdef WindowSums _summed(self, long long first_minute)
