"""After an edit of any one setting, the run that reuses earlier steps gives the bytes of a run from nothing."""

import io
import json
import shutil
from typing import get_origin

import numpy as np
import pandas as pd
import pytest
import xlsxwriter
from PIL import Image
from support import contents, simulated

import farina
from farina.report import publishing
from farina.report.figures.pictures import Picture
from farina.study import Study
from farina.study_file import sections_in

pytestmark = pytest.mark.slow

BREEDING = {"population": 4, "generations": 2}
PLAIN = {
    "table": "table.csv",
    "inputs": ["a", "b", "kind"],
    "outputs": ["y"],
    "split": {"test": 8},
    "sweep": {"topologies": [2], "restarts": 2},
    "training": {"algorithm": "momentum", "epochs": 30},
}
FOLDS = PLAIN | {"split": {"folds": 2}}
SIZED = PLAIN | {"split": {"train": 25, "validation": 7, "test": 8}}
BLEND = PLAIN | {"sweep": None, "training": None, "preset": "quick"}
TYPED_IN = BLEND | {"network": "first.json"}
WORKBOOK = PLAIN | {"table": "table.xlsx", "sheet": "first"}
RULES = PLAIN | {"columns": {"y": {}, "kind": {}}}
GENETIC = PLAIN | {"genetic": BREEDING, "initial_weights": BREEDING}
SERIES = PLAIN | {"interpolate": {"along": "a", "step": 0.5}}
REPEATED = PLAIN | {"repeat": {"inputs": {"one": ["a"]}}}
GOALS = PLAIN | {
    "goals": {"y": {"aim": "maximize"}},
    "optimize": {
        "population": 8,
        "generations": 2,
        "factors": {"a": {}, "kind": {}},
        "constraints": [{"sum": {"a": 1}}],
    },
    "response_surface": {},
    "confirmation": [{"setting": {"a": 0, "b": 0, "kind": "rye"}, "measured": {"y": 1}}],
}
CONFIRMED = PLAIN | {"confirmation_table": {"file": "later.csv"}}
CONFIRMED_ON_SHEET = WORKBOOK | {"confirmation_table": {"sheet": "second"}}
TWO_OUTPUTS = PLAIN | {"outputs": ["y", "z"]}
TARGET = GOALS | {"goals": {"y": {"target": 1}}}
MIXTURE = GOALS | {"inputs": ["a", "p", "q", "kind"], "confirmation": [], "mixture": {"components": ["p", "q"]}}
ODD = PLAIN | {"table": "odd.csv"}
CURVES = PLAIN | {"table": "curves.csv", "inputs": ["heat", "day"], "detect": {}}
DRIED = {"table": "dried.csv", "inputs": ["heat", "time (min)"], "outputs": ["mass"], "fit_model": False}
DRYING = DRIED | {
    "curves": {"time": "time", "equations": ["Lewis"], "moisture": {}, "body": {"shape": "slab", "size": 2}}
}
LIMITED = DRIED | {"curves": {"time": "time", "equations": ["Lewis"], "ratio_limit": 0.5}}
UNSEEN_CURVES = CURVES | {"detect": {"series": False}}
SCANS = PLAIN | {"table": "scans.csv", "inputs": ["a", "b"], "detect": {}}
FOUND = MIXTURE | {"inputs": ["a", "p", "q", "kind", "passes"], "outputs": ["y", "z"], "mixture": None, "detect": {}}
STATISTICS = PLAIN | {"trends": [{"x": "a", "y": "y"}], "comparisons": [{"by": "kind", "columns": "y"}]}
TRIAL = BLEND | {
    "inputs": ["kind", "passes"],
    "outputs": ["z"],
    "fit_model": False,
    "comparisons": [{"by": "kind", "block": "block"}],
}
LAYOUT = {"time": "day", "values": "y", "headings": "heat", "further_headings": "size"}
WIDE = PLAIN | {"table": "wide.csv", "inputs": ["day", "heat", "size"], "wide": LAYOUT}
CONFIRMED_WIDE = WIDE | {"confirmation_table": {"file": "wide_later.csv", "wide": LAYOUT}}
HEADINGS = ["4 °C, 2 mm", "4 °C, 4 mm", "20 °C, 2 mm", "20 °C, 4 mm", "30 °C, 2 mm"]
RELAID = {"time": "Day", "values": "Y", "headings": "Heat", "further_headings": "Size", "columns": HEADINGS[:4]}
EVOLUTION = {
    "population": 6,
    "generations": 3,
    "selection": "tournament",
    "tournament_size": 2,
    "crossover": "uniform",
    "crossover_rate": 0.1,
    "mutation": "gaussian",
    "mutation_rate": 0.6,
    "elite": 2,
}


def edits(study, section, **values):
    return [(study, (*section, name), value) for name, value in values.items()]


