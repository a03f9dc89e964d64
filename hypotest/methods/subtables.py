"""Search for the well-filled group of variables whose I_c passes a graph's bound furthest.

Groups grow by one variable at a time. The search only chooses: a group is then tested afresh, at a
level that is divided among all the groups that could have been chosen.
"""

import math
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from hypotest.bounds.packing import Cover
from hypotest.core.arrays import Floats, Ints, Mask
from hypotest.core.margins import Subset
from hypotest.core.tables import Crosstab
from hypotest.methods.rows import Sample
from hypotest.stats.bootstrap import RELIABLE_ROWS_PER_CELL
from hypotest.stats.entropy import entropy, entropy_terms

_LARGEST = 8
# The groups of each size that grow: this many by each way of ranking them.
_BEAM = 2
# The search reads this many rows at most, and fewer where rows times levels would pass the second.
_MOST_ROWS, _MOST_ENTRIES = 10_000, 4_000_000

Choice = tuple[tuple[str, ...], float]
"""A group's variables, and the value of c."""


class _Groups(NamedTuple):
    """Each row of `members` is a group. `chance` is the excess that it needs to fail, in bits."""

    members: Ints
    marginal: Floats
    joint: Floats
    chance: Floats
    has_gaps: Mask


class _Ranked(NamedTuple):
    """A gap could excuse a failure, so a clear one without gaps is the best."""

    is_beyond_excuse: bool
    margin: float
    members: Subset
    c: float


