"""The analysis of variance of a response surface, and how well it fits. Blocks are no part of the model."""

from dataclasses import dataclass

import numpy as np

from farina.analysis.least_squares import ErrorTerm, FitSummary
from farina.analysis.response_surface import FittedSurface
from farina.analysis.run_fit import RunFit, SurfaceTest, fit_runs
from farina.experiment.terms import CONSTANT
from farina.metrics import finite
from farina.models.intervals import pure_error
from farina.records import Floats, Indices
from farina.tables.grouping import identical_rows

MOST_SHARED_SETTINGS = 300  # where runs share units, the test for lack of fit needs a column for each setting


class SurfaceFit(FitSummary):
    adequate_precision: float | None
    """The range of the predictions at the runs, over their average standard error."""
    unit_sd: float | None
    """Between units, where they hold several runs. It is part of `residual_sd`."""


@dataclass(frozen=True)
class SurfaceAnova:
    rows: list[SurfaceTest]
    lack_of_fit_p: float | None


def _model_test(surface: FittedSurface) -> SurfaceTest:
    """Against the mean of each block. Of a mixture's components, only the differences count."""
    blending = surface.blending_terms
    others = [term for term in surface.terms if term not in (CONSTANT, *blending, *surface.block_terms)]
    contrasts = np.vstack([np.diff(surface.selector(*blending), axis=0), surface.selector(*others)])
    return surface.run_fit.test("model", contrasts)


def _lack_of_fit_in_units(fit: RunFit, settings: Indices) -> list[SurfaceTest]:
    """The polynomial against a mean for each setting, with the units random in both."""
    count = settings.max() + 1
    terms = fit.x.shape[1]
    if count > MOST_SHARED_SETTINGS:
        return []
    at_settings = fit.x[np.unique(settings, return_index=True)[1]]
    beyond_polynomial = np.linalg.qr(at_settings, mode="complete").Q[:, terms:]
    full = fit_runs(np.hstack([fit.x, beyond_polynomial[settings]]), fit.y, fit.units)
    lack = full.test("lack of fit", np.eye(count)[terms:])
    return [] if lack.p is None else [lack, SurfaceTest.of(full.solution.error.row("pure error"))]


def _lack_of_fit(surface: FittedSurface) -> list[SurfaceTest]:
    """Its test and then the pure error, or nothing where no setting is repeated in another run."""
    fit = surface.fit
    settings = identical_rows(surface.values)
    pure = ErrorTerm(*pure_error(surface.y, settings))
    if not 0 < pure.freedom < fit.freedom:
        return []
    if surface.run_fit.units is not None:
        return _lack_of_fit_in_units(surface.run_fit, settings)
    if pure.squares <= 1e-24 * float(surface.y @ surface.y):  # copies of a row measure no error
        pure = ErrorTerm(0.0, pure.freedom)
    lack = pure.test("lack of fit", fit.squares - pure.squares, fit.freedom - pure.freedom)
    return [SurfaceTest.of(lack, pure.freedom), SurfaceTest.of(pure.row("pure error"))]


def surface_anova(surface: FittedSurface) -> SurfaceAnova:
    fit = surface.run_fit
    blending = surface.blending_terms
    rows = [_model_test(surface)]
    if len(blending) > 1:
        rows.append(fit.test("linear blending", np.diff(surface.selector(*blending), axis=0)))
    rows += [surface.test(term) for term in surface.terms if term != CONSTANT and term not in blending]
    rows.append(SurfaceTest.of(fit.solution.error.row("residual")))
    lack = _lack_of_fit(surface)
    about_mean = fit.with_columns(np.ones((len(fit.y), 1))).solution
    total = SurfaceTest(source="total", df=about_mean.freedom, sum_of_squares=about_mean.squares)
    return SurfaceAnova([*rows, *lack, total], lack[0].p if lack else None)


def _within_blocks(surface: FittedSurface) -> ErrorTerm:
    """The variation that is left for the factors to explain."""
    blocks: Floats = np.zeros(len(surface.y))
    if surface.block_terms:
        blocks = surface.values[:, -1]
    return ErrorTerm(*pure_error(surface.y, identical_rows(blocks[:, None])))


def _adequate_precision(surface: FittedSurface) -> float:
    fit = surface.run_fit
    if fit.is_exact:
        return np.nan
    inputs = [k for k, factor in enumerate(surface.factors) if not factor.is_block]
    signal = np.ptp(surface.predict(surface.values[:, inputs]))
    variances = fit.solution.variance * np.sum(fit.x @ fit.solution.unit_covariance * fit.x, axis=1)
    return float(signal / np.sqrt(variances.mean()))


def surface_fit(surface: FittedSurface) -> SurfaceFit:
    fit = surface.run_fit
    total = _within_blocks(surface)
    residual = ErrorTerm(float(np.square(fit.y - fit.fitted).sum()), fit.solution.freedom)
    press = np.square(fit.deletion.prediction_errors).sum()
    sd = np.sqrt(fit.solution.variance * (1 + fit.ratio))
    has_unit_sd = fit.units is not None and fit.has_unit_error
    with np.errstate(all="ignore"):
        return SurfaceFit(
            r2=finite(1 - residual.squares / np.float64(total.squares)),
            adjusted_r2=finite(1 - residual.variance / np.float64(total.variance)),
            predicted_r2=finite(1 - press / total.squares),
            press=finite(press),
            residual_sd=finite(sd),
            cv_percent=finite(100 * sd / abs(fit.y.mean())),
            adequate_precision=finite(_adequate_precision(surface)),
            unit_sd=finite(np.sqrt(fit.solution.variance * fit.ratio)) if has_unit_sd else None,
        )
