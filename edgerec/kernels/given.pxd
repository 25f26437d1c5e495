cimport cython
from edgerec.kernels.articles cimport ArticleColumns
from edgerec.kernels.eligibility cimport Eligibility
from edgerec.kernels.keymap cimport KeyMap
from edgerec.kernels.picks cimport Pick
from edgerec.kernels.rules cimport RuleIndex

@cython.final
@cython.no_gc
cdef class Given:
    cdef readonly str name
    cdef readonly int article
    cdef readonly long long key
    cdef public Pick pick

@cython.final
@cython.no_gc
cdef class GivenList:
    cdef ArticleColumns _table
    cdef Eligibility _mask
    cdef RuleIndex _rules
    cdef KeyMap _places
    cdef public list entries, left_out

    @cython.locals(article=cython.longlong, key=cython.longlong, reason=int)
    cpdef list add(self, list names, dict numbers, object resolve)
    @cython.locals(pick=Pick, each=Given, place=Py_ssize_t, unknown=Py_ssize_t)
    cpdef void rank(self, picks)
    @cython.locals(each=Given)
    cpdef void write_picks(self, list picks)
    @cython.locals(each=Given)
    cpdef list write_names(self, list offers)
