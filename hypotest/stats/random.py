"""Random streams that depend on the seed and on what they are for, and on nothing else."""

import hashlib

import numpy as np

from hypotest.core.counts import Counts


def seed_of(seed: int, counts: Counts) -> int:
    """From the table too, or the same Monte Carlo error would recur on every data set."""
    return seed << 256 | int(counts.sha256, 16)


def stream(seed: int, *purpose: str) -> np.random.Generator:
    digest = hashlib.sha256(ascii((seed, purpose)).encode()).digest()
    return np.random.default_rng(int.from_bytes(digest))
