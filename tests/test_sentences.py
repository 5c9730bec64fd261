"""What the summary and the methods paragraph say."""

import re
from itertools import pairwise, product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score, f1_score
from support import analysis_of, composite_design, simulated

from farina.analysis.ranking import Ranking
from farina.analysis.run_by_run import compare_runs
from farina.analysis.sensitivity import Sensitivity, rank_inputs
from farina.analysis.spectrum import find_channels
from farina.analysis.statistics import describe_table
from farina.metrics import class_metrics
from farina.provenance import Provenance
from farina.report import findings
from farina.report.cautions import cautions
from farina.report.document import Figure, Points, Text
from farina.report.estimates import r2_text, rmse_text
from farina.report.methods import methods_paragraph
from farina.report.numbers import with_unit
from farina.report.results import PartResults
from farina.report.sections.data import data
from farina.report.sections.run_by_run import run_by_run
from farina.report.sections.sensitivity import sensitivity
from farina.report.sections.summary import summary
from farina.report.verdicts import Verdict, against_regression
from farina.search.selection import normalize
from farina.search.uncertainty import Range, uncertainty
from farina.tables.samples import Column

SWEEP = {"sweep": {"topologies": [3], "restarts": 2}}


def results_of(frame, **settings):
    analysis = analysis_of(frame, **({"preset": "quick"} | settings))
    found = [
        analysis.experiment,
        analysis.splits,
        analysis.selections,
        analysis.evaluation,
        normalize(analysis.search, analysis.samples, analysis.splits.outer),
        rank_inputs(analysis.experiment, analysis.splits, analysis.selections),
        describe_table(analysis.problem, trends=analysis.study.trends),
    ]
    provenance = Provenance(files={}, settings="", code="", packages={"farina": "1.0"}, seed=0)
    return PartResults("dough", analysis.study, provenance, found)


@pytest.fixture(scope="module")
def usual():
    return results_of(simulated(60))


def test_the_headline_has_its_question_and_its_intervals(usual):
    (line,) = findings.accuracies(usual)
    figures = usual.evaluated[0].figures()["selected"]
    assert line.startswith("y is predicted very well: held-out R² 0.9")
    assert ", for a new sample (90% intervals: R² 0.9" in line
    assert figures["r2_lower"] < figures["r2"] < figures["r2_upper"]
    assert f"RMSE {figures['rmse_lower']:.2g} to {figures['rmse_upper']:.2g})." in line


def test_three_test_rows_earn_no_grade():
    (line,) = findings.accuracies(results_of(simulated(40), split={"test": 3}))
    assert line.startswith("y is tested on only 3 rows, too few to say how well")


def test_noise_is_called_so_and_its_ranking_withheld():
    results = results_of(simulated(40).assign(y=np.random.default_rng(5).normal(size=40)))
    assert "no better than by its mean" in findings.accuracies(results)[0]
    assert findings.leading_inputs(results) == []
    assert any("its ranking of inputs means little" in line for line in cautions(results))


def test_classes_that_no_test_row_has_are_counted():
    frame = pd.DataFrame({"y": np.repeat(list("abcdef"), 8), "x": np.repeat(range(6), 8) + np.linspace(0, 0.3, 48)})
    (line,) = findings.accuracies(results_of(frame, split={"test": 4}))
    assert "of 4 held-out rows" in line
    assert line.endswith("2 of its 6 classes were never tested.")


@pytest.mark.parametrize(
    ("against", "outcome", "rival", "words"),
    [
        ({"linear": (2, 0.01), "quadratic": (1.5, 0.04)}, Verdict.BETTER, "quadratic", "better than every regression"),
        (
            {"linear": (1.5, 0.012), "quadratic": (2, 0.076)},
            Verdict.TIE,
            "quadratic",
            "neither the single",
        ),
        ({"linear": (0.5, 0.2), "quadratic": (0.6, 0.01)}, Verdict.WORSE, "quadratic", "regression predicts better"),
        ({"linear": (2, 0.01), "quadratic": (2, 0.01), "mean": (1.1, 0.5)}, Verdict.TIE, "mean", "for the mean"),
    ],
)
def test_better_than_regression_means_better_than_each(usual, against, outcome, rival, words):
    """`against` gives each rival's error as a multiple of the network's, and its p."""
    against = {"mean": (9, 0.001), "pls": (3, 0.001)} | against
    found = usual.evaluated[0]
    models = dict(found.models)
    for name, (ratio, _) in against.items():
        metrics = models[name].metrics.model_copy(update={"rmse": ratio * found.error("network")})
        models[name] = models[name].model_copy(update={"metrics": metrics})
    differences = [d.model_copy(update={"p": against.get(d.against, (0, d.p))[1]}) for d in found.differences]
    staged = found.model_copy(update={"models": models, "differences": differences})
    contest = against_regression(staged, "network")
    assert (contest.verdict, contest.rival) == (outcome, rival)
    assert words in findings._contest(staged)


