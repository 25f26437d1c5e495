cimport cython
from edgerec.kernels cimport vectors
from edgerec.kernels.decay cimport Decay

@cython.final
cdef class ViewCounts:
    cdef readonly bint is_onward
    cdef readonly double retrieval_weight
    cdef public float[::1] counts
    cdef public double total
    cdef readonly Decay decay

    cpdef void reserve(self, Py_ssize_t size)
    cpdef void add(self, Py_ssize_t slot, double weight, double tick, double lateness)
