"""The parts of the mixed-data test, against plain least squares and scipy's own statistics."""

import numpy as np
import pytest
from scipy import stats

from hypotest.core.design import Design
from hypotest.stats.mixed.association import Association
from hypotest.stats.mixed.bases import Bases, BasesOfKeptRows, KeptRows
from hypotest.stats.mixed.confirm import confirm
from hypotest.stats.mixed.neighbours import missed_covariance
from hypotest.stats.mixed.regression import Regression
from hypotest.stats.mixed.scores import Ranked
from hypotest.stats.mixed.screen import Screen
from hypotest.stats.mixed.within import Within


def ranked(values, is_ordered=True):
    seen, codes = np.unique(values, return_inverse=True)
    return Ranked(codes, is_ordered=is_ordered, is_continuous=len(seen) > 12)


def residuals(targets, terms):
    design = np.vstack([np.ones(targets.shape[1]), terms]).T.astype(float)
    return targets - (design @ np.linalg.lstsq(design, targets.T)[0]).T


def screen_of(variables, weights=None, clusters=None):
    return Screen(
        Bases(variables.get, Design(len(variables["x"].codes), weights, clusters).normalised())
    )


def test_scores_are_normal_scores_of_midranks():
    values = np.random.default_rng(0).poisson(20, 500)
    expected = stats.zscore(stats.norm.ppf((stats.rankdata(values) - 0.5) / 500))
    assert ranked(values).scores[0] == pytest.approx(expected, abs=1e-5)


def test_the_screen_gives_the_partial_correlation_of_the_scores():
    rng = np.random.default_rng(0)
    z, u, v = rng.normal(size=(3, 800))
    group = rng.integers(4, size=800)
    variables = {"x": ranked(z**2 + u), "y": ranked(group + u / 4 + v), "z": ranked(z)}
    variables["g"] = ranked(group, is_ordered=False)
    found = screen_of(variables).contrasts("xy", "zg")[0].association
    terms = np.vstack([variables["z"].basis, np.eye(4)[group].T])
    left = residuals(np.vstack([variables[name].scores for name in "xy"]), terms)
    assert (found.kind, found.r) == ("trend", pytest.approx(np.corrcoef(left)[0, 1], abs=1e-5))


def test_between_groups_it_is_the_analysis_of_variance():
    rng = np.random.default_rng(0)
    group = rng.integers(4, size=2000)
    y = ranked(rng.normal(size=2000) + (group == 2) / 8)
    screen = screen_of({"x": ranked(group, is_ordered=False), "y": y})
    expected = stats.f_oneway(*(y.scores[0][group == level] for level in range(4))).pvalue
    assert screen.contrasts("xy", "")[0].association.unguarded_p == pytest.approx(expected, 0.05)


def test_a_regression_that_grows_is_still_least_squares():
    rng = np.random.default_rng(0)
    targets, terms, groups = *np.split(rng.normal(size=(9, 300)), [2]), rng.integers(6, size=300)
    fit = Regression(targets, terms[[0, 1, 2, 2]], Within.intercepts(groups, Design(300)))
    fit.extend(np.linalg.qr(fit.orthogonal_part(terms[3:]).T)[0].T)
    design = np.vstack([terms, np.eye(6)[groups].T])
    assert fit.residuals == pytest.approx(residuals(targets, design), abs=1e-5)
    assert fit.freedom() == pytest.approx(residuals(np.eye(300), design).diagonal(), abs=1e-5)
    assert fit.free_rows == 300 - 13


def test_confirming_explains_away_what_confounders_do_jointly():
    a, b, c, u, v = np.random.default_rng(0).normal(size=(5, 2000))
    variables = dict(
        zip("abcxy", map(ranked, (a, b, c, a * b * c + u, a * b * c + v)), strict=True)
    )
    contrast = screen_of(variables).contrasts("xy", "abc")[0]
    assert contrast.p < 1e-50
    assert confirm(contrast, [variables[name] for name in "abc"], 1e-4).association.p > 1e-4


