cimport cython
from libc cimport math

cdef float _EPSILON

@cython.locals(squares=float, slope=float, root=float)
cpdef bint scale_step(float[:, ::1] gradient, float[:, ::1] second_moment, float share, float rate)
cpdef void approach(float[:, ::1] average, float[:, ::1] latest, float share)
cdef void _check(float[:, ::1] smaller, float[:, ::1] larger)
