cimport cython
from edgerec.kernels.batch cimport Batch

@cython.locals(weight=float, mean=float, column=Py_ssize_t)
cpdef list add_choice(double[::1] weights, double[::1] gradient, Batch batch, Py_ssize_t chosen, list logit_offsets)
