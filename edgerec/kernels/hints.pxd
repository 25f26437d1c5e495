cimport cython

@cython.locals(hashed=cython.ulonglong, prime=cython.ulonglong, low_bits=cython.ulonglong, place=Py_ssize_t)
cpdef int hint_of(str text, Py_ssize_t skip=*) except -1
@cython.locals(wanted=int, text=str)
cpdef list with_hint(texts, hint, Py_ssize_t skip=*)
