cimport cython
from edgerec.kernels.keymap cimport KeyMap

cdef long long _SLOT, _SLOTS, _MOST_ROWS

cpdef long long window_start(long long now)

@cython.final
cdef class Presence:
    cdef public Py_ssize_t size
    cdef public long long[::1] articles, latest
    cdef public int[::1] counts
    cdef KeyMap _rows

    cpdef void arrive(self, long long article, long long time)
    @cython.locals(row=Py_ssize_t, age=cython.longlong)
    cpdef void leave(self, long long article, long long time)
    @cython.locals(total=cython.longlong, age=cython.longlong)
    cdef long long readers(self, Py_ssize_t row, long long now)
    @cython.locals(row=Py_ssize_t)
    cpdef void merge(self, long long old, long long new)
    @cython.locals(row=Py_ssize_t)
    cpdef void expire(self, long long time)
    cpdef void set_back(self, long long now, long long step)
    @cython.locals(age=cython.longlong)
    cdef void _add(self, Py_ssize_t row, long long slot, int count)
    @cython.locals(row=Py_ssize_t)
    cdef Py_ssize_t _row(self, long long article)
    cdef void _remove(self, Py_ssize_t row)
