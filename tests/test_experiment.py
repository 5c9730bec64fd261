"""What is found in a table before any training. test_conclusions.py follows such tables to their reports."""

import lab_tables as lab
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import RAW, analysis_of, composite_design, simulated

import farina
from farina.experiment.folds import design_center
from farina.experiment.role_findings import Reason
from farina.experiment.roles import choose_roles
from farina.pipeline.preview import findings_in, preview_sheet
from farina.pipeline.study_text import study_text
from farina.study_file import parse_study
from farina.tables.reading import sheet_of


@pytest.fixture
def generator():
    return np.random.default_rng(1)


def found_in(table, *outputs, **options):
    return preview_sheet(sheet_of(table), {"outputs": list(outputs or ["y"]), **options})


def set_aside(found):
    return [(cell.position, cell.column) for cell in found.experiment.screening.set_aside]


@pytest.mark.parametrize("family", lab.CLEAN_FAMILIES)
def test_clean_tables_keep_their_inputs_and_are_not_grouped(family):
    for seed in range(5):
        clean = lab.CLEAN_FAMILIES[family](np.random.default_rng(seed))
        found = found_in(clean.table)
        assert found.study.inputs == clean.inputs
        assert found.experiment.units.kind == "settings"
        assert found.experiment.mixture is None


@pytest.mark.parametrize("names", [["Temperatur", "Dicke", "Zeit"], ["温度", "厚度", "时间"], ["c1", "c2", "c3"]])
@pytest.mark.parametrize("order", ["by curve", "by time", "by temperature and time", "shuffled"])
def test_curves_are_found_in_any_language_and_order(generator, names, order):
    table = lab.drying_curves(generator).table.set_axis([*names, "y"], axis=1)
    if order == "by time":
        table = table.sort_values(names[2], kind="stable")
    elif order == "by temperature and time":
        table = table.sort_values([names[0], names[2]], kind="stable")
    elif order == "shuffled":
        table = table.sample(frac=1, random_state=0)
    units = found_in(table).experiment.units
    assert (units.kind, units.column, units.count) == ("series", names[2], 12)


def test_curves_are_found_where_each_was_weighed_at_its_own_times(generator):
    table = lab.opaque_curves(generator).table
    table["V3"] += generator.uniform(0, 3, len(table)).round(1)
    assert found_in(table, "V4").experiment.units.count == 12


def test_replicates_that_scatter_by_a_tenth_are_found_in_any_order(generator):
    x = np.repeat(generator.normal(10, 1, (15, 5)), 3, axis=0) + generator.normal(0, 0.1, (45, 5))
    table = pd.DataFrame(x.round(3), columns=list("abcde")).assign(y=np.repeat(generator.normal(50, 5, 15), 3))
    assert found_in(table.sample(frac=1, random_state=0)).experiment.units.count == 15


def test_the_measured_examples_are_curves():
    bread = found_in(pd.read_csv(RAW / "flatbread.csv"), "conductivity").experiment.units
    assert (bread.column, bread.count) == ("time", 9)
    stored = found_in(pd.read_csv(RAW / "extrudate.csv"), "aoa", inputs=["temperature", "month"]).experiment.units
    assert (stored.column, stored.count) == ("month", 3)


@pytest.mark.parametrize("name", ["trial", "Versuch", "Lot no.", "Charge", "essai", "site_key"])
def test_numbered_trials_are_groups_whatever_their_name(generator, name):
    table = lab.numbered_trials(generator).table.rename(columns={"trial": name})
    found = found_in(table, "yield")
    assert (found.study.group, found.study.inputs) == (name, ["soil", "nitrogen"])


@pytest.mark.parametrize(
    ("restate", "reason"),
    [
        (lambda y, part: {"u": (y * 1.8 + 32).round(1)}, Reason.COPY),
        (lambda y, part: {"u": np.log10(y).round(3)}, Reason.COPY),
        (lambda y, part: {"u": (100 * y / (100 - y)).round(2)}, Reason.COPY),
        (lambda y, part: {"u": part, "v": (100 - y - part).round(2)}, Reason.TERM_OF_SUM),
        (lambda y, part: {"u": part, "v": (y * part / 100).round(4)}, Reason.TERM_OF_PRODUCT),
    ],
)
def test_what_restates_the_output_is_no_input(generator, restate, reason):
    table = lab.scattered_runs(generator).table
    extra = restate(table.y, generator.uniform(20, 40, len(table)).round(2))
    found = found_in(table.assign(**extra))
    assert found.study.inputs == ["temp", "time"]
    assert {name: left.reason for name, left in found.roles.left_out.items()} == dict.fromkeys(extra, reason)


def test_named_inputs_are_never_left_out(generator):
    table = lab.rounded_copy(generator).table
    assert found_in(table, inputs=["temp", "solids"]).study.inputs == ["temp", "solids"]


@pytest.mark.parametrize("total", [1, 100, 250])
def test_a_mixture_is_found_beside_a_process_factor(generator, total):
    shares = (total * generator.dirichlet(np.ones(4), 30)).round(3)
    table = pd.DataFrame(shares, columns=list("abcd")).assign(heat=generator.uniform(60, 90, 30).round())
    mixture = found_in(table.assign(y=generator.normal(size=30))).experiment.mixture
    assert mixture.components == list("abcd")
    assert mixture.total == pytest.approx(total, rel=1e-3)