EDITS = [
    *edits(DRYING, ("curves",), time="Time", columns="color", conditions=[], temperature="heat", replicate="tray"),
    *edits(DRYING, ("curves",), equations=["Page"], formulas={"line": "a + b * t"}, limits={"mass": 5}),
    *edits(DRYING, ("curves", "moisture"), measured_as="dry_basis", equilibrium=2, initial=80),
    *edits(DRYING, ("curves", "body"), shape="sphere", size="wall"),
    *edits(LIMITED, ("curves",), ratio_limit=0.4, at={"heat": 42}),
    *edits(PLAIN, (), table="other.csv", inputs=["a", "kind"], outputs=["y", "c"], title="T", description="D"),
    *edits(PLAIN, (), simulated=True, categories=["b"], derived={"d": "a * b"}, group="batch", missing_inputs="drop"),
    *edits(PLAIN, (), seed=1, interval=0.8, range="A1:N31", encoding="cp1252", decimal="point", dates="day_first"),
    *edits(PLAIN, (), missing_values=["oat"], below_limit="half"),
    *edits(ODD, (), exclude_rows=[3], keep_rows=[9]),
    *edits(ODD | {"detect": {}}, ("detect",), odd_cells=False),
    *edits(UNSEEN_CURVES, (), series="day"),
    *edits(CURVES, ("detect",), series=False),
    *edits(SCANS, ("detect",), replicates=False),
    *edits(FOUND, ("detect",), mixture=False, bounds=False, whole_numbers=False),
    *edits(WORKBOOK, (), sheet="second"),
    *edits(WIDE, ("wide",), **RELAID),
    *edits(CONFIRMED_WIDE, ("confirmation_table", "wide"), **RELAID),
    *edits(BLEND, (), preset="default"),
    *edits(TYPED_IN, (), network="second.json"),
    *edits(RULES, ("columns", "y"), min=-2, max=3, type="number", unit="g"),
    *edits(RULES, ("columns", "kind"), levels=["OAT", "rye", "wheat"]),
    *edits(FOLDS, ("split",), folds=3, repeats=2, order_by="day"),
    *edits(PLAIN, ("split",), test=10, validation=10),
    *edits(SIZED, ("split",), train=26),
    *edits(PLAIN, ("training",), algorithm="lm", step=0.5, output_step=0.2, momentum=0.3, epochs=9, patience=1),
    *edits(PLAIN, ("training",), goal=0.2, output_activation="tanh", scaling="unit"),
    *edits(PLAIN, ("sweep",), topologies=[3], ranges=[[[3, 4]]], rules_of_thumb=True, activations="logistic"),
    *edits(PLAIN, ("sweep",), restarts=3, judge_by="mean", steps=[0.2], momenta=[0.2]),
    *edits(TWO_OUTPUTS, ("sweep",), per_output=True),
    *edits(GENETIC, ("genetic",), **EVOLUTION, layers=1, units=[2, 3], activations="logistic"),
    *edits(GENETIC, ("genetic",), step=[0, 0.5], momentum=[0, 0.5]),
    *edits(GENETIC, ("initial_weights",), **EVOLUTION, limit=1),
    *edits(SERIES, ("interpolate",), along="b", within="block", step=0.25),
    *edits(REPEATED, ("repeat",), by="block", inputs={"two": ["a", "b"]}),
    *edits(GOALS, ("goals", "y"), aim="minimize", min=0.5, max=1.0, weight=2),
    *edits(TARGET, ("goals", "y"), target=0.5),
    *edits(GOALS, ("optimize",), stay_near_data=False, population=10, generations=3, crossover_rate=0.1),
    *edits(GOALS, ("optimize",), mutation_rate=0.9, front=2),
    *edits(GOALS, ("optimize", "factors", "a"), min=0.1, max=0.2, step=0.5, fixed=0.3),
    *edits(GOALS, ("optimize", "factors", "kind"), levels=["oat"]),
    *edits(GOALS, ("optimize", "constraints", 0), min=0.2, max=0.1, sum={"b": 1}),
    *edits(GOALS, ("confirmation", 0), setting={"a": 0.5, "b": 0, "kind": "oat"}, measured={"y": [1, 2]}),
    *edits(CONFIRMED, ("confirmation_table",), file="latest.csv", range="A1:N3", encoding="cp1252", decimal="point"),
    *edits(CONFIRMED, ("confirmation_table",), dates="day_first", missing_values=["7"], below_limit="half"),
    *edits(CONFIRMED_ON_SHEET, ("confirmation_table",), sheet="third"),
    *edits(GOALS, ("response_surface",), block="block", reduce_at=0.05),
    *edits(MIXTURE, ("mixture",), components=["q", "p"], total=1.001),
    *edits(STATISTICS, ("trends", 0), x="b", y="c", degree=2, by="kind", sd={"y": "c"}),
    *edits(STATISTICS, ("comparisons", 0), by="block", columns="a", block="block", test="tukey", alpha=0.5),
    *edits(TRIAL, ("comparisons", 0), main_plot="kind", other_factors=[], transform="log"),
    *edits(STATISTICS | {"sweep": None, "training": None, "preset": "quick"}, (), fit_model=False),
    *edits(TRIAL, (), fit_model=True, group="batch"),
]


