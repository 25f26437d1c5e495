cimport cython
from edgerec.kernels.audience_counts cimport Counts, Periods
from edgerec.kernels.context cimport Context
from edgerec.kernels.presence cimport Presence

@cython.final
cdef class AudienceRecorder:
    cdef Periods _minutes, _days
    cdef Presence _anonymous

    @cython.locals(minute=Counts, day=Counts)
    cpdef void record(self, int article, Context before, object referrer, bint has_previous)
