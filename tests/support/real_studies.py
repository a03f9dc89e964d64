"""Sparse random networks as studies have them: with gaps, a design, or a graph that is wrong."""

from typing import NamedTuple

import numpy as np
import polars as pl
import yaml

from tests.support.networks import dag_of, sparse_edges

KINDS = ("continuous", "categorical", "mixed")


class Study(NamedTuple):
    """Every column has 5% `gaps`. A `design` has weights and 200 clusters."""

    kind: str
    width: int
    rows: int
    gaps: bool = False
    design: bool = False
    wrong: bool = False

    def drawn(self, rng):
        """The table, the spec's `data`, and the edges of the graph that is tested."""
        edges, other = sparse_edges(rng, self.width), sparse_edges(rng, self.width)
        columns, acting = {}, {}
        for i, name in enumerate(f"v{i}" for i in range(self.width)):
            value = rng.normal(size=self.rows)
            for parent in (tail for tail, head in edges if head == name):
                value += rng.choice([-1, 1]) * rng.uniform(0.4, 0.8) * acting[parent]
            if self.kind == "categorical" or (self.kind == "mixed" and i % 2):
                value = np.digitize(value / value.std(), [-0.5, 0.5])
            columns[name], acting[name] = value, (value - value.mean()) / value.std()
        table, data = pl.DataFrame(columns), {}
        is_gap, weights = rng.random(table.shape).T < 0.05, rng.lognormal(0, 0.4, self.rows)
        if self.gaps:
            table = pl.DataFrame(
                [c.set(pl.Series(g), None) for c, g in zip(table, is_gap, strict=True)]
            )
            data["missing"] = "drop"
        if self.design:
            table = table.with_columns(w=weights, site=rng.integers(200, size=self.rows))
            data |= {"weight": "w", "cluster": "site"}
        return table, data, other if self.wrong else edges

    def written(self, folder, rng):
        """The path of its spec, beside which is the table, and the graph's edges."""
        table, data, edges = self.drawn(rng)
        name = "-".join(map(str, [*self[:3], *(f for f in self._fields[3:] if getattr(self, f))]))
        table.write_csv(folder / f"{name}.csv", float_precision=6)
        graphs = {"h": {"dag": dag_of(self.width, edges)}}
        spec = {"data": {"file": f"{name}.csv", **data}, "hypotheses": graphs}
        (folder / f"{name}.yaml").write_text(yaml.safe_dump(spec))
        return folder / f"{name}.yaml", edges
