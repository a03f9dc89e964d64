"""Tables whose rows are not independent, with a true graph and the lines that declare them.

Also tables of independent rows with a false graph, whose other columns must not save it.
"""

from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.signal import lfilter

import hypotest

FORK = "x <- z -> y"


class Study(NamedTuple):
    """`lines` go under `data`. Without any, no line would declare it."""

    frame: pd.DataFrame
    lines: dict
    dag: str = "x; y"


def check(dag, frame, data=(), **settings):
    spec = {"hypotheses": {"h": {"dag": dag}}, "data": dict(data), **settings}
    # Whole numbers that are drawn at random sometimes look like codes.
    spec["data"] |= {"missing_codes": [], "count": "none"}
    return hypotest.check(spec, frame)


def gives_lines(hypothesis, study):
    return all(
        f"`{key}: {name}`" in (hypothesis.lead.advice or "") for key, name in study.lines.items()
    )


def shuffled(frame, rng):
    return frame.iloc[rng.permutation(len(frame))].reset_index(drop=True)


def autoregressive(memory, rng, *shape):
    """Along the last axis, with variance 1 unless it is a random walk."""
    noise = rng.normal(size=(*shape[:-1], shape[-1] + 300))
    return lfilter([1], [1, -memory], noise)[..., 300:] * ((1 - memory**2) ** 0.5 or 1)


def _daily(make, rng, rows=1000, *, is_fork=False):
    x, y, z = (make(rng, rows) for _ in "xyz")
    frame = pd.DataFrame({"x": x + z, "y": y + z, "z": z} if is_fork else {"x": x, "y": y})
    frame["date"] = pd.date_range("2001-01-01", periods=rows)
    return Study(shuffled(frame, rng), {"time": "date"}, FORK if is_fork else "x; y")


def _shared_trend(rng, rows):
    return np.linspace(0, 3, rows) + rng.normal(size=rows)


def _own_trend(rng, rows):
    slope = rng.choice([-1, 1]) * rng.uniform(1, 4)
    return slope * np.linspace(0, 1, rows) ** rng.uniform(0.5, 2) + rng.normal(size=rows)


def _weekly(rng, rows):
    return np.resize(rng.normal(size=7), rows) + rng.normal(size=rows)


def _weekends(rng, rows):
    return 2.0 * (np.arange(rows) % 7 > 4) + rng.normal(size=rows)


def _sticky(rng, rows):
    changes = (rng.random(rows) < 0.05) * rng.integers(1, 3, rows)
    return np.array(list("abc"))[changes.cumsum() % 3]


def _noisy_walk(rng, rows):
    return autoregressive(1, rng, rows) + 3 * rng.normal(size=rows)


def _volatile(rng, rows):
    return np.exp(autoregressive(0.98, rng, rows)) * rng.normal(size=rows)


def _panel(units, steps, rng, memory=0.0, shocks=0.0, *, has_time=True):
    x, y = (
        rng.normal(size=(units, 1))
        + autoregressive(memory, rng, units, steps)
        + shocks * rng.normal(size=steps)
        for _ in "xy"
    )
    frame = pd.DataFrame({"x": x.ravel(), "y": y.ravel(), "shop": np.arange(units).repeat(steps)})
    if not has_time:
        return Study(shuffled(frame, rng), {"cluster": "shop"})
    frame["year"] = 1800 + np.tile(np.arange(steps), units)
    return Study(shuffled(frame, rng), {"time": "year", "unit": "shop"})


def _sites(rng):
    site = np.arange(20).repeat(15)
    x, y = rng.normal(size=(2, 20))[:, site].round(2)
    frame = pd.DataFrame({"x": x, "y": y, "place": [f"S{i}" for i in site]})
    frame["z"] = x + y + rng.normal(size=len(site))
    return Study(shuffled(frame, rng), {"cluster": "place"}, "x -> z <- y")


def _people(rng, rows):
    z = rng.normal(size=rows)
    return pd.DataFrame({"x": z + rng.normal(size=rows), "y": z + rng.normal(size=rows), "z": z})


