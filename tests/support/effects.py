"""Studies in which x has a constant effect on y, behind confounders of many shapes."""

from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit

import hypotest
from tests.support import series

EFFECT = 0.5
CONFOUNDED = "{a b c} -> {x y}; x -> y; a <-> b <-> c <-> a"
INSTRUMENTED = "{a b c} -> {w x y}; w -> x -> y; x <-> y; a <-> b <-> c <-> a"


class Study(NamedTuple):
    frame: pd.DataFrame
    dag: str = CONFOUNDED
    data: tuple = ()
    exposure: str = "x"

    def answer(self):
        spec = {
            "data": {"missing_codes": [], **dict(self.data)},
            "question": {"exposure": self.exposure, "outcome": "y"},
            "hypotheses": {"h": {"dag": self.dag}},
            "tests": "independence",
            "resamples": 10,
        }
        return hypotest.check(spec, self.frame)["h"].answer


SHAPES = {
    "linear": lambda a, b, c: (0.6 * a + 0.4 * b + 0.5 * c, a - 0.5 * b + c),
    "curves": lambda a, b, c: (np.sin(2 * a) + b**2 / 2 + c, 1.5 * np.sin(2 * a) + np.abs(b) - c),
    "interactions": lambda a, b, c: (a * b + c * a, a * b - c * b + c * a),
    "thresholds": lambda a, b, c: (1.5 * (a > 0.5) + (b < 0) * c, 2 * (a > 0.5) + np.maximum(a, b)),
}


def _confounders(rng, rows, shape):
    a, other = rng.normal(size=(2, rows))
    b, c = 0.4 * a + other, 1.0 * (rng.random(rows) < expit(a))
    return pd.DataFrame({"a": a, "b": b, "c": c}), *SHAPES[shape](a, b, c)


def confounded(shape, rng, rows):
    frame, to_x, to_y = _confounders(rng, rows, shape)
    x = to_x + rng.normal(size=rows)
    return Study(frame.assign(x=x, y=EFFECT * x + to_y + rng.normal(size=rows)))


def _skewed(rng, rows):
    frame, to_x, to_y = _confounders(rng, rows, "linear")
    income = np.exp(frame.a)
    x = to_x + income / 2 + rng.standard_t(4, rows)
    noise = np.exp(frame.b / 3) * (rng.exponential(size=rows) - 1)
    return Study(frame.assign(a=income, x=x, y=EFFECT * x + to_y + income + noise))


def _treated(rng, rows):
    frame, to_x, to_y = _confounders(rng, rows, "interactions")
    x = 1.0 * (rng.random(rows) < expit(to_x - 1))
    return Study(frame.assign(x=x, y=EFFECT * x + to_y + rng.normal(size=rows)))


def _weighted(rng, rows):
    frame = confounded("curves", rng, 3 * rows).frame
    chance = np.where(frame.y > frame.y.median(), 0.5, 1 / 6)
    return Study(frame.assign(wt=1 / chance)[rng.random(3 * rows) < chance], data={"weight": "wt"})


def _clustered(rng, rows):
    frame, to_x, to_y = _confounders(rng, rows, "curves")
    site = rng.integers(min(200, rows // 10), size=rows)
    shared_x, shared_y = rng.normal(size=(2, 200))[:, site]
    x = to_x + shared_x + rng.normal(size=rows)
    y = EFFECT * x + to_y + shared_y + rng.normal(size=rows)
    return Study(frame.assign(x=x, y=y, site=site), data={"cluster": "site"})


def _over_time(rng, rows):
    def mechanism(name, terms, noise):
        return (
            sum(t if tail != "a" or name == "a" else 2 * np.tanh(t) for tail, t in terms.items())
            + noise
        )

    edges = series.own_lags("axy", 0.8) | {
        ("a", 1, "x"): 0.5,
        ("a", 1, "y"): 0.5,
        ("x", 1, "y"): EFFECT,
    }
    frame = series.Model(edges, mechanism).draw(rng, rows)
    return Study(frame, series.dag_of(edges), {"time": "day"}, "x[t-1]")


def _instrumented(strength, rng, rows):
    """`strength` is the first stage's expected F statistic, less 1."""
    frame, to_x, to_y = _confounders(rng, rows, "curves")
    push, hidden, *noises = rng.normal(size=(4, rows))
    x = (2 * strength / rows) ** 0.5 * push + to_x + hidden + noises[0]
    y = EFFECT * x + to_y + 1.5 * hidden + noises[1]
    return Study(frame.assign(w=push + np.abs(frame.b), x=x, y=y), INSTRUMENTED)


STUDIES = {
    **{shape: partial(confounded, shape) for shape in SHAPES},
    "skewed, with uneven noise": _skewed,
    "a binary exposure": _treated,
    "weights": _weighted,
    "clusters": _clustered,
    "over time": _over_time,
    "an instrument, F about 50": partial(_instrumented, 50),
    "a weak instrument, F about 3": partial(_instrumented, 2),
}


def covers(estimate):
    low, high = estimate.low, estimate.high
    return (low is None or low <= EFFECT) and (high is None or high >= EFFECT)


def least_squares_width(frame):
    design = np.column_stack([frame[[*"xabc"]], np.ones(len(frame))])
    (error,) = np.linalg.lstsq(design, frame.y)[1] / (len(frame) - 5)
    return 2 * 1.96 * (error * np.linalg.inv(design.T @ design)[0, 0]) ** 0.5
