"""From a model and goals to the settings to run."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from farina.analysis.factors import Factors, parse_setting
from farina.analysis.goals import Goals
from farina.analysis.nsga2 import Outcome, hypervolume, nsga2, thin
from farina.errors import FarinaError
from farina.models.model import Model
from farina.records import Floats
from farina.study import Confirmation, Study
from farina.tables.names import resolve
from farina.tables.samples import Column, Samples, spans
from farina.tables.splitting import identical_rows
from farina.tables.writing import Rows

HARD = 1e6  # a setting that cannot be run, or has no data near it, is worse than any missed limit
Respond = Callable[[Floats], Floats]
"""Settings -> a column for each output."""


@dataclass(frozen=True)
class Plan:
    """A study's goals and factors, checked against its table."""

    study: Study
    samples: Samples
    goals: Goals
    factors: Factors

    @staticmethod
    def of(study: Study, samples: Samples) -> "Plan":
        try:
            for run in study.confirmation:
                _setting_of(run, samples.encoding.given)
                for name in run.measured:
                    resolve(name, [output.name for output in samples.outputs if not output.levels], "numeric output")
            return Plan(
                study,
                samples,
                Goals(study.goals, samples.outputs, samples.measured),
                Factors(study, samples.encoding.given, samples.given),
            )
        except FarinaError as error:
            raise FarinaError(f"In the study's goals, optimize, mixture or confirmation settings, {error}") from None

    def barred(self, model: Model, settings: Floats) -> Floats:
        distance = model.excess(settings) if self.study.optimize.stay_near_data else 0
        return self.factors.violation(settings) + distance + model.unpredictable(settings)

    def search(self, model: Model, respond: Respond) -> Outcome:
        """Settings are rounded before they are predicted, so the front holds no row that rounding would spoil."""

        def evaluate(genes: Floats) -> tuple[Floats, Floats]:
            settings = self.factors.decode(genes)
            values, barred = respond(settings), self.barred(model, settings)
            return self.goals.objectives(values), HARD * (barred + (barred > 0)) + self.goals.shortfalls(values).sum(
                axis=1
            )

        settings = self.study.optimize
        measured = np.random.default_rng(self.study.seed).permutation(self.samples.given)[: settings.population // 2]
        return nsga2(
            evaluate,
            self.factors.encode(measured),
            settings,
            self.study.seed,
            np.array(list(self.factors.choices), int),
        )

    def most_desirable(self, objectives: Floats, ideal: Floats) -> int:
        """Where every row has a desirability of 0, the one that comes nearest."""
        return int(np.lexsort((objectives.max(axis=1), -self.goals.desirability(objectives, ideal)))[0])


def _setting_of(run: Confirmation, columns: list[Column]) -> Floats:
    texts = {resolve(name, [column.name for column in columns], "input"): text for name, text in run.setting.items()}
    if absent := [column.name for column in columns if column.name not in texts]:
        raise FarinaError(f"a confirmation run's setting lacks '{absent[0]}'.")
    return np.array([[parse_setting(column, texts[column.name]) for column in columns]])


def confirm(model: Model, runs: list[Confirmation]) -> Rows:
    names, places, rows = [output.name for output in model.outputs], spans(model.outputs), []
    for number, run in enumerate(runs, 1):
        responses = model.respond(_setting_of(run, model.encoding.given))
        for name, replicates in run.measured.items():
            k = names.index(resolve(name, names))
            predicted, lower, upper = (
                float(v[0, places[k].start]) for v in (responses, *model.interval(responses, len(replicates)))
            )
            mean = float(np.mean(replicates))
            rows.append(
                {
                    "run": number,
                    "output": names[k],
                    "predicted": predicted,
                    "measured": mean,
                    "replicates": len(replicates),
                }
                | {"error_percent": 100 * abs(predicted - mean) / abs(mean) if mean else None}
                | {"lower": lower, "upper": upper, "inside": lower <= mean <= upper}
            )
    return rows


def _best_measured(plan: Plan, model: Model, ideal: Floats) -> Rows:
    """The most desirable measured setting, judged on the mean of its replicates; one within the limits if any is."""
    samples, goals = plan.samples, plan.goals
    usable = ~np.isnan(samples.measured[:, list(goals.goals)]).any(axis=1) & ~np.isnan(samples.given).any(axis=1)
    if not usable.any():
        return []
    given, which = samples.given[usable], identical_rows(samples.given[usable])
    means = (
        np.column_stack([np.bincount(which, column) for column in samples.measured[usable].T])
        / np.bincount(which)[:, None]
    )
    missed = goals.shortfalls(means).sum(axis=1)
    eligible = np.flatnonzero(missed == missed.min())
    best = eligible[plan.most_desirable(goals.objectives(means[eligible]), ideal)]
    measured = {f"{goals.names[k]}_measured": float(means[best, k]) for k in goals.goals}
    desirability = float(goals.desirability(goals.objectives(means[[best]]), ideal)[0])
    return [
        {
            "choice": "best measured run",
            **model.result_rows(given[which == best][:1])[0],
            **measured,
            "desirability": desirability,
        }
    ]


def _nearest_miss(plan: Plan, model: Model, genes: Floats, respond: Respond) -> dict[str, Rows]:
    setting, goals = plan.factors.decode(genes), plan.goals
    values = respond(setting)
    failures = [
        f"'{goals.names[k]}' is predicted at {values[0, k]:.4g}, "
        + (
            f"below its min of {goal.min:g}"
            if goal.min is not None and values[0, k] < goal.min
            else f"above its max of {goal.max:g}"
        )
        for (k, goal), shortfall in zip(goals.goals.items(), goals.shortfalls(values)[0], strict=True)
        if shortfall > 0
    ]
    if plan.factors.violation(setting)[0] > 0:
        failures.append("the constraints cannot be met within the factors' bounds and steps")
    elif plan.barred(model, setting)[0] > 0:
        failures.append("every allowed setting lies outside the measured data ('stay_near_data: false' permits that)")
    choices = [
        {"choice": "nearest miss", **model.result_rows(setting)[0]},
        *_best_measured(plan, model, np.zeros(len(goals.aims))),
    ]
    return {"optimum": [], "pareto": [], "choices": choices, "failed_limits": [{"failure": text} for text in failures]}


def optimize(plan: Plan, model: Model, rival: Respond | None = None) -> dict[str, Rows]:
    """`rival` is the response surface, whose optimum is sought in the same way and set beside the model's."""

    def respond(settings: Floats) -> Floats:
        return model.decide(model.respond(settings))

    found, goals = plan.search(model, respond), plan.goals
    if not len(found.archive.genes):
        return _nearest_miss(plan, model, found.last.genes[:1], respond)
    settings, objectives = plan.factors.decode(found.archive.genes), found.archive.objectives
    ideal, worst = objectives.min(axis=0), objectives.max(axis=0)
    picks = {"recommended": plan.most_desirable(objectives, ideal)}
    if len(goals.aims) > 1:
        # The knee lies farthest below the plane through the front's extremes.
        picks["knee"] = int(((objectives - ideal) / np.maximum(worst - ideal, 1e-300)).sum(axis=1).argmin())
        picks |= {
            f"best {goals.names[k]}": int(np.lexsort((objectives.sum(axis=1), objectives[:, i]))[0])
            for i, k in enumerate(goals.aims)
        }
    desirability = goals.desirability(objectives, ideal)
    choices = [
        {"choice": name, **model.result_rows(settings[[k]])[0], "desirability": float(desirability[k])}
        for name, k in picks.items()
    ]
    if rival and len((other := plan.search(model, rival).archive).genes):
        setting = plan.factors.decode(
            other.genes[[plan.most_desirable(other.objectives, other.objectives.min(axis=0))]]
        )
        by_surface = {f"{goals.names[k]}_surface": float(rival(setting)[0, k]) for k in goals.goals}
        score = float(goals.desirability(goals.objectives(respond(setting)), ideal)[0])
        choices.append(
            {"choice": "response surface optimum", **model.result_rows(setting)[0], **by_surface, "desirability": score}
        )

    size = plan.study.optimize.front
    front = thin(objectives, max(1, round(size * plan.study.optimize.population if size < 1 else size)))
    front = front[np.argsort(objectives[front, 0], kind="stable")]
    scale = (ideal, np.where(worst > ideal, worst, ideal + 1))
    return {
        "optimum": model.result_rows(settings[[picks["recommended"]]]),
        "pareto": model.result_rows(settings[front]),
        "choices": choices + _best_measured(plan, model, ideal),
        "hypervolume": [
            {"generation": k, "hypervolume": hypervolume(points, *scale)} for k, points in found.snapshots.items()
        ],
    }
