cimport cython
from libc cimport math
from edgerec.kernels.articles cimport ArticleColumns
from edgerec.kernels.keymap cimport KeyMap
from edgerec.kernels.lru cimport LruOrder
from edgerec.kernels.ragged cimport RaggedRows
from edgerec.kernels cimport vectors

cdef Py_ssize_t _ACTIONS
cdef long long _VISIT_GAP, _REPEAT_GAP, _ACTIVITY_SPAN, _BOT_SPAN

@cython.final
cdef class ReaderColumns:
    cdef readonly ArticleColumns articles
    cdef Py_ssize_t _history_length, _bot_reads
    cdef public long long[::1] active_at, page_times, referrers, earlier_referrers, last_visits, history_times
    cdef public int[::1] pages, depths, history_articles
    cdef readonly LruOrder order, crowd
    cdef readonly RaggedRows histories

    cpdef void see(self, int reader, long long time, bint is_crowded)
    cpdef void clear(self, int reader)
    cpdef bint is_in_visit(self, int reader, long long time)
    cpdef void open_page(self, int reader, int article, long long time, long long referrer)
    cpdef bint record(self, int reader, int action, int article, long long time)
    cpdef void merge_articles(self, int old, int new)
    cpdef void merge_readers(self, int old, int new)
    cdef long long _take_out(self, Py_ssize_t row, int article)
    cdef bint has_viewed(self, int reader, int article)
    cdef long long viewed_at(self, int reader, int article)
    cdef bint has_read(self, int reader, int article)
    cdef int view_count(self, int reader)
    cdef int viewed(self, int reader, int steps_back)
    cpdef list history(self, int reader, int action, Py_ssize_t most)
    cpdef double vote_weight(self, int reader, long long time)
    @cython.locals(keys=KeyMap)
    cpdef KeyMap referrer_keys(self)
    cdef bint _holds(self, Py_ssize_t row, int article)
    cdef Py_ssize_t _count_since(self, Py_ssize_t row, long long time)
    cdef Py_ssize_t _resize(self, Py_ssize_t row, int length)
    cdef void _shift(self, Py_ssize_t source, Py_ssize_t target, Py_ssize_t count)