def _imputed(rng):
    people, copies = _people(rng, 200), []
    is_imputed = rng.random(200) < 0.2
    for number in range(1, 6):
        drawn = people.z + rng.normal(size=200)
        copies.append(people.assign(x=people.x.mask(is_imputed, drawn), Imputation_=number))
    return Study(shuffled(pd.concat(copies), rng), {}, FORK)


def joined(rng, r=0.0, *, is_fork=True):
    people = _people(rng, 300) if is_fork else _related(rng, 0, 300)
    people = people.assign(y=people.y + r * people.x).round(2)
    frame = people.loc[people.index.repeat(rng.integers(1, 9, 300))]
    return Study(shuffled(frame, rng), {}, FORK if is_fork else "x; y")


def _survey(rng):
    x, y = rng.normal(size=(2, 4000))
    chance = np.where(x + y > 1, 0.6, 0.15)
    frame = pd.DataFrame({"x": x, "y": y, "sampling_weight": 1 / chance})
    return Study(frame[rng.random(4000) < chance], {"weight": "sampling_weight"})


def _memory(memory):
    return partial(autoregressive, memory)


TRUE = {
    "independent days": partial(_daily, _memory(0)),
    **{f"autocorrelation {m}": partial(_daily, _memory(m)) for m in (0.3, 0.5, 0.9, 0.99)},
    "random walks": partial(_daily, _memory(1)),
    "random walks, 100 days": partial(_daily, _memory(1), rows=100),
    "autocorrelation 0.6, 100 days": partial(_daily, _memory(0.6), rows=100),
    "random walks with a common cause": partial(_daily, _memory(1), is_fork=True),
    "random walks seen through noise": partial(_daily, _noisy_walk),
    "a shared trend": partial(_daily, _shared_trend),
    "separate trends": partial(_daily, _own_trend),
    "a weekly season": partial(_daily, _weekly),
    "a shared weekend effect": partial(_daily, _weekends),
    "separate spells of volatility": partial(_daily, _volatile),
    "sticky categories": partial(_daily, _sticky),
    "a panel of 50 × 20": partial(_panel, 50, 20),
    "the same, with memory and yearly shocks": partial(_panel, 50, 20, memory=0.8, shocks=0.7),
    "a panel of 5 × 200": partial(_panel, 5, 200, memory=0.5),
    "a panel of 300 × 3": partial(_panel, 300, 3),
    "50 groups": partial(_panel, 50, 20, has_time=False),
    "12 groups": partial(_panel, 12, 80, has_time=False),
    "causes that are constant within 20 sites": _sites,
    "five stacked imputations": _imputed,
    "rows repeated by a join": partial(joined, is_fork=False),
    "the same, with a common cause": joined,
    "an unused survey weight": _survey,
}


def _related(rng, r=0.13, rows=1000):
    x = rng.normal(size=rows)
    return pd.DataFrame({"x": x, "y": r * x + rng.normal(size=rows)})


def _with_dates(rng):
    return _related(rng).assign(signup=pd.date_range("2001-01-01", periods=1000))


def _with_regions(rng):
    frame, region = _related(rng), rng.integers(20, size=1000)
    shift = 0.5 * rng.normal(size=20)[region]
    return frame.assign(x=frame.x + shift, y=frame.y + 0.13 * shift, region=region)


def _by_age(rng):
    age = rng.integers(18, 80, 1000)
    x, y = (age - 49) / 45 + rng.normal(size=(2, 1000))
    return pd.DataFrame({"x": x, "y": y, "age": age})


def _rounded(rng):
    return (3 * _related(rng, 0.05, 8000)).round()


def _with_codes(rng):
    codes = pd.DataFrame(rng.integers(30, size=(1000, 40))).add_prefix("item")
    return pd.concat([_related(rng), codes], axis=1)


# x and y are related in each.
FALSE = {
    "sorted by x": lambda rng: _related(rng).sort_values("x"),
    "an unrelated date": _with_dates,
    "20 regions that move x": _with_regions,
    "an unused age as the common cause": _by_age,
    "8,000 rows rounded to whole numbers": _rounded,
    "40 unused codes": _with_codes,
}
