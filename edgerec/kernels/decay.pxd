cimport cython
from libc cimport math

cdef double _MOST_HALF_LIVES, _GREATEST_EXPONENT

cpdef double growth(double elapsed, double half_life) noexcept

@cython.final
cdef class Decay:
    cdef public double half_life
    cdef public double[::1] landmarks

    cpdef void restart(self, Py_ssize_t row, double time)
    cpdef double renew(self, Py_ssize_t row, double time)
    cpdef double weight(self, Py_ssize_t row, double time)
    cpdef double fading(self, Py_ssize_t row, double now)
    cdef double age(self, Py_ssize_t row, double now)
