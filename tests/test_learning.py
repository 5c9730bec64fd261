"""A sweep's error by epoch, its sets of rows, and a network for each output."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import analysis_of, frames, simulated
from test_engine import data_of, outputs_of, recipe_of

from farina.engine.starts import restarts_task
from farina.engine.tasks import Task
from farina.engine.training import losses_of, train, weights_after
from farina.search.learning import RowSet, trace_learning
from farina.search.selection import normalize

ALGORITHMS = ["lm", "bayes", "momentum", "adam"]
SWEEP = {"topologies": [1, 4], "restarts": 3}
HOLD_OUT = {"train": 0.6, "validation": 0.2, "test": 0.2}


def two_outputs(rows=50):
    return simulated(rows).assign(z=lambda frame: 3 * frame.c + np.cos(40 * frame.a) / 20)


def learning_of(analysis):
    normalization = normalize(analysis.search, analysis.samples, analysis.splits.outer)
    return trace_learning(analysis.experiment, analysis.splits, normalization, analysis.selections, analysis.study)


@settings(max_examples=12)
@given(st.sampled_from(ALGORITHMS), st.sampled_from([(1,), (5,), (3, 2)]), st.integers(0, 99))
def test_going_through_a_training_again_gives_its_weights_and_losses(algorithm, hidden, seed):
    data = data_of(30, 3, 2, validation=7, seed=seed)
    task = restarts_task(recipe_of(hidden, algorithm, max_epochs=40), data, 3, seed)
    (trained,) = train([task])
    epochs = np.arange(trained.epochs[2] + 1)
    weights = weights_after(Task(task.recipe, data, task.starts[[2]]), epochs)
    assert weights[0].tobytes() == task.starts[2].tobytes()
    assert weights[trained.best_epoch[2]].tobytes() == trained.weights[2].tobytes()
    by_numpy = [np.mean((outputs_of(task, own) - data.targets)[:23] ** 2) for own in weights]
    np.testing.assert_allclose(losses_of(task.recipe, data, weights), by_numpy, rtol=1e-3)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_the_curves_pass_through_the_errors_of_the_final_model(algorithm):
    analysis = analysis_of(simulated(50), sweep=SWEEP, split=HOLD_OUT, training={"algorithm": algorithm})
    learning = learning_of(analysis)
    (curve,) = learning.curves
    (parity,) = learning.parities
    expected = {"training": 40, "test": 10} if algorithm == "bayes" else {"training": 30, "validation": 10, "test": 10}
    assert {name: len(own.rows) for name, own in parity.sets.items()} == expected | {"all": 50}
    assert list(curve.losses) == list(expected)
    half_range = np.ptp(parity.sets[RowSet.TRAINING].measured) / 2
    for name in curve.losses:
        assert curve.best_loss(name) == pytest.approx(parity.sets[name].metrics.mse / half_range**2, rel=2e-3)
    if algorithm != "bayes":
        assert curve.best_loss(RowSet.VALIDATION) == curve.losses[RowSet.VALIDATION].min()
    assert parity.sets[RowSet.TEST].metrics.rmse == pytest.approx(analysis.evaluation.outputs[0].selected.rmse)
    tables = frames(learning)
    assert tables["error_by_epoch"].query("best").epoch.tolist() == [curve.best_epoch]
    assert len(tables["error_by_epoch"]) <= 1002
    test = tables["parity_by_set"].query("set == 'test'")
    line = tables["fit_by_set"].set_index("set").loc["test", ["slope", "intercept"]]
    np.testing.assert_allclose(line.astype(float), np.polyfit(test.measured, test.predicted, 1))


def test_test_rows_move_nothing_but_their_own_curve():
    options = {"outputs": ("y", "z"), "sweep": SWEEP | {"per_output": True}, "split": HOLD_OUT}
    plain = analysis_of(two_outputs(), **options)
    frame = two_outputs()
    frame.loc[plain.splits.final.test, ["y", "z"]] += 0.2
    shifted = analysis_of(frame, **options)
    assert shifted.selections.model_dump_json() == plain.selections.model_dump_json()
    for one, other in zip(learning_of(plain).curves, learning_of(shifted).curves, strict=True):
        same = [name for name in one.losses if np.array_equal(one.losses[name], other.losses[name])]
        assert same == ["training", "validation"]


def test_under_cross_validation_the_folds_stand_in_for_a_test_set():
    analysis = analysis_of(simulated(40), sweep=SWEEP, split={"folds": 3, "repeats": 2})
    (parity,) = learning_of(analysis).parities
    assert list(parity.sets) == ["training", "validation", "cross-validated", "all"]
    held_out = parity.sets[RowSet.CROSS_VALIDATED].metrics
    assert (held_out.n, held_out.rmse) == (40, pytest.approx(analysis.evaluation.outputs[0].selected.rmse))


def test_each_output_gets_the_network_that_a_study_of_it_alone_would():
    breeding = {"population": 4, "generations": 2}
    options = {"inputs": list("abc"), "split": HOLD_OUT, "genetic": breeding, "initial_weights": breeding}
    both = analysis_of(two_outputs(), ("y", "z"), sweep=SWEEP | {"per_output": True}, **options)
    for k, name in enumerate("yz"):
        alone = analysis_of(two_outputs(), (name,), sweep=SWEEP, **options).final
        own = both.final.model.chains()[name]
        assert [step.model_dump_json() for step in own] == [step.model_dump_json() for step in alone.model.steps]
        assert both.final.model.margins[k] == alone.model.margins[0]
    assert frames(both.selections)["sweep"].output.tolist() == ["y", "y", "z", "z"]


def test_an_output_with_gaps_and_one_of_classes_get_their_own_networks():
    frame = two_outputs().assign(z=lambda frame: frame.z.where(frame.index % 4 == 0))
    analysis = analysis_of(frame, ("y", "z", "kind"), sweep=SWEEP | {"per_output": True}, split={"folds": 3})
    learning = learning_of(analysis)
    assert [(curve.output, list(curve.losses)) for curve in learning.curves] == [
        (name, ["training", "validation"]) for name in ("y", "z", "kind")
    ]
    assert [len(parity.sets[RowSet.ALL].rows) for parity in learning.parities] == [50, 13]
    for curve in learning.curves:
        winner = analysis.selections.final.history.each[curve.output].selected
        assert curve.best_loss(RowSet.VALIDATION) == pytest.approx(winner.validation_loss, rel=1e-4)
