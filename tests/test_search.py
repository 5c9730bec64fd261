"""Honesty and accuracy of the searches."""

from dataclasses import dataclass, replace
from functools import partial

import lab_tables as lab
import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.cross_decomposition import PLSRegression
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LinearRegression
from sklearn.preprocessing import PolynomialFeatures
from support import analysis_of, frames, simulated

from farina.engine import training
from farina.engine.tasks import Recipe
from farina.experiment.units import UnitKind
from farina.metrics import regression_metrics
from farina.models.intervals import fit_margin
from farina.models.regression import fit_discriminant
from farina.models.steps import Dense, run
from farina.search import baselines as baselines_module
from farina.search.baselines import predict_baselines
from farina.search.evolution import evolve
from farina.search.genetic import evolve_topology
from farina.search.initial_weights import evolve_starts
from farina.search.learners import DirectLearner
from farina.search.significance import difference_p_value
from farina.search.strategy import Shard
from farina.search.sweep import rules_of_thumb
from farina.study import Evolution, Genetic, InitialWeights, Training

OWN_SEARCHES = {
    "training": {"algorithm": "momentum", "epochs": 200},
    "sweep": {"topologies": [2, [3, 2]], "restarts": 2, "steps": [0.3, 0.6], "momenta": [0.5]},
    "genetic": {"population": 8, "generations": 3},
    "initial_weights": {"population": 8, "generations": 3},
}


@pytest.mark.parametrize("replicates", [1, 4])
def test_noise_is_reported_as_unpredictable(replicates):
    """Replicates share their noise, so a model that saw a twin would seem to predict it."""
    generator = np.random.default_rng(replicates)
    frame = pd.DataFrame(generator.normal(size=(40, 7)), columns=[*"abcde", "y", "z"]).loc[
        np.repeat(range(40), replicates)
    ]
    frame[["y", "z"]] += generator.normal(0, 0.05, (len(frame), 2))
    metrics = analysis_of(frame, outputs=("y", "z"), preset="quick").evaluation.metrics
    assert all(metrics[name][model]["r2"] < 0.08 for name in "yz" for model in ("selected", "network"))


@pytest.mark.parametrize(
    ("settings", "classes"),
    [
        ({}, False),
        ({"preset": "thorough"}, False),
        (OWN_SEARCHES, False),
        ({"preset": "quick"}, True),
        (OWN_SEARCHES, True),
    ],
)
def test_a_folds_test_rows_do_not_change_its_model(settings, classes):
    frame = simulated(40).assign(fold=np.arange(40) % 4)
    frame["y"] = np.where(frame.y > 0.6, "high", "low") if classes else frame.y + 3
    frame.loc[5, "a"] = np.nan
    frame.loc[6, "b"] = -999
    if not classes:
        frame.loc[9, "y"] *= 100
    changed, test = frame.copy(), frame.fold == 0
    changed.loc[test, "y"] = "other" if classes else -50 * frame.y[test]
    changed.loc[4, "b"] = 1000
    predictions = []
    for table in (frame, changed):
        analysis = analysis_of(table, inputs=["a", "b", "kind"], split={"folds": "fold"}, **settings)
        split = analysis.splits.outer[0]
        model = analysis.selection_of(split).model
        rows = analysis.samples.given[split.test[2:]]
        baselines = [baseline.responses for baseline in predict_baselines(analysis.samples, [split]).models]
        assert {cell.position for cell in split.screening.set_aside} == ({6} if classes else {6, 9})
        ends = model.interval(model.respond(rows), model.standing(rows))
        predictions.append(np.hstack([v[:, :2] for v in (*ends, *(b[2:] for b in baselines))]))
    np.testing.assert_array_equal(*predictions)


def test_test_rows_that_hide_the_curves_do_not_change_the_model():
    frame = lab.opaque_curves(np.random.default_rng(0)).table.assign(fold=np.repeat(np.arange(12) % 4, 9))
    held_out = frame.fold == 0
    changed = frame.assign(V4=frame.V4.mask(held_out, np.arange(len(frame)) % 2))
    kinds, predictions = [], []
    for table in (frame, changed):
        analysis = analysis_of(table, ["V4"], inputs=["V1", "V2", "V3"], split={"folds": "fold"}, preset="quick")
        kinds.append(analysis.experiment.units.kind)
        predictions.append(analysis.selection_of(analysis.splits.outer[0]).model.predict(frame))
    assert kinds == ["series", "settings"]
    assert predictions[0].equals(predictions[1])


def test_a_fold_that_finds_no_curves_leaves_the_equation_out_of_the_baselines():
    frame = lab.opaque_curves(np.random.default_rng(0)).table
    analysis = analysis_of(frame, ["V4"], inputs=["V1", "V2", "V3"], preset="quick")
    first, second, *_ = analysis.splits.outer
    by_setting = analysis.experiment.units.model_copy(update={"kind": UnitKind.SETTINGS, "column": None})
    blind = second.model_copy(update={"screening": second.screening.model_copy(update={"units": by_setting})})
    for splits, has_equation in (([first, second], True), ([first, blind], False)):
        names = [baseline.name for baseline in predict_baselines(analysis.samples, splits).models]
        assert ("equation" in names) == has_equation


