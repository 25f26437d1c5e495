"""How state gets into a snapshot and back, as MessagePack.

A class marks each attribute to keep with a `Kept[...]` annotation. Attributes are saved by name, so
one that an older snapshot lacks keeps the value that `__init__` gave it, and one that no longer
exists is passed over. Indexes are not saved: `restored` builds them again.
"""

from collections import OrderedDict, deque
from functools import cache
from typing import Annotated, Any, TypeVar, get_type_hints

import msgspec
import numpy as np
from numpy.typing import NDArray

T = TypeVar("T")
_KEPT = "kept"
Kept = Annotated[T, _KEPT]

_by_name = msgspec.msgpack.Decoder(dict[str, msgspec.Raw]).decode


class Stateful:
    def dump(self) -> dict[str, object]:
        return {name: _plain(getattr(self, name)) for name in self._kept_types()}

    def load(self, saved: bytes | msgspec.Raw) -> None:
        """Fills a newly made object from the MessagePack of `dump()`."""
        kept = self._kept_types()
        for name, raw in _by_name(saved).items():
            if name in kept:
                self.load_attribute(name, raw)
        self.restored()

    def load_attribute(self, name: str, raw: msgspec.Raw) -> None:
        current, kind = getattr(self, name), self._kept_types()[name]
        if isinstance(current, Stateful):
            current.load(raw)
        elif isinstance(current, np.ndarray):
            shape, cells = msgspec.msgpack.decode(raw)
            setattr(self, name, np.frombuffer(cells, current.dtype).reshape(shape).copy())
        elif isinstance(current, deque):
            current.extend(msgspec.msgpack.decode(raw, type=list[*kind.__args__]))  # type: ignore[valid-type]
        elif isinstance(current, OrderedDict):
            current.update(msgspec.msgpack.decode(raw, type=dict[*kind.__args__]))  # type: ignore[valid-type,misc]
        else:
            setattr(self, name, msgspec.msgpack.decode(raw, type=kind))

    def restored(self) -> None:
        """Called after `load`, to rebuild what follows from the kept attributes."""

    @classmethod
    @cache
    def _kept_types(cls) -> dict[str, Any]:
        hints = get_type_hints(cls, include_extras=True).items()
        return {name: hint.__origin__ for name, hint in hints if _KEPT in getattr(hint, "__metadata__", ())}


def realigned(array: NDArray[Any], saved: list[str], wanted: list[str], axis: int) -> NDArray[Any]:
    """An array saved with one list of names along an axis, for another list. A new name gets zeros."""
    padded = np.insert(array, len(saved), 0, axis)
    return padded.take([saved.index(name) if name in saved else len(saved) for name in wanted], axis)


def split_by_name(saved: bytes | memoryview) -> dict[str, msgspec.Raw]:
    return _by_name(saved)


def _plain(value: object) -> object:
    if isinstance(value, Stateful):
        return value.dump()
    if isinstance(value, np.ndarray):
        return value.shape, value.tobytes()
    if isinstance(value, OrderedDict):
        return dict(value.items())
    return list(value) if isinstance(value, deque) else value
