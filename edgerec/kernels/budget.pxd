cimport cython
from edgerec.kernels.clock cimport TrafficClock
from edgerec.kernels.context cimport Context

cdef double _MOST_SAVED_STEPS, _QUIET_GAP
cdef int _ENTRY_SAMPLING

@cython.final
cdef class LearningBudget:
    cdef TrafficClock _clock
    cdef double _learn_share, _learn_every
    cdef public double saved_steps
    cdef public long long entries

    cpdef double advance(self, long long time)
    @cython.locals(is_wanted=bint)
    cpdef bint samples(self, Context before)
