"""What a district could do with two independent copies of each hidden cause (an inflation).

A scenario fills a slot for each member, each choice of copies of its causes, and each value of its
parents. Swapping two copies changes no chance, so scenarios that swaps connect are one orbit.
"""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import product
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from hypotest.core.arrays import Floats, Ints
from hypotest.core.bits import mask_of
from hypotest.stats.likelihood.district import District

if TYPE_CHECKING:
    from scipy.sparse import csr_array


class Slot(NamedTuple):
    """`copies` has a bit for each cause whose second copy the member takes."""

    member: int
    copies: int
    inputs: int


class Moments(NamedTuple):
    """A matrix that is semidefinite in every version of the graph.

    With the slots that the `swapped` causes do not touch at `fixed`, it holds the joint chances of
    the slots on their first copies and of the mirror images of those. Given the other causes these
    halves are independent and alike. `entries` maps orbits to the matrix on the rows of `basis`.
    """

    swapped: int
    fixed: int
    basis: Floats
    entries: "csr_array"


def count(district: District) -> int:
    """Or some number past any limit."""
    return math.prod(
        district.sizes[v] ** min(inputs * 2 ** sum(v in cause for cause in district.causes), 64)
        for v, inputs in zip(district.members, district.inputs, strict=True)
    )


class Scenarios:
    def __init__(self, district: District) -> None:
        self._district, self._swaps = district, range(2 ** len(district.causes))
        self._causes = {
            v: mask_of(i for i, cause in enumerate(district.causes) if v in cause)
            for v in district.members
        }
        self._slots = [
            Slot(v, copies, parents)
            for v, inputs in zip(district.members, district.inputs, strict=True)
            for copies in self._swaps
            if not copies & ~self._causes[v]
            for parents in range(inputs)
        ]
        values = np.indices([district.sizes[slot.member] for slot in self._slots])
        self._values = dict(zip(self._slots, values.reshape(len(self._slots), -1), strict=True))
        _, self._orbit, self._sizes = np.unique(
            self._least_codes(self._slots), return_inverse=True, return_counts=True
        )

    @cached_property
    def pairs(self) -> "csr_array":
        """Row x · cells + x′: the chance that first copies give x, and second copies x′."""
        cells, first, second = self._district.cells, self._cells(0), self._cells(self._swaps[-1])
        return self._chances(np.array([a * cells + b for a, b in product(first, second)]), cells**2)

    @cached_property
    def moments(self) -> list[Moments]:
        return [each for swapped in self._swaps[1:] for each in self._moments(swapped)]

    def _moments(self, swapped: int) -> Iterator[Moments]:
        from scipy.sparse import csr_array, kron

        touched = [slot for slot in self._slots if self._causes[slot.member] & swapped]
        fixed = [slot for slot in self._slots if slot not in touched]
        half = [slot for slot in touched if not slot.copies & swapped]
        outside, left, right = self._code(fixed), self._code(half), self._code(half, swapped)
        size = int(left.max()) + 1
        chances = self._chances(
            (outside * size + left) * size + right, (outside.max() + 1) * size**2
        )
        _, example = np.unique(left, return_index=True)
        for value in np.unique(self._least_codes(fixed)).tolist():
            at = np.argmax(outside == value)
            kept = [g for g in self._swaps if not g & swapped and self._code(fixed, g)[at] == value]
            own = chances[value * size**2 : (value + 1) * size**2]
            for basis in _eigenspaces({g: self._code(half, g)[example] for g in kept}):
                entries = kron(csr_array(basis), csr_array(basis), "csr") @ own
                yield Moments(swapped, value, basis, entries)

    def _code(self, slots: Sequence[Slot], swap: int = 0) -> Ints:
        """Number each scenario by what it has in these slots, after a swap of copies."""
        code = np.zeros(len(self._values[self._slots[0]]), np.int64)
        for v, copies, inputs in slots:
            swapped = Slot(v, copies ^ swap & self._causes[v], inputs)
            code = code * self._district.sizes[v] + self._values[swapped]
        return code

    def _least_codes(self, slots: Sequence[Slot]) -> Ints:
        return np.asarray(np.min([self._code(slots, swap) for swap in self._swaps], axis=0))

    def _cells(self, copies: int) -> Ints:
        """The cell that each scenario produces, for each value of the non-members."""
        district = self._district
        agrees = np.ones((len(self._orbit), district.cells), np.bool_)
        for v, own, inputs in zip(district.members, district.parents, district.inputs, strict=True):
            slots = (Slot(v, copies & self._causes[v], parents) for parents in range(inputs))
            outputs = np.column_stack([self._values[slot] for slot in slots])
            agrees &= outputs[:, district.codes(own)] == district.codes((v,))
        return np.asarray(np.nonzero(agrees)[1].reshape(len(agrees), -1).T)

    def _chances(self, events: Ints, count: int) -> "csr_array":
        """Each event's chance under each orbit, from the events that each scenario makes true."""
        from scipy.sparse import csr_array

        orbits = np.broadcast_to(self._orbit, events.shape).ravel()
        shape = (count, len(self._sizes))
        return csr_array((1 / self._sizes[orbits], (events.ravel(), orbits)), shape)


def _eigenspaces(permutations: dict[int, Ints]) -> Iterator[Floats]:
    """Bases that split a matrix which these swaps leave unchanged into smaller ones."""
    images = np.array(list(permutations.values()))
    identity, leaders = np.eye(images.shape[1]), np.unique(images.min(0))
    every = range(2 ** max(permutations).bit_length())
    for signs in sorted({tuple((-1) ** (g & k).bit_count() for g in permutations) for k in every}):
        vectors = np.tensordot(signs, identity[images[:, leaders]], 1)
        lengths = np.linalg.norm(vectors, axis=1)
        if lengths.any():
            yield vectors[lengths > 0] / lengths[lengths > 0, None]
