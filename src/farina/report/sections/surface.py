"""The response surfaces."""

from functools import partial

from farina.analysis.run_fit import SurfaceTest
from farina.analysis.surface_statistics import Coefficient, Letter, SurfaceAnalysis
from farina.analysis.surface_tables import coefficients_side_by_side
from farina.report.document import Block, Blocks, Folded, Points, TableColumn, Text, TextTable, csv_files, table
from farina.report.experiment_notes import design_notes, unit_name
from farina.report.numbers import equation, fraction, joined, number, p_value, setting
from farina.report.results import PartResults
from farina.report.sections.maps import maps_of_surfaces
from farina.report.sections.statistics import anova_table
from farina.report.sections.surface_checks import effect_figures, effect_table, residual_checks, run_table
from farina.report.surface_notes import stationary_note, surface_cautions, surfaces_of, unit_notes

MOST_UNFOLDED_OUTPUTS = 3
MOST_OUTPUTS_ACROSS = 8


def _introduction(results: PartResults, surfaces: list[SurfaceAnalysis]) -> Text:
    sentences = ["Polynomials of up to second order, fitted to all rows.", *unit_notes(results)]
    if any(entry.center is None for entry in surfaces[0].key):
        sentences.append("A category's effects sum to zero, so its last level has minus the sum of the others.")
    if any(surface.has_blocks for surface in surfaces):
        sentences.append("Equations are for the average block. Blocks count neither towards the model nor towards R².")
    if saturated := [surface.output.name for surface in surfaces if not surface.residual_df]:
        sentences.append(f"There are as many terms as runs for {joined(saturated)}, so an R² of 1 says nothing.")
    return Text(" ".join(sentences))


def _coded_as(entry: Letter) -> str:
    if entry.center is None or entry.half_range is None:
        return "category"
    if entry.center == 0:
        return f"value / {setting(entry.half_range)}"
    return f"(value {'−' if entry.center > 0 else '+'} {setting(abs(entry.center))}) / {setting(entry.half_range)}"


def _key(surfaces: list[SurfaceAnalysis]) -> Block:
    """An output that was not measured in every run may have a coding of its own."""
    outputs: dict[tuple[str, str, str], list[str]] = {}
    for surface in surfaces:
        for entry in surface.key:
            outputs.setdefault((entry.letter, entry.factor.label, _coded_as(entry)), []).append(surface.output.name)
    return table(
        "Key to the letters of the response surfaces.",
        sorted(outputs),
        [
            TableColumn("Letter", lambda row: row[0]),
            TableColumn("Factor", lambda row: row[1]),
            TableColumn("Coded as", lambda row: row[2]),
            TableColumn("For", lambda row: joined(outputs[row]) if len(outputs[row]) < len(surfaces) else None),
        ],
        sources=csv_files("surface_key"),
    )


def _starred(row: Coefficient | None) -> str:
    return "" if row is None else number(row.coded, 4) + row.stars


def _all_coefficients(surfaces: list[SurfaceAnalysis]) -> Block:
    caption = "Coefficients of the response surfaces, in coded factors. * p < 0.05, ** p < 0.01, *** p < 0.001"
    caption += ", by Lenth's method where no residual is left." if any(s.by_lenth for s in surfaces) else "."
    if any(surface.is_mixture for surface in surfaces):
        caption += " A component's own coefficient is the response of that component alone, and gets no stars."
    rows = [[next(filter(None, line)).symbol, *map(_starred, line)] for line in coefficients_side_by_side(surfaces)]
    below = {
        "R²": [fraction(surface.fit.r2) for surface in surfaces],
        "Adjusted R²": [fraction(surface.fit.adjusted_r2) for surface in surfaces],
        "Model p": [p_value(surface.anova[0].p) for surface in surfaces],
        "Lack of fit p": [p_value(surface.lack_of_fit_p) for surface in surfaces],
    }
    rows += [[name, *cells] for name, cells in below.items() if any(cells)]
    header = ["Term", *(surface.output.label for surface in surfaces)]
    return TextTable(
        caption, header, rows, numeric=[False] + [True] * len(surfaces), sources=csv_files("surface_all_coefficients")
    )


