"""The types of arrays, and the numbering of an array's distinct values."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Codes = NDArray[np.uint8]
Keys = NDArray[np.integer]
Mask = NDArray[np.bool_]

# An array with an entry for every possible key beats a sort, up to this many entries for each key.
DENSE_SPAN = 8


def distinct(keys: Keys, span: int) -> tuple[Ints, Ints]:
    """The sorted distinct `keys`, all under `span`, and the rank of each key among them."""
    if span > DENSE_SPAN * len(keys):
        return np.unique(keys.astype(np.int64, copy=False), return_inverse=True)
    seen = np.zeros(span, np.bool_)
    seen[keys] = True
    values = np.flatnonzero(seen)
    rank = np.empty(span, np.int64)
    rank[values] = np.arange(len(values))
    return values, rank[keys]
