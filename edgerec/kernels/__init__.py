"""The inner loops, as typed Python that Cython compiles. Each module's C types are in the .pxd beside it.

Kernels work on numbers and flat arrays. An article, a reader and an active slot are each a dense number, where 0 is
nobody; any other name is a key (`keys.py`). A class lists in `KEPT` the attributes that a snapshot saves.
"""