@pytest.mark.parametrize(
    ("value", "lower", "upper", "text"),
    [
        (0.7134, 0.45, 0.85, "0.71"),
        (0.99231, 0.988, 0.995, "0.992"),
        (0.9996, 0.9, 0.99999, "0.9996"),
        (-0.001, -1, 0.5, "0.00"),
    ],
)
def test_r2_has_the_digits_that_its_interval_supports(value, lower, upper, text):
    assert r2_text(value, Range(lower=lower, upper=upper)) == text


def test_so_has_the_rmse():
    assert rmse_text(3643.2, Range(lower=2500, upper=5000)) == "3,600"
    assert rmse_text(0.04567, Range(lower=0.045, upper=0.0465)) == "0.0457"


@pytest.mark.parametrize(("units", "rows_each"), [(12, 1), (40, 1), (15, 4)])
def test_the_intervals_of_r2_and_rmse_cover_the_truth(units, rows_each):
    generator = np.random.default_rng(units)
    groups = np.repeat(np.arange(units), rows_each)
    covered = []
    for _ in range(400):
        predicted = generator.normal(0, 2, units)[groups]
        measured = predicted + generator.normal(0, 0.8, units)[groups] + generator.normal(0, 0.6, len(groups))
        found = uncertainty(measured, predicted, groups, len(groups))
        covered.append([found.rmse.lower < 1 < found.rmse.upper, found.r2.lower < 0.8 < found.r2.upper])
    assert np.mean(covered, axis=0) == pytest.approx(0.9, abs=0.05)


def test_f1_and_kappa_equal_scikit_learns():
    generator = np.random.default_rng(0)
    measured = generator.integers(4, size=80)
    predicted = np.where(generator.random(80) < 0.6, measured, generator.integers(3, size=80))
    metrics = class_metrics(measured.astype(float), predicted.astype(float), np.eye(4)[predicted])
    assert metrics.mean_f1 == pytest.approx(f1_score(measured, predicted, average="macro"))
    assert metrics.kappa == pytest.approx(cohen_kappa_score(measured, predicted))


def test_the_methods_name_the_data_the_search_the_baselines_and_the_rankings(usual):
    paragraph = methods_paragraph(usual)
    for words in (
        "y was modelled from a, b, c and kind on 60 measured rows, with Farina 1.0 (seed 0).",
        "Categories were one-hot encoded.",
        "The error for a new sample was estimated by nested 5-fold cross-validation;",
        "linear regression, quadratic regression, PLS",
        "Sobol indices, permutation on held-out rows",
        "jackknife",
    ):
        assert words in paragraph
    assert "NSGA" not in paragraph


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"split": {"train": 26, "validation": 6, "test": 8}}, "with 8 of 40 rows as the test set"),
        ({"split": {"train": 26, "validation": 6, "test": 8}}, "26 rows trained and 6 validated"),
        ({"split": {"folds": 3, "repeats": 2}}, "nested 3-fold cross-validation, repeated 2 times"),
        ({"split": {"folds": "lot"}}, "over the 4 folds in the column lot"),
        ({"split": {"order_by": "day", "test": 8}}, "with the latest 8 of 40 rows"),
        ({"split": {"order_by": "day", "folds": 2}}, "order of day, each of 2 folds predicted from earlier rows"),
        ({"group": "lot"}, "for a new lot was estimated by nested cross-validation, leaving out one lot at a time"),
        ({"simulated": True, "exclude_rows": [3]}, "on 39 simulated rows"),
        ({"trends": [{"x": "a", "y": "y"}]}, "Trends are least-squares polynomials"),
    ],
)
def test_the_methods_describe_what_was_really_done(settings, words):
    frame = simulated(40).assign(lot=np.arange(40) % 4, day=range(40))
    assert words in methods_paragraph(results_of(frame, inputs=["a", "b"], **SWEEP, **settings))


