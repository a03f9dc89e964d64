"""What lets a test be run again and again on growing data."""

import hashlib
import math

import numpy as np
from numpy.typing import NDArray
from scipy.special import chdtrc

from hypotest.core.arrays import Ints
from hypotest.core.claim_results import SMALLEST_P
from hypotest.core.dataset import Column, Dataset

# The boundary costs least from about this many rows to a hundred times as many.
_MIXING_ROWS = 1000


def level_at(level: float, rows: int) -> float:
    """Chance passes this at any number of rows with probability `level` at most.

    It is the boundary of a normal mixture (Robbins, Ann. Math. Statist. 41, 1970).
    """
    ratio = max(1, rows) / _MIXING_ROWS
    square = (1 + 1 / ratio) * (math.log1p(ratio) - 2 * math.log(level))
    return max(float(chdtrc(1, square)), math.sqrt(SMALLEST_P))


def lasting_sample(data: Dataset, share: float, seed: int) -> Ints:
    """How many of each row to keep, so that most of those kept stay as rows are added.

    Rows of equal values are sampled systematically, from a start that their hash gives.
    """
    hashes = np.full(len(data.frequencies), _hash(str(seed)), np.uint64)
    for name in sorted(data.columns):
        hashes = _mixed(hashes ^ _hashes(data.columns[name]))
    order = np.lexsort((data.row_ranks(), hashes))
    hashes, frequencies = hashes[order], data.frequencies[order]
    before = frequencies.cumsum() - frequencies
    before -= before[hashes.searchsorted(hashes)]
    start = hashes / 2.0**64 + share * before
    kept = np.empty(len(order), np.int64)
    kept[order] = np.floor(start + share * frequencies) - np.floor(start)
    return kept


def _hashes(column: Column) -> NDArray[np.uint64]:
    """Of what the cells hold, as their codes change when a level is added."""
    if column.is_continuous:
        return np.asarray(np.where(column.missing, np.inf, column.exact + 0.0).view(np.uint64))
    return np.array([*map(_hash, column.levels), 0], np.uint64).take(column.codes)


def _hash(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(ascii(text).encode(), digest_size=8).digest())


def _mixed(bits: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """The finaliser of SplitMix64, as numpy has no hash of arrays."""
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
        bits = (bits ^ (bits >> np.uint64(shift))) * np.uint64(factor)
    return bits