def _fits(surfaces: list[SurfaceAnalysis], unit: str) -> Block:
    caption = (
        "Fit of the response surfaces. Predicted R² comes from PRESS, which leaves out one run while its replicates"
        " stay in: it can be more flattering than the held-out R² above. Adequate precision is a ratio of signal to"
        " noise, which by custom should exceed 4."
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
            TableColumn(f"SD from {unit} to {unit}", lambda surface: surface.fit.unit_sd),
            TableColumn("CV %", lambda surface: surface.fit.cv_percent),
            TableColumn("Adequate precision", lambda surface: surface.fit.adequate_precision),
        ],
        sources=csv_files("surface_fit"),
    )


def _factor_text(row: Coefficient, text: str) -> str:
    """What a coefficient multiplies. In brackets, a set of aliases reads as one term."""
    if row.is_constant:
        return ""
    return f"({text})" if row.has_aliases else text


def _coded_equation(surface: SurfaceAnalysis) -> str:
    terms = [(row.coded, _factor_text(row, row.symbol)) for row in surface.coefficients if not row.is_block]
    return f"{surface.output.name} = {equation(terms, 4)}"


def _actual_equation(surface: SurfaceAnalysis) -> str:
    terms = [(row.actual, _factor_text(row, row.term)) for row in surface.coefficients if not row.is_block]
    return f"{surface.output.name} = {equation(terms, 7)}"


def _source(row: SurfaceTest, surface: SurfaceAnalysis) -> str:
    """With its error's degrees of freedom, where these differ from term to term."""
    if surface.shares_units and row.error_df is not None:
        return f"{row.source} (against {setting(round(row.error_df, 1))} df)"
    return row.source


def _anova(surface: SurfaceAnalysis) -> Block:
    caption = f"Analysis of variance of {surface.output.name}; each term is tested with all the others in the model."
    if surface.has_blocks:
        caption += " The model's line leaves out the blocks."
    if surface.fit.unit_sd is not None:
        caption += " Sums of squares are those of generalized least squares, and need not add up."
    rows = [row.model_copy(update={"source": _source(row, surface)}) for row in surface.anova]
    return anova_table(caption, [("", row) for row in rows])


def _details(surface: SurfaceAnalysis) -> Blocks:
    yield Text(f"In actual units: {_actual_equation(surface)}", "code")
    if notes := design_notes(surface.confounding):
        yield Points(notes)
    if surface.stationary:
        yield Text(stationary_note(surface.stationary))
    yield from effect_table(surface)
    yield _anova(surface)
    yield table(
        f"Coefficients of {surface.output.name}. A VIF of 1 means that a term is independent of the others.",
        surface.coefficients,
        [
            TableColumn("Symbol", lambda row: row.symbol),
            TableColumn("Term", lambda row: row.term),
            TableColumn("Coded", lambda row: row.coded),
            TableColumn("SE", lambda row: row.se),
            TableColumn("p", lambda row: row.p, p_value),
            TableColumn("VIF", lambda row: row.vif, "{:,.2f}".format),
            TableColumn("Actual", lambda row: row.actual, partial(number, digits=7)),
        ],
        sources=csv_files("surface_coefficients"),
    )


def response_surface(results: PartResults) -> Blocks:
    surfaces = surfaces_of(results)
    if not surfaces:
        return
    yield _introduction(results, surfaces)
    if cautions := surface_cautions(results):
        yield Points(cautions)
    yield _key(surfaces)
    for start in range(0, len(surfaces), MOST_OUTPUTS_ACROSS):
        yield _all_coefficients(surfaces[start : start + MOST_OUTPUTS_ACROSS])
    yield Text("\n".join(map(_coded_equation, surfaces)), "code")
    yield _fits(surfaces, unit_name(results.experiment))
    yield from effect_figures(surfaces)
    yield from maps_of_surfaces(surfaces)
    yield from residual_checks(surfaces)
    for surface in surfaces:
        by_run = [run_table(surface)] if surface.residual_df else []
        if len(surfaces) > MOST_UNFOLDED_OUTPUTS:
            yield Folded(f"ANOVA and coefficients of {surface.output.name}", [*_details(surface)], is_for_paper=True)
        else:
            yield Text(surface.output.label, "heading")
            yield from _details(surface)
        if by_run:
            yield Folded(f"Residuals of {surface.output.name}, run by run", by_run)
