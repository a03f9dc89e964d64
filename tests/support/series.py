"""Series and panels drawn from a lagged graph."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import pandas as pd

from tests.support.dependent import Study, autoregressive, shuffled

_BURN_IN = 100
FORK = {("z", 1, "x"): 0.5, ("z", 1, "y"): 0.5}


def own_lags(names, memory):
    return {(name, 1, name): memory for name in names}


def dag_of(edges, more=""):
    lines = (
        f"{tail}[t-{lag}] -> {head}" if lag else f"{tail} -> {head}" for tail, lag, head in edges
    )
    return "; ".join([*lines, *filter(None, [more])])


def _additive(name, terms, noise):
    return sum(terms.values()) + noise


@dataclass
class Model:
    """`edges` map (cause, lag, effect) to a slope. `mechanism` joins the terms and the noise."""

    edges: dict
    mechanism: Callable = _additive
    effects: dict = field(default_factory=dict)

    @property
    def names(self):
        """Within a step, a cause must come before its effect in the alphabet."""
        return sorted({name for tail, _, head in self.edges for name in (tail, head)})

    def draw(self, rng, steps, units=1):
        total = steps + _BURN_IN
        values = {name: rng.normal(size=(total, units)) for name in self.names}
        for name, size in self.effects.items():
            values[name] += size * rng.normal(size=units)
        causes = {n: [(e[0], e[1], b) for e, b in self.edges.items() if e[2] == n] for n in values}
        if units == 1:
            values = {name: each[:, 0].tolist() for name, each in values.items()}
        for step in range(3, total):
            for name, own in values.items():
                terms = {tail: 0.0 for tail, _, _ in causes[name]}
                for tail, lag, slope in causes[name]:
                    terms[tail] += slope * values[tail][step - lag]
                own[step] = self.mechanism(name, terms, own[step])
        frame = pd.DataFrame({n: np.ravel(each[_BURN_IN:]) for n, each in values.items()})
        frame["day"] = np.arange(steps).repeat(units)
        return frame.assign(shop=np.tile(np.arange(units), steps)) if units > 1 else frame


def random_edges(rng, count, density=1.2):
    """Stable, with own lags, and about `density` further causes for each series."""
    names = [chr(ord("a") + i) for i in range(count)]
    edges = {(name, 1, name): rng.uniform(0.2, 0.6) for name in names}
    while len(edges) < count * (1 + density):
        first, second = sorted(rng.choice(count, 2, replace=False))
        lag = 2 if len(edges) == count else int(rng.integers(3))
        edges[names[first], lag, names[second]] = rng.choice([-1, 1]) * rng.uniform(0.25, 0.5)
    return edges


def _series(edges, rng, steps, mechanism=_additive, then=None, more=""):
    frame = Model(edges, mechanism).draw(rng, steps)
    frame = then(frame, rng) if then else frame
    return Study(shuffled(frame, rng), {"time": "day"}, dag_of(edges, more))


def _fork(memory, rng, steps, **options):
    return _series(own_lags("xyz", memory) | FORK, rng, steps, **options)


def _bent(name, terms, noise):
    return sum(term if tail == name else 2 * abs(term) for tail, term in terms.items()) + noise


def _uneven(name, terms, noise):
    spread = 1 if name == "z" else np.exp(np.tanh(terms["z"]))
    return sum(terms.values()) + spread * noise


def _graded(name, terms, noise):
    total = 2 * sum(terms.values()) + noise
    return float(total > 0.7) - float(total < -0.7)


def _skewed(frame, rng):
    return frame.assign(**{name: np.exp(frame[name] / frame[name].std()) for name in "xyz"})


def _trends(frame, rng):
    along = frame.day / len(frame)
    return frame.assign(x=frame.x + 9 * along**2, y=frame.y + 9 * np.sin(4 * along))


def _counts(name, terms, noise):
    mean = np.exp(1 + np.tanh(sum(terms.values()) / 8))
    return max(0.0, round(mean + noise * mean**0.5)) * 3


def _hidden(memory, rng, steps):
    x, y = autoregressive(memory, rng, 2, steps) + rng.normal(size=(2, steps))
    dag = "U [latent]; V [latent]; U[t-1] -> U -> x; V[t-1] -> V -> y"
    return Study(pd.DataFrame({"x": x, "y": y, "day": range(steps)}), {"time": "day"}, dag)


def _hidden_cause(rng, steps):
    edges = own_lags("Hxyz", 0.7) | {("H", 0, "x"): 0.7, ("H", 1, "z"): 0.7, ("z", 1, "y"): 0.5}
    return _series(edges, rng, steps, then=lambda f, _: f.drop(columns="H"), more="H [latent]")


def _ten(rng, steps):
    return _series(random_edges(rng, 10), rng, steps)


SERIES = {
    "linear, autocorrelation 0.5": partial(_fork, 0.5),
    "unit roots": partial(_fork, 1),
    "nonlinear": partial(_fork, 0.8, mechanism=_bent),
    "heteroscedastic": partial(_fork, 0.8, mechanism=_uneven),
    "skewed": partial(_fork, 0.8, then=_skewed),
    "counts": partial(_fork, 0.5, mechanism=_counts),
    "categorical": partial(_fork, 0.6, mechanism=_graded),
    "trends, drawn": partial(_fork, 0.8, then=_trends, more="day -> {x y}"),
    "trends, not drawn": partial(_fork, 0.8, then=_trends),
    "a fifth of the steps missing": partial(
        _fork, 0.9, then=lambda frame, rng: frame[rng.random(len(frame)) < 0.8]
    ),
    "hidden series, autocorrelation 0.9": partial(_hidden, 0.9),
    "hidden random walks": partial(_hidden, 1),
    "a hidden common cause": _hidden_cause,
    "ten series, two lags": _ten,
}


def panel(rng, units, steps, *, is_drawn, memory=0.5, lagged_r=0.0):
    """Units differ in level, and y feeds back on x. The graph leaves out x[t-1] -> y."""
    edges = own_lags("xy", memory) | {("y", 1, "x"): 0.3, ("y", 0, "z"): 0.8, ("z", 1, "z"): memory}
    slope = {("x", 1, "y"): lagged_r / (1 - lagged_r**2) ** 0.5}
    frame = Model(edges | slope, effects=dict.fromkeys("xyz", 1.0)).draw(rng, steps, units)
    dag = dag_of(edges, "shop -> {x y z}" * is_drawn)
    return Study(shuffled(frame, rng), {"time": "day", "unit": "shop"}, dag)


def omitted_edge(rng, kind, slope, memory, steps):
    """x[t-1] acts on y, and the graph leaves that out."""

    def mechanism(name, terms, noise):
        if name == "y" and kind == "squared":
            terms = terms | {"x": (terms["x"] / slope) ** 2 * slope}
        return sum(terms.values()) + noise

    edges = own_lags("xyz", memory) | FORK
    frame = Model(edges | {("x", 1, "y"): slope}, mechanism).draw(rng, steps)
    return Study(frame, {"time": "day"}, dag_of(edges))


def deleted_edge(rng, count):
    """A random graph less one lagged edge, and that edge."""
    edges = random_edges(rng, count)
    lagged = [edge for edge in edges if edge[1]]
    deleted = lagged[rng.integers(len(lagged))]
    model = Model(edges)
    dag = dag_of([edge for edge in edges if edge != deleted], "; ".join(model.names))
    return Study(model.draw(rng, 1000), {"time": "day"}, dag), dag_of([deleted])