def test_the_default_search_beats_regression_and_its_intervals_cover():
    model, new = analysis_of(simulated(90, noise=0.1)).final.model, simulated(2000, seed=1, noise=0.1)
    predicted = model.predict(new)
    assert (
        np.sqrt(np.mean((predicted.y_predicted - new.y) ** 2)) < 0.15
    )  # the noise alone is 0.1; a quadratic leaves 0.2
    assert 0.84 < new.y.between(predicted.y_lower, predicted.y_upper).mean() < 0.97


def test_a_tie_goes_to_the_simpler_model():
    frame = simulated(50)
    history = analysis_of(frame.assign(y=2 * frame.a - frame.b)).final.history
    assert [member.name for member in history.members] == ["linear"]


def test_declared_bounds_hold_and_missing_outputs_are_masked():
    frame = simulated(60)
    frame = frame.assign(y=np.clip(80 + 40 * frame.a, 0, 100), z=frame.y.where(frame.index % 2 == 0))
    frame.loc[:9:2, "y"] = np.nan
    analysis = analysis_of(frame, outputs=("y", "z"), columns={"y": {"min": 0, "max": 100}}, preset="quick")
    evaluation = analysis.evaluation
    assert [evaluation.metrics[name]["selected"]["n"] for name in "yz"] == [55, 30]
    far = analysis.selections.final.model.predict(frame.assign(a=np.linspace(-3, 3, 60)))[
        ["y_lower", "y_predicted", "y_upper"]
    ]
    assert far.min().min() >= 0
    assert far.max().max() == 100


