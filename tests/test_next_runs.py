"""Proposing runs, on simulated processes whose best setting is known."""

import campaigns
import numpy as np
import pandas as pd
import processes
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import multivariate_normal, yeojohnson

import farina
from farina.planning import posterior

FACTORS = {"heat": (40, 80), "time": (5, 30, 5), "solvent": ["water", "ethanol"]}
RAISE = {"y": "maximize"}


def extraction(rows=14, seed=0, noise=0.2):
    """The best setting is 65, 20, ethanol."""
    generator = np.random.default_rng(seed)
    table = pd.DataFrame({"heat": generator.uniform(40, 80, rows), "time": generator.choice(range(5, 31, 5), rows)})
    table["solvent"] = np.resize(["water", "ethanol"], rows)
    return table.assign(y=truth(table) + generator.normal(0, noise, rows))


def truth(table):
    return 50 - ((table.heat - 65) / 8) ** 2 - ((table.time - 20) / 5) ** 2 + 4 * (table.solvent == "ethanol")


def test_the_likelihood_equals_scipys():
    generator = np.random.default_rng(0)
    x, y = generator.uniform(-1, 1, (9, 2)), generator.normal(size=9)
    kernels = posterior._Kernels.of(generator.normal(size=(3, 8)), posterior.Coding(np.arange(2), np.ones(2, bool)), 1)
    expected = []
    for k, power in enumerate(kernels.power[:, 0]):
        scatter = kernels.noise[k] * np.eye(9) + kernels.between_blocks[k] * np.kron(np.eye(3), np.ones((3, 3)))
        normal = multivariate_normal(kernels.mean(x)[k], kernels.between(x, x)[k] + scatter)
        slopes = (yeojohnson(y + 1e-6, power) - yeojohnson(y - 1e-6, power)) / 2e-6
        expected.append(normal.logpdf(yeojohnson(y, power)) + np.log(slopes).sum() + 4.5 * np.log(2 * np.pi))
    np.testing.assert_allclose(posterior._log_likelihoods(kernels, x, y, np.arange(9) // 3), expected, rtol=1e-6)


def test_the_posterior_knows_where_the_data_are_and_keeps_to_what_is_fixed():
    x = np.linspace(-1, 0, 9)[:, None]
    coding = posterior.Coding(np.arange(1), np.ones(1, bool))
    found = posterior.Posterior(x, np.sin(4 * x[:, 0]), coding, aim=0, draws=24, generator=np.random.default_rng(0))
    among, beyond = found.values(np.array([[-0.5], [0.9]]))
    assert among.mean() == pytest.approx(np.sin(-2), abs=0.05)
    assert beyond.std() > 10 * among.std()
    np.testing.assert_allclose(found.fix(np.array([0.9])), found.values(np.array([[0.9]]))[0], atol=0.05)


def test_a_batch_holds_the_best_setting_and_says_what_to_expect():
    batch = farina.next_runs(extraction(), FACTORS, RAISE)
    assert list(batch.columns) == [*FACTORS, "y_predicted", "y_lower", "y_upper", "reason"]
    assert truth(batch).max() > 53.7
    assert truth(batch).between(batch.y_lower, batch.y_upper).mean() >= 0.75
    assert "promising" in set(batch.reason)
    assert (batch.heat == batch.heat.round(1)).all()
    pd.testing.assert_frame_equal(batch, farina.next_runs(extraction(), FACTORS, RAISE))


def test_intervals_cover_most_results():
    inside = []
    for seed in range(8):
        for process in processes.ONE_GOAL[5:9]:
            generator = np.random.default_rng(seed)
            batch = campaigns.farina(process, process.measured(process.spread_out(16, seed), generator), seed)
            inside += list(
                process.measured(batch[list(process.factors)], generator).y0.between(batch.y0_lower, batch.y0_upper)
            )
    assert 0.75 < np.mean(inside) < 0.98


@pytest.mark.parametrize(("process", "most"), [(processes.ONE_GOAL[7], 0.03), (processes.TWO_GOALS[0], 0.15)])
def test_a_campaign_comes_near_the_known_best(process, most):
    assert campaigns.shortfall(process, campaigns.campaign(campaigns.farina, process, seed=0)[0]) < most


def test_it_goes_beyond_the_measured_range_to_the_declared_one():
    table = pd.DataFrame({"heat": np.linspace(40, 50, 6)}).assign(y=lambda t: t.heat + [0, 0.1] * 3)
    assert farina.next_runs(table, {"heat": (40, 80)}, RAISE, runs=1).heat[0] > 60


@pytest.mark.parametrize("goal", ["minimize", {"target": 47}])
def test_other_aims(goal):
    reached = truth(farina.next_runs(extraction(20), FACTORS, {"y": goal}))
    assert reached.min() < 33 if goal == "minimize" else (reached - 47).abs().min() < 0.4


def test_a_level_that_was_never_run_is_unexplored():
    batch = farina.next_runs(extraction(), FACTORS | {"solvent": ["water", "ethanol", "acetone"]}, RAISE)
    assert set(batch.reason[batch.solvent == "acetone"]) == {"unexplored"}


def test_a_limit_on_another_output_is_kept():
    table = extraction(20).assign(cost=lambda t: t.heat + t.time)
    batch = farina.next_runs(table, FACTORS, RAISE | {"cost": {"max": 70}})
    assert (batch.heat + batch.time).median() == pytest.approx(69, abs=2.5)


@settings(max_examples=8)
@given(st.integers(0, 1000))
def test_every_run_keeps_its_steps_its_total_and_its_constraints(seed):
    generator = np.random.default_rng(seed)
    table = pd.DataFrame(100 * generator.dirichlet(np.ones(3), 10), columns=list("abc"))
    table = table.assign(speed=generator.choice([100, 200], 10), y=table.a * table.b + generator.normal(size=10))
    factors = {"a": (0, 100, 5), "b": (10, 60, 5), "c": (0, 100, 5), "speed": [100, 200]}
    limits = {
        "mixture": {"components": list("abc"), "total": 100},
        "constraints": [{"sum": {"a": 1, "b": 1}, "max": 80}],
    }
    batch = farina.next_runs(table, factors, RAISE, runs=5, random_state=seed, **limits)
    assert len(batch.drop_duplicates(list(factors))) == 5
    assert (batch[list("abc")].sum(axis=1) == 100).all()
    assert (batch[list("abc")] % 5 == 0).all(axis=None)
    assert (batch.a + batch.b <= 80).all()
    assert batch.b.between(10, 60).all()
    assert set(batch.speed) <= {100, 200}


@pytest.mark.parametrize(("result", "least_distance"), [(None, 0.5), ("Failed", 3)])
def test_pending_and_failed_runs_are_not_proposed_again(result, least_distance):
    table = extraction(8)
    first = farina.next_runs(table, FACTORS, RAISE, runs=1)[list(FACTORS)]
    batch = farina.next_runs(pd.concat([table, first.assign(y=result)], ignore_index=True), FACTORS, RAISE)
    alike = batch[(batch.time == first.time[0]) & (batch.solvent == first.solvent[0])]
    assert ((alike.heat - first.heat[0]).abs() > least_distance).all()


def test_it_says_when_more_runs_would_gain_less_than_the_noise():
    assert farina.next_runs(extraction(7), FACTORS, RAISE).attrs["is_worth_running"]
    near_the_top = pd.DataFrame({"heat": np.linspace(60, 70, 8), "time": 20, "solvent": "ethanol"})
    table = pd.concat([extraction(40, noise=0.6), near_the_top.assign(y=truth(near_the_top))], ignore_index=True)
    batch = farina.next_runs(table, FACTORS, RAISE)
    assert not batch.attrs["is_worth_running"]
    assert "a repeat, to measure the noise" in set(batch.reason)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"table": extraction(2)}, "takes between 3 and 400"),
        ({"table": extraction().assign(y=1)}, "two different results"),
        ({"factors": {"heat": (80, 40)}}, "min is above max"),
        ({"factors": {"heat": 40}}, "needs a range"),
        ({"factors": {"heat": (40, 80), "depth": (1, 2)}}, "depth"),
        ({"goals": {}}, "at least one goal"),
        ({"goals": {"y": "bigger"}}, "aim"),
        ({"runs": 0}, "from 1 to 96"),
        ({"constraints": [{"sum": {"heat": 1}, "max": 10}]}, "constraints"),
    ],
)
def test_what_is_impossible_is_said_plainly(change, message):
    with pytest.raises(farina.FarinaError, match=message):
        farina.next_runs(**({"table": extraction(), "factors": FACTORS, "goals": RAISE} | change))