class SubtableSearch:
    """All groups together get this `share` of a level."""

    def __init__(self, sample: Sample, share: float) -> None:
        table, self._share = sample.with_gaps_as_levels.table, share
        self._names, self._settings = table.counts.variables, sample.settings
        self._has_gaps = np.isin(self._names, sample.gaps_in(self._names))
        self._sizes = np.array(list(map(len, table.counts.levels))) - self._has_gaps
        self._starts = self._sizes.cumsum() - self._sizes
        self._largest, self._rows = min(_LARGEST, len(self._names)), table.effective_rows
        self._codes = table.counts.codes
        self._shares = (
            table.units.shares if table.units else table.counts.weights / table.counts.rows
        )
        if len(self._codes) > (most := min(_MOST_ROWS, _MOST_ENTRIES // int(self._sizes.sum()))):
            picks = self._shares.cumsum().searchsorted((np.arange(most) + 0.5) / most)
            self._codes, self._shares = self._codes[picks], np.full(most, 1 / most)
            self._rows = min(self._rows, most)
        owner = np.arange(len(self._names)).repeat(self._sizes)
        is_level = self._codes[:, owner] == np.arange(len(owner)) - self._starts[owner]
        self._indicators = np.ascontiguousarray(is_level, np.float64)
        self._varies = np.add.reduceat(is_level.any(axis=0), self._starts, dtype=np.int64) > 1
        self._grown, self.best = cache(self._with_one_more), cache(self._best)

    def weight(self, size: int) -> float:
        """Each size gets an equal part, which its groups share equally."""
        return self._share / (self._largest - 1) / math.comb(len(self._names), size)

    def _best(self, cover: Cover) -> list[Choice]:
        """Under any bound, and then under a bound of 0.

        Where no group could pass its bound, it is the one that shares most.
        """
        parents: list[Subset] = [(v,) for v in np.flatnonzero(self._varies).tolist()]
        bounded: list[_Ranked] = []
        at_zero: list[_Ranked] = []
        sharing: list[_Ranked] = []
        for size in range(2, self._largest + 1):
            layer = [groups for groups in map(self._grown, parents) if len(groups.members)]
            c = np.array([c for c in self._settings.c if c < size])
            found = [self._ranked(groups, cover, c) for groups in _batches(layer, cover)]
            by_bound, by_zero, by_sharing = (
                _top(r for each in found for r in each[i]) for i in range(3)
            )
            parents = list(dict.fromkeys(each.members for each in by_bound + by_zero + by_sharing))
            bounded, at_zero = bounded + by_bound, at_zero + by_zero
            sharing += by_sharing * bool(len(c))
        chosen = [max(each) for each in (bounded or sharing, at_zero) if each]
        return list(dict.fromkeys((tuple(self._names[v] for v in r.members), r.c) for r in chosen))

    def _ranked(self, groups: _Groups, cover: Cover, c: Floats) -> list[list[_Ranked]]:
        """The best few against their bounds, against a bound of 0, and by what they share."""
        members, column = groups.members, c[:, None]
        reach, bits = (
            cover.matrix[:, members].sum(axis=2).max(axis=0),
            np.log2(self._sizes[members]),
        )
        unpacked = np.maximum(0.0, 1 / column[:, None] - cover.evens(members))
        margins = (
            groups.marginal / column - groups.joint - groups.chance - np.vecdot(unpacked, bits)
        )
        shared = groups.marginal - groups.joint - groups.chance

        def best(values: Floats, is_allowed: Mask, c: Floats) -> list[_Ranked]:
            values = np.where(is_allowed, values, -np.inf)
            margin = values.max(axis=0, initial=-np.inf)
            is_clear = (margin > 0) & ~groups.has_gaps
            return [
                _Ranked(
                    bool(is_clear[i]),
                    margin[i],
                    tuple(members[i].tolist()),
                    float(c[values[:, i].argmax()]),
                )
                for i in np.lexsort((margin, is_clear))[-_BEAM * members.shape[1] :]
                if margin[i] > -np.inf
            ]

        return [
            best(margins, reach < members.shape[1], c),
            best(margins, reach <= column, c),
            best(shared[None], np.array(True), np.array(self._settings.c[:1])),
        ]

    def _with_one_more(self, parent: Subset) -> _Groups:
        """Those that are well filled, each on the rows that have all its variables."""
        codes, shape = self._codes[:, parent], self._sizes[list(parent)]
        rows = np.flatnonzero((codes < shape).all(axis=1))
        cell = Crosstab(list(codes[rows].T), shape.tolist()).keys
        by_cell = csr_array((self._shares[rows], (cell, rows)), (shape.prod(), len(codes)))
        tables = np.asarray(by_cell @ self._indicators)
        complete = np.add.reduceat(tables.sum(axis=0), self._starts)
        tables /= np.maximum(complete, 1e-300).repeat(self._sizes)
        joint = np.add.reduceat(entropy(tables), self._starts)
        marginal = np.add.reduceat(entropy_terms(tables.sum(axis=0)), self._starts)
        of_parent = np.add.reduceat(tables, self._starts, axis=1).reshape(*shape, -1)
        for axis, size in enumerate(shape):
            marginal += entropy(
                np.moveaxis(of_parent, axis, -2).reshape(-1, size, len(joint)).sum(axis=0)
            )
        cells, filled = shape.prod() * self._sizes, complete * self._rows
        is_kept = self._varies & (cells * RELIABLE_ROWS_PER_CELL <= filled.round(6))
        is_kept[list(parent)] = False
        added = np.flatnonzero(is_kept)
        members = np.sort(np.column_stack([np.tile(parent, (len(added), 1)), added]))
        # The tail of a gamma variable, which the test's own bound is close to.
        nats = -math.log(self._settings.alpha * self.weight(len(parent) + 1))
        needed = cells[added] - 1 + np.sqrt(2 * (cells[added] - 1) * nats) + nats
        chance = needed / filled[added] / math.log(2)
        return _Groups(
            members, marginal[added], joint[added], chance, self._has_gaps[members].any(axis=1)
        )


def _batches(layer: list[_Groups], cover: Cover) -> Iterator[_Groups]:
    """So that a graph with very many roots takes little memory."""
    if layer:
        whole = _Groups(*map(np.concatenate, zip(*layer, strict=True)))
        step = 1 + _MOST_ENTRIES // (len(cover.sets) * _LARGEST)
        for start in range(0, len(whole.members), step):
            yield _Groups._make(np.asarray(field)[start : start + step] for field in whole)


def _top(found: Iterable[_Ranked]) -> list[_Ranked]:
    """A group may have grown from several."""
    return list({each.members: each for each in sorted(found, reverse=True)}.values())[:_BEAM]
