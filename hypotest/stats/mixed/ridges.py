"""Projection pursuit: waves along oblique directions, which no product of a few variables fits.

For uncorrelated normal scores z, a wave of frequency ω₀ in the residuals e makes |Σ e exp(iω·z)|
a normal curve around ω₀. So one step along the gradient of its logarithm lands near the peak.
"""

import numpy as np

from hypotest.stats.mixed.scores import Features, whitener

_SEARCHED_ROWS, _HIGHEST_FREQUENCY = 3000, 5.0
# Each step keeps a third of the frequencies, down to the fewest.
_MOST_STARTS, _FEWEST, _STEPS = 512, 6, 5
# By simulation, the search passes this times the root of the dimension on about 1% of pure noise.
_BAR = 19


class RidgeSearch:
    def __init__(self, scores: Features) -> None:
        rows = scores.shape[1]
        self._points = (
            whitener((scores @ scores.T).astype(np.float64) / rows, 0.01) @ scores
        ).astype(np.float32)
        # These are starting points of a search, so they need not differ between data sets.
        self._rng = np.random.default_rng(0)

    def waves(self, residuals: Features) -> Features:
        """The cosine and sine at each frequency that fits `residuals` better than noise would."""
        residuals = residuals[:, :_SEARCHED_ROWS]
        dimension = len(self._points)
        shape = min(_MOST_STARTS, 8 * 2**dimension), dimension
        starts = self._rng.standard_normal(shape, np.float32)
        lengths = _HIGHEST_FREQUENCY * np.sqrt(self._rng.random((len(starts), 1), np.float32))
        frequencies = starts / np.linalg.norm(starts, axis=1, keepdims=True) * lengths
        for _ in range(_STEPS):
            frequencies, power = self._step(frequencies, residuals)
            best = np.argsort(-power, kind="stable")[: max(_FEWEST, len(power) // 3)]
            frequencies, power = frequencies[best], power[best]
        # Correlated residuals repeat each other's noise.
        noise = (residuals.shape[1] + abs(residuals[0] @ residuals[1])) / 2
        angles = frequencies[power > _BAR * dimension**0.5 * noise] @ self._points
        return np.vstack([np.cos(angles), np.sin(angles)])

    def _step(self, frequencies: Features, residuals: Features) -> tuple[Features, Features]:
        """The frequencies moved uphill, and the periodogram where they were."""
        points = self._points[:, :_SEARCHED_ROWS]
        moments = np.vstack([np.ones_like(points[0]), points])[:, None] * residuals
        angles, weights = frequencies @ points, moments.reshape(-1, points.shape[1]).T
        real, imaginary = (
            (wave(angles) @ weights).reshape(len(angles), *moments.shape[:2])
            for wave in (np.cos, np.sin)
        )
        power = (real[:, 0] ** 2 + imaginary[:, 0] ** 2).sum(axis=1)
        slopes = (imaginary[:, :1] * real[:, 1:] - real[:, :1] * imaginary[:, 1:]).sum(axis=2)
        return frequencies + slopes / (power[:, None] + 1e-9), power
