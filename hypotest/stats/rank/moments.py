"""The correlations of many variables, with the sandwich covariance of them all.

Each pair uses the rows that have both. Once this is found, no claim needs the rows again.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from hypotest.core.arrays import Floats, Ints, Mask
from hypotest.core.design import Design
from hypotest.core.workers import in_parallel
from hypotest.stats.rank.polychoric import TERMS, Item, latent_correlations, powers

_ENTRIES_AT_ONCE = 2**22
Singles = NDArray[np.float32]


@dataclass(frozen=True)
class Moments:
    """`sandwich` is the covariance of the upper triangle of `correlations`.

    `spread` is the covariance of the variables as measured, in units of their responses. Each
    pair is worth `rows` independent rows, and the sandwich has `freedom` degrees of freedom.
    """

    correlations: Floats
    sandwich: Floats
    spread: Floats
    rows: Floats
    freedom: float
    skews: Floats
    is_item: Mask


def moments_of(values: Floats, is_item: Mask, frequencies: Ints, design: Design) -> Moments:
    """`values` has a row for each variable, with NaN for a gap. An item's are 0, 1, 2 and so on."""
    weights = design.row_weights.astype(np.float64)
    weights = weights / (weights @ frequencies)
    masses, is_present = weights * frequencies, ~np.isnan(values)
    overlap = np.maximum((is_present * masses) @ is_present.T, 1e-300)
    scores, deviations = _standardised(values, is_present * masses / overlap.diagonal()[:, None])
    items = {
        i: Item(1 / deviations[i], _passing(values[i]) @ masses / overlap[i, i])
        for i in np.flatnonzero(is_item & (deviations > 0)).tolist()
    }
    is_item, series = (
        np.isin(np.arange(len(values)), list(items)),
        np.eye(1, TERMS).repeat(len(values), 0),
    )
    for i, item in items.items():
        series[i] = item.series
    covariances, rows = (scores * masses) @ scores.T / overlap, 1 / float(weights @ masses)
    np.fill_diagonal(covariances, 1)
    # As if one more row had been unrelated, so that an empty cell does not give a correlation of 1.
    correlations, slopes = latent_correlations(covariances * rows / (rows + 1), series, is_item)
    influence = _Influence(
        values, scores, items, series, covariances, correlations, slopes, overlap
    )
    sandwich, units = _sandwich(influence, weights, frequencies, design)
    # And as if one more had fallen in an empty cell.
    steps = np.array([items[i].step if i in items else 0 for i in range(len(values))])
    unseen = (np.outer(steps, steps) / slopes / np.maximum(rows * overlap, 1)) ** 2
    sandwich[np.diag_indices_from(sandwich)] += unseen[np.triu_indices(len(values))]
    # Pairs of different rows need not give a positive definite matrix.
    roots, axes = np.linalg.eigh(covariances)
    spread = (axes * roots.clip(1e-6)) @ axes.T / np.outer(series[:, 0], series[:, 0])
    skews = series[:, 1] / series[:, 0]
    return Moments(correlations, sandwich, spread, rows * overlap, units - 1, skews, is_item)


def _standardised(values: Floats, shares: Floats) -> tuple[Floats, Floats]:
    """With 0 for a gap or a constant, and each variable's standard deviation."""
    lowest, highest = np.fmin.reduce(values, axis=1), np.fmax.reduce(values, axis=1)
    span = np.where(highest > lowest, highest - lowest, np.inf)
    scaled = np.nan_to_num((values - lowest[:, None]) / span[:, None])
    centred = np.where(np.isnan(values), 0, scaled - np.vecdot(scaled, shares)[:, None])
    deviations = np.sqrt(np.vecdot(centred**2, shares))
    return centred / np.maximum(deviations, 1e-300)[:, None], deviations * np.nan_to_num(span)


def _passing(item: Floats, thresholds: int | None = None) -> Mask:
    """For each threshold, whether each row passes it."""
    return np.asarray(item > np.arange(thresholds or np.nanmax(item))[:, None])


class _Influence:
    """What each row adds to each correlation, by its product and through the thresholds."""

    def __init__(
        self,
        values: Floats,
        scores: Floats,
        items: Mapping[int, Item],
        series: Floats,
        covariances: Floats,
        correlations: Floats,
        slopes: Floats,
        overlap: Floats,
    ) -> None:
        self._values, self._scores, self._items = values, scores.astype(np.float32), items
        self._first, self._second = pairs = np.triu_indices(len(values))
        self._covariances = covariances[pairs].astype(np.float32)[:, None]
        self._scale = (1 / np.maximum(slopes * overlap, 1e-15))[pairs].astype(np.float32)[:, None]
        moves = [np.zeros((len(self._first), 0))]
        for i, item in items.items():
            by_other = (series * powers(correlations[i])) @ item.slopes / slopes[i, :, None]
            is_in = (self._first == i) ^ (self._second == i)
            moves.append(np.zeros((len(is_in), len(item.shares))))
            moves[-1][is_in] = by_other[(self._first + self._second - i)[is_in]] / overlap[i, i]
        self._moves = np.hstack(moves).astype(np.float32)

    @property
    def size(self) -> int:
        return len(self._first)

    def of(self, rows: Ints) -> Singles:
        scores, values = self._scores[:, rows], self._values[:, rows]
        is_present = ~np.isnan(values)
        found = scores[self._first] * scores[self._second] - self._covariances
        if not is_present.all():
            found *= is_present[self._first] & is_present[self._second]
        found *= self._scale
        if passing := [
            (_passing(values[i], len(item.shares)) - item.shares[:, None]) * is_present[i]
            for i, item in self._items.items()
        ]:
            found -= self._moves @ np.vstack(passing, dtype=np.float32)
        return np.asarray(found)


def _sandwich(
    influence: _Influence, weights: Floats, frequencies: Ints, design: Design
) -> tuple[Floats, float]:
    """With the effective number of independent units (Kish, 1965)."""
    step, total = 1 + _ENTRIES_AT_ONCE // influence.size, np.zeros((influence.size,) * 2)
    if design.clusters is None:
        units, factors = np.arange(len(weights)), weights * np.sqrt(frequencies)
        count = 1 / float(factors @ factors)
    else:
        units, factors = design.clusters, weights * frequencies
        count = 1 / float((np.bincount(units, factors) ** 2).sum())

    def squares(rows: Ints) -> Singles:
        own = np.unique(units[rows], return_inverse=True)[1]
        adding = csr_array((factors[rows].astype(np.float32), (np.arange(len(rows)), own)))
        if design.clusters is None:
            totals = influence.of(rows) * adding.data
        else:
            parts = (slice(start, start + step) for start in range(0, len(rows), step))
            totals = np.asarray(sum(influence.of(rows[part]) @ adding[part] for part in parts))
        return np.asarray(totals @ totals.T)

    for part in in_parallel(squares, list(_whole_units(units, step))):
        total += part
    return total * count / max(count - 1, 1e-9), count


def _whole_units(units: Ints, step: int) -> Iterator[Ints]:
    """The rows, about `step` at a time."""
    order = np.argsort(units, kind="stable")
    starts = np.unique(units[order].searchsorted(units[order][::step]))
    return (order[start:end] for start, end in pairwise([*starts.tolist(), len(order)]))
