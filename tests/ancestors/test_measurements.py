"""The posterior on measurements and with background knowledge, through the API."""

from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from scipy.special import ndtri
from scipy.stats import rankdata

import hypotest
from tests.ancestors.reference import average, enumerated, normal_wishart
from tests.ancestors.tables import noisy_rows
from tests.benchmarks import ancestors_mixed
from tests.support.mixed_networks import network
from tests.support.specs import SPECS

KNOWLEDGE = {"tiers": [["a", "b"], ["d"]], "forbid": ["a -> c"], "randomised": ["b"]}
BARRED = [(3, 0), (0, 2), *((u, 1) for u in (0, 2, 3, 4))]


def run(frame, ancestors=True, **more):
    return hypotest.check({"observed": list(frame), "ancestors": ancestors, **more}, frame)


def matrices(result):
    found = result.details.ancestors
    return np.nan_to_num(np.array([found.posterior, found.arcs], float))


def flat(result):
    return " ".join(str(result).split())


@pytest.fixture(scope="module")
def study():
    """c follows the size of a, so a needs one curve."""
    a, b, *noise = np.random.default_rng(0).normal(size=(5, 400))
    c = np.abs(a) + 0.6 * noise[0]
    kinds = np.array(["fig", "pear", "plum"])[np.digitize(0.2 * b + noise[1], [-0.5, 0.5])]
    return pd.DataFrame({"a": a, "b": b, "c": c, "d": kinds, "e": (0.2 * c + noise[2] > 0) * 1})


def terms(study):
    u = {name: (rankdata(study[name]) - 0.5) / len(study) for name in "abce"}
    blocks = {name: ndtri(each)[:, None] for name, each in u.items()}
    blocks["a"] = np.c_[blocks["a"], np.cos(2 * np.pi * u["a"])]
    blocks["d"] = pd.get_dummies(study.d, drop_first=True).to_numpy(float)
    return [blocks[name] for name in "abcde"]


@pytest.mark.parametrize("ess", [1, 10])
@pytest.mark.parametrize("has_knowledge", [False, True])
def test_bge_is_the_sum_over_every_dag(study, kernels, prior, ess, has_knowledge):
    found = run(study, {"prior": prior, "ess": ess}, **KNOWLEDGE if has_knowledge else {})
    expected = average(5, normal_wishart(terms(study), ess), prior, 4, BARRED * has_knowledge)
    assert np.abs(matrices(found) - expected).max() <= found.details.ancestors.error_bound < 1e-9


def test_knowledge_on_categories_and_its_prior(kernels, prior, score):
    counts = noisy_rows((2, 3, 2, 2, 3), 80)
    frame = pd.DataFrame(counts.codes.repeat(counts.counts, axis=0), columns=list("abcde"))
    found = run(frame, {"prior": prior, "score": score}, **KNOWLEDGE)
    assert np.abs(matrices(found) - enumerated(counts, prior, score, barred=BARRED)).max() < 1e-9
    before = np.nan_to_num(np.array(found.details.ancestors.prior_by_pair, float))
    assert before == pytest.approx(average(5, lambda *_: 0, prior, 4, BARRED)[0], abs=1e-12)
    assert not matrices(found)[0, :, 1].any()
    assert "differs by pair" in flat(found)


def test_equivalent_dags_score_alike(study):
    """A chain has three equivalent DAGs, of which one has each outer arc pointing inwards."""
    a, *noise = np.random.default_rng(0).normal(size=(3, 3000))
    frame = pd.DataFrame({"a": a, "b": a**2 + a + noise[0]})
    assert matrices(run(frame))[0] == pytest.approx(np.array([[0, 0.5], [0.5, 0]]), abs=1e-12)
    frame["c"] = frame.b.rank() / 1000 + noise[1]
    arcs = matrices(run(frame, {"prior": "uniform", "max_parents": 1}))[1]
    assert arcs[[0, 1, 1, 2], [1, 0, 2, 1]] == pytest.approx([1 / 3, 2 / 3, 2 / 3, 1 / 3], abs=1e-9)


