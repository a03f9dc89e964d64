"""Sums by level against the full matrix of indicators."""

import numpy as np
import pytest
from scipy import stats

from hypotest.core.counts import Counts
from hypotest.stats import resamples
from hypotest.stats.indicators import DenseIndicators, SparseIndicators


def random_counts(rng, rows, sizes, most):
    levels = [list(map(str, range(size))) for size in sizes]
    codes = rng.integers(sizes, size=(rows, len(sizes)))
    return Counts.of("ABCDEF", levels, codes, rng.integers(1, most + 1, rows))


@pytest.mark.parametrize("kind", [DenseIndicators, SparseIndicators])
@pytest.mark.parametrize(
    "rows", [slice(None), slice(100, 900), np.arange(0, 2000, 3), np.arange(0)]
)
def test_sums_by_row_and_by_level(kind, rows):
    rng = np.random.default_rng(0)
    counts = random_counts(rng, 4000, [2, 3, 100, 100, 40, 5], 9)
    full = np.hstack(
        [np.eye(n)[own[rows]] for n, own in zip(counts.sizes, counts.codes.T, strict=True)]
    )
    indicators, weights, scores = kind(counts, rows), counts.weights[rows], rng.normal(size=250)
    assert indicators.by_row(scores) == pytest.approx(full @ scores)
    assert indicators.by_level(weights) == pytest.approx(weights @ full)
    expected = (weights * (full @ scores)) @ full
    assert indicators.gram(weights)(scores) == pytest.approx(expected, abs=0.05)


@pytest.mark.parametrize("most", [2, 40])
def test_resampling_by_stretches_is_multinomial(most, monkeypatch):
    monkeypatch.setattr(resamples, "_CELLS_AT_ONCE", 50)
    rng = np.random.default_rng(most)
    counts = random_counts(rng, 300, [2, 3, 4, 2, 3, 5], most)
    drawn = rng.multinomial(counts.rows, counts.counts / counts.rows, 2000).T / counts.rows
    for ours, theirs in zip(
        resamples.of_rows(counts, 2000, 0), resamples.entropies(counts, drawn), strict=True
    ):
        assert stats.ks_2samp(ours, theirs).pvalue > 1e-3
