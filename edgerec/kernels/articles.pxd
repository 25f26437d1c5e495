cimport cython
from edgerec.kernels.keymap cimport KeyMap
from edgerec.kernels.lru cimport LruOrder
from edgerec.kernels.ragged cimport RaggedRows

cdef class Mask:
    cpdef bint allows(self, int article)

@cython.final
cdef class ArticleColumns:
    cdef public list ids
    cdef public long long[::1] keys, categories, sections, publish_times, expiry_times, first_seen, last_seen, views
    cdef public long long[::1] languages, labels
    cdef public unsigned int[::1] age_marks
    cdef public unsigned char[::1] is_dated, is_recommendable, is_gone, is_premium, is_video, is_numeric, is_drawable
    cdef public int[::1] references, sizes
    cdef readonly KeyMap by_key
    cdef readonly LruOrder held, bare
    cdef readonly RaggedRows label_rows

    cpdef void add(self, int article, long long key, long long time, bint is_numeric)
    cpdef void clear(self, int article)
    cpdef bint see(self, int article, long long time)
    @cython.locals(article=int)
    cpdef list see_all(self, tuple names, dict numbers, long long time)
    cpdef long long publish_time(self, int article)
    cpdef bint premium(self, int article)
    cpdef bint video(self, int article)
    cpdef bint dated(self, int article)
    cpdef bint mark_age(self, int article, int bit)
    cpdef void set_labels(self, int article, list keys)
    cdef bint has_label(self, int article, long long key)
    cdef long long first_label_in(self, int article, KeyMap keys)
    cdef long long key_among(self, int article, KeyMap keys)
    cpdef void retain(self, int article)
    cpdef void release(self, int article)
