cimport cython
from edgerec.kernels.articles cimport ArticleColumns

cdef long long _DAY, _BANDS
cdef dict _FIRST_BIT

@cython.final
cdef class AgeTable:
    cdef ArticleColumns _articles
    cdef public dict counts, pages

    @cython.locals(first_bit=int)
    cpdef void add(self, str series, int article, long long time)
