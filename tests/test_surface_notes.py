"""What the report says of response surfaces, on simulated tables."""

import numpy as np
import pandas as pd
import pytest
from support import analysis_of, composite_design
from test_surfaces import composite, in_pieces, noise, plackett_burman, split_plot, two_level

from farina.report.document import Document, Figure, Section, Text, TextTable
from farina.report.figures.pictures import take_pictures
from farina.report.results import PartResults
from farina.report.sections.surface import response_surface
from farina.report.surface_notes import surface_cautions, surface_methods
from farina.study import Reading
from farina.tables.reading import read_sheet
from farina.tables.validation import validate


def results_of(frame, folder=None, **settings):
    """With a `folder`, the table goes through a file, whose heading takes up the first row."""
    settings.setdefault("inputs", [name for name in frame.columns if name not in ("y", "block", "batch")])
    settings.setdefault("response_surface", {})
    analysis = analysis_of(frame, detect={"odd_cells": False}, **settings)
    if folder:
        frame.to_csv(folder / "table.csv", index=False)
        analysis.problem = validate(analysis.study, read_sheet(folder / "table.csv", Reading()))[""]
    return PartResults("trial", analysis.study, None, [analysis.experiment, analysis.process(None)])


def blocks_of(results):
    return Document("", None, True, [Section("", list(response_surface(results)))]).blocks()


def prose_of(results):
    return "\n".join(block.text for block in blocks_of(results) if isinstance(block, Text))


def methods_of(frame, **settings):
    return " ".join(surface_methods(results_of(frame, **settings)))


def test_a_study_without_surfaces_says_nothing():
    results = results_of(composite(), response_surface=None)
    assert surface_cautions(results) == surface_methods(results) == blocks_of(results) == []


def test_a_sound_surface_needs_no_caution():
    assert surface_cautions(results_of(composite())) == []


def test_a_significant_lack_of_fit_is_a_caution():
    frame = composite(sd=0.05)
    (caution,) = surface_cautions(results_of(frame.assign(y=frame.y + 2 * frame.a * frame.b * frame.c)))
    assert caution.startswith("The response surface has a significant lack of fit for y (p <0.001)")


def test_an_outlier_is_named_by_run_and_spreadsheet_row(tmp_path):
    frame = composite()
    frame.loc[16, "y"] -= 5
    (caution,) = surface_cautions(results_of(frame, folder=tmp_path))
    assert caution.startswith("For y, run 17 (spreadsheet row 18; studentized residual −15.6) is an outlier")
    (caution,) = surface_cautions(results_of(in_pieces(frame, 3), folder=tmp_path, group="batch"))
    assert "run 49 (the mean of 3 rows, the first in spreadsheet row 50;" in caution


def test_methods_name_what_ran_and_nothing_else():
    plain = methods_of(composite())
    for words in ["second-order", "type III", "PRESS", "Lack of fit", "Cook's", "Bonferroni", "Box-Cox", "eigenvalues"]:
        assert words in plain
    for words in ["Blocks", "Lenth", "REML", "averaged", "dropped", "Scheffé"]:
        assert words not in plain
    saturated = methods_of(plackett_burman())
    assert "first-order" in saturated
    assert "Lenth's pseudo standard error" in saturated
    for words in ["type III", "PRESS", "Lack of fit", "Cook's", "Box-Cox"]:
        assert words not in saturated


def test_methods_describe_blocks_reduction_and_batches():
    settings = {"block": "block", "reduce_at": 0.1}
    blocked = methods_of(composite().assign(block=np.arange(20) % 2), response_surface=settings)
    assert "left out of the model's sum of squares and of R²" in blocked
    assert "p above 0.1 were dropped" in blocked
    assert "Rows of one batch at one setting were averaged" in methods_of(in_pieces(composite(), 3), group="batch")
    assert "Runs of one batch shared a random effect" in methods_of(split_plot(), group="batch")
    assert "were not tested" in methods_of(split_plot(batches=3), group="batch")


@pytest.mark.parametrize(
    ("peak", "words"),
    [
        (1, "a maximum of 500, within the measured ranges, at a 1"),
        (2, "a maximum of 500, extrapolated just outside the measured ranges, at a 2"),
        (9, "no stationary point in or near the measured ranges."),
    ],
)
def test_a_stationary_point_is_quoted_only_near_the_runs(peak, words):
    runs = composite_design()
    prose = prose_of(results_of(runs.assign(y=500 - (runs.a - peak) ** 2 - runs.b**2 - runs.c**2)))
    assert words in prose
    assert ("maximum" in prose) == (peak < 9)


def test_equations_come_in_letters_with_a_key():
    runs = pd.concat([two_level("ab")] * 3, ignore_index=True)
    frame = pd.DataFrame({"heat": 60 + 20 * runs.a, "chill": -10 + 5 * runs.b})
    results = results_of(frame.assign(y=10 + 2 * runs.a - 3 * runs.b + runs.a * runs.b))
    assert "y = 10.00 + 2.000 A − 3.000 B + 1.000 AB" in prose_of(results)
    key = next(block for block in blocks_of(results) if isinstance(block, TextTable))
    assert key.rows == [["A", "heat", "(value − 60) / 20"], ["B", "chill", "(value + 10) / 5"]]


def awkward_tables():
    corners = two_level("abc")
    kinds = corners.assign(c=corners.c.map({-1: "oat", 1: "rye"}))
    yield "exact", corners.assign(y=corners.a * 2.0), {}
    yield "two values", pd.concat([kinds] * 2).assign(y=1.0 + (noise(16) > 0)), {}
    yield "constant input", composite().assign(d=1), {}
    yield "whole plots", corners.assign(batch=np.arange(8) // 2, y=noise(8)), {"group": "batch"}
    yield "saturated in batches", plackett_burman().assign(batch=np.arange(12) % 4), {"group": "batch"}
    yield "only the mean", composite().assign(y=noise(20)), {"response_surface": {"reduce_at": 1e-6}}
    yield "set by the batch", split_plot().assign(y=lambda runs: runs.batch**2 % 7), {"group": "batch"}


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize(("frame", "settings"), [pytest.param(*case, id=name) for name, *case in awkward_tables()])
def test_awkward_tables_give_a_whole_section(frame, settings):
    blocks = blocks_of(results_of(frame, **settings))
    take_pictures([block.draw for block in blocks if isinstance(block, Figure)], threads=1)
    cells = [cell for block in blocks if isinstance(block, TextTable) for row in block.rows for cell in row]
    assert "intercept" in cells
    assert not [cell for cell in cells if "nan" in cell or "None" in cell]
