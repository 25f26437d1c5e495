"""Cuts one object, an array or JSON Lines into events without decoding them. A large body is cut in short steps."""

import re
from collections.abc import Generator, Iterator, Sequence

import msgspec

from edgerec.domain.errors import BadInput
from edgerec.domain.settings import Limits
from edgerec.formats import values
from edgerec.kernels.json_scan import JsonScanner

Part = bytes | msgspec.Raw
# One step reads about this much.
STEP_BYTES = 2**17
_BYTE_ORDER_MARK = b"\xef\xbb\xbf"
_split_array = msgspec.json.Decoder(list[msgspec.Raw]).decode
_one_value = msgspec.json.Decoder(msgspec.Raw).decode
_blanks = re.compile(rb"\s*").match


def split_body(body: bytes, limits: Limits) -> Sequence[Part]:
    return [part for step in split_in_steps(body, limits) for part in step]


def split_in_steps(body: bytes, limits: Limits) -> Iterator[Sequence[Part]]:
    """Yields the events that each step finds. A fault of the whole body may be raised after some of them."""
    count = 0
    try:
        for parts in _parts(body, limits):
            count += len(parts)
            if count > limits.batch_events:
                raise values.over_limit("the number of events in the batch", "batch_events", limits)
            yield parts
    except RecursionError:
        raise values.over_limit("nesting", "nesting", limits) from None
    except msgspec.DecodeError as error:
        raise BadInput("bad JSON", f"not valid JSON: {error}") from None
    if not count:
        raise BadInput("bad JSON", "the body holds no events: send an object, an array or JSON Lines")


def _parts(body: bytes, limits: Limits) -> Iterator[Sequence[Part]]:
    start = yield from _past_blanks(body, len(_BYTE_ORDER_MARK) * body.startswith(_BYTE_ORDER_MARK))
    if body.startswith(b"[", start):
        yield from [_split_array(body[start:].rstrip())] if len(body) <= STEP_BYTES else _items(body, start, limits)
        return
    scanner = JsonScanner(body, start)
    if (yield from _scan(scanner, body, False)) and (yield from _past_blanks(body, scanner.position)) == len(body):
        try:
            whole = _checked(_cut(body, start, scanner.position, limits), limits)
        except msgspec.DecodeError:
            pass
        else:
            yield [whole]
            return
    while start < len(body):
        end = body.find(b"\n", start) % (len(body) + 1)
        yield [_cut(body, start, end, limits)]
        start = yield from _past_blanks(body, end)


def _items(body: bytes, start: int, limits: Limits) -> Iterator[Sequence[Part]]:
    scanner, first = JsonScanner(body, start), start + 1
    start = yield from _past_blanks(body, first)
    is_empty = body.startswith(b"]", start)
    start = first
    while (yield from _scan(scanner, body, True)):
        if not is_empty:
            try:
                yield [_checked(_cut(body, start, scanner.position - 1, limits), limits)]
            except msgspec.DecodeError as error:
                raise msgspec.DecodeError(f"in the item at byte {start}: {error}") from None
        start = scanner.position
        if not scanner.depth:
            if body.startswith(b"]", start - 1) and (yield from _past_blanks(body, start)) == len(body):
                return
            raise msgspec.DecodeError(f"unexpected characters at the array's end (byte {start})")
    raise msgspec.DecodeError("Input data was truncated")


def _cut(body: bytes, start: int, end: int, limits: Limits) -> bytes:
    """An event that is too long will be refused unread, so no more is copied than shows that."""
    return body[start : min(end, start + limits.message_bytes + 1)]


def _checked(part: bytes, limits: Limits) -> Part:
    return part if len(part) > limits.message_bytes else _one_value(part)


def _scan(scanner: JsonScanner, body: bytes, finds_commas: bool) -> Generator[Sequence[Part], None, bool]:
    while not scanner.scan(scanner.position + STEP_BYTES, finds_commas):
        if scanner.position >= len(body):
            return False
        yield ()
    return True


def _past_blanks(body: bytes, start: int) -> Generator[Sequence[Part], None, int]:
    while (found := _blanks(body, start, start + STEP_BYTES)) and found.end() == start + STEP_BYTES:
        start = found.end()
        yield ()
    return found.end() if found else start
