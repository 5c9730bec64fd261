"""Boosted trees and robust regression, against known truths."""

import numpy as np
import pytest
from sklearn.ensemble import GradientBoostingRegressor

import farina
from farina.models.regression import fit_linear, fit_robust_linear
from farina.models.steps import Trees, run
from farina.models.trees import fit_trees


def stepped(x):
    return 2.0 * (x[:, 0] > 0.2) + 1.5 * (x[:, 1] > 0) * (x[:, 2] > -0.3) + 0.5 * x[:, 3]


def stepped_rows(seed, rows=200):
    generator = np.random.default_rng(seed)
    x = generator.uniform(-1, 1, (rows, 4))
    return x, stepped(x) + generator.normal(0, 0.2, rows), generator.uniform(-1, 1, (2000, 4))


def rmse(found, truth):
    return np.sqrt(np.mean(np.square(found - truth)))


def test_a_tree_reads_its_leaves_and_passes_straight_between_them():
    tree = Trees(columns=[1, 0], low=[[0.0, 10.0]], high=[[1.0, 20.0]], values=[[1.0, 2.0, 4.0, 8.0]])
    x = np.array([[5, -1], [5, 3], [25, -1], [25, 3], [15, 3], [15, 0.5]])
    assert tree.apply(x)[:, 0].tolist() == [1, 2, 4, 8, 5, 3.75]


@pytest.mark.parametrize("seed", range(3))
def test_trees_follow_steps_as_well_as_another_librarys(seed):
    x, y, fresh = stepped_rows(seed)
    ours = run(fit_trees(x, (y - y.mean())[:, None]), fresh)[:, 0] + y.mean()
    theirs = GradientBoostingRegressor(random_state=0).fit(x, y).predict(fresh)
    assert rmse(ours, stepped(fresh)) < 1.15 * rmse(theirs, stepped(fresh))


@pytest.mark.parametrize("seed", range(3))
def test_trees_do_not_depend_on_the_last_bits_or_on_an_inputs_scale(seed):
    x, y, _ = stepped_rows(seed, rows=50)
    x = np.column_stack([x, -x[:, 0], np.ones(len(x))])
    y = (y - y.mean())[:, None]
    plain = fit_trees(x, y)[0]
    moved = fit_trees(np.exp(x), y * (1 + 1e-15))[0]
    assert plain.columns.tolist() == moved.columns.tolist()
    np.testing.assert_allclose(plain.apply(x), moved.apply(np.exp(x)), atol=1e-12)


def test_the_default_search_follows_steps_better_than_its_networks():
    x, y, fresh = stepped_rows(0)
    blend = farina.AutoRegressor(preset="quick").fit(x, y).predict(fresh)
    network = farina.NetworkRegressor().fit(x, y).predict(fresh)
    assert rmse(blend, stepped(fresh)) < 0.8 * rmse(network, stepped(fresh))


@pytest.mark.parametrize("seed", range(3))
def test_wild_rows_hardly_move_the_robust_line(seed):
    generator = np.random.default_rng(seed)
    x = generator.normal(size=(30, 3))
    slopes = np.array([0.8, -0.5, 0.0])
    y = x @ slopes + generator.normal(0, 0.1, 30)
    y[:2] += 4
    robust = fit_robust_linear(x, y[:, None])[0].weights[0]
    plain = fit_linear(x, y[:, None], ridge=False)[0].weights[0]
    assert rmse(robust, slopes) < min(0.05, rmse(plain, slopes) / 2)
