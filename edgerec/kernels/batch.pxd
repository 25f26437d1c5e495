cimport cython
from libc cimport math

cdef double _INPUT_BOUND

@cython.final
cdef class Batch:
    cdef readonly Py_ssize_t size
    cdef readonly float[:, ::1] inputs, counts, units, slopes
    cdef readonly float[::1] scores, chances
    cdef readonly object input_array, unit_array, chance_array, slope_array, ratios
    cdef list rows

    cdef void check(self, Py_ssize_t inputs, Py_ssize_t column)
    cdef void take_inputs(self, Batch other, Py_ssize_t first)
    cpdef void mix_in(self, Batch other, float share)
    @cython.locals(total=float)
    cdef void softmax(self)
    @cython.locals(squares=float)
    cpdef void bound(self)
