cimport cython
from libc cimport math

cdef double _USUAL_GAP, _SLOWEST, _FASTEST
cdef int _GAPS_AVERAGED

@cython.final
cdef class TrafficClock:
    cdef public double tick, mean_gap
    cdef public long long newest
    cdef public int gaps_seen

    cpdef double advance(self, long long time)
