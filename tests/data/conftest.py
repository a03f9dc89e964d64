import pytest

from hypotest.data.readers import database


@pytest.fixture(autouse=True, params=["short", "grouped", "row by row"])
def way_of_reading(request, monkeypatch):
    """DuckDB reads a long file in one of two modes, and every case must pass in each."""
    if request.param != "short":
        monkeypatch.setattr(database, "_FIRST_ROWS", 2)
        monkeypatch.setattr(database, "_FEWEST_REPEATS", 0 if request.param == "grouped" else 2)
    return request.param