def test_a_small_design_is_left_out_run_by_run_and_cautioned():
    design = composite_design()
    results = results_of(design.assign(y=design.a - design.b**2 + np.random.default_rng(0).normal(0, 0.1, 20)))
    assert "leaving out one setting at a time, with the design's center always in training" in methods_paragraph(
        results
    )
    assert any(line.startswith("Only 14 held-out rows") for line in cautions(results))


@pytest.mark.parametrize(
    ("name", "unit"),
    [
        ("Tyrosol (mg/g)", "mg/g"),
        ("Tyrosol [mg / g]", "mg/g"),
        ("Tyrosol mg/g", "mg/g"),
        ("ethanol%", "%"),
        ("% fat", "%"),
        ("Moisture (%) after drying", "%"),
        ("time_min", "min"),
        ("oven °C", "°C"),
        ("crispness (peaks)", "peaks"),
        ("force (N, peak)", "N"),
    ],
)
def test_a_unit_that_the_name_says_is_not_said_again(name, unit):
    column = Column(name=name, unit=unit)
    assert column.label == name
    assert with_unit(70.9, column) == "70.9"


@pytest.mark.parametrize(
    ("name", "unit"), [("N content", "N"), ("vitamin", "min"), ("Temperature (Uncoded)", "°C"), ("mass (green)", "g")]
)
def test_a_name_that_only_resembles_its_unit_gets_it(name, unit):
    column = Column(name=name, unit=unit)
    assert column.label == f"{name} ({unit})"
    assert with_unit(70.9, column) == f"70.9 {unit}"


def test_the_headline_says_a_unit_once():
    frame = simulated(40).rename(columns={"y": "y (mg/g)"})
    (line,) = findings.accuracies(results_of(frame, outputs=["y (mg/g)"], split={"test": 10}))
    assert line.count("mg/g") == 1


def drawn_order(results, names):
    (figure,) = [block for block in sensitivity(results) if isinstance(block, Figure) and block.name == "sensitivity"]
    return [label.get_text() for label in figure.draw().axes[0].get_yticklabels() if label.get_text() in names]


def test_tied_inputs_are_not_ranked():
    frame = pd.DataFrame(list(product([-1, 0, 1], repeat=3)), columns=["a", "b", "c"])
    results = results_of(frame.assign(y=frame.a + 2 * frame.b + 2.02 * frame.c), split={"folds": 2})
    assert findings.leading_inputs(results) == ["For y: b and c about equally, then a."]
    assert drawn_order(results, "abc")[-1] == "a"


def test_correlated_inputs_have_one_ranking_in_the_summary_and_the_figure():
    frame = simulated(60)[["a", "b", "c"]]
    frame["d"] = frame.a + 0.2 * frame.c**3
    results = results_of(frame.assign(y=frame.a + 3 * frame.b), split={"folds": 2})
    assert not results.get(Sensitivity).ranks_by_sobol
    first, second = drawn_order(results, "abcd")[:2]
    assert first == "b"
    assert findings.leading_inputs(results)[0].startswith(f"For y: b, then {second}")


@given(st.lists(st.floats(0, 1), min_size=1, max_size=8), st.floats(0, 0.1), st.booleans())
def test_tiers_follow_the_order_and_only_clear_gaps_part_them(values, margin, is_variance):
    places = list(range(len(values)))
    margins = np.full(len(values), margin)
    ranking = Ranking(places=places, values=np.array(values), margins=margins, is_variance=is_variance)
    named = [k for tier in ranking.tiers for k in tier]
    assert named == ranking.order[: len(named)]
    assert all(values[above[0]] - values[below[0]] > 2 * margin for above, below in pairwise(ranking.tiers))


def spectra(heading):
    """Three bands on a drifting baseline. Only the one at 1,300 tells y."""
    generator = np.random.default_rng(0)
    positions = np.arange(1000, 1600, 10)
    bands = np.exp(-0.5 * ((positions - np.array([[1080], [1300], [1520]])) / 25) ** 2)
    amounts = generator.uniform(0, 1, (60, 3))
    values = amounts @ bands + generator.uniform(0, 0.3, (60, 1)) + generator.normal(0, 0.002, (60, 60))
    return pd.DataFrame(values, columns=[heading.format(k) for k in positions]).assign(y=10 * amounts[:, 1])


