"""A district with its parents, as the axes of a table of shares.

Its kernel Q(x) is the chance that the members take their values in x, when the parents of each are
set to theirs. Log-likelihoods are Σ share(x) log Q(x), in nats a row.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from hypotest.core.arrays import Floats, Ints

Settled = Callable[[float, float], bool]
"""Whether a lower and an upper bound on the log-likelihood leave nothing to gain."""


class UpperBound(NamedTuple):
    """`kernel` is the solver's closest Q. `certificate` proves `value`, and is made on request."""

    value: float
    kernel: Floats
    certificate: Callable[[], dict[str, Any]]


@dataclass(frozen=True)
class District:
    """Axes are in topological order. `parents` has an entry for each of `members`."""

    sizes: tuple[int, ...]
    members: tuple[int, ...]
    parents: tuple[tuple[int, ...], ...]
    causes: tuple[tuple[int, ...], ...]

    @property
    def cells(self) -> int:
        return math.prod(self.sizes)

    @property
    def freedom(self) -> int:
        """Of the table in which each member depends on every earlier variable."""
        return sum((self.sizes[v] - 1) * math.prod(self.sizes[:v]) for v in self.members)

    @cached_property
    def inputs(self) -> tuple[int, ...]:
        """For each member, how many combinations of values its parents have."""
        return tuple(math.prod(self.sizes[p] for p in own) for own in self.parents)

    @cached_property
    def unlinked(self) -> list[tuple[int, int]]:
        """Each member, with each earlier variable that no edge or hidden cause joins it to."""
        return [
            (u, v)
            for v, own in zip(self.members, self.parents, strict=True)
            for u in range(v)
            if u not in own and not any(u in cause and v in cause for cause in self.causes)
        ]

    @property
    def has_common_cause(self) -> bool:
        """Whether one hidden cause reaches every member, directly or through the others."""
        reached = [set(cause) for cause in self.causes]
        for v, own in zip(self.members, self.parents, strict=True):
            reached = [nodes if nodes.isdisjoint(own) else nodes | {v} for nodes in reached]
        return set(self.members) in reached

    def codes(self, axes: tuple[int, ...]) -> Ints:
        """Number each cell by its values on these axes."""
        values = np.indices(self.sizes).reshape(len(self.sizes), -1)
        found = np.zeros(self.cells, np.int64)
        for axis in axes:
            found = found * self.sizes[axis] + values[axis]
        return found

    def cuts(self) -> list[list[tuple[int, ...]]]:
        """The whole, and each way to ignore members so that the rest fall into unlinked pieces."""
        kept = (c for n in range(2, len(self.members)) for c in combinations(self.members, n))
        return [[self.members], *(pieces for pieces in map(self._pieces, kept) if len(pieces) > 1)]

    def _pieces(self, kept: tuple[int, ...]) -> list[tuple[int, ...]]:
        pieces = [{v} for v in kept]
        for cause in self.causes:
            linked = [piece for piece in pieces if not piece.isdisjoint(cause)]
            pieces = [piece for piece in pieces if piece.isdisjoint(cause)] + [set().union(*linked)]
        return sorted(tuple(sorted(piece)) for piece in pieces if piece)

    def free_kernel(self, shares: Floats) -> Floats:
        """Each member's observed shares given every earlier variable, multiplied together."""
        kernel = np.ones(self.sizes)
        for v in self.members:
            kernel *= conditional(shares, v, tuple(range(v)))
        return kernel


def conditional(shares: Floats, axis: int, given: tuple[int, ...]) -> Floats:
    others = tuple(a for a in range(shares.ndim) if a != axis and a not in given)
    joint = shares.sum(others, keepdims=True)
    return np.asarray(joint / np.maximum(joint.sum(axis, keepdims=True), 1e-300))


def log_likelihood(shares: Floats, kernel: Floats) -> float:
    seen = shares > 0
    return float(shares[seen] @ np.log(np.broadcast_to(kernel, shares.shape)[seen]))
