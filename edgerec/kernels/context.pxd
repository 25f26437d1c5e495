cimport cython
from edgerec.kernels.readers cimport ReaderColumns

cdef int _PAGE, _PAGE_AND_REFERRER, _REGION, _DEVICE, _REFERRER, _ROUTE, _CATEGORY, _READ, _RECENT_READS

cpdef long long joined(long long first, long long second) noexcept

@cython.final
@cython.no_gc
cdef class Context:
    cdef readonly ReaderColumns readers
    cdef readonly int reader, page, depth, history_length
    cdef readonly long long time, last_visit, page_key, category, device, region, referrer, earlier_referrer
    cdef readonly bint is_revisit
    cdef public bint is_public, is_repeat
    cdef readonly list recent

    cpdef void on_page(self, int page, long long page_key, long long category, long long referrer)
    @cython.locals(is_going_on=bint)
    cpdef void on_way_to(self, int article, int previous, long long previous_key)
    cpdef long long key(self, int kind)
    cdef int read(self, Py_ssize_t steps_back)
