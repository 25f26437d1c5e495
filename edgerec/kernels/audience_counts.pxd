cimport cython

cdef Py_ssize_t _ARTICLE, _SITE, _VIEWS, _ONWARD, _READS, _MILLISECONDS, _WIDTH, _MOST_SITES, _SITE_STRIDE

@cython.final
@cython.no_gc
cdef class Counts:
    cdef readonly Py_ssize_t size
    cdef public long long[::1] cells
    cdef readonly dict sites
    cdef int[::1] _index

    cpdef void add_view(self, long long article, object site)
    cpdef void add_untraced_views(self, long long article, long long count)
    cpdef void add_onward(self, long long article)
    cpdef void add_time(self, long long article, long long reads, long long milliseconds)
    cdef Py_ssize_t find(self, long long article, Py_ssize_t site)
    cpdef void merge(self, long long old, long long new)
    @cython.locals(sites=cython.int[::1], site=Py_ssize_t, article=cython.longlong)
    cpdef void absorb(self, Counts other, long long least)
    @cython.locals(least=cython.longlong, kept=Py_ssize_t, thin=Counts)
    cdef Counts thinned(self, Py_ssize_t most_rows)
    cdef long long _events(self, Py_ssize_t row)
    cdef void _add_row(self, Py_ssize_t row, Counts other, Py_ssize_t other_row)
    cdef Py_ssize_t _site_number(self, object key)
    cdef Py_ssize_t _row(self, long long article, Py_ssize_t site)
    cdef Py_ssize_t _slot(self, long long article, Py_ssize_t site)
    cdef void _reindex(self)

@cython.final
cdef class Periods:
    cdef object _period_at
    cdef Py_ssize_t _most_periods, _most_rows
    cdef readonly dict counts
    cdef Counts _open
    cdef long long _start, _end

    cpdef Counts at(self, long long time)
    @cython.locals(counts=Counts)
    cdef Counts _with_room(self, long long number)
    cdef void _close(self)
