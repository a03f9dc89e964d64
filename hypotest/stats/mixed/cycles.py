"""Cycles along a measurement, such as the week along a day's number, found by the periodogram.

They are far too fine for curves of the ranks, and ranks lose them where some days have no row. So
this is the one step that looks at a variable's values.
"""

import math

import numpy as np

from hypotest.stats.mixed.scores import Features, Ranked

# Values are rounded to a grid with this many points for each, and at least the fewest.
_POINTS_PER_VALUE, _FEWEST_POINTS = 4, 2**14
# Padding the transform finds a frequency to an eighth of a cycle over the whole range.
_PADDING = 4
# Curves fit a slower wave.
_FEWEST_CYCLES = 4
# Noise passes the bar in about one search in e to this power.
_NATS_OVER_CHANCE = 8
# A week has no more. Further searches find those of a longer cycle.
_HARMONICS = 3
# So that one wild value does not stretch the grid.
_TRIMMED = 0.005


def cycle_terms(variable: Ranked, residuals: Features) -> list[Features]:
    """Waves at the strongest frequency in the two normalised residuals, if it stands out."""
    if variable.values is None:
        return []
    values = variable.values[variable.codes]
    low, high = np.quantile(values, [_TRIMMED, 1 - _TRIMMED], method="nearest")
    with np.errstate(over="ignore", invalid="ignore", divide="ignore"):
        places = (values - low) / (high - low)
    is_inside = (places >= 0) & (places <= 1)
    places = np.where(np.isfinite(places), places, 0.0)
    points = max(_FEWEST_POINTS, 1 << (_POINTS_PER_VALUE * len(variable.sizes)).bit_length())
    grid = np.rint(places[is_inside] * points).astype(np.int64)
    sums = [np.bincount(grid, each[is_inside], points + 1) for each in residuals]
    power = (np.abs(np.fft.rfft(sums, _PADDING * points)) ** 2).sum(axis=0) / len(values)
    power[: _PADDING * _FEWEST_CYCLES] = 0
    # Correlated residuals repeat each other's noise.
    noise = 1 + abs(float(residuals[0] @ residuals[1])) / len(values)
    if power.max() < noise * (math.log(points) + _NATS_OVER_CHANCE):
        return []
    angles = 2 * np.pi * int(power.argmax()) / _PADDING * places
    waves = [wave(j * angles) for j in range(1, _HARMONICS + 1) for wave in (np.cos, np.sin)]
    # A wave that grows along the range makes up for a frequency that is slightly off.
    return [*waves, *(wave * (places.clip(0, 1) - 0.5) for wave in waves)]
