cimport cython
from edgerec.kernels.articles cimport ArticleColumns
from edgerec.kernels.eligibility cimport Eligibility
from edgerec.kernels.picks cimport Pick

cdef bytes _DIGITS

@cython.locals(written=bytearray, key=cython.longlong, place=Py_ssize_t)
cpdef str fingerprints(list keys)

@cython.final
@cython.no_gc
cdef class Slate:
    cdef ArticleColumns _articles
    cdef Eligibility _mask
    cdef object _analyses
    cdef long long _premium_left
    cdef set _seen, _stories
    cdef readonly list picks, repeats
    cdef readonly int fillers

    @cython.locals(pick=Pick)
    cpdef bint take(self, offered, Py_ssize_t room, bint by_story=*)
    cpdef void count_in(self, int article)
    cpdef bint fits(self, int article)
    @cython.locals(pick=Pick, is_filler=bint)
    cpdef list offers(self, list descriptions, object in_words)
    @cython.locals(pick=Pick)
    cpdef str fingerprints(self)
    cdef bint _is_over_the_cap(self, int article)
    cdef object _story_of(self, int article)
