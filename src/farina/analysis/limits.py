"""Whether a setting lies at the end of what the search was allowed, so that the true optimum may lie beyond it."""

import numpy as np

from farina.analysis.factors import Factors
from farina.analysis.optimum import Optimum
from farina.experiment.structure import Experiment
from farina.models.model import Model
from farina.records import Floats, Record
from farina.study import Optimization
from farina.tables.samples import Column

NEAR = 0.01  # of a factor's range


class FactorAtLimit(Record):
    factor: Column
    limit: float
    is_upper: bool
    is_end_of_data: bool
    """Otherwise the limit follows from the study's settings."""


class LimitsReached(Record):
    factors: list[FactorAtLimit]
    edge_of_data: bool
    """No factor is at a limit, but a small move would leave the measured region, to which the search was held."""


def _at_limits(setting: Floats, factors: Factors, experiment: Experiment) -> list[FactorAtLimit]:
    samples = experiment.sound_samples
    components = experiment.mixture.places if experiment.mixture else []
    found = []
    for k, (column, allowed) in enumerate(zip(samples.encoding.given, factors.ranges, strict=True)):
        span = allowed.high - allowed.low  # 0 for a category, and for a fixed factor
        is_upper = bool(allowed.high - setting[k] < setting[k] - allowed.low)
        limit = allowed.high if is_upper else allowed.low
        if span == 0 or abs(setting[k] - limit) > NEAR * span:
            continue
        if experiment.mixture and k in components and limit in (0, experiment.mixture.total):
            continue  # there is no mixture beyond it
        end = np.nanmax(samples.given[:, k]) if is_upper else np.nanmin(samples.given[:, k])
        found.append(FactorAtLimit(factor=column, limit=limit, is_upper=is_upper, is_end_of_data=bool(limit == end)))
    return found


def _is_at_edge(setting: Floats, factors: Factors, model: Model) -> bool:
    moves = np.diag(2 * NEAR * (factors.high - factors.low))
    neighbors = factors.decode(factors.encode(setting + np.vstack([moves, -moves])))
    return bool((model.excess(neighbors) > 0).any())


def limits_reached(optimum: Optimum, model: Model, experiment: Experiment, settings: Optimization) -> LimitsReached:
    """`optimum` was found in `model` under a study's `optimize` settings."""
    (setting,) = optimum.setting.given
    factors = optimum.goals.narrowing(Factors.of(experiment, settings))
    at_limits = _at_limits(setting, factors, experiment)
    at_edge = not at_limits and settings.stay_near_data and _is_at_edge(setting, factors, model)
    return LimitsReached(factors=at_limits, edge_of_data=at_edge)
