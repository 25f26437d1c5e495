cimport cython

@cython.final
@cython.no_gc
cdef class Pick:
    cdef readonly int article
    cdef readonly double score
    cdef readonly str reason, origin
