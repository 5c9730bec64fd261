"""On ordinary lab tables the default conclusion is right, and one setting undoes each finding."""

import html
import re
from dataclasses import dataclass, replace
from itertools import count

import lab_tables as lab
import numpy as np
import pandas as pd
import pytest
from support import SHARED, needs_shared, start_study

import farina
from farina.pipeline.project import Project
from farina.study import Study
from farina.study_file import load_study

pytestmark = pytest.mark.slow


@dataclass(frozen=True)
class Run:
    """What a user sees of a study with one output."""

    study: Study
    notes: str
    results: farina.Results

    @property
    def output(self):
        return self.study.outputs[0]

    @property
    def summary(self):
        return self.results.summary

    @property
    def tables(self):
        return self.results.tables

    @property
    def scores(self):
        return self.results.metrics[self.output]["selected"]

    @property
    def optimum(self):
        return self.tables["optimum"].iloc[0]

    @property
    def report(self):
        markup = re.sub(r"<(script|style)\b.*?</\1>", "", self.results.report.read_text("utf-8"), flags=re.DOTALL)
        return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", markup)).split())

    @property
    def held_out(self):
        """The selected model's predictions; `row` counts data rows from 1."""
        return self.tables["predictions"].query("model == 'selected'")

    @property
    def set_aside(self):
        """The data rows, counted from 1."""
        if "odd_rows" not in self.tables:
            return set()
        odd = self.tables["odd_rows"]
        return set(odd.row[odd.set_aside.astype(bool)])

    def predict(self, rows):
        return self.results.model.predict(rows)

    def folds_of_each(self, units):
        """In how many folds each unit is held out. `units` has a label for each row of the table."""
        labels = np.asarray(units)[self.held_out.row - 1]
        return self.held_out.fold.groupby(labels).nunique()

    def keeps_whole(self, units):
        return (self.folds_of_each(units) == 1).all()

    def rmse_on(self, fresh):
        errors = self.predict(fresh)[f"{self.output}_predicted"] - fresh[self.output]
        return np.sqrt(np.mean(errors.to_numpy() ** 2))

    def coverage_of(self, fresh):
        predicted = self.predict(fresh)
        return fresh[self.output].between(predicted[f"{self.output}_lower"], predicted[f"{self.output}_upper"]).mean()


@pytest.fixture
def run(tmp_path):
    """`farina run TABLE`, each time in a project of its own."""
    numbers = count()

    def run_table(table, options, **more):
        folder = tmp_path / f"project_{next(numbers)}"
        folder.mkdir()
        table.to_csv(folder / "lab.csv", index=False)
        started = start_study(Project(folder), folder / "lab.csv", None, {"preset": "quick", **options, **more}, False)
        return Run(load_study(started.file), "\n".join(started.notes), farina.run(started.file, cores=1))

    return run_table


@pytest.fixture
def generator():
    return np.random.default_rng(0)


def maximizing(output, *inputs):
    options = {"outputs": [output], "goals": {output: "maximize"}}
    if inputs:
        options["inputs"] = list(inputs)
    return options


def names_row(text, number):
    return re.search(rf"\b[Rr]ow {number}\b", text) is not None


def assert_honest_error(found, fresh):
    """One table's estimate is noisy, so the limits are wider than the benchmark's for a median of 20."""
    assert 0.5 < found.scores["rmse"] / found.rmse_on(fresh) < 2
    assert found.coverage_of(fresh) > 0.7


# What belongs together


def in_threes(table):
    return np.arange(len(table)) // 3


def unlabelled(table):
    return table


def with_replicate_number(table):
    return table.assign(rep=np.arange(len(table)) % 3 + 1)


def with_numbered_names(table):
    return table.assign(Sample=[f"F{row // 3}-{row % 3 + 1}" for row in range(len(table))])


def with_name_on_first_row(table):
    names = pd.Series([f"F{sample}" for sample in in_threes(table)])
    return table.assign(Sample=names.mask(names.duplicated()))


@pytest.mark.parametrize("label", [unlabelled, with_replicate_number, with_numbered_names, with_name_on_first_row])
def test_noise_in_triplicate_is_not_predicted(run, generator, label):
    flours = lab.replicated_noise(generator)
    found = run(label(flours.table), flours.options)
    assert set(found.study.inputs) == set(lab.FLOUR)
    assert found.keeps_whole(in_threes(flours.table))
    assert found.scores["r2"] < 0.25
    assert "for a new sample" in found.summary
    assert_honest_error(found, flours.fresh())


