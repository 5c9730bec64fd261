"""The response surfaces in sentences, for the summary and the methods paragraph. It draws nothing."""

from collections.abc import Iterator

from farina.analysis.process import ProcessAnalysis
from farina.analysis.stationary_point import StationaryPoint
from farina.analysis.surface_diagnostics import SIGNIFICANCE, Outlier
from farina.analysis.surface_statistics import SurfaceAnalysis
from farina.experiment.units import UnitKind
from farina.report.experiment_notes import unit_name
from farina.report.numbers import joined, number, p_statement, setting
from farina.report.results import PartResults

MOST_NAMED = 5
_TRANSFORMATIONS = {
    -2.0: "inverse square",
    -1.0: "inverse",
    -0.5: "inverse square root",
    0.0: "logarithm",
    0.5: "square root",
    1.0: "none",
    2.0: "square",
}


def surfaces_of(results: PartResults) -> list[SurfaceAnalysis]:
    process = results.find(ProcessAnalysis)
    return process.surfaces if process else []


def transformation(power: float) -> str:
    return _TRANSFORMATIONS.get(power, f"power of {setting(power)}")


def stationary_note(point: StationaryPoint) -> str:
    if not point.near_ranges:
        return "The surface has no stationary point in or near the measured ranges."
    place = ", ".join(f"{name} {setting(value)}" for name, value in point.setting.items())
    where = "within the measured ranges" if point.within_ranges else "extrapolated just outside the measured ranges"
    return f"The stationary point is a {point.kind} of {number(point.predicted)}, {where}, at {place}."


def _lack_of_fit(surfaces: list[SurfaceAnalysis]) -> Iterator[str]:
    lacking = [
        f"{surface.output.name} ({p_statement(surface.lack_of_fit_p)})"
        for surface in surfaces
        if surface.lack_of_fit_p is not None and surface.lack_of_fit_p < SIGNIFICANCE
    ]
    if lacking:
        yield (
            f"The response surface has a significant lack of fit for {joined(lacking, MOST_NAMED)}: it misses the runs"
            " by more than replicates differ, so its tests and its optimum are in doubt."
        )


def _run(outlier: Outlier) -> str:
    place = f"spreadsheet row {outlier.spreadsheet_row}"
    if outlier.rows_averaged > 1:
        place = f"the mean of {outlier.rows_averaged} rows, the first in {place}"
    return f"run {outlier.row} ({place}; studentized residual {number(outlier.studentized)})"


def _outliers(surfaces: list[SurfaceAnalysis]) -> Iterator[str]:
    affected = [surface for surface in surfaces if surface.outliers]
    for surface in affected[:MOST_NAMED]:
        runs = joined(list(map(_run, surface.outliers)), MOST_NAMED)
        verb, them = ("is an outlier", "it") if len(surface.outliers) == 1 else ("are outliers", "them")
        yield (
            f"For {surface.output.name}, {runs} {verb} from the response surface, which still includes {them}."
            " Check the table; 'exclude_rows' leaves a spreadsheet row out."
        )
    if others := [surface.output.name for surface in affected[MOST_NAMED:]]:
        yield f"There are outlying runs for {joined(others, MOST_NAMED)} too: see tables/surface_outliers.csv."


def surface_cautions(results: PartResults) -> list[str]:
    """A significant lack of fit, and outlying runs."""
    surfaces = surfaces_of(results)
    return [*_lack_of_fit(surfaces), *_outliers(surfaces)]


def unit_notes(results: PartResults) -> list[str]:
    """How the surfaces treat rows that are no independent runs."""
    surfaces = surfaces_of(results)
    unit = unit_name(results.experiment)
    notes = []
    if any(surface.averages_rows for surface in surfaces):
        notes.append(f"Rows of one {unit} at one setting were averaged, and counted as one run.")
    if any(surface.fit.unit_sd is not None for surface in surfaces):
        notes.append(
            f"Runs of one {unit} shared a random effect (REML), and tests had Satterthwaite's degrees of freedom."
        )
        if results.experiment.units.kind is UnitKind.SERIES:
            notes.append(
                "That effect shifts a whole curve; where curves also differ in shape, the p values of terms with"
                f" {results.experiment.units.column} are too small."
            )
    if any(surface.shares_units and surface.fit.unit_sd is None for surface in surfaces):
        notes.append(f"Terms that only set one {unit} against another had no replicates, and were not tested.")
    return notes


def _model(results: PartResults, surfaces: list[SurfaceAnalysis]) -> Iterator[str]:
    is_curved = any(len(row.factors) == 2 for surface in surfaces for row in surface.coefficients)
    settings = results.study.response_surface
    reduce_at = settings.reduce_at if settings else None
    order = "second-order" if is_curved else "first-order"
    form = "in Scheffé's form for mixtures" if surfaces[0].is_mixture else "in coded factors"
    yield f"A {order} polynomial {form} was fitted to all runs of each response by least squares."
    if reduce_at is not None:
        yield f"Terms with p above {reduce_at:g} were dropped, keeping the hierarchy."
    yield from unit_notes(results)
    if any(surface.has_blocks for surface in surfaces):
        yield "Blocks were fitted as fixed effects, and left out of the model's sum of squares and of R²."


def _tests(surfaces: list[SurfaceAnalysis]) -> Iterator[str]:
    if any(surface.residual_df for surface in surfaces):
        yield (
            "Each term was tested with all the others in the model (type III sums of squares). The fit was judged by"
            " R², adjusted R², the coefficient of variation and adequate precision, and collinearity by variance"
            " inflation factors."
        )
    if any(surface.fit.predicted_r2 is not None for surface in surfaces):
        yield "Predicted R² was computed from PRESS."
    if any(surface.lack_of_fit_p is not None for surface in surfaces):
        yield "Lack of fit was tested against the pure error of independently replicated runs."
    by_lenth = {surface.screening.by_lenth for surface in surfaces if surface.screening}
    if by_lenth:
        errors = ["Lenth's pseudo standard error" if lenth else "the residual error" for lenth in sorted(by_lenth)]
        yield (
            f"The effects of the two-level design were judged against {' or '.join(errors)}, in Pareto charts and"
            " half-normal plots, and their aliases were taken from the alias matrix."
        )


def _checks(surfaces: list[SurfaceAnalysis]) -> Iterator[str]:
    if any(surface.runs.outlier_limit is not None for surface in surfaces):
        yield (
            "Residuals were checked by normal plots, leverage and Cook's distance. A run counted as an outlier if its"
            " externally studentized residual passed the 5% Bonferroni limit; such runs stayed in the fit."
        )
    if any(surface.box_cox for surface in surfaces):
        yield "The Box-Cox method was used to check the scale of the response; the surfaces were fitted untransformed."
    if any(surface.stationary for surface in surfaces):
        yield "Stationary points were classified by the eigenvalues of the second-order coefficients."


def surface_methods(results: PartResults) -> list[str]:
    """A sentence for each analysis of the response surfaces that ran."""
    surfaces = surfaces_of(results)
    if not surfaces:
        return []
    return [*_model(results, surfaces), *_tests(surfaces), *_checks(surfaces)]
