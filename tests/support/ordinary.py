"""Everyday kinds of data that can mislead a test, each with a graph that is true or false of it."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

import hypotest

INSTRUMENT = "z -> x -> y; x <-> y"


class Case(NamedTuple):
    dag: str
    draw: Callable
    data: tuple = ()

    def check(self, rng, **settings):
        spec = {
            "hypotheses": {"h": {"dag": self.dag}},
            "data": {"missing_codes": [], **dict(self.data)},
        }
        return hypotest.check(spec | settings, pd.DataFrame(self.draw(rng)))["h"]


def coin(rng, rows, chance=0.5):
    return (rng.random(rows) < chance).astype(int)


def noises(rng, rows, r=0.0):
    return rng.multivariate_normal([0, 0], [[1, r], [r, 1]], rows).T


def with_pair(rng, shared, r=0.0, **columns):
    """x and y are both `shared`, or one row of it each, plus noises whose correlation is r."""
    x, y = shared + noises(rng, np.shape(shared)[-1], r)
    return {**columns, "x": x, "y": y}


def slopes_by_group(r, rows=1000):
    def draw(rng):
        causes, group = rng.normal(size=(2, rows)), coin(rng, rows)
        shared = np.where(group, 3, -3) * causes
        return with_pair(rng, shared, r, a=causes[0], b=causes[1], group=group)

    return Case("a -> b -> group; a -> group; {a b group} -> {x y}", draw)


def regions_as_numbers(r, rows=1000):
    def draw(rng):
        region = rng.integers(50, size=rows)
        return with_pair(rng, rng.normal(0, 2, (2, 50))[:, region], r, region=region + 1)

    return Case("region -> {x y}", draw)


def cycles_apart(r, rows=1000):
    def draw(rng):
        day = np.arange(rows)
        shared = np.array([6 * (day % 7 >= 5), 4 * np.sin(day / 14.5)])
        return with_pair(rng, shared, r, day=day)

    return Case("day -> {x y}", draw)


def _helps_the_middle_aged(rng, rows=5000):
    age, treated = rng.uniform(20, 80, rows), coin(rng, rows)
    gain = np.where((age > 35) & (age < 65), 0.6, -0.6)
    return {"age": age, "x": treated, "y": coin(rng, rows, 0.5 + gain * (treated - 0.5))}


def _one_site(rng, rows=3000):
    site = np.where(coin(rng, rows, 0.03), 14, rng.integers(14, size=rows))
    x, y = np.where(site == 14, noises(rng, rows, 0.95), noises(rng, rows))
    return {"site": [f"clinic_{each}" for each in site], "x": x, "y": y}


def _copies_its_instrument(rng, rows=5000):
    z, site = coin(rng, rows), rng.integers(30, size=rows)
    return {"z": z, "x": coin(rng, rows, 0.1), "y": z ^ coin(rng, rows, 0.15), "site": site}


def _instrument_widens(rng, rows=20_000):
    z, (cause, first, second) = coin(rng, rows), rng.normal(size=(3, rows))
    x = (z / 2 + cause + first > 2).astype(int)
    return {"z": z, "x": x, "y": 0.3 * x + (1 + 9 * z) * (cause + second)}


def _many_doses(rng, rows=3000):
    """As in studies of schooling: the treatment has 18 values, and z acts on y directly."""
    z, (cause, first, second) = coin(rng, rows, 0.7), rng.normal(size=(3, rows))
    x = (11 + z + 2 * cause + 2 * first).round().clip(1, 18)
    return {"z": z, "x": x, "y": 5 * z + 0.1 * x + 0.3 * (cause + second)}


def _hidden_modifier(rng, rows=2000):
    x, cause = coin(rng, rows), coin(rng, rows)
    columns = {"x": x, "m": cause ^ coin(rng, rows, 0.05), "y": x ^ cause ^ coin(rng, rows, 0.1)}
    return columns | {f"coin{i}": coin(rng, rows) for i in range(6)}


def _box(rng, rows=50_000):
    (a, b), x = rng.integers(10, size=(2, rows)), coin(rng, rows)
    return {"a": a, "b": b, "x": x, "y": x ^ (a & b & 1)}


def _rare_outcome(rng, rows=2000):
    x = coin(rng, rows, 0.1)
    return {"x": x, "y": coin(rng, rows, 0.002 + 0.008 * x)}


FALSE = {
    "r = 0.4, with slopes that differ by group": slopes_by_group(0.4),
    "r = 0.3, with 50 regions as numbers": regions_as_numbers(0.3),
    "helps the middle-aged, harms the rest": Case("age -> y; x", _helps_the_middle_aged),
    "r = 0.95 at one site of 15": Case("site -> {x y}", _one_site),
    "r = 0.4, under different cycles": cycles_apart(0.4),
    "y copies its instrument; 30 clusters": Case(
        INSTRUMENT, _copies_its_instrument, (("cluster", "site"),)
    ),
    "the instrument widens y tenfold": Case(INSTRUMENT, _instrument_widens),
    "a broken instrument; 18 doses": Case(INSTRUMENT, _many_doses),
    "a modifier shares a hidden cause; 9 variables": Case(
        "m <-> y; x; " + "; ".join(f"coin{i}" for i in range(6)), _hidden_modifier
    ),
    "a PR box with 10 settings": Case("a -> x; b -> y; x <-> y", _box),
    "a risk ratio of 5 on a 0.2% outcome": Case("x; y", _rare_outcome),
}


def _series(steps, shape):
    return Case("t -> {x y}", lambda rng: with_pair(rng, shape(np.arange(steps)), t=range(steps)))


def _postcodes(rng, rows=500):
    code = rng.integers(1000, size=rows)
    return with_pair(rng, rng.normal(size=1000)[code], code=code + 1)


def _capped_income(rng, rows=5000):
    wealth = rng.normal(size=rows)
    return with_pair(rng, wealth, income=np.minimum(49_000 * np.exp(0.8 * wealth), 100_000))


def _paydays(rng):
    days = pd.date_range("2021-01-01", "2023-12-31")
    return with_pair(rng, 2.0 * (days.day.to_numpy() <= 3), t=range(len(days)))


TRUE = {
    "a weekend effect over 730 days": _series(730, lambda day: 1.0 * (day % 7 >= 5)),
    "an annual cycle over 240 months": _series(240, lambda month: np.cos(np.pi * month / 6)),
    "a daily cycle over 8,760 hours": _series(8760, lambda hour: np.cos(np.pi * hour / 12)),
    "the first three days of each month": Case("t -> {x y}", _paydays),
    "1,000 postcodes on 500 rows": Case("code -> {x y}", _postcodes),
    "income capped for 19% of rows": Case("income -> {x y}", _capped_income),
    "slopes that differ by group": slopes_by_group(0),
    "50 regions as numbers": regions_as_numbers(0),
}


# What follows was written once the tests' constants were fixed. Never tune on it.
def _shop(rng, r=0.0):
    """Three years of trade: growth, weekends and December. The shop shut on a fifth of the days."""
    day = np.flatnonzero(coin(rng, 1095, 0.8))
    busy = day / 700 + 1.2 * (day % 7 >= 5) + 2 * (day % 365 > 335)
    pair = with_pair(rng, busy, r)
    return {"day": day, "x": np.exp(pair["x"] / 4), "y": rng.poisson(np.exp(4 + pair["y"] / 4))}


def _requests(rng, rows=4000):
    """Load peaks in office hours, and times are in seconds."""
    second = rng.uniform(0, 60 * 86_400, rows).round()
    hour = second / 3600 % 24
    return with_pair(rng, 1.5 * ((hour > 8) & (hour < 18)), t=second + 1.7e9)


def _months_as_numbers(rng, rows=3000):
    year, month = rng.integers(2010, 2024, rows), rng.integers(1, 13, rows)
    return with_pair(rng, np.cos(np.pi * month / 6) + (year - 2017) / 8, t=100 * year + month)


def _top_coded_age(rng, rows=6000):
    age = 18 + rng.gamma(4, 9, rows)
    pair = with_pair(rng, (age - 50) / 12, age=np.minimum(age, 80).round())
    return pair | {"x": (pair["x"] > 1).astype(int)}


def _detection_limit(rng, rows=2500):
    level = rng.normal(size=rows)
    return with_pair(rng, level, assay=np.maximum(np.exp(level), 0.5).round(2))


def _stores(rng, r=0.0, rows=4000):
    sizes = 1 / np.arange(1, 301)
    store = rng.permutation(300)[rng.choice(300, rows, p=sizes / sizes.sum())]
    effects = rng.normal(0, 2, (2, 300)) if r else rng.normal(size=300)
    return with_pair(rng, effects[..., store], r, store=1001 + store)


def _cities(rng, rows=3000):
    centres = rng.uniform(0, 10, (12, 2))
    places = centres[rng.integers(12, size=rows)] + rng.normal(0, 0.7, (rows, 2))
    urban = np.exp(-((places[:, None] - centres) ** 2).sum(axis=-1) / 0.6).sum(axis=1)
    return with_pair(rng, 2.5 * urban, a=places[:, 0], b=places[:, 1])


def _eligibility(rng, rows=4000):
    age, income = rng.integers(40, 90, rows), rng.lognormal(10.3, 0.6, rows).round()
    return with_pair(rng, 1.5 * ((age >= 65) & (income < 25_000)), a=age, b=income)


def _counts_by_town(rng, rows=2000):
    people = rng.lognormal(9, 1.3, rows).round()
    x, y = rng.poisson(people / 2000 * rng.gamma(5, 0.2, (2, rows)))
    return {"t": people, "x": x, "y": y}


def _plates(rng, rows=1920):
    """Each plate of 96 wells has a shift of its own, and only the order of the runs is known."""
    return with_pair(rng, rng.normal(size=rows // 96).repeat(96), t=range(rows))


def _costs(rng, r=0.0, rows=3000):
    """Most people have none, and a few have very large ones."""
    severity = rng.poisson(6, rows) + rng.poisson(6, rows)
    pair = with_pair(rng, (severity - 12) / 3, r, t=severity)
    return pair | {n: np.where(pair[n] > 0.3, np.exp(6 + pair[n]), 0).round() for n in "xy"}


def _questionnaires(rng, rows=1500):
    """Sums of five items on a scale of 1 to 5, which many people max out."""
    known = rng.normal(size=rows).round(1)
    traits = known + rng.normal(size=(2, rows))
    x, y = (4 + traits + rng.normal(size=(5, 2, rows))).round().clip(1, 5).sum(axis=0)
    return {"t": known, "x": x, "y": y}


def _works_in_the_old(rng, rows=4000):
    age, treated = rng.normal(50, 12, rows).round(), coin(rng, rows)
    return {
        "t": age,
        "x": treated,
        "y": age / 30 - 1.5 * treated * (age > 65) + rng.normal(size=rows),
    }


def _elasticities(rng, rows=3000):
    region, (price, demand) = rng.integers(8, size=rows), rng.normal(size=(2, rows))
    slopes = np.array([-0.7, 0.7] * 4)[region]
    return {"t": [f"area_{each}" for each in region], "x": price, "y": slopes * price + demand}


def _doses_by_weight(rng, rows=2000):
    """Both follow the dose for each kilogram, and are linked beyond it."""
    dose, weight = rng.choice([5, 10, 20, 40], rows), rng.normal(75, 15, rows).clip(40)
    return with_pair(rng, 12 * dose / weight, 0.35, a=dose, b=weight)


_ONE, _TWO = "t -> {x y}", "a -> b; {a b} -> {x y}"
HELD_OUT_TRUE = {
    "a shop's days, a fifth of them shut": Case("day -> {x y}", _shop),
    "office hours, with times in seconds": Case(_ONE, _requests),
    "months written as 202403": Case(_ONE, _months_as_numbers),
    "age top-coded at 80": Case("age -> {x y}", _top_coded_age),
    "an assay's limit of detection": Case("assay -> {x y}", _detection_limit),
    "300 stores of uneven size, as numbers": Case("store -> {x y}", _stores),
    "twelve cities, by latitude and longitude": Case(_TWO, _cities),
    "a benefit by age and income": Case(_TWO, _eligibility),
    "counts in towns of very different size": Case(_ONE, _counts_by_town),
    "plates of 96 wells, by order of the run": Case(_ONE, _plates),
    "costs that are mostly zero": Case(_ONE, _costs),
    "sum scores with a ceiling": Case(_ONE, _questionnaires),
}
HELD_OUT_FALSE = {
    "r = 0.4 in a shop's days": Case("day -> {x y}", lambda rng: _shop(rng, 0.4)),
    "r = 0.35 within 300 stores": Case("store -> {x y}", lambda rng: _stores(rng, 0.35)),
    "r = 0.4 behind costs that are mostly zero": Case(_ONE, lambda rng: _costs(rng, 0.4)),
    "a drug that works only past 65": Case("t -> y; x", _works_in_the_old),
    "an effect whose sign differs by area": Case(_ONE, _elasticities),
    "r = 0.35 beside a dose for each kilogram": Case(_TWO, _doses_by_weight),
}
