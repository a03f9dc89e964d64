"""Which numbers and labels raise the question of missing codes, in columns of a usual length."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from hypotest import InputError
from hypotest.core.errors import Place
from hypotest.core.problem import FileSource
from hypotest.data.load import load_frame
from tests.benchmarks.common import generator
from tests.data.reading import dataset
from tests.support.specs import load

pytestmark = pytest.mark.usefixtures("work")
PAIR = {"A": {}, "B": {}}


def question(read):
    try:
        read()
    except InputError as error:
        return str(error).split("'A' has ")[1].split(", which may stand for a missing")[0]
    return None


def asked(values):
    problem = load({"observed": PAIR, "ancestors": True})
    frame, source = pd.DataFrame({"A": values, "B": 0}), FileSource((), None, Place("spec"))
    return question(lambda: load_frame(frame, source, problem.variables, problem.settings))


def test_few_whole_number_measurements_raise_the_question():
    rng = generator("whole numbers")
    shapes = [
        lambda n: rng.normal(50, rng.uniform(5, 18), n),
        lambda n: rng.normal(rng.uniform(5, 100), rng.uniform(2, 12), n),
        lambda n: rng.lognormal(rng.uniform(1, 5), rng.uniform(0.3, 1), n),
        lambda n: rng.gamma(rng.uniform(1, 4), rng.uniform(2, 20), n),
        lambda n: rng.poisson(10 ** rng.uniform(0, 2), n),
        lambda n: rng.negative_binomial(2, rng.uniform(0.05, 0.6), n),
    ]
    columns = (shapes[i % 6](int(10 ** rng.uniform(2, 3.7))).round() for i in range(1000))
    assert sum(asked(column) is not None for column in columns) <= 10


def column(kind, rows=600):
    rng = np.random.default_rng(0)
    return {
        "1 to 4": rng.integers(1, 5, rows),
        "1 to 7": rng.integers(1, 8, rows),
        "0 to 10": rng.integers(11, size=rows),
        "1 or 2": rng.integers(1, 3, rows),
        "ages": rng.normal(45, 9, rows).round(),
        "adults": rng.integers(18, 99, rows),
        "kilograms": rng.normal(85, 15, rows).round(),
        "visits": rng.poisson(1.2, rows),
    }[kind]


@pytest.mark.parametrize(
    ("kind", "codes", "rows"),
    [
        ("1 to 4", [-2, -1], 20),
        ("1 to 4", [-1], 1),
        ("1 to 4", [7, 9], 1),
        ("1 or 2", [-1], 10),
        ("1 to 7", [9], 10),
        ("0 to 10", [-1], 10),
        ("0 to 10", [77, 88, 99], 1),
        ("ages", [-9], 1),
        ("ages", [999], 1),
        ("ages", [77], 20),
        ("ages", [8], 20),
        ("adults", [99], 40),
        ("kilograms", [99], 60),
        ("visits", [-1], 20),
        ("visits", [9], 10),
    ],
)
def test_codes_that_stand_apart_or_are_heaped(kind, codes, rows):
    found = asked(np.append(column(kind), codes * rows))
    assert found.replace(" and", ",") == ", ".join(f"'{code}'" for code in codes)


@pytest.mark.parametrize("age", [8, 77])
def test_an_age_in_the_tail_is_no_code(age):
    ages = np.random.default_rng(0).normal(42, 12, 400).round()
    assert asked(np.append(ages[(ages > 11) & (ages < 74)], age)) is None


def labelled(write, values, labels):
    name = "t.sav" if write is pyreadstat.write_sav else "t.dta"
    write(pd.DataFrame({"A": values, "B": 0}), name, variable_value_labels={"A": labels})
    return question(lambda: dataset(None, name, PAIR))


@pytest.mark.parametrize("write", [pyreadstat.write_sav, pyreadstat.write_dta])
@pytest.mark.parametrize(
    ("labels", "found"),
    [
        ({7: "Not asked in survey"}, "'Not asked in survey'"),
        ({7: "Missing: Other"}, "'Missing: Other'"),
        ({7: "Weiß nicht"}, "'Weiß nicht'"),
        ({1: "Worst", 7: "Best"}, None),
        ({7: "7 or more"}, None),
        ({1: "Missing teeth", 4: "Neither"}, None),
    ],
)
def test_labels(write, labels, found):
    assert labelled(write, column("1 to 7"), labels) == found


def test_a_code_that_alone_has_a_label_in_a_measurement():
    ages = np.append(column("adults"), [100, 100])
    assert labelled(pyreadstat.write_sav, ages, {100: "Sans objet"}) == "'Sans objet'"
