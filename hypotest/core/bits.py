"""Sets of variable positions held as the bits of an integer."""

from collections.abc import Iterable, Iterator, Mapping, Sequence


def mask_of(positions: Iterable[int]) -> int:
    mask = 0
    for position in positions:
        mask |= 1 << position
    return mask


def members(mask: int) -> Iterator[int]:
    while mask:
        lowest = mask & -mask
        yield lowest.bit_length() - 1
        mask ^= lowest


def union(of_each: Sequence[int] | Mapping[int, int], positions: int) -> int:
    found = 0
    for position in members(positions):
        found |= of_each[position]
    return found


def maximal(sets: Iterable[int]) -> list[int]:
    """The sets that no other contains, largest first."""
    kept: list[int] = []
    for mask in sorted(set(sets), key=lambda mask: (-mask.bit_count(), mask)):
        if all(mask & ~other for other in kept):
            kept.append(mask)
    return kept


def spread(start: int, neighbours: Sequence[int] | Mapping[int, int], within: int) -> int:
    """`start`, and all that it leads to by steps that stay `within` a set."""
    reached = frontier = start
    while frontier:
        lowest = frontier & -frontier
        new = neighbours[lowest.bit_length() - 1] & within & ~reached
        reached |= new
        frontier = frontier ^ lowest | new
    return reached
