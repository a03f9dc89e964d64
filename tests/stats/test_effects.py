import numpy as np
import pytest
from scipy import stats

import hypotest
from tests.benchmarks import effects
from tests.support import worlds
from tests.support.specs import inline


@pytest.mark.parametrize("name", effects.WORLDS)
def test_a_slice_of_the_coverage_benchmark(name):
    covered, within, runs = np.sum(
        [effects.measure(name, rows, 20) for rows in effects.ROWS[:3]], axis=0
    )
    assert runs - min(covered, within) <= worlds.most_false_rejections(int(runs))


def test_the_signed_effect_is_the_partial_correlation_of_a_regression():
    rng = np.random.default_rng(0)
    c = rng.integers(3, size=4000)
    a = rng.binomial(3, 0.2 + 0.2 * c)
    b = rng.binomial(2, 0.8 - 0.1 * c - 0.1 * a)
    design = np.eye(3)[c]
    residuals = [v - design @ np.linalg.lstsq(design, v)[0] for v in (a, b)]
    expected = stats.pearsonr(*residuals)
    rows = np.column_stack([a, b, c, np.ones_like(a)]).tolist()
    effect = hypotest.check(inline("ABC", rows, h="A <- C -> B"))["h"].claims[0].effect
    assert (effect.measure, effect.r) == ("correlation", pytest.approx(expected[0], abs=1e-4))
    assert (effect.low, effect.high) == pytest.approx(expected.confidence_interval(), abs=0.005)


def test_the_sign_follows_the_order_of_grades_and_not_of_the_alphabet():
    rows = [["low", "no", 70], ["low", "yes", 30], ["high", "no", 30], ["high", "yes", 70]]
    result = hypotest.check(inline("AB", rows, h="A; B"))
    assert result["h"].claims[0].effect.r == pytest.approx(0.4)
    assert result.details.data.ascending == {"A": ("low", "high"), "B": ("no", "yes")}


def test_the_bias_of_a_sparse_table_is_removed():
    rng = np.random.default_rng(0)
    joint = effects.linked(20, 4, 0.09)
    truth = effects.true_effects(joint)["information"]
    found = [effects.judged(joint, False, 2000, rng).effect.r for _ in range(20)]
    # The plug-in value would be about 0.34.
    assert np.sqrt(np.mean(np.square(found))) == pytest.approx(truth, abs=0.03)


def test_a_sign_that_rests_on_the_alphabet_is_spelt_out():
    rows = [
        ["case", "smoker", 300],
        ["control", "smoker", 100],
        ["case", "non-smoker", 100],
        ["control", "non-smoker", 300],
    ]
    reason = hypotest.check(inline(["cancer", "smoking"], rows, h="cancer; smoking"))["h"].reason
    assert reason.endswith("cancer = control goes with smoking = non-smoker.")
