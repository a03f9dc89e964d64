"""Cycles along a measurement, such as the week along a day's number, found by the periodogram.

They are far too fine for curves of the ranks, and ranks lose them where some days have no row. So
this is the one step that looks at a variable's values.
"""

import math

import numpy as np

from hypotest.core.arrays import Floats
from hypotest.stats.mixed.scores import Features, Ranked, standardised, whitener

# Values are rounded to a grid with this many points for each row, and at least the fewest.
_POINTS_PER_ROW, _FEWEST_POINTS = 2, 2**13
# Padding the transform four times finds a frequency to an eighth of a cycle over the whole range.
# Less padding is quicker, and shows at least this share of a peak, so most searches end early.
_PADDINGS = {1: 0.35, 2: 0.75, 4: 1.0}
# A smaller share of the residual's variance dilutes a correlation by under 2%.
NOTABLE_SHARE = 0.04
# A notable share shows on this many rows.
CHECKED_ROWS = 3000
# Curves fit a slower wave.
_FEWEST_CYCLES = 4
# Noise passes the bar in about one search in e to this power.
_NATS_OVER_CHANCE = 8
# A week has no more. Further searches find those of a longer cycle.
_HARMONICS = 3
FUNDAMENTAL_TERMS = 4
# So that one wild value does not stretch the grid.
_TRIMMED = 0.005


class Periodogram:
    """Along a variable, for residuals that are normalised and are those of its first `rows`."""

    def __init__(self, variable: Ranked, rows: int) -> None:
        self._variable, self._rows = variable, rows
        self._points = max(_FEWEST_POINTS, 1 << (_POINTS_PER_ROW * rows).bit_length())
        self._values = np.zeros(len(variable.sizes)) if variable.values is None else variable.values
        first = self._values[variable.codes[:rows]]
        self._ends = np.quantile(first, [_TRIMMED, 1 - _TRIMMED], method="nearest")
        places = self._along_the_range(first)
        # Those outside go to a last point, which is left out.
        is_inside = (places >= 0) & (places <= 1)
        self._grid = np.where(is_inside, np.rint(places * self._points), self._points + 1).astype(
            int
        )

    def _along_the_range(self, values: Floats) -> Floats:
        low, high = self._ends
        with np.errstate(over="ignore", invalid="ignore", divide="ignore"):
            return np.asarray(np.nan_to_num((values - low) / (high - low), nan=-1).clip(-1e6, 1e6))

    def peak(self, residuals: Features, least_share: float = 0.0) -> float | None:
        """The strongest frequency, if it stands out and has that share of the variance."""
        rows, points = self._rows, self._points
        sums = np.array(
            [np.bincount(self._grid, e, points + 2)[:-1] for e in residuals], np.float32
        )
        # Correlated residuals repeat each other's noise.
        noise = float(np.abs(residuals @ residuals[0]).sum()) / rows
        bar = max(noise * (math.log(points) + _NATS_OVER_CHANCE), least_share * rows / 2)
        for padding, least in _PADDINGS.items():
            waves = np.fft.rfft(sums, padding * points)
            power = (waves.real**2 + waves.imag**2).sum(axis=0)
            power[: padding * _FEWEST_CYCLES] = 0
            if power.max() <= least * bar * rows:
                return None
        return int(power.argmax()) / padding

    def waves(self, frequency: float | None) -> list[Features]:
        """The first `FUNDAMENTAL_TERMS` are at that frequency, and the rest are its overtones."""
        if frequency is None:
            return []
        places = self._along_the_range(self._values[self._variable.codes])
        angles = 2 * np.pi * frequency * places
        waves = [wave(j * angles) for j in range(1, _HARMONICS + 1) for wave in (np.cos, np.sin)]
        # A wave that grows along the range makes up for a frequency that is slightly off.
        return [term for wave in waves for term in (wave, wave * (places.clip(0, 1) - 0.5))]


class MissedCycles(Periodogram):
    """In what the variable's own curves leave of another."""

    def __init__(self, held: Ranked) -> None:
        basis = held.basis[:, :CHECKED_ROWS]
        super().__init__(held, basis.shape[1])
        gram = (basis @ basis.T).astype(np.float64)
        self._curves = whitener(gram, 1e-4 * self._rows).astype(np.float32) @ basis

    def in_score(self, score: Features, least_share: float) -> float | None:
        first = score[: self._rows]
        return self.peak(standardised(first - (self._curves @ first) @ self._curves), least_share)
