"""Cycles along a measurement, such as the week along a day's number, found by the periodogram.

They are far too fine for curves of the ranks, and ranks lose them where some days have no row. So
this is the one step that looks at a variable's values.
"""

import math

import numpy as np

from hypotest.stats.mixed.scores import Features, Ranked

# Values are rounded to a grid with this many points for each row, and at least the fewest.
_POINTS_PER_ROW, _FEWEST_POINTS = 2, 2**13
# Padding the transform finds a frequency to an eighth of a cycle over the whole range.
_PADDING = 4
# Curves fit a slower wave.
_FEWEST_CYCLES = 4
# Noise passes the bar in about one search in e to this power.
_NATS_OVER_CHANCE = 8
# A week has no more. Further searches find those of a longer cycle.
_HARMONICS = 3
FUNDAMENTAL_TERMS = 4
# So that one wild value does not stretch the grid.
_TRIMMED = 0.005


def cycle_terms(variable: Ranked, residuals: Features, least_share: float = 0.0) -> list[Features]:
    """Waves at the strongest frequency, if it stands out and has that share of the variance.

    The residuals are normalised, and may be those of the first rows alone. The first
    `FUNDAMENTAL_TERMS` are at that frequency, and the rest are its overtones.
    """
    if variable.values is None:
        return []
    rows = residuals.shape[1]
    first = variable.values[variable.codes[:rows]]
    low, high = np.quantile(first, [_TRIMMED, 1 - _TRIMMED], method="nearest")

    def along_the_range(values: Features) -> Features:
        with np.errstate(over="ignore", invalid="ignore", divide="ignore"):
            return np.asarray(np.nan_to_num((values - low) / (high - low), nan=-1).clip(-1e6, 1e6))

    places, points = (
        along_the_range(first),
        max(_FEWEST_POINTS, 1 << (_POINTS_PER_ROW * rows).bit_length()),
    )
    is_inside = (places >= 0) & (places <= 1)
    grid = np.rint(places[is_inside] * points).astype(np.int64)
    sums = np.array([np.bincount(grid, each[is_inside], points + 1) for each in residuals])
    power = (np.abs(np.fft.rfft(sums.astype(np.float32), _PADDING * points)) ** 2).sum(
        axis=0
    ) / rows
    power[: _PADDING * _FEWEST_CYCLES] = 0
    # Correlated residuals repeat each other's noise.
    noise = float(np.abs(residuals @ residuals[0]).sum()) / rows
    bar = max(noise * (math.log(points) + _NATS_OVER_CHANCE), least_share * rows / 2)
    if power.max() <= bar:
        return []
    places = along_the_range(variable.values[variable.codes])
    angles = 2 * np.pi * int(power.argmax()) / _PADDING * places
    waves = [wave(j * angles) for j in range(1, _HARMONICS + 1) for wave in (np.cos, np.sin)]
    # A wave that grows along the range makes up for a frequency that is slightly off.
    return [term for wave in waves for term in (wave, wave * (places.clip(0, 1) - 0.5))]
