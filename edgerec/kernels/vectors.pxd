cimport cython

cdef double _LEAST_COUNT

@cython.locals(result=float)
cpdef double total(float[::1] values, Py_ssize_t start, Py_ssize_t count)
cpdef void rescale(float[::1] values, Py_ssize_t start, Py_ssize_t count, double factor)
cpdef void add_scaled(float[::1] sums, float[::1] values, Py_ssize_t count, float factor)
cpdef void scatter_add(
    float[::1] sums, unsigned short[::1] slots, float[::1] values, Py_ssize_t start, Py_ssize_t count, float factor
)
cpdef void fill(float[::1] values, Py_ssize_t count, float value)
cpdef void copy(float[::1] target, float[::1] values, Py_ssize_t count)
@cython.locals(found=int)
cpdef Py_ssize_t count_from(float[::1] values, Py_ssize_t count, float least)
@cython.locals(found=Py_ssize_t)
cpdef Py_ssize_t list_from(float[::1] values, Py_ssize_t count, float least, int[::1] cells)
cpdef Py_ssize_t weakest(float[::1] values, Py_ssize_t start, Py_ssize_t count)
@cython.locals(found=cython.ushort, place=cython.ushort)
cpdef Py_ssize_t find_slot(unsigned short[::1] slots, Py_ssize_t start, Py_ssize_t count, unsigned short slot) except -2
cpdef Py_ssize_t find_key(long long[::1] keys, Py_ssize_t count, long long key) except -1
@cython.locals(found=int)
cpdef bint contains(int[::1] numbers, Py_ssize_t start, Py_ssize_t count, int number)
cdef int _check(Py_ssize_t size, Py_ssize_t start, Py_ssize_t count) except -1
