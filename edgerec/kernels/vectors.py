"""Loops over runs of numbers, written so that the compiler vectorises them.

Each checks its run once, in place of a bounds check at every cell.
"""

from edgerec.kernels.columns import Floats, Ints

# Smaller counts become 0, as denormal numbers are slow.
_LEAST_COUNT = 1e-20


def total(values: Floats, start: int, count: int) -> float:
    _check(len(values), start, count)
    result = 0.0
    for cell in range(start, start + count):
        result += values[cell]
    return result


def rescale(values: Floats, start: int, count: int, factor: float) -> None:
    _check(len(values), start, count)
    for cell in range(start, start + count):
        value = values[cell] * factor
        values[cell] = value if value > _LEAST_COUNT else 0


def add_scaled(sums: Floats, values: Floats, count: int, factor: float) -> None:
    _check(min(len(sums), len(values)), 0, count)
    for cell in range(count):
        sums[cell] += values[cell] * factor


def scatter_add(sums: Floats, slots: Ints, values: Floats, start: int, count: int, factor: float) -> None:
    """Adds each value of the run to the sum of its slot."""
    _check(min(len(slots), len(values)), start, count)
    size = len(sums)
    for cell in range(start, start + count):
        if slots[cell] < size:
            sums[slots[cell]] += values[cell] * factor


def fill(values: Floats, count: int, value: float) -> None:
    _check(len(values), 0, count)
    for cell in range(count):
        values[cell] = value


def copy(target: Floats, values: Floats, count: int) -> None:
    _check(min(len(target), len(values)), 0, count)
    for cell in range(count):
        target[cell] = values[cell]


def count_from(values: Floats, count: int, least: float) -> int:
    """How many of the first `count` are `least` or more."""
    _check(len(values), 0, count)
    found = 0
    for cell in range(count):
        found += values[cell] >= least
    return found


def list_from(values: Floats, count: int, least: float, cells: Ints) -> int:
    """Writes into `cells` which of the first `count` are `least` or more. Returns how many."""
    _check(min(len(values), len(cells)), 0, count)
    found = 0
    for cell in range(count):
        cells[found] = cell
        found += values[cell] >= least
    return found


def weakest(values: Floats, start: int, count: int) -> int:
    """The cell of the first least value."""
    _check(len(values), start, max(count, 1))
    least = values[start]
    for cell in range(start, start + count):
        least = min(least, values[cell])
    for cell in range(start, start + count):
        if values[cell] == least:
            return cell
    return start


def find_slot(slots: Ints, start: int, count: int, slot: int) -> int:
    """The cell of a slot that occurs at most once in the run, or -1."""
    _check(len(slots), start, count)
    found = place = 0
    for cell in range(start, start + count):
        place += 1  # noqa: SIM113 (a 16-bit counter fills a vector as the slots do)
        found += place if slots[cell] == slot else 0
    return start + found - 1 if found else -1


def find_key(keys: Ints, count: int, key: int) -> int:
    """The first of `count` cells that holds the key, or 0."""
    _check(len(keys), 0, count)
    for cell in range(count):
        if keys[cell] == key:
            return cell
    return 0


def contains(numbers: Ints, start: int, count: int, number: int) -> bool:
    _check(len(numbers), start, count)
    found = 0
    for cell in range(start, start + count):
        found += numbers[cell] == number
    return found > 0


def _check(size: int, start: int, count: int) -> int:
    if start < 0 or count < 0 or start + count > size:
        raise IndexError("the run is not inside its array")
    return 0
