"""Checks on a response surface: each run's residual and influence, and the scale of the response."""

import numpy as np
from scipy.special import stdtrit

from farina.analysis.least_squares import two_sided_p
from farina.analysis.response_surface import FittedSurface
from farina.analysis.run_fit import RunFit
from farina.metrics import finite
from farina.records import Floats, Positions, Record, Vector

SIGNIFICANCE = 0.05
POWERS = np.arange(-60, 61) / 20
USUAL_POWERS = (-2.0, -1.0, -0.5, 0.0, 0.5, 2.0)
LEAST_FREEDOM = 2  # with one, all studentized residuals are ±1


class RunDiagnostics(Record):
    """A value for each run. A run that is the mean of several rows has the numbers of its first."""

    rows: Positions
    spreadsheet_rows: Positions
    rows_averaged: Positions
    measured: Vector
    fitted: Vector
    studentized: Vector
    externally_studentized: Vector
    """Over the error of a fit without that run."""
    leverage: Vector
    cooks_distance: Vector
    outlier_limit: float | None
    """Sound runs all keep their externally studentized residuals within it, 19 times in 20."""


class Outlier(Record):
    row: int
    """Among the table's data rows, from 1."""
    spreadsheet_row: int
    rows_averaged: int
    measured: float
    fitted: float
    studentized: float
    """Externally."""
    p: float
    """Multiplied by the number of runs (Bonferroni)."""


class BoxCox(Record):
    """Powers of the response, where 0 stands for the logarithm and 1 for the response as it is."""

    best: float
    lower: float | None
    upper: float | None
    """Of the 95% interval; None beyond the `POWERS` that were tried."""
    recommended: float
    log_squares: Vector
    """The logarithm of the residual sum of squares, at each of `POWERS`."""
    limit: float
    """Its value at the interval's ends."""


def diagnose_runs(surface: FittedSurface) -> RunDiagnostics:
    fit = surface.run_fit
    freedom = fit.solution.freedom
    internal = fit.deletion.studentized
    leverage = fit.deletion.leverage
    external = np.full(len(internal), np.nan)
    limit = None
    if freedom >= LEAST_FREEDOM and np.isfinite(internal).any():
        # Without one wrong run, the others may fit exactly.
        external = internal * np.sqrt((freedom - 1) / np.maximum(freedom - internal**2, 1e-12))
        limit = -stdtrit(freedom - 1, SIGNIFICANCE / 2 / np.isfinite(internal).sum())
    with np.errstate(all="ignore"):
        cooks_distance = internal**2 * leverage / (1 - leverage) / fit.x.shape[1]
    runs = surface.runs
    return RunDiagnostics(
        rows=runs.rows[runs.first],
        spreadsheet_rows=runs.file_rows[runs.first],
        rows_averaged=runs.sizes,
        measured=fit.y,
        fitted=fit.fitted,
        studentized=internal,
        externally_studentized=external,
        leverage=leverage,
        cooks_distance=cooks_distance,
        outlier_limit=limit,
    )


def find_outliers(runs: RunDiagnostics, freedom: int) -> list[Outlier]:
    """The worst first. `freedom` is the residual's."""
    if runs.outlier_limit is None:
        return []
    residuals = runs.externally_studentized
    p_values = two_sided_p(residuals, freedom - 1) * np.isfinite(residuals).sum()
    beyond = np.flatnonzero(np.abs(residuals) > runs.outlier_limit)
    return [
        Outlier(
            row=runs.rows[k],
            spreadsheet_row=runs.spreadsheet_rows[k],
            rows_averaged=runs.rows_averaged[k],
            measured=runs.measured[k],
            fitted=runs.fitted[k],
            studentized=residuals[k],
            p=p_values[k],
        )
        for k in sorted(beyond, key=lambda k: -abs(residuals[k]))
    ]


def _log_squares(fit: RunFit) -> Floats:
    """The response is divided by its geometric mean, so that the sums of squares compare across powers."""
    logs = np.log(fit.y)
    centered = logs - logs.mean()
    basis = np.linalg.qr(fit.whitened(fit.x)).Q
    squares = []
    with np.errstate(all="ignore"):
        for power in POWERS:
            transformed = fit.whitened(np.expm1(power * centered) / power if power else centered)
            squares.append(np.square(transformed - basis @ (basis.T @ transformed)).sum())
        curve: Floats = np.log(squares) + 2 * logs.mean()
    return curve


def _lowest(curve: Floats) -> tuple[float, float]:
    """The best power and its value, from a parabola through the three lowest points."""
    k = int(curve.argmin())
    if k in (0, len(curve) - 1):
        return POWERS[k], curve[k]
    before, at, after = curve[k - 1 : k + 2]
    shift = (before - after) / (2 * (before - 2 * at + after))
    return POWERS[k] + shift * (POWERS[1] - POWERS[0]), at - shift * (before - after) / 4


def _crossing(powers: Floats, curve: Floats, limit: float) -> float:
    """Where a curve that starts below `limit` first passes it; NaN if it never does."""
    above = np.flatnonzero(curve > limit)
    if not len(above):
        return np.nan
    around = slice(above[0] - 1, above[0] + 1)
    return float(np.interp(limit, curve[around], powers[around]))


def _recommended(best: float, lower: float, upper: float) -> float:
    """An end that is NaN rules nothing out."""
    plausible = [power for power in (1.0, *USUAL_POWERS) if not (power < lower or power > upper)]
    if 1.0 in plausible:
        return 1.0
    return min(plausible, key=lambda power: abs(power - best), default=round(best, 2))


def box_cox(fit: RunFit) -> BoxCox | None:
    """The power of the response that the model fits best (Box and Cox 1964). None unless all of it is above zero."""
    freedom = fit.solution.freedom
    if fit.is_exact or freedom < LEAST_FREEDOM or fit.y.min() <= 0:
        return None
    curve = _log_squares(fit)
    if not np.isfinite(curve).all() or np.ptp(curve) < 1e-9:  # every power of a two-valued response is the same
        return None
    best, least = _lowest(curve)
    # The usual chi-squared interval ignores the fitted terms, and is far too narrow for a small design.
    limit = least + np.log1p(stdtrit(freedom, SIGNIFICANCE / 2) ** 2 / freedom)
    lower, upper = (
        _crossing(np.append(best, POWERS[side][::step]), np.append(least, curve[side][::step]), limit)
        for side, step in ((best > POWERS, -1), (best < POWERS, 1))
    )
    return BoxCox(
        best=best,
        lower=finite(lower),
        upper=finite(upper),
        recommended=_recommended(best, lower, upper),
        log_squares=curve,
        limit=limit,
    )
