"""Factor models and latent classes: their data, and the model that is tested on it."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from scipy.special import ndtri

# The share of the answers under each threshold. Items take these in turn.
SHAPES = {
    "mild": [[0.3, 0.55, 0.75, 0.9], [0.08, 0.22, 0.45, 0.75], [0.1, 0.35, 0.65, 0.9]],
    "opposite": [[0.6, 0.8, 0.9, 0.96], [0.04, 0.1, 0.2, 0.4], [0.1, 0.35, 0.65, 0.9]],
    "binary": [[0.8], [0.1], [0.35]],
    "ceiling": [[0.02, 0.06, 0.15, 0.45], [0.03, 0.1, 0.25, 0.55]],
    "seven": [[0.03, 0.1, 0.2, 0.4, 0.65, 0.88], [0.15, 0.38, 0.55, 0.75, 0.88, 0.96]],
    "three": [[0.15, 0.5], [0.55, 0.85], [0.3, 0.7], [0.08, 0.3], [0.7, 0.93]],
    "extremes": [[0.35, 0.45, 0.55, 0.65], [0.25, 0.32, 0.4, 0.5]],
    "midpoint": [[0.05, 0.18, 0.82, 0.95], [0.03, 0.1, 0.7, 0.9]],
    "symptoms": [[0.7, 0.88, 0.96], [0.85, 0.95, 0.985], [0.5, 0.8, 0.92]],
    "rare": [[0.95], [0.9], [0.97]],
    "mixed": [[0.5], [0.1, 0.3, 0.6, 0.85], np.linspace(0.04, 0.9, 10).tolist()],
}


def normal(rng, shape):
    return rng.normal(size=shape)


def lognormal(rng, shape):
    return (np.exp(0.8 * rng.normal(size=shape)) - 1.377) / 1.304


def student(rng, shape):
    return rng.standard_t(3, shape) / 3**0.5


def logistic(rng, shape):
    return rng.logistic(size=shape) / 1.814


def gamma(rng, shape):
    return (rng.gamma(2, size=shape) - 2) / 2**0.5


def a_small_group(rng, shape):
    """One person in ten is far higher on everything, as patients are."""
    return (rng.normal(size=shape) + 2.5 * (rng.random((shape[0], 1)) < 0.1) - 0.25) / 1.25


def two_humps(rng, shape):
    return 0.9 * rng.choice([-1, 1], shape) + 0.44 * rng.normal(size=shape)


@dataclass(frozen=True)
class Factors:
    """Correlated factors with `items` each. The faults are ones that `model` leaves out."""

    count: int = 3
    items: int = 4
    loadings: tuple = (0.8, 0.7, 0.6, 0.7)
    correlation: float = 0.4
    factor: object = normal
    noise: object = normal
    is_uneven: bool = False
    shape: str | None = None
    cross_loading: float = 0.0
    shared_error: tuple = ()
    """The item whose error correlates with that of x1, and how much."""
    merged: float = 0.0
    """The correlation of the first two factors, which the model takes for one."""
    sampled: object = None
    data: dict = field(default_factory=dict)

    @property
    def model(self):
        groups = np.arange(1, self.count * self.items + 1).reshape(self.count, -1).tolist()
        groups = [groups[0] + groups[1], *groups[2:]] if self.merged else groups
        lines = (" + ".join(f"x{i}" for i in each) for each in groups)
        return "\n".join(f"F{f} =~ {line}" for f, line in enumerate(lines, 1))

    def is_culprit(self, variables):
        if self.merged:
            return all(
                v == "F1" or (v[0] == "x" and int(v[1:]) <= 2 * self.items) for v in variables
            )
        if self.shared_error:
            return set(variables) == {"x1", f"x{self.shared_error[0]}"}
        return "x2" in variables

    def draw(self, rng, rows):
        width, owner = self.count * self.items, np.arange(self.count).repeat(self.items)
        among = np.where(np.eye(self.count), 1, self.correlation)
        if self.merged:
            among[0, 1] = among[1, 0] = self.merged
        factors = self.factor(rng, (rows, self.count)) @ np.linalg.cholesky(among).T
        errors, loadings = self.noise(rng, (rows, width)), np.resize(self.loadings, width)
        if self.is_uneven:
            scale = np.sqrt(4 / rng.chisquare(6, (rows, 1)))
            errors *= np.sqrt(0.2 + 0.8 * factors[:, owner] ** 2) * scale
        if self.shared_error:
            item, r = self.shared_error
            errors[:, item - 1] = r * errors[:, 0] + np.sqrt(1 - r**2) * errors[:, item - 1]
        values = factors[:, owner] * loadings + errors * np.sqrt(1 - loadings**2)
        values[:, 1] += self.cross_loading * factors[:, 1 % self.count]
        if self.shape:
            cuts = [ndtri(each) for each in SHAPES[self.shape]]
            values = np.transpose(
                [1 + np.digitize(x, cuts[i % len(cuts)]) for i, x in enumerate(values.T)]
            )
        frame = pd.DataFrame(values, columns=[f"x{i + 1}" for i in range(width)])
        return self.sampled(rng, frame) if self.sampled else frame


@dataclass(frozen=True)
class Classes:
    """Seven items on classes of these `shares`, tested as having so many `states`."""

    shares: tuple
    states: int
    answers: str = "binary"
    data: dict = field(default_factory=dict)

    @property
    def model(self):
        return f"U [latent, states={self.states}]; U -> {{x1 x2 x3 x4 x5 x6 x7}}"

    def draw(self, rng, rows):
        profiles = np.array([[0.1] * 7, [0.85] * 7, [0.75] * 3 + [0.2] * 4])
        means = profiles[rng.choice(len(self.shares), rows, p=self.shares)]
        values = (rng.random(means.shape) < means) * 1
        if self.answers == "heavy":
            values = 3 * means + rng.standard_t(3, means.shape)
        elif self.answers == "nominal":
            values = np.array(["fig", "pear", "plum"])[values * rng.integers(1, 3, means.shape)]
        return pd.DataFrame(values, columns=[f"x{i + 1}" for i in range(7)])


@dataclass(frozen=True)
class Covariates:
    """Age and a region move the factor, and the first item directly. The factor moves pay."""

    direct: float = 0.0
    shape: str | None = None
    data: dict = field(default_factory=dict)
    model = "F =~ x1 + x2 + x3 + x4 + x5\nF + x1 ~ age + region\nF ~ sex\npay ~ F + age"

    def draw(self, rng, rows):
        age, region, sex = (
            lognormal(rng, rows),
            rng.integers(3, size=rows),
            rng.integers(2, size=rows),
        )
        factor = 0.7 * (np.tanh(age) + 0.5 * (region == 1) + 0.5 * sex + rng.normal(size=rows))
        items = 0.8 * factor[:, None] + 0.6 * rng.normal(size=(rows, 5))
        items[:, 0] += 0.3 * age + 0.5 * (region == 2)
        items[:, 1] += self.direct * sex
        items = np.digitize(items, [-0.5, 0.1, 0.7, 1.3]) if self.shape else items
        frame = pd.DataFrame(items, columns=[f"x{i + 1}" for i in range(5)])
        pay = 0.5 * factor + 0.3 * age + lognormal(rng, rows)
        return frame.assign(
            age=age, region=np.array(["east", "hill", "bay"])[region], sex=sex, pay=pay
        )


def with_gaps(rng, frame):
    return frame.mask(rng.random(frame.shape) < 0.1)


def with_weights(rng, frame):
    """Those who are high on both x1 and x5 are drawn a fifth as often."""
    is_high = (frame.x1 > frame.x1.median()) & (frame.x5 > frame.x5.median())
    chance = np.where(is_high, 0.2, 1.0)
    return frame.assign(w=1 / chance)[rng.random(len(frame)) < chance]


def in_clusters(rng, frame):
    """Forty schools of unequal size, each with its own effect on every item."""
    school = rng.choice(40, len(frame), p=np.arange(5, 45) / np.arange(5, 45).sum())
    return (frame + 0.5 * rng.normal(size=(40, frame.shape[1]))[school]).assign(school=school)


PLAIN = Factors()
GAPS = {"sampled": with_gaps, "data": {"missing": "drop"}}
TRUE = {
    "normal": PLAIN,
    "lognormal": Factors(factor=lognormal, noise=lognormal),
    "t with 3 degrees of freedom": Factors(factor=student, noise=student),
    "uneven noise": Factors(is_uneven=True),
    "zero loadings": Factors(loadings=(0.8, 0.8, 0.0, 0.1), correlation=0.0),
    "factors at 0.95": Factors(correlation=0.95),
    "one factor": Factors(count=1, items=8, noise=lognormal),
    "covariates": Covariates(),
    "gaps": Factors(noise=lognormal, **GAPS),
    "weights": Factors(sampled=with_weights, data={"weight": "w"}),
    "clusters": Factors(sampled=in_clusters, data={"cluster": "school"}),
    "two classes": Classes((0.6, 0.4), 2),
    "a class of 3%": Classes((0.97, 0.03), 2),
    "three classes, one of 3%": Classes((0.6, 0.37, 0.03), 3),
    "a class too many": Classes((0.6, 0.4), 3),
    "classes, heavy tails": Classes((0.6, 0.4), 2, "heavy"),
    "classes, unordered items": Classes((0.6, 0.4), 2, "nominal"),
}
LIKERT = {
    "mild": Factors(shape="mild"),
    "mild, with gaps": Factors(shape="mild", **GAPS),
    "mild, skewed factors": Factors(shape="mild", factor=lognormal),
    "opposite skews": Factors(shape="opposite"),
    "opposite skews, skewed responses": Factors(
        shape="opposite", factor=lognormal, noise=lognormal
    ),
    "opposite skews, skewed factors": Factors(shape="opposite", factor=lognormal),
    "binary": Factors(shape="binary"),
    "ceiling, uneven noise": Factors(shape="ceiling", is_uneven=True),
    "covariates": Covariates(shape="even"),
}
# These were written after the allowance was settled.
LATER_LIKERT = {
    "seven points, gamma factors": Factors(shape="seven", factor=gamma),
    "three points, logistic noise": Factors(shape="three", noise=logistic),
    "extreme answers, two humps": Factors(shape="extremes", factor=two_humps),
    "a heap at the midpoint, heavy tails": Factors(
        shape="midpoint", factor=student, noise=logistic
    ),
    "symptoms, with a group of patients": Factors(shape="symptoms", factor=a_small_group),
    "rare yes, gamma responses": Factors(shape="rare", factor=gamma, noise=gamma),
    "2, 5 and 11 points, uneven noise": Factors(shape="mixed", is_uneven=True),
    "ceiling, reversed items": Factors(
        loadings=(0.8, -0.7, 0.6, -0.7), shape="ceiling", factor=gamma
    ),
    "loadings of 0.9, one factor": Factors(1, 8, (0.92, 0.85, 0.9), shape="three", factor=gamma),
}
WIDE = {
    "50 items, lognormal": Factors(5, 10, factor=lognormal, noise=lognormal),
    "50 items, mild Likert": Factors(5, 10, shape="mild"),
}
_FAULTS = {
    "a cross-loading": (Factors(cross_loading=0.3), 300),
    "a correlated error across factors": (Factors(shared_error=(6, 0.3)), 500),
    "a correlated error within one": (Factors(items=6, shared_error=(2, 0.4)), 300),
    "two factors merged": (Factors(merged=0.8), 200),
}
FALSE = _FAULTS | {
    **{f"mild Likert, {n}": (replace(w, shape="mild"), 500) for n, (w, _) in _FAULTS.items()},
    "opposite skews, a cross-loading": (Factors(cross_loading=0.3, shape="opposite"), 500),
    "opposite skews, on more rows": (Factors(cross_loading=0.3, shape="opposite"), 5000),
}
