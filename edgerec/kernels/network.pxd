cimport cython
from edgerec.kernels.batch cimport Batch

cdef float _ZERO

@cython.final
cdef class Network:
    cdef float[:, ::1] _weights, _gradient
    cdef object _weight_array

    @cython.locals(offset=double, column=Py_ssize_t)
    cpdef void score(self, Batch batch, list logit_offsets)
    @cython.locals(slope=float)
    cpdef void add_gradient(self, Batch batch, Py_ssize_t chosen)
    cdef Py_ssize_t _checked_hidden(self, Batch batch, Py_ssize_t column) except -1
