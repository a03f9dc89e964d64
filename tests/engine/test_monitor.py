"""Reruns as the data grows."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import chdtrc

from hypotest.data.load import load_frame
from hypotest.stats.monitoring import lasting_sample, level_at
from tests.benchmarks import monitor
from tests.support import reruns, worlds
from tests.support.dependent import check
from tests.support.specs import load


@pytest.mark.parametrize("level", [0.05, 0.005])
def test_the_boundary_holds_over_a_thousand_looks(level):
    rows, paths = np.geomspace(10, 1e8, 1000).round(), 6000
    steps = (
        np.random.default_rng(0).normal(size=(paths, len(rows))) * np.diff(rows, prepend=0) ** 0.5
    )
    p = chdtrc(1, steps.cumsum(axis=1) ** 2 / rows)
    crossed = (p < [level_at(level, n) for n in rows]).any(axis=1).mean()
    assert level / 3 < crossed <= level + 2 * (level / paths) ** 0.5


@pytest.mark.parametrize("kind", ["categories", "measurements"])
def test_a_year_of_runs_rarely_rejects(kind):
    assert monitor.years(reruns.Growth(kind, 500, 3000), True, 15) <= worlds.most_false_rejections(
        15
    )


def test_a_real_effect_is_still_found():
    assert monitor.power(("measurements", 0.12, 1000), True, 20) >= 0.8


def kept(frame, share):
    problem = load({"data": {"file": "t"}, "hypotheses": {"h": {"dag": "x; y"}}})
    data = load_frame(frame, problem.source, problem.variables, problem.settings)[0]
    return data, lasting_sample(data, share, 0)


def test_a_sample_keeps_its_rows_as_more_arrive():
    frame = reruns.drawn("measurements", np.random.default_rng(0), 30_000)
    before, after = kept(frame[:20_000], 0.3)[1], kept(frame[::-1], 0.2)[1][::-1]
    assert (before.sum(), after.sum()) == pytest.approx((6000, 6000), rel=0.05)
    assert (after[:20_000] <= before).all()


def test_equal_rows_are_sampled_in_proportion():
    data, taken = kept(reruns.drawn("categories", np.random.default_rng(0), 5000), 0.1)
    cells = replace(data, frequencies=taken).counts.counts
    assert np.abs(cells - 0.1 * data.counts.counts).max() <= 1


@pytest.mark.parametrize("form", ["markdown", "html", "junit", "terminal"])
def test_reports_say_which_looks_the_promise_covers(form):
    frame = reruns.drawn("measurements", np.random.default_rng(0), 200)
    for is_monitored, words in ((False, "this one look"), (True, "all reruns together")):
        result = check("x; y", frame, monitor=is_monitored)
        assert words in " ".join(
            (str(result) if form == "terminal" else result.render(form)).split()
        )
        assert result.to_dict()["specs"][0]["settings"]["monitor"] is is_monitored
