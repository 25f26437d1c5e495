cimport cython

cdef unsigned char _QUOTE, _BACKSLASH, _COMMA, _OPEN_ARRAY, _CLOSE_ARRAY, _OPEN_OBJECT, _CLOSE_OBJECT

@cython.final
cdef class JsonScanner:
    cdef bytes _text
    cdef bint _in_string
    cdef readonly Py_ssize_t position, depth, deepest, values

    @cython.locals(text=bytes, at=Py_ssize_t, byte=cython.uchar, in_string=bint, is_found=bint)
    cpdef bint scan(self, Py_ssize_t stop, bint finds_commas)