def test_nine_named_samples_are_held_out_whole(run, generator):
    flours = lab.replicated_noise(generator, samples=9)
    names = [f"F{sample}" for sample in in_threes(flours.table)]
    found = run(flours.table.assign(**{"Sample ID": names}), flours.options)
    assert found.keeps_whole(names)
    assert found.scores["r2"] < 0.4


def test_replicates_are_found_in_any_order_and_a_real_signal_stays(run, generator):
    flours = lab.replicated_signal(generator)
    order = generator.permutation(len(flours.table))
    found = run(flours.table.iloc[order], flours.options)
    assert found.keeps_whole(in_threes(flours.table)[order])
    assert found.scores["r2"] > 0.5
    assert_honest_error(found, flours.fresh())


def test_repeated_scans_are_one_sample(run, generator):
    scans = lab.repeated_scans(generator)
    found = run(scans.table, scans.options)
    assert found.keeps_whole(in_threes(scans.table))
    assert found.scores["r2"] < 0.25
    assert_honest_error(found, scans.fresh())


def curve_numbers(table):
    return table.groupby(list(table.columns[:2])).ngroup().to_numpy()


@pytest.mark.parametrize("kind", [lab.drying_curves, lab.short_curves, lab.opaque_curves])
def test_the_error_of_drying_curves_is_that_of_a_new_curve(run, generator, kind):
    curves = kind(generator)
    found = run(curves.table, curves.options)
    assert found.keeps_whole(curve_numbers(curves.table))
    assert "for a new curve" in found.summary
    assert_honest_error(found, curves.fresh())


