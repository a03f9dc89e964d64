"""A year of nightly runs on a table that grows."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtri

from tests.support.dependent import FORK, check

NIGHTS = 365


class Growth(NamedTuple):
    kind: str
    first_rows: int
    last_rows: int

    @property
    def dag(self):
        return FORK if self.kind == "categories" else "x; y"


def drawn(kind, rng, rows, r=0.0):
    x, noise, z = rng.normal(size=(3, rows))
    y = r * x + (1 - r**2) ** 0.5 * noise
    if kind == "measurements":
        return pd.DataFrame({"x": x, "y": y})
    return pd.DataFrame({"x": x + 0.5 * (z > 0) > 0, "y": y + 0.5 * (z > 0) > 0, "z": z > 0})


def is_ever_rejected(growth, rng, *, monitor):
    """A night is skipped only while an earlier p-value is too large to have fallen far enough.

    The rows grow by at most a fifth between the nights that are run.
    """
    frame = drawn(growth.kind, rng, growth.last_rows)
    sizes, due = np.linspace(growth.first_rows, growth.last_rows, NIGHTS).astype(int), 0
    for rows in sizes:
        if rows >= due or rows == sizes[-1]:
            found = check(growth.dag, frame[:rows], monitor=monitor, resamples=10)["h"]
            if found.verdict == "rejected":
                return True
            (claim,) = (each for each in found.claims if each.effect)
            # z moves by the root of the share of new rows, and this allows four times that.
            room = _z(claim.level) - _z(claim.p_unadjusted)
            due = rows * (1 + min(0.2, (max(0, room) / 4) ** 2))
    return False


def _z(p):
    return -ndtri(p / 2)
