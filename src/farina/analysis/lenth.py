"""Judging the effects of a design that leaves nothing over for its error (Lenth 1989)."""

import numpy as np

from farina.analysis.run_fit import RunFit
from farina.records import Floats, Mask

LEAST_EFFECTS = 3


def pseudo_standard_error(effects: Floats) -> float:
    """1.5 times the median size of the effects, without those above 2.5 times a first such estimate."""
    sizes = np.abs(effects)
    first = 1.5 * np.median(sizes)
    small = sizes[sizes < 2.5 * first]
    return float(1.5 * np.median(small)) if len(small) else 0.0


def lenth_errors(fit: RunFit, is_effect: Mask) -> tuple[Floats, Floats]:
    """Each coefficient's pseudo standard error and degrees of freedom; NaN where there are none.

    Effects that only differ between units have an error of their own, and are judged apart from the others.
    """
    scales = np.sqrt(fit.solution.unit_covariance.diagonal())
    is_between = np.zeros(len(scales), bool)
    if fit.units is not None:
        first_runs = np.unique(fit.units, return_index=True)[1]
        is_between = (fit.x == fit.x[first_runs[fit.units]]).all(axis=0)
    errors = np.full(len(scales), np.nan)
    freedom = np.full(len(scales), np.nan)
    for alike in (is_effect & is_between, is_effect & ~is_between):
        if alike.sum() < LEAST_EFFECTS:
            continue
        error = pseudo_standard_error(fit.solution.coefficients[alike] / scales[alike])
        if error > 1e-12 * np.abs(fit.y).max():
            errors[alike] = error * scales[alike]
            freedom[alike] = alike.sum() / 3
    return errors, freedom
