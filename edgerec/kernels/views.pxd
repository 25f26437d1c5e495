cimport cython
from edgerec.kernels.context cimport Context
from edgerec.kernels.keymap cimport KeyMap
from edgerec.kernels.popularity cimport Popularity
from edgerec.kernels.readers cimport ReaderColumns

cdef int _VIEW

@cython.final
cdef class ViewRecorder:
    cdef ReaderColumns _readers
    cdef Popularity _popularity
    cdef long long _max_age
    cdef KeyMap _long_lived

    cpdef double record(self, int article, Context before, long long referrer, bint has_weight)
    cpdef bint may_rank(self, int article, long long time)
