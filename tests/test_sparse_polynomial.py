"""The average over subsets, against the sum over every one of them."""

from itertools import product

import numpy as np
import pytest
from scipy.linalg import circulant
from scipy.special import logsumexp, softmax
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures

import farina
from farina.engine.subsets import NO_PARENT, Heredity, average_over_subsets
from farina.models import links
from farina.models.steps import run
from farina.search.blending import with_head_starts

PARENTS = np.array([[NO_PARENT, NO_PARENT]] * 3 + [[0, NO_PARENT], [0, 1]])  # few enough for the beam to hold all
CHANCES = np.array([[0.5] * 3] * 3 + [[0.1, 0.4, 0.4]] + [[0.02, 0.1, 0.3]])


def log_prior(held):
    parents_in = [sum(held[parent] for parent in pair if parent != NO_PARENT) for pair in PARENTS]
    chances = CHANCES[np.arange(len(held)), parents_in]
    return np.log(np.where(held, chances, 1 - chances)).sum()


def by_enumeration(x, y, penalties):
    """Through the rows' covariance matrix, which the kernel never forms."""
    evidence, means = [], []
    for penalty, *held in product(penalties, *[(False, True)] * x.shape[1]):
        columns = x * np.array(held)
        covariance = np.eye(len(y)) + columns @ columns.T / penalty
        solved = np.linalg.solve(covariance, y)
        fit = -np.linalg.slogdet(covariance)[1] / 2 - (len(y) - 1) / 2 * np.log(y @ solved)
        evidence.append(fit + log_prior(held))
        means.append(columns.T @ solved / penalty)
    return softmax(evidence) @ means, logsumexp(evidence) - log_prior([False] * x.shape[1])


@pytest.mark.parametrize("seed", range(6))
def test_the_search_gives_the_exact_posterior_mean(seed):
    generator = np.random.default_rng(seed)
    a, b, c = generator.normal(size=(3, 11))
    x = np.column_stack([a, b, c, a * a, a * b])
    x -= x.mean(axis=0)
    y = x @ (generator.normal(size=5) * (generator.random(5) < 0.5)) + generator.normal(0, 0.4, 11)
    y -= y.mean()
    penalties = np.array([0.05, 2.0])
    prior = Heredity(PARENTS, np.log(CHANCES), np.log1p(-CHANCES))
    posterior = average_over_subsets(x, y, prior, penalties)
    coefficients, log_evidence = by_enumeration(x, y, penalties)
    np.testing.assert_allclose(posterior.coefficients, coefficients, atol=2e-3)
    assert posterior.log_evidence == pytest.approx(log_evidence, abs=0.01)


@pytest.mark.parametrize("seed", range(5))
def test_a_link_leads_back_to_the_output_with_the_slopes_that_it_states(seed):
    generator = np.random.default_rng(seed)
    y = generator.normal(generator.normal(0, 50), generator.uniform(0.01, 20), 12)
    for link in [links.straight(y), *links.bent(y)]:
        values = link.values[:, None]
        np.testing.assert_allclose(run(link.back, values)[:, 0], y, atol=1e-9)
        slopes = (run(link.back, values + 1e-5) - run(link.back, values - 1e-5))[:, 0] / 2e-5
        np.testing.assert_allclose(np.abs(slopes), link.slopes, rtol=1e-4)


@pytest.mark.parametrize(
    "bend", [lambda z: 10 * np.exp(z), lambda z: 90 - 20 * np.exp(-0.7 * z), lambda z: 50 + 30 * np.tanh(1.3 * z)]
)
def test_a_design_follows_a_bent_response_better_than_its_quadratic_does(bend):
    generator = np.random.default_rng(0)
    runs = np.array(
        [row for row in product((-1.0, 0.0, 1.0), repeat=3) if np.count_nonzero(row) == 2] + [(0, 0, 0)] * 3
    )
    slopes = np.array([0.9, 0.6, -0.4])
    y = bend(runs @ slopes)
    y += generator.normal(0, 0.02 * y.std(), len(y))
    fresh = generator.uniform(-1, 1, (300, 3))

    def error(model):
        return np.std(model.fit(runs, y).predict(fresh) - bend(fresh @ slopes))

    assert error(farina.AutoRegressor()) < 0.8 * error(make_pipeline(PolynomialFeatures(2), LinearRegression()))


@pytest.mark.parametrize("preset", ["quick", "default"])
def test_three_effects_are_found_among_eleven_factors_in_twelve_runs(preset):
    generator = np.random.default_rng(0)
    runs = np.vstack([circulant([1, 1, -1, 1, 1, 1, -1, -1, -1, 1, -1]), -np.ones(11)])
    effects = np.zeros(11)
    effects[[1, 4, 8]] = 6, -4, 3
    model = farina.AutoRegressor(preset=preset).fit(runs, 40 + runs @ effects + generator.normal(0, 0.4, 12))
    fresh = generator.choice([-1.0, 1.0], (200, 11))
    assert np.std(model.predict(fresh) - fresh @ effects) < 0.2 * np.linalg.norm(effects)


def test_a_head_start_is_whole_until_its_learner_is_clearly_worse():
    weights = np.array([1.0, 0.0])
    head_starts = np.array([0.0, 0.8])
    shares = [with_head_starts(weights, np.array([[1.0, error]] * 5), head_starts) for error in (1.5, 3.0, np.nan)]
    np.testing.assert_allclose(shares, [[0.2, 0.8], [1 - 0.8 / 3, 0.8 / 3], [1, 0]])
