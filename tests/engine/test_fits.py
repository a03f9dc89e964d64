"""A fitted model stands behind 'plausible' for a small graph with hidden causes."""

import math

import numpy as np
import pandas as pd
import pytest

import hypotest
from tests.benchmarks.common import generator
from tests.support import certificates, hidden, worlds
from tests.support.specs import SPECS, inline, table


def check(world, rows, **settings):
    return hypotest.check(inline(world.names, table(world, rows), h=world.dag, **settings))


def test_the_model_reproduces_the_reported_fit():
    rng, fitted = generator("models"), 0
    for _ in range(25):
        world = hidden.random_confounded(rng, 4, 3, sharpness=0.5)
        counts = world.sample(5000, rng)
        if fit := worlds.run(world.problem(), counts).hypotheses[0].fit:
            model = certificates.model_table(fit.model, counts.variables)
            shares = counts.counts / counts.rows
            assert model.sum() == pytest.approx(1)
            assert shares @ np.log2(shares / model[tuple(counts.codes.T)]) == pytest.approx(
                fit.bits, abs=1e-12
            )
            assert fit.states == {
                n: len(fit.model[n].levels) for n in fit.model if n not in world.names
            }
            fitted += 1
    assert fitted >= 10


def test_the_model_has_the_edges_and_names_of_the_graph():
    found = hypotest.check(SPECS / "verma.yaml")["direct-effect"]
    edges = {(parent, name) for name, node in found.fit.model.items() for parent in node.parents}
    assert edges == set(found.graph.edges)
    assert found.fit.model["marker"].levels == ("absent", "present")
    assert "fits the table within sampling error" in found.reason


def test_no_model_leaves_the_graph_undecided():
    result = check(hidden.copies(0.19), 40_000)
    (found,) = result.to_dict()["specs"][0]["hypotheses"]
    assert (found["verdict"], found["claims"][0]["cause"]) == ("undecided", "no-fit")
    assert set(found["fit"]) == {"found", "bits", "allowed_bits", "states"}
    assert not found["fit"]["found"]
    # The 95% quantile of chi-square on 7 degrees of freedom is 14.067.
    assert 2 * 40_000 * math.log(2) * found["fit"]["allowed_bits"] == pytest.approx(
        14.067, rel=0.01
    )
    assert found["fit"]["bits"] > found["fit"]["allowed_bits"]
    assert result["h"].verdict_of("likelihood") == "undecided"


def test_neither_unused_levels_nor_a_stray_gap_make_a_model_fit():
    world = hidden.bell(2.83)
    observed = {name: {"levels": list(range(8))} for name in world.names}
    declared = inline(observed, table(world, 600), h=world.dag)
    gaps = inline(world.names, [*table(world, 600), [2, 0, "NA", 0, 1]], h=world.dag)
    for spec in (declared, gaps):
        found = hypotest.check(spec)["h"]
        assert (found.verdict, found.lead.cause) == ("undecided", "no-fit")


def test_a_model_is_found_just_inside_the_limit():
    found = check(hidden.copies(0.2), 10**8)["h"]
    assert (found.verdict, found.fit.found) == ("plausible", True)


@pytest.mark.parametrize(
    ("world", "rows", "settings"),
    [
        (worlds.chain(), 5000, {}),
        (worlds.noisy_copies(4, 0.1), 5000, {}),
        (hidden.bilocal(0.2), 120, {}),
        (hidden.bell(1), 5000, {"negligible": 0.1}),
        (hidden.bell(1), 5000, {"tests": ["independence"]}),
    ],
    ids=["no hidden cause", "untestable", "sparse", "negligible", "turned off"],
)
def test_where_none_is_sought(world, rows, settings):
    assert check(world, rows, **settings).to_dict()["specs"][0]["hypotheses"][0]["fit"] is None


def test_weighted_rows_are_thinned_and_get_no_model():
    def verdict(chsh):
        world, rng = hidden.bell(chsh), generator("weights", chsh)
        cells = rng.choice(16, 20_000, p=world.joint.ravel())
        frame = pd.DataFrame(dict(zip(world.names, np.unravel_index(cells, (2,) * 4), strict=True)))
        spec = {
            "observed": world.names,
            "data": {"weight": "w"},
            "hypotheses": {"h": {"dag": world.dag}},
        }
        found = hypotest.check(spec, frame.assign(w=rng.uniform(1, 3, len(frame))))["h"]
        return found.verdict_of("likelihood"), found.fit

    assert [verdict(2.83), verdict(2)] == [("rejected", None), ("plausible", None)]