@pytest.mark.parametrize("settings", [{"preset": "quick"}, {"sweep": {"topologies": [3], "restarts": 2}}])
def test_a_variety_lies_within_its_species_even_with_a_rare_class(settings):
    frame = simulated(80)
    variety = np.where(frame.index == 0, 4, np.digitize(frame.a + frame.c, [-0.6, 0, 0.6]))
    frame = frame.assign(variety=[f"v{k}" for k in variety], species=[f"s{k // 2}" for k in variety])
    analysis = analysis_of(frame, outputs=("variety", "species"), inputs=["a", "c"], split={"folds": 3}, **settings)
    evaluation = analysis.evaluation
    predicted = analysis.selections.final.model.predict(simulated(500, seed=3))
    assert (predicted.variety_predicted.str[1].astype(int) // 2 == predicted.species_predicted.str[1].astype(int)).all()
    np.testing.assert_allclose(predicted.variety_p_v0 + predicted.variety_p_v1, predicted.species_p_s0, atol=1e-9)
    assert evaluation.metrics["species"]["selected"]["error_rate"] < 0.15
    assert frames(evaluation)["confusion"].rows.sum() == 160


def test_baselines_agree_with_scikit_learn():
    frame = simulated(60).drop(columns="kind")
    analysis = analysis_of(frame.assign(y=frame.y + 5 * frame.a + 3 * frame.b - 2 * frame.c), split={"test": 15})
    (fit,) = analysis.splits.outer
    x, y = analysis.samples.x, analysis.samples.y
    ours = {model.name: model.responses for model in predict_baselines(analysis.samples, [fit]).models}
    for name, degree in (("linear", 1), ("quadratic", 2)):
        terms = PolynomialFeatures(degree).fit_transform(x)
        np.testing.assert_allclose(
            ours[name], LinearRegression().fit(terms[fit.train], y[fit.train]).predict(terms[fit.test])
        )
    by_count = [PLSRegression(count).fit(x[fit.train], y[fit.train]).predict(x[fit.test]) for count in (1, 2, 3)]
    assert any(np.allclose(ours["pls"], theirs) for theirs in by_count)


def test_discriminant_analysis_agrees_with_scikit_learn():
    frame = simulated(300)
    x, labels = frame[["a", "b", "c"]].to_numpy(), np.digitize(frame.y, [0, 1])
    expected = LinearDiscriminantAnalysis().fit(x, labels).predict_proba(x)
    np.testing.assert_allclose(run(fit_discriminant(x, np.eye(3)[labels]), x), expected, atol=5e-3)


def test_too_few_rows_for_the_level_still_give_an_interval():
    errors = np.array([0.1, -0.2, 0.3, -0.1, 0.2])
    margin = fit_margin(10 + errors, np.full(5, 10.0), np.arange(5), 0.95)
    assert margin.base == pytest.approx(stats.t.ppf(0.975, 5) * np.sqrt(np.mean(errors**2)))


def test_the_corrected_t_test_is_wider_than_the_plain_one():
    differences = np.array([0.3, 0.1, 0.4, 0.2, -0.1])
    plain = stats.ttest_1samp(differences, 0)
    assert difference_p_value(differences, np.zeros(5), np.arange(5), 0.25) == pytest.approx(plain.pvalue)
    assert difference_p_value(differences, np.arange(5), np.arange(5), 0.25) == pytest.approx(
        2 * stats.t.sf(plain.statistic / 1.5, 4)
    )


def test_metrics_survive_a_measured_zero():
    metrics = regression_metrics(np.array([0, 2, 4.0]), np.array([1, 1, 4.0]))
    assert (metrics.mre_percent, metrics.r2, metrics.accuracy_factor) == (25, 0.75, None)


def test_rules_of_thumb_give_the_walnut_papers_range():
    assert rules_of_thumb(4, 5) == range(2, 14)


@pytest.mark.parametrize("settings", [{"preset": "quick"}, OWN_SEARCHES])
def test_shards_and_threads_do_not_change_the_trials(settings):
    analysis = analysis_of(simulated(30), split={"folds": 2}, **settings)
    attempt = partial(analysis.search.try_candidates, analysis.training_sets)
    whole = attempt()
    sharded = [trial for index in range(3) for trial in attempt(shard=Shard(index, 3), threads=4)]
    assert sorted(trial.model_dump_json() for trial in whole) == sorted(trial.model_dump_json() for trial in sharded)


@pytest.mark.parametrize(
    "settings",
    [{}, {"selection": "tournament", "crossover": "two_point"}, {"crossover": "uniform", "mutation": "gaussian"}],
)
def test_evolution_finds_a_known_minimum_and_ranks_divergence_last(settings):
    def score(population):
        genes = np.array(population)
        return np.where(genes[:, 0] > 15, np.nan, np.abs(genes - [3, 17, 9, 0]).sum(axis=1))

    found = evolve(Evolution(population=60, generations=60, mutation_rate=0.1, **settings), [20] * 4, score, seed=0)
    assert found.best == [3, 17, 9, 0]
    assert found.generations[0].diverged > 0


def test_a_genetic_search_trains_no_genome_twice_and_resumes(tmp_path, monkeypatch):
    analysis = analysis_of(simulated(40), split={"test": 8}, **OWN_SEARCHES)
    batches, real = [], training.train
    arguments = (
        analysis.search.tuning_data(analysis.training_sets[0]),
        Genetic(population=12, generations=6, activations=["tanh", "logsig"]),
        Training(algorithm="momentum", epochs=50),
    )
    monkeypatch.setattr(
        training,
        "train",
        lambda tasks, threads, watcher: batches.append([t.recipe for t in tasks]) or real(tasks, threads),
    )
    journal = tmp_path / "journal"
    whole = evolve_topology(*arguments, journal=journal)
    recipes, last = [recipe for batch in batches for recipe in batch], batches[-1]
    assert len(recipes) == len(set(recipes)) == whole.networks
    journal.write_text(journal.read_text()[:-10])  # a kill in the last generation's write
    batches.clear()
    assert evolve_topology(*arguments, threads=3, journal=journal) == whole
    assert batches == [last]


def test_evolved_starts_are_fitter_than_random_ones():
    analysis = analysis_of(simulated(40), split={"test": 8}, **OWN_SEARCHES)
    data = analysis.search.tuning_data(analysis.training_sets[0])
    task, history = evolve_starts(data, Recipe.usual((3,), "lm"), InitialWeights(population=40, generations=40), 4)
    assert history[-1].best < 0.4 * history[0].best
    assert len(task.starts) == 4
    assert np.abs(task.starts).max() <= 3


@pytest.mark.parametrize(
    "settings",
    [
        {"preset": "quick"},
        {"sweep": {"topologies": [2]}},
        {"sweep": {"topologies": [2]}, "training": {"algorithm": "bayes", "scaling": "unit"}},
    ],
)
def test_the_stored_normalization_is_the_one_that_the_model_applies(settings):
    analysis = analysis_of(simulated(30), split={"test": 6}, **settings)
    (stored,) = analysis.training_sets
    final = stored.normalization.final
    shifted = final.model_copy(update={"scale": final.scale.model_copy(update={"offset": final.scale.offset + 0.25})})
    update = {"final": shifted, "tuning": shifted if len(final.validation) else stored.normalization.tuning}
    training_set = replace(stored, normalization=stored.normalization.model_copy(update=update))
    choice = analysis.search.choose(training_set, analysis.search.try_candidates([training_set]), [], 1)
    applied = next(iter(choice.rivals["network"][0].branches)).steps[0] if "preset" in settings else choice.steps[0]
    np.testing.assert_array_equal(applied.offset, shifted.scale.offset)


def test_a_new_learner_needs_one_class_and_its_place_in_the_list(monkeypatch):
    @dataclass(frozen=True, kw_only=True)
    class Median(DirectLearner):
        def solve(self, data):
            return [Dense(weights=np.zeros((1, data.x.shape[1])), bias=np.median(data.y, axis=0))]

    usual = baselines_module.baseline_learners
    monkeypatch.setattr(baselines_module, "baseline_learners", lambda *given: [*usual(*given), Median(name="median")])
    analysis = analysis_of(simulated(30), split={"test": 6}, preset="quick")
    (found,) = analysis.evaluation.outputs
    np.testing.assert_allclose(
        found.models["median"].predicted, np.median(analysis.samples.y[analysis.splits.final.train])
    )
