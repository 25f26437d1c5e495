cimport cython
from libc cimport math
from edgerec.kernels cimport vectors
from edgerec.kernels.articles cimport Mask
from edgerec.kernels.context cimport Context
from edgerec.kernels.counting cimport ActiveCounts
from edgerec.kernels.covisitation cimport CovisitationTable
from edgerec.kernels.view_counts cimport ViewCounts

cdef double _PRIOR_VIEWS, _LEAST_FADING
cdef int _ZIPF_GUESSES
cdef float _LEAST_SCORE, _GREATEST_SCORE, _TIE

@cython.final
cdef class TableReader:
    cdef CovisitationTable source, table, _supported
    cdef int kind, baseline
    cdef Py_ssize_t start, length
    cdef double weight, log_notable, fading
    cdef readonly double total
    cdef str reason

    cdef void open(self, long long key, double tick, bint is_public)

@cython.final
cdef class Retrieval:
    cdef ActiveCounts active
    cdef list readers
    cdef readonly Py_ssize_t count
    cdef public float[::1] popularity, scores, chosen_scores
    cdef public int[::1] slots, articles, column_of

    cpdef void clear(self)
    @cython.locals(counts=ViewCounts, reader=TableReader)
    cpdef void score(self, Context context)
    @cython.locals(reader=TableReader)
    cpdef double add_counts(self, CovisitationTable table, long long key, bint is_public)
    @cython.locals(strength=double)
    cpdef void nominate(self, list strengths, double factor, double power, str reason, dict nominated)
    cpdef double score_of(self, int article)
    @cython.locals(room=Py_ssize_t)
    cpdef Py_ssize_t select(self, Mask mask, Py_ssize_t size)
    cpdef void admit(self, int article)
    cpdef void admit_all(self, list articles)
    cpdef int column(self, int article) except -2
    cdef void _drop_candidates(self)
    cdef void _take(self, int slot, int article)
    cdef void _add_row(self, TableReader reader, double weight)
    cdef void _reserve(self, Py_ssize_t size)

@cython.locals(low=float, high=float, middle=float, guesses=int)
cdef float _threshold(float[::1] scores, Py_ssize_t count, Py_ssize_t least, Py_ssize_t most)
