cimport cython
from edgerec.kernels cimport vectors
from edgerec.kernels.decay cimport Decay
from edgerec.kernels.keymap cimport KeyMap
from edgerec.kernels.lru cimport LruOrder
from edgerec.kernels.ragged cimport RaggedRows

cdef int _ROW_WIDTH, _MOST_SCANNED, _SEVERAL
cdef double _FADED_ROW, _FADED_COUNT

cdef int _joined(int known, int supporter) noexcept

@cython.final
cdef class CovisitationTable:
    cdef Py_ssize_t _most_keys
    cdef bint _tracks_support
    cdef readonly KeyMap row_of
    cdef public long long[::1] keys
    cdef readonly LruOrder order
    cdef readonly RaggedRows rows
    cdef public unsigned short[::1] slots
    cdef public float[::1] counts
    cdef public unsigned short[::1] supporters
    cdef readonly Decay decay
    cdef public long long evictions

    cpdef int find(self, long long key)
    cpdef void add(self, long long key, unsigned short slot, double weight, double tick, double lateness, int supporter=*)
    cdef Py_ssize_t keep_supported(self, CovisitationTable source, Py_ssize_t start, Py_ssize_t length) except -1
    @cython.locals(is_full=bint)
    cpdef int open_row(self, long long key, double tick)
    cpdef void append(self, int row, unsigned short slot, double count)
    cpdef void merge_slots(self, unsigned short old, unsigned short new)
    cpdef void merge_rows(self, long long old, long long new, double tick)
    cpdef void forget(self, int[::1] slot_articles)
    cdef int _supporter(self, Py_ssize_t cell) except -1
    cdef void _set_supporter(self, Py_ssize_t cell, int supporter)
