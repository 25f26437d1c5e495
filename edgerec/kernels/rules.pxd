cimport cython
from edgerec.kernels.articles cimport ArticleColumns, Mask
from edgerec.kernels.keymap cimport KeyMap

@cython.final
cdef class RuleIndex:
    cdef ArticleColumns _articles
    cdef public KeyMap blocked, blocked_by_label, factors, factors_by_label, shelf_lives, sections, not_sections
    cdef public long long[::1] boosted
    cdef public long long min_views

    cpdef long long blocking_key(self, int article)
    cpdef double shelf_life(self, int article)
    cpdef double factor(self, int article)
    @cython.locals(article=int)
    cpdef list top_boosts(self, Mask mask, Py_ssize_t count, long long now)
