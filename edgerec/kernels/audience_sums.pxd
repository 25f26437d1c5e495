cimport cython
from edgerec.kernels.articles cimport ArticleColumns
from edgerec.kernels.audience_counts cimport Counts
from edgerec.kernels.presence cimport Presence, window_start
from edgerec.kernels.readers cimport ReaderColumns

cdef Py_ssize_t _ARTICLE, _TRACED, _VIEWS, _ONWARD, _READS, _MILLISECONDS, _READERS, _RECENT, _EARLIER
cdef Py_ssize_t _WIDTH, _SITE, _COUNTS_WIDTH

@cython.final
cdef class Sums:
    cdef ArticleColumns _articles
    cdef long long _only
    cdef readonly Py_ssize_t size
    cdef public long long[::1] cells
    cdef readonly dict sites
    cdef public int[::1] rows

    @cython.locals(by_site=cython.longlong[::1], site=Py_ssize_t, row=Py_ssize_t)
    cpdef void add_counts(self, Counts counts, Py_ssize_t first, Py_ssize_t end)
    @cython.locals(total=cython.longlong, row=Py_ssize_t)
    cpdef long long add_minute(self, Counts counts, Py_ssize_t first, Py_ssize_t end, bint is_recent)
    cpdef void add_readers(self, ReaderColumns readers, int first, int end, long long now)
    @cython.locals(row=Py_ssize_t)
    cpdef void add_anonymous(self, Presence presence, Py_ssize_t first, Py_ssize_t end, long long now)
    cdef void _add_readers(self, long long key, long long count)
    cdef bint _takes(self, long long key)
    @cython.locals(article=int)
    cdef Py_ssize_t _row_of(self, long long key)
