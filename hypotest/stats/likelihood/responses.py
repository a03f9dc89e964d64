"""An upper bound on a district's likelihood from its response functions.

A member's response function gives its value for every value of its parents. The hidden causes only
choose the functions, so Q is a mixture of them. EM finds the best mixture, and by Jensen's
inequality every one of its steps gives a valid bound.
docs/methods/likelihood.md has the proof.
"""

import math
from functools import lru_cache, partial
from typing import Any

import numpy as np

from hypotest.core.arrays import Floats, Ints
from hypotest.stats.likelihood.district import District, Settled, UpperBound

MOST_FUNCTIONS, MOST_CELLS = 2**16, 512
_MOST_STEPS, _MOST_WORK = 3000, 3 * 10**7
# How fast a cell's rows move to its tightest cut, and the log of the least that a cut keeps.
_PACE, _LEAST_LOG_SHARE = 0.3, -12.0
# Keeps every cell's chance positive, and lets a function that was dropped come back.
_LEAST_WEIGHT = 1e-40


def functions(district: District) -> int:
    """How many joint response functions there are, or some number past the limit."""
    counts = zip(district.members, district.inputs, strict=True)
    return math.prod(district.sizes[v] ** min(inputs, 64) for v, inputs in counts)


def can_solve(district: District) -> bool:
    return district.cells <= MOST_CELLS and functions(district) <= MOST_FUNCTIONS


class _Agreement:
    """The linear map from a mixture to the chance that each piece agrees with each cell.

    It is a Kronecker product over the members, so it is applied one member at a time.
    """

    def __init__(self, district: District) -> None:
        self.cuts = district.cuts()
        self.pieces = list(dict.fromkeys(piece for cut in self.cuts for piece in cut))
        self.in_cut = np.array([[p in cut for p in self.pieces] for cut in self.cuts], np.float64)
        self._factors: list[Floats] = []
        self.entries: Ints = np.zeros((len(self.pieces), district.cells), np.int64)
        for v, own, inputs in zip(district.members, district.parents, district.inputs, strict=True):
            size = district.sizes[v]
            outputs = np.indices((size,) * inputs).reshape(inputs, 1, -1)
            agrees = (outputs == np.arange(size)[:, None]).reshape(inputs * size, -1)
            # The last row is for a member that the piece ignores.
            self._factors.append(np.vstack([agrees, np.ones(size**inputs)]))
            is_kept = np.array([[v in piece] for piece in self.pieces])
            rows = np.where(is_kept, district.codes((*own, v)), len(agrees))
            self.entries = self.entries * (len(agrees) + 1) + rows
        self._size = math.prod(map(len, self._factors))

    def chances(self, mixture: Floats, entries: Ints) -> Floats:
        for factor in self._factors:
            mixture = mixture.reshape(factor.shape[1], -1).T @ factor.T
        return mixture.ravel()[entries]

    def scores(self, weights: Floats, entries: Ints) -> Floats:
        """For each function, the total weight of the entries that it agrees with."""
        found: Any = np.bincount(entries.ravel(), weights.ravel(), self._size)
        for factor in self._factors:
            found = found.reshape(len(factor), -1).T @ factor
        return np.asarray(found.ravel())


_agreement = lru_cache(maxsize=256)(_Agreement)


def upper_bound(shares: Floats, district: District, is_settled: Settled) -> UpperBound:
    agreement, seen, count = _agreement(district), np.flatnonzero(shares), functions(district)
    share, entries, in_cut = shares.ravel()[seen], agreement.entries[:, seen], agreement.in_cut
    mixture = np.full(count, 1 / count)
    log_split = before = np.zeros((len(in_cut), len(seen)))
    split = np.ones_like(log_split)
    best = (math.inf, split, split, share)
    for _ in range(min(_MOST_STEPS, _MOST_WORK // count)):
        chances = agreement.chances(mixture, entries)
        by_cut = in_cut @ np.log(chances)
        if len(in_cut) > 1:
            # Stepping ahead by the last change keeps the two updates from circling.
            log_split, before = log_split - _PACE * (2 * by_cut - before), by_cut
            log_split = np.maximum(log_split - log_split.max(0), _LEAST_LOG_SHARE)
            split = np.exp(log_split) / np.exp(log_split).sum(0)
        weights = in_cut.T @ (split * share)
        total, tightest = weights.sum(), by_cut.min(0)
        ratios = weights / chances / total
        scores = agreement.scores(ratios, entries)
        value = float((split * by_cut).sum(0) @ share + total * math.log(scores.max()))
        if value < best[0]:
            best = (value, split, ratios, tightest)
        if is_settled(float(tightest @ share), best[0]):
            break
        mixture = mixture * scores + _LEAST_WEIGHT
    value, split, ratios, tightest = best
    kernel = _on_cells(np.exp(tightest), seen, district.cells).reshape(district.sizes)
    certificate = partial(_certificate, agreement, seen, district.cells, split, ratios)
    return UpperBound(value, kernel, certificate)


def _on_cells(values: Floats, seen: Ints, cells: int) -> Floats:
    full = np.zeros((*values.shape[:-1], cells))
    full[..., seen] = values
    return full


def _certificate(
    agreement: _Agreement, seen: Ints, cells: int, split: Floats, ratios: Floats
) -> dict[str, Any]:
    splits, weights = (_on_cells(values, seen, cells).tolist() for values in (split, ratios))
    return {
        "pieces": [
            {"members": list(piece), "weights": own}
            for piece, own in zip(agreement.pieces, weights, strict=True)
        ],
        "cuts": [
            {"pieces": list(map(agreement.pieces.index, cut)), "shares": own}
            for cut, own in zip(agreement.cuts, splits, strict=True)
        ],
    }
