"""Random streams that depend on the seed and on what they are for, and on nothing else."""

import hashlib

import numpy as np


def stream(seed: int, *purpose: str) -> np.random.Generator:
    digest = hashlib.sha256(ascii((seed, purpose)).encode()).digest()
    return np.random.default_rng(int.from_bytes(digest))