@pytest.mark.parametrize("score", ["bge", "bdeu", "k2"])
def test_units_and_the_order_of_rows_change_nothing(study, score):
    other = study.assign(a=np.exp(3 * study.a), b=study.b**3 * 1e6 + 5, c=study.c.rank())[::-1]
    assert (matrices(run(other, {"score": score})) == matrices(run(study, {"score": score}))).all()


def test_counted_rows_equal_repeated_ones(study):
    counted = study.round(1).assign(n=np.resize([1, 3, 2], len(study)))
    spec = {"observed": list(study), "ancestors": True, "data": {"count": "n", "cluster": "none"}}
    repeated = run(counted.loc[counted.index.repeat(counted.n), list(study)])
    assert matrices(hypotest.check(spec, counted)) == pytest.approx(matrices(repeated), abs=1e-12)


def test_a_constant_has_no_relations(study, prior):
    found = run(study.assign(k=1.5), {"prior": prior})
    assert not matrices(found)[:, 5].any()
    assert not matrices(found)[:, :, 5].any()
    assert "k never varies in these rows" in flat(found)
    if prior == "uniform":
        without = matrices(run(study, {"prior": prior}))
        assert matrices(found)[:, :5, :5] == pytest.approx(without, abs=1e-9)
    alone = run(pd.DataFrame({"j": [1] * 9, "k": 2}), {"score": "bge"})
    assert not matrices(alone).any()


def test_a_copy_is_named_and_shares_its_relations(study):
    found = run(study.assign(z=-np.exp(study.b)))
    paths = matrices(found)[0]
    assert "Of b and z, one determines the other." in flat(found)
    assert paths[1, 5] + paths[5, 1] == pytest.approx(1)
    assert paths[1, [0, 2, 3, 4]] == pytest.approx(paths[5, [0, 2, 3, 4]], abs=1e-9)


@pytest.mark.parametrize(("rows", "bins"), [(100, 2), (600, 3), (3000, 5)])
def test_bdeu_takes_bins_that_the_rows_can_fill(rows, bins):
    frame = network(np.random.default_rng(0), 3, rows, "linear", {"whole": 1}).frame
    assert run(frame, {"score": "bdeu"}).details.ancestors.bins == dict.fromkeys(frame, bins)


def test_the_score_follows_the_chosen_variables(study):
    found = run(study, {"variables": ["e", "d"]}).details.ancestors
    assert (found.score, found.ess, run(study).details.ancestors.score) == ("bdeu", 1, "bge")


def test_a_question_leads_the_section(study):
    question = {"exposure": "a", "outcome": "c"}
    found = run(study, question=question, tiers=["a", "c"])
    lead = "Ancestor posterior The probability that a is an ancestor of c, so that it has some"
    assert f"{lead} effect on it, is >0.99 (the prior alone gives 0." in flat(found)
    for text in map(found.render, ["markdown", "html"]):
        assert "a is an ancestor of c" in text
    assert "leaves out c." in flat(run(study, {"variables": ["a", "b"]}, question=question))


def test_age_and_years_of_smoking_are_linked():
    spec = {"hypotheses": {"h": {"dag_file": str(SPECS / "nhefs.dagitty")}}, "ancestors": True}
    found = hypotest.check(spec, SPECS / "data" / "nhefs.dta").details.ancestors
    pairs = permutations(map(found.variables.index, ["age", "smokeyrs"]))
    assert sum(found.posterior[i][j] for i, j in pairs) > 0.95


@pytest.mark.parametrize("mechanisms", ["linear", "other curves"])
def test_true_relations_rank_high(mechanisms):
    found = ancestors_mixed.cell(8, mechanisms, 2000, 12)
    assert found.area > 0.85
    assert found.lost <= ancestors_mixed.MOST_LOST
