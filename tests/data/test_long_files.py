"""A long file is read in other ways than a short one, and must give the same table."""

import duckdb
import numpy as np
import pandas as pd
import pytest

import hypotest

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
