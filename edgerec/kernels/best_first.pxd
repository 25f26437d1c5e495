cimport cython
from edgerec.kernels.batch cimport Batch
from edgerec.kernels.picks cimport Pick
from edgerec.kernels.retrieval cimport Retrieval, TableReader

cdef float _LEAST_COUNT

@cython.final
@cython.no_gc
cdef class BestFirst:
    cdef Retrieval _retrieval
    cdef Batch _batch
    cdef Py_ssize_t _lifts
    cdef str _page, _usual
    cdef dict _nominated
    cdef readonly Py_ssize_t column

    @cython.locals(reader=TableReader, reason=str, weight=double)
    cdef str _reason(self, int article)
