cimport cython
from libc cimport math
from edgerec.kernels cimport counting
from edgerec.kernels.articles cimport ArticleColumns
from edgerec.kernels.batch cimport Batch
from edgerec.kernels.context cimport Context
from edgerec.kernels.counting cimport ActiveCounts
from edgerec.kernels.keymap cimport KeyMap
from edgerec.kernels.ranking cimport Ranking
from edgerec.kernels.retrieval cimport Retrieval, TableReader
from edgerec.kernels.view_counts cimport ViewCounts

cdef float _PRIOR_VIEWS, _LEAST_SHARE, _ONE, _USUAL_SCORE_ODDS, _USUAL_POPULARITY_ODDS
cdef double _HOUR, _USUAL_TOTAL, _E_MINUS_2
cdef object _log
cdef int _PORTRAIT_READS

@cython.final
cdef class FeatureBuilder:
    cdef Retrieval _retrieval
    cdef ActiveCounts _active
    cdef ArticleColumns _articles
    cdef readonly Py_ssize_t lifts
    cdef Py_ssize_t _shares, _supports, _described, _inputs, _row, _reads
    cdef float _popularity_weight
    cdef KeyMap _similarities, _interests, _portrait
    cdef Ranking _trends
    cdef bint _uses_labels
    cdef long long[::1] _read_categories
    cdef unsigned char[::1] _is_logarithm

    cpdef void prepare(self, list similar, Ranking trends, KeyMap interests, bint has_text)
    @cython.locals(batch=Batch)
    cpdef Batch build(self, Context context)
    @cython.locals(counts=ViewCounts, fading=float, per_total=float, popularity=float, share=float)
    cdef void _add_view_counts(self, Batch batch)
    @cython.locals(fading=float, total=float, smoothed=float, support=float)
    cdef void _add_covisitation(self, Batch batch, Py_ssize_t index, TableReader reader)
    cdef void _describe(self, Batch batch, Context context)
    cdef void _put(self, Batch batch, Py_ssize_t column, double value)
    cdef void _put_log(self, Batch batch, Py_ssize_t column, double value)
    cdef void _draw_portrait(self, Context context)
    @cython.locals(own=int)
    cdef double _category_habit(self, long long category)
    cdef double _affinity(self, int article)

cdef double _exp_asinh(double value) noexcept
cdef double _tanh(double value) noexcept
