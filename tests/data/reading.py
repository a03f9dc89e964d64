"""Read a file as `check` would."""

from pathlib import Path

import pytest

from hypotest import InputError
from hypotest.core.progress import no_progress
from hypotest.data.load import load as load_data
from tests.support.specs import load


def dataset(content, name="t.csv", observed=None, **data):
    if content is not None:
        Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    observed = observed or list("ABC")
    problem = load({"observed": observed, "data": {"file": name, **data}, "ancestors": True})
    return load_data(problem.source, problem.variables, problem.settings, no_progress)[0]


def read(*arguments, **more):
    """The table as {values: count}."""
    counts = dataset(*arguments, **more).counts
    rows = (tuple(ls[c] for ls, c in zip(counts.levels, row, strict=True)) for row in counts.codes)
    return dict(zip(rows, counts.counts.tolist(), strict=True))


def fault(*arguments, **more):
    with pytest.raises(InputError) as caught:
        read(*arguments, **more)
    return str(caught.value)


def column(values, settings=None, delimiter=",", **data):
    """Counts by level of one column beside a constant one."""
    text = "".join(f"{value}{delimiter}k\n" for value in ["A", *values]).replace("k\n", "K\n", 1)
    found = read(text, observed={"A": settings or {}, "K": {}}, **data)
    return {level: count for (level, _), count in found.items()}


def column_fault(*arguments, **more):
    with pytest.raises(InputError) as caught:
        column(*arguments, **more)
    return str(caught.value)
