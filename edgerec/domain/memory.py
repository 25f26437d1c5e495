"""The memory under a column of numbers.

A small column is an array. A large one is a view of pages of its own, which Linux adds to without a copy, and does not
touch before they are used. Copying the columns of a full article table takes 25 ms, most of it in page faults.
"""

from array import array
from mmap import MAP_PRIVATE, mmap
from typing import Any

LARGE_BYTES = 2**17


def is_column(value: object) -> bool:
    return isinstance(_under(value), array | memoryview)


def copied(cells: memoryview, typecode: str, length: int = 0) -> Any:
    """A column with these bytes, padded with zeros to `length`."""
    column: Any = array(typecode, [0])
    size = max(cells.nbytes, length * column.itemsize)
    # A private mapping stays as it was for the child that writes a snapshot.
    column = column * (size // column.itemsize) if size < LARGE_BYTES else _view(mmap(-1, size, MAP_PRIVATE), typecode)
    memoryview(column).cast("B")[: cells.nbytes] = cells.cast("B")
    return column


def lengthen(owner: object, name: str, length: int) -> None:
    """Pads a column of the owner's with zeros."""
    with memoryview(getattr(owner, name)) as old:
        typecode, size = old.format, length * old.itemsize
        if size <= old.nbytes:
            return
    pages = getattr(_under(getattr(owner, name)), "obj", None)
    if pages is not None:
        # Pages cannot move while there is a view of them.
        setattr(owner, name, array(typecode, [0]))
        has_grown = _resize(pages, size)
        setattr(owner, name, _view(pages, typecode))
        if has_grown:
            return
    setattr(owner, name, copied(memoryview(getattr(owner, name)), typecode, length))


def _resize(pages: mmap, size: int) -> bool:
    """It fails while another view is held, and on a system that has no `mremap`."""
    try:
        pages.resize(size)
    except (BufferError, OSError, SystemError):
        return False
    return True


def _view(pages: mmap, typecode: Any) -> memoryview:
    return memoryview(pages).cast(typecode)


def _under(column: object) -> object:
    """A compiled kernel shows its columns as views of Cython's own."""
    return getattr(column, "base", column)
