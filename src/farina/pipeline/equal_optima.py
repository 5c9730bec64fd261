"""Whether a recorded optimum is as good as one found again.

A last digit can send the search along another path, to another of many settings that are equally good. The recorded
settings are therefore judged by what the model says of them, and not by where they lie.
"""

import math
from collections.abc import Mapping

import numpy as np

from farina.analysis.optimum import Offer, Optimum, close_limits
from farina.analysis.process import ProcessAnalysis, ResolvedGoals
from farina.analysis.rivals import Predictor, Respond
from farina.models.model import Model
from farina.pipeline.agreement import NEGLIGIBLE, texts_agree
from farina.records import Record

AS_GOOD = 0.005  # in desirability, which runs from 0 to 1
AS_LARGE = 0.02  # relative, in the front's hypervolume


def _agree(first: Record, second: Record) -> bool:
    return texts_agree(first.model_dump_json().encode(), second.model_dump_json().encode())


def _follows_from_model(optimum: Optimum, model: Model) -> bool:
    settings = [offer.setting for offer in optimum.offers]
    if optimum.front:
        settings.append(optimum.front)
    return all(_agree(setting, model.predictions(setting.given)) for setting in settings)


def _is_as_good(recorded: Optimum, again: Optimum, wanted: ResolvedGoals) -> bool:
    values = np.vstack([wanted.goals.predicted(optimum.setting) for optimum in (recorded, again)])
    shortfalls = wanted.goals.shortfall(values)
    if recorded.front is None or again.front is None:
        return recorded.front is again.front and math.isclose(shortfalls[0], shortfalls[1], rel_tol=AS_GOOD)
    if shortfalls[0] > NEGLIGIBLE or wanted.factors.violation(recorded.setting.given)[0] > 0:
        return False
    ideal = wanted.goals.objectives(wanted.goals.predicted(again.front)).min(axis=0)
    desirabilities = wanted.goals.desirability(wanted.goals.objectives(values), ideal)
    stated = [optimum.offers[0].desirability or 0.0 for optimum in (recorded, again)]
    volumes = [max(optimum.hypervolumes.values()) for optimum in (recorded, again)]
    is_as_desirable = bool(max(np.ptp(desirabilities), np.ptp(stated)) <= AS_GOOD)
    return is_as_desirable and math.isclose(volumes[0], volumes[1], rel_tol=AS_LARGE)


def _is_as_good_by_rival(recorded: Offer, again: Offer, respond: Respond, wanted: ResolvedGoals) -> bool:
    """By the rival's own predictions, since the selected model may think little of either setting."""
    setting = recorded.setting.given
    if not _agree(recorded, recorded.model_copy(update={"by_rival": respond(setting)[0]})):
        return False
    predictions = np.vstack([recorded.own_predictions, again.own_predictions])
    values = wanted.goals.values(np.vstack([setting, again.setting.given]), predictions)
    if wanted.goals.shortfall(values)[0] > NEGLIGIBLE or wanted.factors.violation(setting)[0] > 0:
        return False
    objectives = wanted.goals.objectives(values)
    return bool(np.ptp(wanted.goals.desirability(objectives, objectives.min(axis=0))) <= AS_GOOD)


def _rivals_hold(recorded: Optimum, again: Optimum, rivals: Mapping[Predictor, Respond], wanted: ResolvedGoals) -> bool:
    then, now = recorded.by_model, again.by_model
    if recorded.rivals != again.rivals or then.keys() != now.keys():
        return False
    return all(_is_as_good_by_rival(then[name], now[name], rivals[name], wanted) for name in rivals if name in now)


def _margins_hold(recorded: Optimum, again: Optimum, wanted: ResolvedGoals) -> bool:
    then, now = recorded.with_margin, again.with_margin
    if then is None or now is None:
        return then is now
    goals = wanted.goals
    if close_limits(goals, then.setting) or wanted.factors.violation(then.setting.given)[0] > 0:
        return False
    objectives = goals.objectives(np.vstack([goals.predicted(offer.setting) for offer in (then, now)]))
    return bool(np.ptp(goals.desirability(objectives, objectives.min(axis=0))) <= AS_GOOD)


def are_equivalent(
    recorded: ProcessAnalysis,
    again: ProcessAnalysis,
    model: Model,
    rivals: Mapping[Predictor, Respond],
    wanted: ResolvedGoals,
) -> bool:
    without_optimum = {"optimum": None}
    if not _agree(recorded.model_copy(update=without_optimum), again.model_copy(update=without_optimum)):
        return False
    if recorded.optimum is None or again.optimum is None:
        return recorded.optimum is again.optimum
    return (
        _agree(recorded.optimum.goals, again.optimum.goals)
        and np.array_equal(recorded.optimum.setting.extrapolated, again.optimum.setting.extrapolated)
        and _follows_from_model(recorded.optimum, model)
        and _is_as_good(recorded.optimum, again.optimum, wanted)
        and _margins_hold(recorded.optimum, again.optimum, wanted)
        and _rivals_hold(recorded.optimum, again.optimum, rivals, wanted)
    )