def contrast_of(kind, given, **columns):
    variables = {name: ranked(values) for name, values in columns.items()}
    found = screen_of(variables).contrasts("xy", given)
    return next(c for c in found if c.association.kind == kind), [variables[n] for n in given]


def test_misfit_times_a_curve_is_not_an_effect_that_varies():
    rng, found = np.random.default_rng(0), []
    for _ in range(8):
        a, u, v, w = rng.normal(size=(4, 30_000))
        y = a + 0.15 * u
        b = stats.zscore((4 + a.clip(-3, 3)) / (4 + y.clip(-3, 3)) ** 2) + 0.1 * w
        contrast, given = contrast_of("modified", "ab", a=a, b=b, x=a / 2 + b + 0.15 * v, y=y)
        assert contrast.p < 1e-4
        found.append(confirm(contrast, given, 1e-4).association.p)
    assert stats.combine_pvalues(found).pvalue > 0.01


def test_one_outlier_in_a_rare_level_is_not_an_effect_that_varies():
    z, x, y = np.random.default_rng(0).normal(size=(3, 3000))
    z = np.append([40, 40], (8 * z[2:]).clip(-25, 25).round())
    y = np.append([-100, 100], (z + 4 * y)[2:])
    assert contrast_of("modified", "z", z=z, x=x, y=y)[0].p > 0.05


def test_steps_in_different_places_leave_no_evidence_of_a_link():
    z, u, v = np.random.default_rng(0).normal(size=(3, 3000))
    contrast, given = contrast_of("trend", "z", z=z, x=z + u / 20 > -0.3, y=z + v / 20 > 0.3)
    assert confirm(contrast, given, 1e-4).association.error >= 3000**-0.5


@pytest.mark.parametrize("is_weighted", [False, True])
def test_products_corrected_for_dropped_rows_are_those_of_the_kept_rows(is_weighted):
    rng = np.random.default_rng(0)
    values = rng.normal(size=(3, 9000)).cumsum(axis=0)
    design = Design(9000, rng.lognormal(size=9000) if is_weighted else None).normalised()
    variables = {"a": ranked(values[0]), "b": ranked(values[1]), "c": ranked(values[2] // 2, False)}
    rows = KeptRows(Bases(variables.get, design, "ab"), np.flatnonzero(values[2] < 1.9))
    terms = np.vstack([rows.variable(name).basis for name in "abc"]).astype(float)
    weighted = rows.design.weighted(terms)
    found = BasesOfKeptRows(rows.variable, rows).gram("abc", "abc")
    assert found == pytest.approx(weighted @ terms.T, abs=0.02)
    assert weighted.mean(axis=1) == pytest.approx(0, abs=1e-6)


def test_neighbours_show_missed_confounding_and_not_a_real_link():
    z, u, v, link = np.random.default_rng(0).normal(size=(4, 2000))

    def missed(shared):
        mean = Within.intercepts(np.zeros(2000, int), Design(2000))
        fit = Regression(np.array([shared + u, shared + v]), z[None], mean)
        bases = Bases(ranked, Design(2000))
        return missed_covariance(fit, [ranked(z)], bases) / fit.residuals.prod(axis=0).sum()

    assert missed(np.sin(40 * z)) > 1
    assert missed(link) < 0.1


def test_a_trend_has_fishers_interval_and_an_allowance_only_weakens_it():
    x, noise = np.random.default_rng(0).normal(size=(2, 400))
    expected = stats.pearsonr(x, x / 3 + noise)
    found = Association("trend", expected.statistic, 397**-0.5)
    guarded = Association("trend", expected.statistic, 397**-0.5, allowance=0.05)
    interval = found.interval(0.05)
    assert (interval.low, interval.high) == pytest.approx(expected.confidence_interval())
    assert guarded.p > found.p == guarded.unguarded_p
    assert guarded.interval(0.05).low == pytest.approx(interval.low - 0.05)
