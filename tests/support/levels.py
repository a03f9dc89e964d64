"""Rows in many groups, such as postcodes. Each recipe gives x, y, the code g, and perhaps z.

With `r` at 0, x and y are independent given the other columns.
"""

import numpy as np
import pandas as pd

import hypotest


def noises(rows, r, rng):
    u, v = rng.normal(size=(2, rows))
    return u, r * u + np.sqrt(1 - r**2) * v


def effects(g, rng):
    """Of each row's group on x and on y, which mostly agree."""
    return (each[g] for each in noises(g.max() + 1, 0.8, rng))


def intercepts(g, r, rng):
    (a, b), (u, v) = effects(g, rng), noises(len(g), r, rng)
    return {"x": a + u, "y": b + v}


def skewed_beside_a_measurement(g, r, rng):
    found, z = intercepts(g, r, rng), next(effects(g, rng)) + rng.normal(size=len(g))
    return {"x": np.exp((found["x"] + np.tanh(z)) / 2), "y": found["y"] + z / 2, "z": z}


def own_slopes(g, r, rng, size=0.7):
    found, (a, b), z = intercepts(g, r, rng), effects(g, rng), rng.normal(size=len(g))
    return {"x": found["x"] + size * a * z, "y": found["y"] + size * b * z, "z": z}


def faint_slopes(g, r, rng):
    return own_slopes(g, r, rng, 0.15)


def uneven_noise(g, r, rng):
    (a, b), (u, v), (spread, _) = effects(g, rng), noises(len(g), r, rng), effects(g, rng)
    return {"x": a + np.exp(spread / 2) * u, "y": b + np.exp(spread / 2) * v}


def events(g, r, rng):
    found = intercepts(g, 2 * r, rng)
    return {"x": found["x"] > 0.5, "y": found["y"] > 1.5}


def events_beside_a_measurement(g, r, rng):
    found, z = intercepts(g, 2 * r, rng), rng.normal(size=len(g))
    return {"x": found["x"] + z > 0.5, "y": found["y"] + z > 1.5, "z": z}


RECIPES = {
    "an intercept for each level": intercepts,
    "skewed, beside a measurement": skewed_beside_a_measurement,
    "a slope for each level": own_slopes,
    "faint slopes": faint_slopes,
    "noise that differs by level": uneven_noise,
    "binary": events,
    "binary, beside a measurement": events_beside_a_measurement,
}


def drawn(recipe, levels, rows, r, rng):
    """The levels differ tenfold in size."""
    shares = rng.uniform(1, 10, levels)
    g = rng.choice(levels, rows, p=shares / shares.sum())
    return pd.DataFrame({"g": g, **recipe(g, r, rng)})


def checked(frame, dag=None, **settings):
    dag = dag or "g -> {x y}" + "; g -> z -> {x y}" * ("z" in frame)
    observed = {name: {} for name in frame} | {"g": {"type": "nominal"}}
    return hypotest.check(
        {"observed": observed, "hypotheses": {"h": {"dag": dag}}, **settings}, frame
    )
