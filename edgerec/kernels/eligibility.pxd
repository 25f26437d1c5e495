cimport cython
from edgerec.kernels.articles cimport ArticleColumns, Mask
from edgerec.kernels.context cimport Context
from edgerec.kernels.counters cimport DecayedCounter
from edgerec.kernels.keymap cimport KeyMap
from edgerec.kernels.rules cimport RuleIndex

cdef int _NONE, _UNKNOWN, _BLOCKED, _UNRECOMMENDABLE, _EXPIRED, _EMBARGOED, _NOT_NUMERIC, _NOT_DRAWABLE
cdef int _OPEN_PAGE, _EXCLUDED, _READ, _MUTED, _WRONG_SECTION, _PAST_SHELF_LIFE, _TOO_OLD, _STALE, _TOO_FEW_VIEWS
cdef int _PREMIUM, _GONE, _FILTERED, _OTHER_LANGUAGE
cdef double _LEAST_ONWARD

@cython.no_gc
cdef class Eligibility(Mask):
    cdef Context _context
    cdef ArticleColumns _articles
    cdef RuleIndex _rules
    cdef DecayedCounter _onward
    cdef Py_ssize_t _still_read
    cdef public long long oldest, fresh_since, only_category, not_category, only_label, language
    cdef public long long only_language, only_author
    cdef public int only_premium
    cdef public bint needs_numeric, needs_drawable, needs_free, has_met_other_language
    cdef public KeyMap excluded, muted, given

    cdef void _set_ages(self, long long fresh_for, long long max_age)
    cpdef void exclude(self, long long key)
    cpdef bint allows(self, int article)
    cpdef bint allows_pin(self, int article)
    cpdef int exclusion(self, int article)
    cpdef int withholding(self, int article)
    cdef bint _passes_filters(self, int article)
    cdef bint _is_in_section(self, int article)
    cdef int _exclusion_by_age(self, int article)

cdef class Within(Mask):
    cdef Mask _mask
    cdef ArticleColumns _articles
    cdef long long _category

    cpdef bint allows(self, int article)

cdef class Unread(Mask):
    cdef Context _context
    cdef int _chosen

    cpdef bint allows(self, int article)
