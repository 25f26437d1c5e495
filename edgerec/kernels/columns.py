"""Flat arrays of numbers that grow. The garbage collector never walks them, and a snapshot copies them whole."""

from array import array
from collections.abc import Iterable
from typing import Any, TypeAlias

from edgerec.domain.memory import lengthen

Ints: TypeAlias = "array[int]"
Floats: TypeAlias = "array[float]"


def zeros(typecode: str, size: int = 1) -> "array[Any]":
    return array(typecode, [0]) * size


def grow(owner: object, names: Iterable[str], size: int) -> None:
    """Pads the owner's columns with zeros, to `size` and some more: little while copying is cheap, then a quarter."""
    spare = 4 + size // (32 if size < 8192 else 4)
    for name in names:
        lengthen(owner, name, size + spare)