def settings_of(section, path=()):
    """The path of every setting that is not itself a section."""
    for name, field in section.model_fields.items():
        inner = sections_in(field.annotation)
        if not inner:
            yield (*path, name)
            continue
        is_collection = get_origin(field.annotation) in (dict, list)
        yield from settings_of(inner[0], (*path, name, "*") if is_collection else (*path, name))


def test_every_setting_has_its_edit():
    def matches(pattern, path):
        return len(pattern) == len(path) and all(key in ("*", part) for key, part in zip(pattern, path, strict=True))

    patterns = list(settings_of(Study))
    assert len(patterns) > 100
    assert [pattern for pattern in patterns if not any(matches(pattern, path) for _, path, _ in EDITS)] == []


@pytest.fixture(scope="module", autouse=True)
def blank_figures():
    """Drawing would take most of the time, and belongs to the one stage whose key holds every setting."""
    png = io.BytesIO()
    Image.new("RGB", (1, 1)).save(png, "png")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            publishing, "take_pictures", lambda draws, threads: [Picture(b"", png.getvalue(), 1)] * len(draws)
        )
        yield


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sources")
    table = simulated(40).assign(day=range(40), batch=np.arange(40) // 2, block=np.arange(40) % 2)
    table = table.assign(b=table.b.round(1), p=table.c.abs(), q=1 - table.c.abs())
    table = table.assign(z=table.y.abs(), passes=np.arange(40) % 5 + 1)
    table.assign(heat=table.day // 8, day=table.day % 8).to_csv(folder / "curves.csv", index=False)
    pd.concat([table, table.assign(a=table.a + 0.001)]).to_csv(folder / "scans.csv", index=False)
    wide = pd.DataFrame(table.y.to_numpy().reshape(8, 5), columns=HEADINGS).rename_axis("day")
    wide.to_csv(folder / "wide.csv")
    (wide.tail(1) + 1).to_csv(folder / "wide_later.csv")
    dried = pd.DataFrame({"heat": table.day // 8 * 5 + 40, "time (min)": table.day % 8 * 10, "tray": table.day % 2})
    dried["mass"] = 2 + 8 * np.exp(-dried.heat * dried["time (min)"] / 1500) + table.c / 20
    dried.assign(wall=dried.heat**1.1, color=dried.mass**2).to_csv(folder / "dried.csv", index=False)
    table.loc[3, "a"] = np.nan
    table.assign(y=table.y.mask(table.day == 7, -999)).to_csv(folder / "odd.csv", index=False)
    table.to_csv(folder / "table.csv", index=False)
    table.assign(y=-table.y).to_csv(folder / "other.csv", index=False)
    table.tail(4).assign(y=[1, 2, 3, 7]).to_csv(folder / "later.csv", index=False)
    table.tail(2).to_csv(folder / "latest.csv", index=False)
    with xlsxwriter.Workbook(folder / "table.xlsx") as book:
        for name, rows in (("first", table.dropna()), ("second", table.dropna().tail(35)), ("third", table.tail(2))):
            sheet = book.add_worksheet(name)
            for number, cells in enumerate([rows.columns, *rows.to_numpy()]):
                sheet.write_row(number, 0, cells)
    for name, weight in (("first", 1), ("second", 2)):
        layer = {"activation": "linear", "weights": [[weight]], "biases": [0]}
        (folder / f"{name}.json").write_text(json.dumps({"inputs": ["a"], "outputs": ["y"], "layers": [layer]}))
    (folder / "studies").mkdir()
    return folder


def run(folder, study):
    (folder / "studies/trial.yaml").write_text(json.dumps(study))
    farina.run(folder / "studies/trial.yaml", cores=1)
    return contents(folder / "results")


@pytest.fixture(scope="module")
def finished(sources, tmp_path_factory):
    """The folder of a study that has run."""
    folders = {}

    def folder_of(study):
        if id(study) not in folders:
            folders[id(study)] = shutil.copytree(sources, tmp_path_factory.mktemp("finished") / "project")
            run(folders[id(study)], study)
        return folders[id(study)]

    return folder_of


@pytest.mark.parametrize(("study", "path", "value"), EDITS, ids=[".".join(map(str, path)) for _, path, _ in EDITS])
def test_the_incremental_run_equals_a_clean_one(sources, finished, tmp_path, study, path, value):
    edited = section = json.loads(json.dumps(study))
    for key in path[:-1]:
        section = section[key]
    section[path[-1]] = value
    incremental = run(shutil.copytree(finished(study), tmp_path / "incremental"), edited)
    assert incremental == run(shutil.copytree(sources, tmp_path / "clean"), edited)
    assert incremental != contents(finished(study) / "results")
