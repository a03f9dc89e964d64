import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import polars as pl
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import hypotest
from tests.support.specs import SPECS

CONGRESS = SPECS / "congress.yaml"
VOTES = SPECS / "data" / "house-votes-1984.csv"
APART = {"observed": ["A", "B"], "hypotheses": {"apart": {"dag": "A; B", "expect": "not-rejected"}}}


@pytest.mark.parametrize("read", [pd.read_csv, pl.read_csv, str])
def test_a_frame_gives_what_its_file_gives(read):
    expected, found = (
        hypotest.check(CONGRESS).details,
        hypotest.check(CONGRESS, read(VOTES)).details,
    )
    assert (found.data.sha256, found.hypotheses) == (expected.data.sha256, expected.hypotheses)


def test_a_mapping_may_hold_python_values():
    frame = pd.DataFrame({0: [True, False] * 50, "B": np.linspace(0, 1, 100), "C": [1, 2] * 50})
    spec = {
        "observed": {0: {"levels": (True, False)}, "B": {"cut": np.array([0.5])}, "C": None},
        "hypotheses": {"h": {"dag": "0 -> C; B", "expect": None}},
        "seed": np.int64(3),
    }
    levels = hypotest.check(spec, frame).details.data.levels
    assert levels == {"0": ("true", "false"), "B": ("<0.5", ">=0.5"), "C": ("1", "2")}


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_a_row_of_nulls_is_missing(frame):
    data = hypotest.check(APART, frame({"A": [0, 1, None], "B": ["x", "y", None]})).details.data
    assert (data.rows, data.dropped) == (2, 1)


def test_a_grouped_frame():
    grouped = pd.DataFrame({"A": [0, 1] * 9, "B": [0, 1] * 9}).value_counts().to_frame()
    assert hypotest.check(APART | {"data": {"count": "count"}}, grouped).details.data.rows == 18


def test_errors_name_the_frame():
    with pytest.raises(hypotest.InputError, match=r"^data frame:1:1: there is no column 'B'"):
        hypotest.check(APART, pd.DataFrame({"A": [0], "Q": [1]}))
    with pytest.raises(TypeError, match="data frame"):
        hypotest.check(APART, [[0, 1]])


def test_the_result():
    result = hypotest.check(APART, pl.DataFrame({"A": [0, 1] * 50, "B": [0, 1] * 50}))
    assert (result.ok, result.verdicts) == (False, {"apart": "rejected"})
    with pytest.raises(AssertionError, match=r"apart: expected not-rejected.*A and B are related"):
        result.assert_ok()
    assert result.to_dict()["specs"][0]["hypotheses"][0]["reason"] == result["apart"].reason
    assert "REJECTED apart" in str(result)
    assert "<svg" in result._repr_html_()
    assert "<body" not in result._repr_html_()


def test_awkward_frames():
    frame = pd.DataFrame({"A": ["a\rb", "c"], "B": [0, 1]})
    assert hypotest.check(APART, frame).details.data.rows == 2
    with pytest.raises(hypotest.InputError, match="Flatten"):
        hypotest.check(APART, frame.groupby("B").agg({"A": ["first"]}))
    with pytest.raises(TypeError, match="collect"):
        hypotest.check(APART, pl.LazyFrame({"A": [0]}))
    with pytest.raises(ValueError, match="markdown"):
        hypotest.check(APART, frame).render("md")


def test_a_result_is_a_mapping_of_its_hypotheses():
    result = hypotest.check(CONGRESS)
    assert list(result) == list(dict(result)) == ["separate-issues", "one-ideology"]
    assert ("one-ideology" in result, "h" in result, len(result)) == (True, False, 2)


def test_calls_that_overlap_leave_the_hosts_blas_threads_as_they_were(monkeypatch):
    first_is_in, second_is_in, first_is_out = (threading.Event() for _ in range(3))

    def threads():
        return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}

    def run_problem(problem, data):
        began, awaited = data
        began.set()
        assert awaited.wait(30)
        return threads()

    monkeypatch.setattr("hypotest.api.run_problem", run_problem)
    spec = {"hypotheses": {"h": {"dag": "A -> B"}}}
    original = threadpool_info()
    # From a thread that ends, as threadpoolctl lets no other overrule a living one.
    with ThreadPoolExecutor(1) as pool:
        pool.submit(threadpool_limits, 2, "blas").result()
    with ThreadPoolExecutor(2) as pool:
        first = pool.submit(hypotest.check, spec, (first_is_in, second_is_in))
        assert first_is_in.wait(30)
        second = pool.submit(hypotest.check, spec, (second_is_in, first_is_out))
        during = first.result().details
        first_is_out.set()
        second.result()
    after = threads()
    with ThreadPoolExecutor(1) as pool:
        pool.submit(threadpool_limits, original).result()
    assert (min(during), after) == (1, {2})
