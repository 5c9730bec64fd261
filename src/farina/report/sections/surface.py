"""The response surfaces."""

from functools import partial

from farina.analysis.process import ProcessAnalysis
from farina.analysis.surface_statistics import StationaryPoint, SurfaceAnalysis
from farina.report.document import Block, Blocks, Figure, Folded, Points, TableColumn, Text, table
from farina.report.experiment_notes import design_notes
from farina.report.figures.diagnostics import Scatter, residual_panels
from farina.report.numbers import equation, fraction, joined, number, p_value, setting
from farina.report.results import PartResults
from farina.report.sections.statistics import anova_table

MOST_UNFOLDED_OUTPUTS = 3
MOST_DRAWN_ROWS = 1000


def _introduction(surface: SurfaceAnalysis) -> Text:
    sentences = ["Second-order polynomials, fitted to all rows."]
    if coding := [f"({c.input} − {setting(c.center)}) / {setting(c.half_range)}" for c in surface.coding]:
        sentences.append(f"Factors are coded as {joined(coding, 15)}.")
    sentences.append("A category's effects sum to zero, so its last level has minus the sum of the others.")
    return Text(" ".join(sentences))


def _fits(surfaces: list[SurfaceAnalysis]) -> Block:
    caption = (
        "Fit of the response surfaces. Predicted R² comes from PRESS, which leaves out one row while its replicates"
        " stay in: it can be more flattering than the held-out R² above."
    )
    return table(
        caption,
        surfaces,
        [
            TableColumn("Output", lambda surface: surface.output.name),
            TableColumn("R²", lambda surface: surface.fit.r2, fraction),
            TableColumn("Adjusted R²", lambda surface: surface.fit.adjusted_r2, fraction),
            TableColumn("Predicted R²", lambda surface: surface.fit.predicted_r2, fraction),
            TableColumn("Residual SD", lambda surface: surface.fit.residual_sd),
            TableColumn("CV %", lambda surface: surface.fit.cv_percent),
        ],
    )


def _stationary(point: StationaryPoint) -> Text:
    place = ", ".join(f"{name} {setting(value)}" for name, value in point.setting.items())
    where = "within" if point.within_ranges else "outside"
    return Text(
        f"The stationary point is a {point.kind} of {number(point.predicted)}, {where} the measured ranges, at {place}."
    )


def _details(surface: SurfaceAnalysis) -> Blocks:
    name = surface.output.name
    factors = ["" if row.is_constant else row.term for row in surface.coefficients]
    coded = [(row.coded, factor) for row, factor in zip(surface.coefficients, factors, strict=True)]
    actual = [(row.actual, factor) for row, factor in zip(surface.coefficients, factors, strict=True)]
    yield Text(f"Coded: {name} = {equation(coded, 4)}", "code")
    yield Text(f"Actual: {name} = {equation(actual, 7)}", "code")
    if notes := design_notes(surface.confounding):
        yield Points(notes)
    if surface.stationary:
        yield _stationary(surface.stationary)
    yield anova_table(
        f"Analysis of variance of {name}; each term is tested with all the others in the model.",
        [("", row) for row in surface.anova],
    )
    yield table(
        f"Coefficients of {name}.",
        surface.coefficients,
        [
            TableColumn("Term", lambda row: row.term),
            TableColumn("Coded", lambda row: row.coded),
            TableColumn("SE", lambda row: row.se),
            TableColumn("p", lambda row: row.p, p_value),
            TableColumn("Actual", lambda row: row.actual, partial(number, digits=7)),
        ],
    )


def response_surface(results: PartResults) -> Blocks:
    process = results.find(ProcessAnalysis)
    if process is None or not process.surfaces:
        return
    surfaces = process.surfaces
    yield _introduction(surfaces[0])
    yield _fits(surfaces)
    scatters = [Scatter(s.output.label, s.fitted[:MOST_DRAWN_ROWS], s.studentized[:MOST_DRAWN_ROWS]) for s in surfaces]
    yield Figure(
        "surface_residuals",
        "Residuals of the response surfaces.",
        partial(residual_panels, scatters, "fitted", "studentized residual"),
    )
    for surface in surfaces:
        if len(surfaces) > MOST_UNFOLDED_OUTPUTS:
            yield Folded(f"Equations and ANOVA of {surface.output.name}", list(_details(surface)))
        else:
            yield Text(surface.output.label, "heading")
            yield from _details(surface)
