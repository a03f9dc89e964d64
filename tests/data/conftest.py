import pytest

from hypotest.data.readers import database, delimited


@pytest.fixture(autouse=True, params=["short", "grouped", "row by row"])
def way_of_reading(request, monkeypatch):
    """A file's length and first rows decide how it is read, so every case must pass each way."""
    if request.param != "short":
        monkeypatch.setattr(delimited, "_SHORT_BYTES", -1)
        monkeypatch.setattr(database, "_FIRST_ROWS", 2)
        monkeypatch.setattr(database, "_FEWEST_REPEATS", 0 if request.param == "grouped" else 2)
    return request.param
