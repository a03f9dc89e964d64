"""The greedy choice of roots behind the paper's printed bound (its Definition 4.1)."""

from collections.abc import Sequence


def greedy_order(sets: Sequence[int]) -> list[tuple[int, int]]:
    """Each chosen set's index and the number of variables it adds. Ties go to the first."""
    order: list[tuple[int, int]] = []
    covered = 0
    while True:
        gains = [(mask & ~covered).bit_count() for mask in sets]
        if not (gain := max(gains)):
            return order
        order.append((gains.index(gain), gain))
        covered |= sets[order[-1][0]]
