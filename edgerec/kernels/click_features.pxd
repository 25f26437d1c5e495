cimport cython
from libc cimport math
from edgerec.kernels.batch cimport Batch
from edgerec.kernels.impressions cimport Impressions
from edgerec.kernels.readers cimport ReaderColumns
from edgerec.kernels.retrieval cimport Retrieval
from edgerec.kernels.teasers cimport TeaserCounts

cdef Py_ssize_t _OWN, _RATIOS, _SCALES, _TIMES_SKIPPED, _SINCE_SKIPPED, _SINCE_READ, _SINCE_SHOWN, _RECALLED
cdef double _HOUR, _INPUT_BOUND
cdef object _log

@cython.final
cdef class ClickFeatures:
    cdef Retrieval _retrieval
    cdef TeaserCounts _teasers
    cdef ReaderColumns _readers
    cdef Impressions _impressions
    cdef float[::1] _recalled

    cpdef bytes show(self, list articles, list rates, int reader, long long time)
    @cython.locals(batch=Batch)
    cpdef Batch build(self, Batch views, int reader, long long now, bytes before)
    @cython.locals(since_first=double)
    cdef void _describe(self, Batch batch, Py_ssize_t column, int article, long long now)
    @cython.locals(shown_at=cython.longlong)
    cdef void _recall(self, Py_ssize_t place, int article, int reader, long long now)
    cdef void _reserve(self, Py_ssize_t size)

cdef double _hours_since(long long time, long long now) noexcept
cdef double _lately(double hours) noexcept
