"""The checks of the response surfaces, and a screening design's effects."""

from functools import partial

from farina.analysis.screening_effects import Effect
from farina.analysis.surface_diagnostics import POWERS, BoxCox
from farina.analysis.surface_statistics import SurfaceAnalysis
from farina.analysis.surface_tables import signed
from farina.report.document import Block, Blocks, Figure, TableColumn, csv_files, table
from farina.report.figures.diagnostics import Scatter, residual_panels
from farina.report.figures.surface_checks import checks, effect_plots
from farina.report.numbers import fraction, joined, number, p_value, setting
from farina.report.sections.maps import in_figures
from farina.report.surface_notes import transformation

MOST_DRAWN_ROWS = 1000
CHECKS_PER_FIGURE = 5
EFFECT_PLOTS_PER_FIGURE = 3
MOST_NAMED_ALIASES = 6


def _outliers(surfaces: list[SurfaceAnalysis]) -> Blocks:
    if outliers := [(surface, outlier) for surface in surfaces for outlier in surface.outliers]:
        yield table(
            "Outlying runs: their externally studentized residuals pass the 5% Bonferroni limit. They stay in the fit."
            " A run has the number of its data row, counted from 1.",
            outliers,
            [
                TableColumn("Output", lambda row: row[0].output.label),
                TableColumn("Run", lambda row: row[1].row),
                TableColumn("Spreadsheet row", lambda row: row[1].spreadsheet_row),
                TableColumn("Measured", lambda row: row[1].measured, setting),
                TableColumn("Fitted", lambda row: row[1].fitted, setting),
                TableColumn("Studentized residual", lambda row: row[1].studentized),
                TableColumn("Limit", lambda row: row[0].runs.outlier_limit),
                TableColumn("Bonferroni p", lambda row: row[1].p, p_value),
            ],
            sources=csv_files("surface_outliers"),
        )


def _power(power: float) -> str:
    return f"{power:z.2f}".replace("-", "−")


def _interval(found: BoxCox) -> str:
    lower = f"below {setting(POWERS[0])}" if found.lower is None else _power(found.lower)
    upper = f"above {setting(POWERS[-1])}" if found.upper is None else _power(found.upper)
    return f"{lower} to {upper}"


def _box_cox(surfaces: list[SurfaceAnalysis]) -> Blocks:
    if found := [(surface.output, surface.box_cox) for surface in surfaces if surface.box_cox]:
        yield table(
            "Box-Cox powers. No transformation is called for while the interval holds λ = 1. The surfaces here are"
            " untransformed; to follow a recommendation, make the transformed response an output.",
            found,
            [
                TableColumn("Output", lambda row: row[0].label),
                TableColumn("Best λ", lambda row: row[1].best, _power),
                TableColumn("95% interval", lambda row: _interval(row[1])),
                TableColumn("Recommended λ", lambda row: row[1].recommended, setting),
                TableColumn("Transformation", lambda row: transformation(row[1].recommended)),
            ],
            sources=csv_files("surface_box_cox"),
        )


def residual_checks(surfaces: list[SurfaceAnalysis]) -> Blocks:
    checked = [surface for surface in surfaces if surface.runs.outlier_limit is not None]
    if not checked:
        return
    yield from _outliers(checked)
    drawn = slice(MOST_DRAWN_ROWS)
    scatters = [Scatter(s.output.label, s.runs.fitted[drawn], s.runs.externally_studentized[drawn]) for s in checked]
    yield Figure(
        "surface_residuals",
        "Externally studentized residuals of the response surfaces.",
        partial(residual_panels, scatters, "fitted", "studentized residual"),
        sources=csv_files("surface_residuals"),
    )
    caption = (
        "Checks of the response surfaces: a normal plot of the externally studentized residuals; the same by run, with"
        " the limits for an outlier; each run's influence; and the Box-Cox curve, whose 95% interval lies below the"
        " dashed line."
    )
    yield from in_figures(
        "surface_checks",
        caption,
        checks,
        checked,
        CHECKS_PER_FIGURE,
        sources=csv_files("surface_residuals", "surface_box_cox"),
    )
    yield from _box_cox(checked)


def run_table(surface: SurfaceAnalysis) -> Block:
    runs = surface.runs
    return table(
        f"Residuals and influence of each run, for {surface.output.name}.",
        range(len(runs.rows)),
        [
            TableColumn("Run", lambda k: int(runs.rows[k])),
            TableColumn("Rows averaged", lambda k: int(runs.rows_averaged[k]) if surface.averages_rows else None),
            TableColumn("Measured", lambda k: runs.measured[k], setting),
            TableColumn("Fitted", lambda k: runs.fitted[k], setting),
            TableColumn("Internally studentized", lambda k: runs.studentized[k]),
            TableColumn("Externally studentized", lambda k: runs.externally_studentized[k]),
            TableColumn("Leverage", lambda k: runs.leverage[k], fraction),
            TableColumn("Cook's distance", lambda k: runs.cooks_distance[k]),
        ],
        sources=csv_files("surface_residuals"),
    )


def _complete_aliases(effect: Effect) -> str:
    return joined([signed(alias) for alias in effect.aliases if alias.is_complete], MOST_NAMED_ALIASES)


def _partial_aliases(effect: Effect) -> str:
    aliases = [alias for alias in effect.aliases if not alias.is_complete]
    if not aliases:
        return ""
    largest = number(max(abs(alias.weight) for alias in aliases), 2)
    return f"{joined([alias.symbol for alias in aliases], 3)}, by up to {largest}"


def effect_table(surface: SurfaceAnalysis) -> Blocks:
    if surface.screening is None:
        return
    error = "the residual of a model with all of them"
    if surface.screening.by_lenth:
        error = "Lenth's pseudo standard error, which takes most of them to be noise"
    yield table(
        f"Effects on {surface.output.name}, from the low to the high level, tested against {error}."
        " An estimate also holds the effects of its aliases.",
        surface.screening.effects,
        [
            TableColumn("Symbol", lambda effect: effect.symbol),
            TableColumn("Term", lambda effect: effect.term),
            TableColumn("Effect", lambda effect: effect.effect),
            TableColumn("SE", lambda effect: effect.se),
            TableColumn("t", lambda effect: effect.t),
            TableColumn("p", lambda effect: effect.p, p_value),
            TableColumn("Aliases", _complete_aliases),
            TableColumn("Partial aliases", _partial_aliases),
        ],
        sources=csv_files("surface_effects"),
    )


def effect_figures(surfaces: list[SurfaceAnalysis]) -> Blocks:
    caption = (
        "Pareto chart and half-normal plot of the effects, each with its complete aliases. Blue bars raise the response"
        " and orange ones lower it. The dashed line is p = 0.05 for one effect, and the dotted line for all at once."
        " In the half-normal plot, noise follows the line."
    )
    screened = [surface for surface in surfaces if surface.screening]
    yield from in_figures(
        "surface_effects",
        caption,
        effect_plots,
        screened,
        EFFECT_PLOTS_PER_FIGURE,
        sources=csv_files("surface_effects"),
    )