def test_a_spectrum_is_told_and_drawn_by_its_regions():
    frame = spectra("{} nm").assign(oven=np.resize([150, 160, 170], 60))
    results = results_of(frame, split={"test": 15})
    (line,) = findings.leading_inputs(results)
    start, end = map(int, re.match(r"For y: the spectrum at (\d+)–(\d+) nm; of the other inputs, ", line).groups())
    assert 1220 < start < 1300 < end < 1380
    assert any(line.startswith("Neighboring channels move together") for line in cautions(results))
    figures = {
        block.name: block for part in (data, sensitivity) for block in part(results) if isinstance(block, Figure)
    }
    for name in ("spectra", "spectrum_regions"):
        assert {panel.get_xlabel() for panel in figures[name].draw().axes} == {"wavelength (nm)"}
    assert [label.get_text() for label in figures["correlations"].draw().axes[0].get_yticklabels()] == ["oven"]


@pytest.mark.parametrize(("heading", "unit"), [("{}", ""), ("NIR2_{},0", ""), ("{} cm-1", "cm⁻¹"), ("A{}nm", "nm")])
def test_channels_take_their_positions_from_their_headings(heading, unit):
    frame = spectra(heading).drop(columns="y").iloc[:, ::-1]
    channels = find_channels([Column(name=name) for name in frame], frame.to_numpy())
    assert channels.positions.tolist() == list(range(1000, 1600, 10))
    assert (channels.places[0], channels.unit) == (59, unit)


def test_many_unrelated_inputs_are_no_spectrum():
    values = np.random.default_rng(0).normal(size=(50, 40))
    assert find_channels([Column(name=f"x{k}") for k in range(40)], values) is None


def test_response_curves_are_in_real_units():
    frame = simulated(60).drop(columns="kind")
    results = results_of(frame.assign(a=150 + 20 * frame.a), columns={"a": {"unit": "°C"}}, split={"folds": 2})
    (figure,) = [block for block in sensitivity(results) if getattr(block, "name", "") == "response_curves"]
    panel = figure.draw().axes[0]
    assert panel.get_xlabel() == "a (°C)"
    assert all(130 < setting < 170 for setting in panel.lines[0].get_xdata())


def test_relative_errors_are_left_out_where_measurements_come_near_zero():
    frame = composite_design().assign(far=lambda d: 20 + d.a + d.b**2, near=lambda d: d.a + d.b + 0.001)
    settings = {"outputs": ["far", "near"], "response_surface": {}, "split": {"test": 4}, **SWEEP}
    analysis = analysis_of(frame, **settings)
    runs = compare_runs(
        analysis.experiment, analysis.splits, analysis.selections, settings=analysis.study.response_surface
    )
    results = PartResults("dough", analysis.study, None, [analysis.experiment, analysis.selections, runs])
    fits = list(run_by_run(results))[1]
    place = fits.header.index("AAD %, fitted")
    assert {(row[0], bool(row[place])) for row in fits.rows} == {("far", True), ("near", False)}
    assert fits.caption.endswith("It is left out where measurements come near zero.")


@pytest.mark.parametrize("asks_about_curves", [False, True])
def test_the_equation_has_a_heading_only_for_a_reader_who_asked_about_curves(asks_about_curves):
    frame = pd.DataFrame(product([20, 25, 30, 35, 40, 45], [0, 2, 4, 7, 10, 14, 21]), columns=["temp", "day"])
    frame["y"] = 100 * np.exp(-frame.day * frame.temp / 500) + np.random.default_rng(0).normal(0, 0.3, len(frame))
    settings = {"curves": {"time": "day", "conditions": ["temp"]}} if asks_about_curves else {}
    blocks = list(summary(results_of(frame, **settings)))
    headings = [block.text for block in blocks if isinstance(block, Text)]
    points = [point for block in blocks if isinstance(block, Points) for point in block.items]
    (contest,) = (point for point in points if "the equation and the network have RMSE" in point)
    assert ("Does a network beat the equation?" in headings) == asks_about_curves
    assert contest.startswith("The rows are curves along day, so a kinetic equation") != asks_about_curves