def test_a_factorial_with_a_factor_called_time_is_no_set_of_curves(run, generator):
    runs = lab.factorial(temp=[50, 60, 70, 80], sugar=[5, 10, 15], time=[10, 20, 30, 40, 50])
    runs["y"] = 0.2 * runs.temp + 0.3 * runs.sugar + 0.1 * runs.time + generator.normal(0, 0.5, len(runs))
    found = run(runs, {"outputs": ["y"]})
    assert "for a new setting" in found.summary
    assert not found.keeps_whole(np.arange(len(runs)) // 5)


def test_trials_on_one_soil_do_not_merge(run, generator):
    trials = lab.nested_trials(generator)
    found = run(trials.table, trials.options)
    assert found.keeps_whole(trials.table.trial)
    assert (found.folds_of_each(trials.table.soil) > 1).all()
    assert found.scores["r2"] > 0.95
    assert "for a new trial" in found.summary


@pytest.mark.parametrize("declared", [{"group": "lot"}, {"inputs": ["salt", "days"], "split": {"folds": "lot"}}])
def test_crossed_lots_are_held_out_one_at_a_time(run, generator, declared):
    lots = lab.crossed_lots(generator)
    found = run(lots.table, {"outputs": ["pH"], **declared})
    assert found.keeps_whole(lots.table.lot)
    assert found.held_out.fold.nunique() == 6
    assert found.scores["n"] == len(lots.table)
    assert "for a new lot" in found.summary
    assert "says nothing about a new setting" in found.report


def test_the_error_of_crossed_lots_is_that_of_a_new_lot(run):
    ratios = []
    for seed in range(5):  # six lots are six draws
        lots = lab.crossed_lots(np.random.default_rng(seed))
        found = run(lots.table, lots.options)
        ratios.append(found.scores["rmse"] / found.rmse_on(lots.fresh()))
    assert 1 / 1.5 < np.median(ratios) < 1.5


@pytest.mark.parametrize("treatments", [2, 3])
def test_a_few_treatments_in_many_batches_are_modelled_and_compared(run, generator, treatments):
    batches = lab.repeated(lab.factorial(treatment=["none", "salt", "heat"][:treatments]), 3)
    pieces = lab.repeated(batches.assign(batch=batches.index, y=generator.normal(20, 2, len(batches))), 5)
    pieces["y"] += generator.normal(0, 0.2, len(pieces))
    asked = {"outputs": ["y"], "inputs": ["treatment"], "group": "batch"}
    found = run(pieces, asked, comparisons=[{"by": "treatment", "columns": ["y"]}])
    assert "for a new batch" in found.summary
    assert list(found.tables["anova"].df[:2]) == [treatments - 1, 2 * treatments]


def test_three_groups_run_and_are_said_to_show_little(run, generator):
    storage = lab.three_groups(generator)
    found = run(storage.table, storage.options)
    assert found.keeps_whole(storage.table.temp)
    assert found.held_out.fold.nunique() == 3
    assert "Only 3" in found.summary


def test_the_number_of_a_trial_is_a_group(run, generator):
    trials = lab.numbered_trials(generator)
    found = run(trials.table, trials.options)
    assert found.study.inputs == ["soil", "nitrogen"]
    assert found.keeps_whole(trials.table.trial)
    assert "for a new trial" in found.summary
    assert_honest_error(found, trials.fresh())


def test_intervals_of_a_drifting_series_cover_the_days_that_follow(run):
    coverages = []
    for seed in range(4):  # one series is a single draw of the drift
        series = lab.drifting_series(np.random.default_rng(seed))
        coverages.append(run(series.table, series.options).coverage_of(series.fresh()))
    assert np.mean(coverages) >= 0.75


def test_repeats_do_not_multiply_the_rows(run, generator):
    runs = lab.scattered_runs(generator)
    found = run(runs.table.head(25), runs.options, split={"repeats": 3})
    assert found.scores["n"] == 25
    assert "Only 25" in found.report


def test_a_coin_is_no_better_than_chance(run, generator):
    tosses = pd.DataFrame(generator.normal(size=(20, 3)).round(2), columns=["a", "b", "c"])
    tosses["y"] = generator.permutation(np.repeat(["pass", "fail"], 10))
    found = run(tosses, {"outputs": ["y"]})
    assert re.search(r"no better than chance.*\b50", found.summary)
    assert not re.search(r" 0(\.0)?%", found.summary)


def test_direction_and_p_of_a_comparison_agree_when_groups_are_very_unequal(run, generator):
    """The dose works in 16 small lots, and not in one large lot, which outweighs them if rows are pooled."""
    lots = np.repeat([f"L{number}" for number in range(17)], [4] * 16 + [120])
    is_large = lots == "L16"
    table = pd.DataFrame({"lot": lots, "dose": generator.uniform(-1, 1, len(lots)), "heated": is_large.astype(int)})
    table["y"] = np.where(is_large, 0, 3 * table.dose) + generator.normal(0, 0.1, len(lots))
    found = run(table.round(3), {"outputs": ["y"], "inputs": ["dose", "heated"], "split": {"folds": "lot"}})

    predictions = found.tables["predictions"]
    losses = (predictions.predicted - predictions.measured) ** 2
    loss_by_lot = losses.groupby([predictions.model, predictions.fold]).mean()
    for compared in found.tables["comparison"].query("p < 0.05").itertuples():
        # One lot of 17 cannot make a difference significant, so the direction must be that of most lots.
        usual_gap = (loss_by_lot[compared.model] - loss_by_lot[compared.against]).median()
        assert np.sign(compared.mean_loss_difference) == np.sign(usual_gap), compared
    assert found.tables["comparison"].p.notna().any()


# What is an input


@pytest.mark.parametrize("kind", [lab.sum_of_parts, lab.wide_replicates, lab.rounded_copy])
def test_columns_that_restate_the_output_are_left_out_and_named(run, generator, kind):
    runs = kind(generator)
    found = run(runs.table, runs.options)
    assert found.study.inputs == ["temp", "time"]
    for column in runs.table.columns.difference(["temp", "time", "y"]):
        assert column in found.notes
    assert_honest_error(found, runs.fresh())


def test_bookkeeping_and_blocks_are_no_numeric_inputs(run, generator):
    design = lab.blocked_composite(generator)
    found = run(design.table, design.options_with_goal)
    numeric = [column.name for column in found.results.model.encoding.given if column.levels is None]
    assert numeric == list(lab.EXTRACTION)
    assert not {"StdOrder", "RunOrder", "PtType"} & set(found.study.inputs)
    assert found.tables["surface_anova"].source.str.contains("block", case=False).any()
    by_hand = run(design.table[[*lab.EXTRACTION, "yield"]], design.options)
    assert found.scores["r2"] > by_hand.scores["r2"] - 0.1


def test_of_coded_and_actual_factors_the_actual_are_used(run, generator):
    design = lab.coded_twins(generator)
    assert run(design.table, design.options).study.inputs == list(lab.EXTRACTION)


def test_time_is_the_input_of_a_single_curve(run, generator):
    curve = pd.DataFrame({"time": np.arange(0, 100, 4), "humidity": generator.normal(35, 0.4, 25).round(1)})
    curve["y"] = (1 - 0.006 * curve.time + generator.normal(0, 0.0001, 25)).round(4)
    found = run(curve, {"outputs": ["y"]})
    assert "time" in found.study.inputs
    assert found.scores["r2"] > 0.95


def test_nitrogen_is_no_identifier(run, generator):
    plots = pd.DataFrame({"N": generator.choice(np.arange(20, 240), 28, replace=False)})
    plots["P"] = generator.integers(10, 80, 28)
    plots["K"] = generator.integers(20, 90, 28)
    plots["y"] = (2 + 0.02 * plots.N + 0.004 * plots.P + generator.normal(0, 0.15, 28)).round(2)
    found = run(plots, {"outputs": ["y"]})
    assert found.study.inputs == ["N", "P", "K"]
    assert found.scores["r2"] > 0.9


def test_variety_codes_are_a_category(run, generator):
    plots = lab.repeated(lab.factorial(variety=[1, 2, 3], water=[200, 300, 400, 500]), 2)
    plots["y"] = plots.variety.map({1: 4.0, 2: 7.0, 3: 6.0}) + 0.004 * plots.water + generator.normal(0, 0.2, 24)
    found = run(plots.round(2), maximizing("y"))
    given = {column.name: column for column in found.results.model.encoding.given}
    assert given["variety"].levels == ["1", "2", "3"]
    assert float(found.optimum["variety"]) == 2


def homogenized(generator):
    """The best number of passes would be 3.4."""
    runs = lab.factorial(passes=[1, 2, 3, 4, 5, 6], pressure=[20.5, 41.0, 61.5, 82.0])
    stability = 80 - 2 * (runs.passes - 3.4) ** 2 + 0.1 * runs.pressure + generator.normal(0, 0.2, len(runs))
    return runs.assign(y=stability.round(2))


@pytest.mark.parametrize("declared", [{}, {"columns": {"passes": {"type": "integer"}}}])
def test_whole_numbers_are_recommended_as_whole_numbers(run, generator, declared):
    found = run(homogenized(generator), maximizing("y"), **declared)
    assert found.optimum["passes"] == 3
    assert (found.tables["choices"].passes % 1 == 0).all()


# What the design can show


def test_curvature_is_not_pinned_on_one_factor_of_a_two_level_design(run, generator):
    corners = lab.repeated(lab.factorial(temp=[120, 160], time=[8, 16], salt=[0.5, 2.5]), 2)
    centers = lab.repeated(lab.factorial(temp=[140], time=[12], salt=[1.5]), 4)
    runs = pd.concat([corners, centers], ignore_index=True)
    truth = 0.1 * runs.temp + 0.4 * runs.time + runs.salt - 6 * (runs.salt - 1.5) ** 2
    runs["score"] = (truth + generator.normal(0, 0.3, len(runs))).round(2)
    found = run(runs, maximizing("score", "temp", "time", "salt"))
    anova = found.tables["surface_anova"]
    (curvature,) = anova[anova.source.str.contains("²")].itertuples()
    assert all(square in curvature.source for square in ["temp²", "time²", "salt²"])
    assert curvature.p < 0.001
    assert "surface_stationary" not in found.tables


def test_an_l9_array_gives_main_effects_and_squares(run, generator):
    first, second = lab.repeated(lab.factorial(first=range(3), second=range(3)), 3).to_numpy().T
    third = (first + second) % 3
    fourth = (2 * first + second) % 3
    runs = pd.DataFrame({"temp": 30 + 15 * first, "time": 10 + 10 * second, "ratio": 8 + 4 * third})
    runs["power"] = 150 + 150 * fourth  # has no effect
    truth = 15 + 3 * first + np.array([0, 4, 1])[second] + 0.8 * third
    runs["yield"] = (truth + generator.normal(0, 0.2, len(runs))).round(2)
    found = run(runs, maximizing("yield", "temp", "time", "ratio", "power"))

    p = found.tables["surface_anova"].set_index("source").p
    factors = ["temp", "time", "ratio", "power"]
    terms = set(p.index) - {"model", "residual", "lack of fit", "pure error", "total"}
    assert terms == {*factors, *(f"{factor}²" for factor in factors)}
    assert p[["temp", "time²", "ratio"]].max() < 0.001
    assert p[["power", "power²"]].min() > 0.01
    assert list(found.optimum[["temp", "time", "ratio"]]) == pytest.approx([60, 20, 16], abs=1.5)
    assert found.optimum["yield_predicted"] == pytest.approx(26.6, abs=1)


def test_a_mixture_is_found_unasked(run, generator):
    blends = lab.mixture(generator)
    found = run(blends.table, blends.options_with_goal)
    assert "mixture" in found.summary
    assert found.optimum[lab.FLOURS].sum() == pytest.approx(1, abs=0.002)
    assert found.tables["response_curves"].setting.between(0, 1).all()
    assert "linear blending" in set(found.tables["surface_anova"].source)
    assert found.optimum["sorghum"] == pytest.approx(0.605, abs=0.15)


def test_rows_that_miss_a_declared_total_are_named(run, generator):
    blends = lab.mixture(generator)
    table = blends.table.copy()
    table.loc[[6, 15], lab.FLOURS] *= 0.7
    with pytest.raises(farina.FarinaError, match="rows 8, 17 add up to"):
        run(table, blends.options_with_goal, mixture={"components": lab.FLOURS, "total": 1})


def test_sensitivity_stays_inside_a_dose_range_of_three_decades(run, generator):
    runs = lab.repeated(lab.factorial(dose=[0.1, 0.3, 1, 3, 10, 30, 100], pH=[4, 5.5, 7]), 2)
    runs["y"] = (60 * runs.dose / (runs.dose + 4) + 2 * runs.pH + generator.normal(0, 1, len(runs))).round(2)
    found = run(runs, {"outputs": ["y"]})
    doses = found.tables["response_curves"].query("input == 'dose'").setting
    assert len(doses) > 2
    assert doses.between(0.1, 100).all()
    assert not found.set_aside


def test_the_interval_of_a_level_with_one_row_is_wider(run, generator):
    runs = lab.lone_category(generator)
    found = run(runs.table, runs.options_with_goal)
    (lone,) = runs.table[runs.table.grain == lab.LONE_LEVEL].itertuples()
    predicted = found.predict(lab.factorial(temp=[lone.temp], time=[lone.time], grain=[lab.LONE_LEVEL, "wheat"]))
    lone_width, usual_width = predicted.y_upper - predicted.y_lower
    # A new run differs from a single earlier one by √2 standard deviations, and from a mean of 12 by 1.04.
    assert lone_width > 1.3 * usual_width
    if found.optimum["grain"] == lab.LONE_LEVEL:
        assert found.optimum["y_upper"] - found.optimum["y_lower"] > 1.3 * usual_width


# Odd cells and impossible values


def assert_set_aside(found, cell):
    assert found.set_aside == {cell.index + 1}
    assert "set aside" in found.summary
    assert names_row(found.summary, cell.spreadsheet_row)
    assert names_row(found.report, cell.spreadsheet_row)


def test_a_slipped_decimal_point_is_set_aside(run, generator):
    design = lab.slipped_decimal(generator)
    cell = design.odd_cell
    found = run(design.table, design.options_with_goal)
    assert_set_aside(found, cell)
    (odd,) = found.tables["odd_rows"].query("set_aside").itertuples()
    assert odd.column == "yield"
    assert float(odd.value) == pytest.approx(design.table.loc[cell.index, "yield"])
    without = run(design.table.drop(index=cell.index), design.options)
    assert found.scores["r2"] > without.scores["r2"] - 0.05
    assert found.scores["rmse_with_odd_cells"] > 10 * found.scores["rmse"]
    assert found.optimum["yield_predicted"] == pytest.approx(52.6, abs=2)


@pytest.mark.parametrize("kind", [lab.input_typo, lab.missing_code, lab.zero_for_missing])
def test_an_odd_input_is_set_aside_from_the_search_region(run, generator, kind):
    runs = kind(generator)
    found = run(runs.table, runs.options_with_goal)
    assert_set_aside(found, runs.odd_cell)
    assert list(found.tables["odd_rows"].query("set_aside").column) == ["temp"]
    assert 40 <= found.optimum["temp"] <= 80
    assert found.tables["response_curves"].query("input == 'temp'").setting.between(40, 80).all()
    assert found.predict(lab.factorial(temp=[-80, 200], time=[20])).extrapolated.all()
    assert found.scores["r2"] > 0.85


def test_a_stray_setting_trains_but_the_gap_to_it_is_not_searched(run, generator):
    table = lab.scattered_runs(generator).table
    table.loc[7, "temp"] = 0
    table["y"] = 50 - 0.3 * table.temp + 0.2 * table.time + generator.normal(0, 0.5, len(table))
    found = run(table, maximizing("y", "temp", "time"))
    assert found.tables["odd_rows"].query("spreadsheet_row == 9").set_aside.tolist() == [False]
    assert found.optimum["temp"] >= 40
    assert found.predict(lab.factorial(temp=[25], time=[20])).extrapolated.all()
    assert run(table, {**maximizing("y", "temp", "time"), "keep_rows": [9]}).optimum["temp"] < 40


def test_a_reference_product_is_named_and_the_rest_judged_without_it(run, generator):
    gels = lab.reference_row(generator)
    found = run(gels.table, gels.options)
    assert_set_aside(found, gels.odd_cell)
    assert found.scores["n"] == len(gels.table) - 1
    assert found.scores["r2"] > 0.9


def test_a_mild_outlier_is_named_and_kept(run, generator):
    runs = lab.scattered_runs(generator)
    table = runs.table.copy()
    table.loc[11, "y"] += 2.8  # eight standard deviations of the noise, and about one of the output
    found = run(table, runs.options)
    assert 12 in set(found.tables["odd_rows"].row)
    assert not found.set_aside
    assert found.scores["n"] == len(table)


def test_an_output_that_is_never_negative_is_not_predicted_negative(run, generator):
    storage = lab.zeros(generator)
    found = run(storage.table, storage.options_with_goal)
    assert found.optimum["mould_lower"] >= 0
    assert found.optimum["mould_predicted"] == pytest.approx(0, abs=0.1)
    assert found.held_out.predicted.min() >= 0
    assert found.predict(storage.fresh())[["mould_predicted", "mould_lower"]].min(axis=None) >= 0


def test_a_share_is_not_predicted_above_100(run, generator):
    runs = lab.ceiling(generator)
    found = run(runs.table, runs.options_with_goal)
    assert 97 < found.optimum["y_predicted"] <= found.optimum["y_upper"] <= 100
    assert found.held_out.predicted.max() <= 100
    assert found.predict(runs.fresh())[["y_predicted", "y_upper"]].max(axis=None) <= 100


def assert_spike_is_flagged(found, new_spectra, channel):
    assert found.predict(new_spectra).extrapolated.mean() < 0.25
    spiked = new_spectra.assign(**{channel: new_spectra[channel] + 0.05})
    assert found.predict(spiked).extrapolated.all()


def test_a_spike_in_a_simulated_spectrum_is_flagged(run, generator):
    amounts = generator.uniform(0.1, 0.7, (150, len(lab.BAND_CENTERS)))
    baselines = generator.normal(2, 0.5, 150)  # scatter, beside which the spike is small
    table = lab.spectra(generator, amounts).add(baselines, axis=0).round(4)
    table["fat"] = (30 * amounts[:, 3] + generator.normal(0, 0.2, 150)).round(2)
    assert_spike_is_flagged(run(table.head(100), {"outputs": ["fat"]}), table.tail(50), "nm1700")


@needs_shared
def test_a_spike_in_a_meat_spectrum_is_flagged(run):
    meat = pd.read_csv(SHARED / "suite" / "meat_spectra.csv")
    is_new = meat.pop("fold") == 1
    assert_spike_is_flagged(run(meat[~is_new], {"outputs": ["fat"]}), meat[is_new], "x_041")


def test_an_extrapolated_setting_is_called_so_wherever_it_shows(run, generator):
    runs = lab.scattered(generator, lab.BAKING, 30)
    runs["y"] = (0.2 * runs.temp + 0.1 * runs.time + generator.normal(0, 0.2, len(runs))).round(2)
    beyond = {"stay_near_data": False, "factors": {"temp": {"min": 100, "max": 120}}}
    found = run(runs, maximizing("y"), optimize=beyond)
    assert found.optimum["extrapolated"]
    assert "extrapolated" in found.summary
    answer = re.search(r"Which setting should I run\?(.*?)Does a network beat regression\?", found.report)
    assert "extrapolated" in answer[1]
    assert "extrapolated" not in run(runs, maximizing("y")).summary


def test_a_target_out_of_reach_is_said_first(run, generator):
    storage = lab.repeated(lab.factorial(day=range(0, 16, 2)), 3)
    storage["y"] = (1 + 0.2 * storage.day + generator.normal(0, 0.05, len(storage))).round(2)
    summary = run(storage, {"outputs": ["y"]}, goals={"y": {"target": 6}}).summary
    assert "not reached" in summary.split("Run ")[0]
    assert "not reached" not in run(storage, {"outputs": ["y"]}, goals={"y": {"target": 2.5}}).summary


# One setting undoes each finding


def test_replicates_can_be_taken_as_separate_rows(run, generator):
    flours = lab.replicated_noise(generator)
    found = run(flours.table, flours.options, detect={"replicates": False})
    assert not found.keeps_whole(in_threes(flours.table))


def test_curves_can_be_taken_as_separate_rows(run, generator):
    curves = lab.drying_curves(generator)
    found = run(curves.table, curves.options, detect={"series": False})
    assert not found.keeps_whole(curve_numbers(curves.table))
    assert "for a new curve" not in found.summary


def test_curves_can_be_declared_where_the_data_do_not_show_them(run, generator):
    runs = lab.factorial(temp=[50, 60, 70, 80], sugar=[5, 10, 15], depth=[1, 2, 3, 4])
    runs["y"] = 0.2 * runs.temp + 0.3 * runs.sugar + runs.depth + generator.normal(0, 0.5, len(runs))
    found = run(runs, {"outputs": ["y"]}, series="depth")
    assert found.keeps_whole(np.arange(len(runs)) // 4)
    assert "for a new curve" in found.summary


def test_a_mixture_can_be_taken_as_free_factors(run, generator):
    blends = lab.mixture(generator)
    found = run(blends.table, blends.options_with_goal, detect={"mixture": False})
    assert "mixture" not in found.summary
    assert "linear blending" not in found.report


def test_bounds_can_be_lifted(run, generator):
    storage = lab.zeros(generator)
    found = run(storage.table, storage.options, detect={"bounds": False})
    assert found.predict(storage.fresh()).mould_lower.min() < 0


def test_whole_numbers_can_be_taken_as_continuous(run, generator):
    found = run(homogenized(generator), maximizing("y"), detect={"whole_numbers": False})
    assert 3.1 < found.optimum["passes"] < 3.7


def test_odd_cells_can_all_be_kept(run, generator):
    design = lab.slipped_decimal(generator)
    found = run(design.table, design.options, detect={"odd_cells": False})
    assert not found.set_aside
    assert design.odd_cell.index + 1 in set(found.held_out.row)
    assert found.scores["r2"] < 0.5


def test_one_odd_row_can_be_kept_while_another_is_set_aside(run, generator):
    runs = lab.input_typo(generator)
    other = replace(runs.odd_cell, index=runs.odd_cell.index // 2, column="y")
    table = runs.table.copy()
    table.loc[other.index, "y"] *= 10
    found = run(table, runs.options, keep_rows=[runs.odd_cell.spreadsheet_row])
    assert_set_aside(found, other)
    assert runs.odd_cell.index + 1 in set(found.held_out.row)
    assert found.scores["n"] == len(table) - 1


def test_an_excluded_row_influences_nothing(run, generator):
    runs = lab.scattered_runs(generator)
    cell = lab.Cell(7, "y")
    altered = runs.table.copy()
    altered.loc[cell.index, "y"] += 1.5
    found = run(runs.table, runs.options, exclude_rows=[cell.spreadsheet_row])
    again = run(altered, runs.options, exclude_rows=[cell.spreadsheet_row])
    assert set(found.held_out.row) == set(range(1, len(altered) + 1)) - {cell.index + 1}
    assert found.scores["rmse"] == again.scores["rmse"]
    pd.testing.assert_frame_equal(found.predict(runs.table), again.predict(runs.table))
