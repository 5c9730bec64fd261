"""The shortcuts for many levels, classes and inputs give what the plain computation gives."""

import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, strategies
from scipy.spatial.distance import cdist
from sklearn.ensemble import ExtraTreesClassifier
from support import execute, needs

from farina.analysis.sobol import RESPONSES_AT_A_TIME, sobol_indices
from farina.engine.starts import restarts_task
from farina.engine.tasks import Dataset, Recipe
from farina.engine.training import Usage, train
from farina.exports.code import javascript, python_module
from farina.exports.symbols import Symbol
from farina.exports.tracing import trace
from farina.models.domain import fit_domain
from farina.models.matrices import product, squared_distances
from farina.models.model import Model
from farina.models.steps import Dense
from farina.search.learners import Lesson
from farina.search.padding import train_side_by_side
from farina.search.yardsticks import ExtraTrees
from farina.tables.samples import Column, Encoding, Samples


def symbols(count):
    tape = []
    return np.array([[Symbol(tape) for _ in range(count)]], object), tape


def with_categories(generator, levels, rows):
    """Two numbers and some one-hot categories, each column scaled in its own way."""
    blocks = [np.eye(count)[generator.integers(count, size=rows)] for count in levels]
    x = np.hstack([generator.normal(size=(rows, 2)), *blocks])
    return (x - x.mean(axis=0)) / generator.uniform(0.1, 3, x.shape[1])


@given(strategies.lists(strategies.integers(2, 70), max_size=3), strategies.integers(0, 1000))
def test_distances_are_scipys_and_exactly_zero_at_a_center(levels, seed):
    generator = np.random.default_rng(seed)
    x = with_categories(generator, levels, 150)
    centers = x[:100]
    asked = np.vstack([x, np.zeros(x.shape[1]), generator.normal(size=x.shape[1])])  # also imputed, and no level at all
    found = squared_distances(asked, centers)
    np.testing.assert_allclose(found, cdist(asked, centers, "sqeuclidean"), rtol=1e-10)
    assert not found.diagonal().any()


def test_a_distance_takes_arithmetic_for_levels_plus_centers():
    centers = with_categories(np.random.default_rng(0), [100], 1000)
    x, tape = symbols(centers.shape[1])
    squared_distances(x, centers)
    assert len(tape) < centers.size / 10


def test_a_large_product_takes_far_fewer_symbols_than_weights():
    weights = np.random.default_rng(0).normal(size=(20, 1000))
    x, tape = symbols(1000)
    assert product(weights, x.T).shape == (20, 1)
    assert product(x, weights.T).shape == (1, 20)
    assert len(tape) < weights.size / 5


@pytest.fixture(scope="module")
def wide():
    """A model with large layers, some rows, and its results for them."""
    generator = np.random.default_rng(0)
    inputs = [Column(name=f"x{k}") for k in range(230)]
    encoding = Encoding(given=inputs, inputs=inputs)
    settings = generator.normal(size=(90, len(inputs)))
    weights = generator.normal(size=(30, len(inputs))) / 15
    weights[0] = 0
    weights[1, 1:] = 0
    steps = [
        Dense(weights=weights, bias=np.ones(30), function="tanh"),
        Dense(weights=generator.normal(size=(200, 30)), bias=np.zeros(200), function="tanh"),
        Dense(weights=generator.normal(size=(1, 200)), bias=np.zeros(1)),
    ]
    domain = fit_domain(encoding, settings)
    model = Model(encoding=encoding, outputs=[Column(name="y")], level=0.9, margins=[None], domain=domain, steps=steps)
    rows = np.vstack([settings[:2], 3 * settings[2]])
    predictions = model.predictions(rows)
    assert predictions.extrapolated.tolist() == [False, False, True]
    return model, rows, np.column_stack([predictions.decided, predictions.extrapolated])


def test_weighted_sums_in_python(wide):
    model, rows, expected = wide
    module = {}
    exec(python_module(trace(model), simulated=False), module)
    found = [module["predict"]({f"x{k}": value for k, value in enumerate(row)}) for row in rows]
    np.testing.assert_allclose([list(row.values()) for row in found], expected, rtol=1e-10)


def test_weighted_sums_in_the_workbooks_stored_values(wide):
    model, rows, expected = wide
    program = trace(model)
    values = program.evaluate(rows)
    np.testing.assert_allclose(np.column_stack([values[r.symbol] for r in program.results]), expected, rtol=1e-10)


@needs("node")
def test_weighted_sums_in_javascript(wide, tmp_path):
    model, rows, expected = wide
    script = javascript(trace(model)) + f"console.log(JSON.stringify(compute({rows.tolist()})));"
    (tmp_path / "model.js").write_text(script)
    np.testing.assert_allclose(json.loads(execute("node", "model.js", cwd=tmp_path).stdout), expected, rtol=1e-10)


def test_folds_of_unequal_width_share_a_pack_and_train_as_they_would_alone(monkeypatch):
    generator = np.random.default_rng(0)
    recipe = replace(Recipe.usual((4, 3), "adam"), max_epochs=20)
    tasks = [
        restarts_task(recipe, Dataset(generator.normal(size=(60, inputs)), generator.normal(size=(60, 1))), 2, 0)
        for inputs in (7, 10, 8)
    ]
    apart, together = Usage(), Usage()
    alone = train(tasks, usage=apart)
    monkeypatch.setattr("farina.engine.training.train", lambda tasks: train(tasks, usage=together))
    for found, expected in zip(train_side_by_side(tasks), alone, strict=True):
        np.testing.assert_array_equal(found.weights, expected.weights)
        np.testing.assert_array_equal(found.score, expected.score)
    assert together.computed == apart.computed / len(tasks)


@pytest.mark.filterwarnings("ignore:The number of unique classes")  # pytest resets the module's own filter
@pytest.mark.parametrize("rows", [50, 400])
def test_trees_for_many_classes_agree_with_scikit_learns_forest(rows):
    generator = np.random.default_rng(0)
    classes = 40
    codes = 1 + np.arange(rows + 200) % (classes - 1)  # the first class never occurs
    x = generator.normal(size=(classes, 3))[codes] + generator.normal(0, 0.1, (len(codes), 3))
    inputs = [Column(name=name) for name in "abc"]
    output = Column(name="y", levels=list(map(str, range(classes))))
    samples = Samples(Encoding(given=inputs, inputs=inputs), [output], x, codes[:, None] * 1.0, np.arange(len(x)))
    (forest,) = ExtraTrees(name="trees").fit([Lesson(samples, 0, np.arange(rows), 0)])
    found = forest.predict(x[rows:])
    one_hot = np.eye(classes)[codes[:rows]]
    chances = ExtraTreesClassifier(random_state=0).fit(x[:rows], one_hot[:, 1:]).predict_proba(x[rows:])
    np.testing.assert_allclose(found.sum(axis=1), 1)
    assert not found[:, 0].any()
    np.testing.assert_allclose(found[:, 1:], np.column_stack([chance[:, 1] for chance in chances]), atol=0.3)


def test_sobol_indices_of_more_responses_than_are_taken_at_a_time():
    slopes = np.linspace(0.1, 3, 2 * RESPONSES_AT_A_TIME + 1)
    outputs = [slice(k, k + 1) for k in range(len(slopes))]
    found = sobol_indices(lambda x: x[:, :1] * slopes + x[:, 1:], 2, outputs, points=1024, seed=0)
    np.testing.assert_allclose(found.total.value[:, 0], slopes**2 / (slopes**2 + 1), atol=0.02)
