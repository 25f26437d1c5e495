"""How state gets into a snapshot and back, as MessagePack.

A class marks each attribute to keep with a `Kept[...]` annotation, and a kernel lists them in `KEPT`. Attributes are
saved by name, so one that an older snapshot lacks keeps the value that `__init__` gave it. One that no longer exists
stops the load: renaming or dropping an attribute takes a migration, unless `MOVED` names the part that now has it.
Indexes are not saved: `restored` builds them.
"""

from collections import OrderedDict, deque
from collections.abc import Collection
from functools import cache
from typing import Annotated, Any, TypeVar, get_args, get_type_hints

import msgspec
import numpy as np

from edgerec.domain.errors import UserError
from edgerec.domain.memory import copied, is_column

T = TypeVar("T")
_KEPT = "kept"
Kept = Annotated[T, _KEPT]

split_by_name = msgspec.msgpack.Decoder(dict[str, msgspec.Raw]).decode
_decode = msgspec.msgpack.decode
_NIL = msgspec.msgpack.encode(None)


class Stateful:
    def restored(self) -> None:
        """Called after loading, to rebuild what follows from the kept attributes."""


class Named(dict[str, T]):
    """Holders of state, saved under their names. What was saved under a `retired` name is dropped on purpose."""

    def __init__(self, holders: dict[str, T], retired: Collection[str] = ()) -> None:
        super().__init__(holders)
        self.retired = retired


def dump(value: Any) -> object:
    """What MessagePack can encode. It shares the value's arrays."""
    if isinstance(value, Named):
        return {name: dump(part) for name, part in value.items()}
    if kept := _kept_types(value):
        return {name: dump(getattr(value, name)) for name in kept}
    if isinstance(value, np.ndarray):
        return value.shape, value.tobytes()
    if is_column(value):
        return memoryview(value)
    if isinstance(value, OrderedDict):
        return dict(value.items())
    return list(value) if isinstance(value, deque) else value


def load(holder: Any, saved: bytes | msgspec.Raw) -> None:
    """Fills a newly made holder from the MessagePack of its `dump`, in the order of its attributes."""
    parts, is_named = split_by_name(saved), isinstance(holder, Named)
    kept = dict.fromkeys(holder) if is_named else _kept_types(holder)
    for name, part in getattr(holder, "MOVED", {}).items():
        if name in parts:
            load_attribute(getattr(holder, part), name, parts.pop(name))
    check_placed(parts.keys() - kept - {*(holder.retired if is_named else ())}, type(holder).__name__)
    for name in filter(parts.__contains__, kept):
        if is_named:
            load(holder[name], parts[name])
        else:
            load_attribute(holder, name, parts[name])
    if hasattr(holder, "restored"):
        holder.restored()


def load_attribute(holder: Any, name: str, raw: msgspec.Raw) -> None:
    current, kind = getattr(holder, name), _kept_types(holder)[name]
    # A part that is made only when it is needed.
    part = next((each for each in get_args(kind) if isinstance(each, type) and issubclass(each, Stateful)), None)
    if current is None and part and bytes(memoryview(raw)[:1]) != _NIL:
        setattr(holder, name, current := part())
    if current is None and part:
        return
    if isinstance(current, Named) or _kept_types(current):
        load(current, raw)
    elif isinstance(current, np.ndarray):
        shape, cells = _decode(raw)
        setattr(holder, name, np.frombuffer(cells, current.dtype).reshape(shape).copy())
    elif is_column(current):
        setattr(holder, name, copied(_decode(raw, type=memoryview), memoryview(current).format))
    elif isinstance(current, deque):
        current.extend(_decode(raw, type=list[*kind.__args__]))  # type: ignore[valid-type]
    elif isinstance(current, OrderedDict):
        current.update(_decode(raw, type=dict[*kind.__args__]))  # type: ignore[valid-type,misc]
    elif isinstance(current, list):
        current[:] = _decode(raw, type=kind)
    else:
        setattr(holder, name, _decode(raw, type=kind))


def check_placed(left_over: Collection[str], where: str) -> None:
    if left_over:
        names = ", ".join(sorted(left_over))
        raise UserError(
            f"the snapshot holds state that this edgerec has no place for ({where}: {names}): "
            "use the build that wrote it, or a later one"
        )


def _kept_types(holder: object) -> dict[str, Any]:
    kind: type = type(holder)
    return _kept_types_of(kind)


@cache
def _kept_types_of(kind: type) -> dict[str, Any]:
    if not issubclass(kind, Stateful):
        return dict.fromkeys(getattr(kind, "KEPT", ()), Any)
    hints = get_type_hints(kind, include_extras=True).items()
    return {name: hint.__origin__ for name, hint in hints if _KEPT in getattr(hint, "__metadata__", ())}
