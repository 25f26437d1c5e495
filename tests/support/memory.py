"""Searches and compares what a process holds in memory."""

import gc

import msgspec


def holders_of(mark, root):
    """The strings and bytes that hold it, among all that can be reached from an object but for code."""
    found, seen, waiting = [], set(), [root]
    while waiting:
        each = waiting.pop()
        if (
            id(each) in seen
            or callable(each)
            or type(each).__module__.split(".")[0] in ("asyncio", "aiohttp", "_asyncio")
        ):
            continue
        seen.add(id(each))
        if isinstance(each, str | bytes):
            found += [each] * ((mark if isinstance(each, str) else mark.encode()) in each)
        fields = [getattr(each, name) for name in getattr(each, "__struct_fields__", ())]
        waiting += [*fields, *gc.get_referents(each), *(each if isinstance(each, dict) else ())]
    return found


def state_of(engine):
    """Loading turns some whole numbers into floats, so equal states need not have equal bytes."""
    return msgspec.msgpack.decode(engine.dump())