@given(st.integers(0, 35), st.sampled_from(["temp", "time", "y"]), st.sampled_from([-999, 9999, "×10", "×100"]))
def test_a_gross_cell_is_set_aside_wherever_it_lies(row, column, spoil):
    table = lab.scattered_runs(np.random.default_rng(row)).table
    table.loc[row, column] = table.loc[row, column] * int(spoil[1:]) if isinstance(spoil, str) else spoil
    assert set_aside(found_in(table)) == [(row, column)]


@pytest.mark.parametrize("typed", [0, 8, 15, 120, 140])
def test_an_input_that_its_result_belies_is_set_aside_and_the_result_not_blamed(generator, typed):
    table = lab.scattered_runs(generator).table
    table["y"] = 50 - 0.3 * table.temp + 0.2 * table.time + generator.normal(0, 0.5, len(table))
    table.loc[7, "temp"] = typed
    found = found_in(table)
    assert set_aside(found) == [(7, "temp")]
    assert [cell.column for cell in found.experiment.odd_cells if cell.position == 7] == ["temp"]


def test_a_replicated_control_is_a_level_like_any_other(generator):
    table = lab.repeated(lab.factorial(dose=[0, 50, 60, 70], pH=[5]), 3).drop(columns="pH")
    cells = found_in(table.assign(y=generator.normal(20, 1, 12))).experiment.odd_cells
    assert "dose" not in [cell.column for cell in cells]


def test_curves_that_are_each_their_own_category_are_said_to_be_judged_within(generator):
    table = lab.drying_curves(generator).table.head(36)
    table = table.assign(method=np.repeat(["sun", "oven", "tray", "freeze"], 9))[["method", "time", "MR"]]
    notes = findings_in(sheet_of(table), {"outputs": ["MR"]})
    assert any("says nothing of how a new batch" in note for note in notes)


def test_a_lone_dose_off_the_design_is_set_aside_but_the_next_decade_is_not(generator):
    def with_one_more(doses, last):
        table = lab.repeated(lab.factorial(dose=doses, pH=[4, 7]), 4)
        table.loc[len(table)] = [last, 4]
        return found_in(table.assign(y=generator.normal(20, 2, len(table))))

    assert set_aside(with_one_more([0.5, 1, 2, 3], 100)) == [(32, "dose")]
    assert set_aside(with_one_more([0.01, 0.1, 1, 10], 100)) == []


def test_the_only_row_of_a_category_always_trains(generator):
    table = lab.lone_category(generator).table
    (lone,) = np.flatnonzero(table.grain == lab.LONE_LEVEL)
    splits = analysis_of(table).splits
    assert all(lone in split.train for split in splits.outer)
    assert sum(len(split.test) for split in splits.outer) == len(table) - 1


def test_a_center_is_known_without_an_axial_run_and_a_factorial_has_none():
    def central_rows(table):
        samples = analysis_of(table.assign(y=range(len(table)))).samples
        return design_center(samples, samples.all_rows).sum()

    assert central_rows(composite_design().drop(index=8)) == 6
    assert central_rows(lab.repeated(lab.factorial(a=[1, 2, 4], b=[1, 2, 4]), 3)) == 0


def test_check_gives_the_findings_or_what_would_stop_a_run(generator):
    table = lab.replicated_noise(generator).table
    assert any("replicates of 24 samples" in line for line in findings_in(sheet_of(table), {"outputs": ["volume"]}))
    (refusal,) = findings_in(sheet_of(table.head(4)), {"outputs": ["volume"]})
    assert "too few rows" in refusal


@given(st.text())
def test_a_finding_stays_a_comment_in_the_study_file(name):
    settings = {"table": "t.csv", "inputs": ["a"], "outputs": ["y"]}
    written = study_text("t", settings, {name: name}, [f"Odd: {name}\nseed: 5"])
    assert parse_study(written, "t") == parse_study(study_text("t", settings, {}, []), "t")


def test_the_estimators_find_the_same(generator):
    flours = lab.replicated_noise(generator).table
    model = farina.AutoRegressor(preset="quick").fit(flours[list(lab.FLOUR)], flours.volume)
    assert model.experiment_.units.count == 24

    runs = simulated(40)
    runs.loc[3, "y"] = -999
    with pytest.warns(UserWarning, match="set aside"):
        model = farina.AutoRegressor(preset="quick").fit(runs[["a", "b", "kind"]], runs.y)
    assert model.predict(runs[["a", "b", "kind"]]).min() > -2


@pytest.mark.parametrize("kind", lab.KINDS)
def test_the_roles_are_the_same_without_the_outputs_of_any_fold(kind, generator):
    simulation = lab.KINDS[kind](generator)
    table, output = simulation.table, simulation.output
    whole = choose_roles(sheet_of(table), outputs=[output])
    folds = generator.permutation(len(table)) % 5
    for fold in range(5):
        withheld = table.assign(**{output: table[output].where(folds != fold)})
        assert choose_roles(sheet_of(withheld), outputs=[output]) == whole
