import runpy

import numpy as np
import pandas as pd
import pytest
from support import ROOT, analysis_of, frames, simulated

from farina.analysis.connection_weights import connection_weights
from farina.analysis.sensitivity import rank_inputs
from farina.analysis.sobol import sobol_indices
from farina.models.published import PublishedNetwork
from farina.tables.scaling import fit_scale


def analyzed(frame, **settings):
    analysis = analysis_of(frame, preset="quick", **settings)
    ranked = rank_inputs(analysis.experiment, analysis.splits, analysis.selections)
    return frames(ranked)["sensitivity"].set_index(["output", "method", "input"]).sort_index(), ranked


def test_sobol_indices_of_the_ishigami_function():
    def ishigami(points):
        x = (2 * points - 1) * np.pi
        return (np.sin(x[:, 0]) * (1 + 0.1 * x[:, 2] ** 4) + 7 * np.sin(x[:, 1]) ** 2)[:, None]

    found = sobol_indices(ishigami, 3, [slice(0, 1)], points=4096, seed=0)
    errors = np.abs(np.vstack([found.first.value, found.total.value]) - [[0.3139, 0.4424, 0], [0.5576, 0.4424, 0.2437]])
    assert errors.max() < 0.01
    assert (errors <= np.vstack([found.first.margin, found.total.margin]) + 1e-4).all()


def test_about_the_mean_gives_a_linear_models_coefficients():
    frame = simulated(60)
    frame = frame.assign(b=100 * frame.b, y=3 * frame.a - 2 * frame.b + 4 * (frame.kind == "rye"))
    table, ranked = analyzed(frame)
    about = table.loc["y", "about_mean"]
    np.testing.assert_allclose(about.slope[["a", "b", "c"]], [3, -0.02, 0], atol=1e-5)
    np.testing.assert_allclose(about.value[["a", "kind"]], [3 * frame.a.std(), 2], rtol=1e-5)
    assert about.sd_over_refits.max() < 1e-4
    assert table.loc["y", "permutation"].value.idxmin() == "c"
    assert ranked.correlated == []


def test_correlated_inputs_are_named_and_classes_are_ranked():
    frame = simulated(80)
    table, ranked = analyzed(
        frame.assign(d=frame.b + 0.1 * frame.c, y=np.where(frame.a > 0, "up", "down")).drop(columns="c")
    )
    assert [(pair.input, pair.closest) for pair in ranked.correlated] == [("b", "d"), ("d", "b")]
    assert {table.loc["y", method].value.idxmax() for method in ("about_mean", "sobol_total", "permutation")} == {"a"}


def test_garson_and_olden_by_hand():
    layers = [
        {"activation": "tanh", "weights": [[1, -3], [2, 2]], "biases": [9, 9]},
        {"activation": "linear", "weights": [[3, -1]], "biases": [9]},
    ]
    model = PublishedNetwork(inputs=["a", "b"], outputs=["y"], layers=layers).model()
    found = connection_weights(model.model_copy(update={"steps": [fit_scale(np.eye(2), "unit"), *model.steps]}))
    assert found.olden.tolist() == [[1, -11]]
    assert found.garson[0] == pytest.approx([(3 / 4 + 1 / 2) / 4, (9 / 4 + 1 / 2) / 4])


def test_the_true_leading_input_of_each_simulated_farinograph_output_is_found():
    simulation = runpy.run_path(str(ROOT / "workflow/scripts/simulate_tables.py"))
    frame = pd.DataFrame(simulation["farinograph"](np.random.default_rng(simulation["SEED"]).spawn(1)[0]))
    outputs, inputs = list(simulation["DOUGH"]), list(simulation["FLOUR"])
    table, _ = analyzed(
        frame, outputs=outputs, split={"test": 0.2}, sweep={"topologies": [4, 8]}, training={"algorithm": "momentum"}
    )
    truth = [inputs[k] for k in np.abs(simulation["DOUGH_SLOPES"]).argmax(axis=1)]
    for method in ("about_mean", "sobol_total"):
        assert [table.loc[output, method].value.idxmax() for output in outputs] == truth
