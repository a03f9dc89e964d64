"""A long file is read in other ways than a short one, and must give the same table."""

import duckdb
import numpy as np
import pandas as pd
import pytest

import hypotest
from tests.data.reading import fault, read

ROWS = 20_000


def frames():
    rng = np.random.default_rng(0)
    few = pd.DataFrame({f"v{i}": rng.choice(["a", "it's", "é"], ROWS) for i in range(3)})
    wide = pd.DataFrame({f"v{i}": rng.choice(["a", "it's", "é"], ROWS) for i in range(16)})
    wide["v1"] = rng.choice([f"k{i}" for i in range(40)], ROWS)
    wide["v2"] = rng.integers(3, size=ROWS)
    late = wide.sort_values(["v1"], ignore_index=True)
    late.loc[ROWS - 9 :, "v0"], late.loc[ROWS - 30 : ROWS - 20, "v3"] = "late", None
    measured = late.assign(v4=np.where(late.index < 15_000, rng.normal(size=ROWS).round(4), np.nan))
    measured["v5"] = np.where(late.index < 9000, 0, rng.random(ROWS).round(5))
    return {"grouped": few, "row by row": wide, "late levels": late, "measured": measured}


@pytest.mark.parametrize("name", ["grouped", "row by row", "late levels", "measured"])
@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_it_matches_the_frame(work, name, suffix):
    frame = frames()[name]
    frame.to_csv("t.csv", index=False)
    duckdb.sql("COPY (FROM 't.csv') TO 't.parquet'")
    spec = {"observed": list(frame), "hypotheses": {"h": {"dag": "; ".join(frame)}}}
    spec |= {"tests": ["theorem-4.3"], "c": [1], "resamples": 10}
    read, expected = (hypotest.check(spec, data).details.data for data in (f"t.{suffix}", frame))
    assert (read.levels, read.missing, read.sha256) == (
        expected.levels,
        expected.missing,
        expected.sha256,
    )


AWKWARD = {
    '  "x, y"': "x, y",
    ' "x, y" ': "x, y",
    '"two\nlines"': "two\nlines",
    '"say ""x"""': 'say "x"',
    '5" pipe': '5" pipe',
    "  spaced  ": "spaced",
}


@pytest.mark.parametrize("cell", AWKWARD)
@pytest.mark.parametrize("rows", [10, 60_000])
def test_an_awkward_cell_reads_the_same_at_any_length(work, cell, rows):
    """In an observed column and in an unused one, on the first lines and on the last."""
    awkward, plain = f"{cell},1,o,\nx,2,o,{cell}\n" * 2, "x,1,o,note\n" * rows
    expected = {("x", "1", "o"): rows, ("x", "2", "o"): 2, (AWKWARD[cell], "1", "o"): 2}
    assert read(f"A,B,C,D\n{awkward}{plain}") == expected
    assert read(f"A,B,C,D\n{plain}{awkward}") == expected


@pytest.mark.parametrize("row", ['x,1,o,"Big" Sur', "x,1,o,note,more", "x,1", 'x,1,o,"open'])
@pytest.mark.parametrize("rows", [10, 60_000])
def test_a_fault_is_placed_at_any_length(work, row, rows):
    assert fault("A,B,C,D\n" + "x,1,o,note\n" * rows + f"{row}\n").startswith(f"t.csv:{rows + 2}:")
