"""From a model and goals to the settings to run."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from farina.analysis.factors import Factors
from farina.analysis.fronts import hypervolume, thin
from farina.analysis.goals import Goals
from farina.analysis.nsga2 import Population, SearchedFront, nsga2
from farina.analysis.optimum import OPTIMUM_OF, MissedLimit, Obstacles, Offer, Optimum, Reason, close_limits
from farina.analysis.refining import refined
from farina.analysis.rivals import Predictor, Respond
from farina.models.model import Model
from farina.parallel import Watcher, step_of, unwatched
from farina.records import Floats
from farina.study import Optimization
from farina.tables.grouping import identical_rows
from farina.tables.samples import Samples

HARD = 1e6  # a setting that cannot be run, or has no data near it, is worse than any missed limit
TIE_BREAK = 1e-7  # the weight of the risk, among settings whose inputs are equally good


@dataclass(frozen=True, kw_only=True)
class Optimizer:
    """Searches a model for the settings that best meet some goals.

    Parameters
    ----------
    model
        Predicts the outputs, and knows where its data lie.
    samples
        The measured rows, which start the search and supply the best measured run.
    goals, factors
        What is wanted, and what may be set.
    settings
        The search's effort.
    seed
        Of every random choice.
    """

    model: Model
    samples: Samples
    goals: Goals
    factors: Factors
    settings: Optimization
    seed: int = 0

    def optimize(self, rivals: Mapping[Predictor, Respond] | None = None, watcher: Watcher = unwatched) -> Optimum:
        """The optimum of each rival that predicts all goals is sought in the same way, and set beside the model's."""
        rivals = {name: respond for name, respond in (rivals or {}).items() if self._predicts_goals(respond)}
        has_limits = any(wanted.has_limits for wanted in self.goals.on_outputs)
        searches = 1 + has_limits + len(rivals)
        found = self.search(self.respond, step_of(watcher, 0, searches))
        if not len(found.archive):
            return self._nearest_miss(found.last.genes[:1])
        objectives = found.archive.objectives
        ideal = objectives.min(axis=0)
        worst = objectives.max(axis=0)
        worst = np.where(worst > ideal, worst, ideal + 1)
        offers = self._from_front(found.archive)
        if close_limits(self.goals, offers[0].setting):
            offers[1:1] = self._with_margin(ideal, step_of(watcher, 1, searches))
        for k, (rival, respond) in enumerate(rivals.items(), searches - len(rivals)):
            offers += self._optimum_of(rival, respond, ideal, step_of(watcher, k, searches))
        return Optimum(
            goals=self.goals,
            offers=offers + self._best_measured(ideal),
            front=self.model.predictions(self._reported_front(found.archive)),
            hypervolumes={number: hypervolume(points, ideal, worst) for number, points in found.snapshots.items()},
            rivals=list(rivals),
        )

    def _predicts_goals(self, respond: Respond) -> bool:
        return bool(np.isfinite(respond(self.samples.given)[:, self.goals.places]).any(axis=0).all())

    def respond(self, settings: Floats) -> Floats:
        return self.model.decide(self.model.respond(settings))

    def _barred(self, settings: Floats) -> Floats:
        distance = self.model.excess(settings) if self.settings.stay_near_data else 0
        return self.factors.violation(settings) + distance + self.model.unpredictable(settings)

    def _shortfall_of_intervals(self, settings: Floats) -> Floats:
        ends = self.model.interval(self.model.respond(settings), self.model.standing(settings))
        lower, upper = (self.goals.shortfall(self.goals.values(settings, self.model.decide(end))) for end in ends)
        return lower + upper

    def search(self, respond: Respond, watcher: Watcher = unwatched, *, with_margin: bool = False) -> SearchedFront:
        """Settings are rounded before they are predicted, so the front holds no row that rounding would spoil.

        `with_margin`, both ends of the model's intervals must meet the limits.
        """
        aims_at_inputs_alone = all(aim.is_input for aim in self.goals.aims)

        def evaluate(genes: Floats) -> tuple[Floats, Floats]:
            settings = self.factors.decode(genes)
            values = self.goals.values(settings, respond(settings))
            barred = self._barred(settings)
            penalty = np.where(barred > 0, HARD * (barred + 1), 0)
            objectives = self.goals.objectives(values)
            if aims_at_inputs_alone:
                objectives += TIE_BREAK * self.goals.risk(values)[:, None]
            shortfall = self._shortfall_of_intervals(settings) if with_margin else self.goals.shortfall(values)
            return objectives, penalty + shortfall

        measured = np.random.default_rng(self.seed).permutation(
            self.samples.given[~np.isnan(self.samples.given).all(axis=1)]
        )
        starts = self.factors.encode(measured[: self.settings.population // 2])
        categories = self.factors.categories.tolist()
        found = nsga2(evaluate, starts, self.settings, seed=self.seed, unordered=categories, watcher=watcher)
        if self.goals.aims_at_one_input and len(found.archive):
            return refined(found, evaluate, seed=self.seed)
        return found

    def _from_front(self, front: Population) -> list[Offer]:
        settings = self.factors.decode(front.genes)
        objectives = front.objectives
        ideal = objectives.min(axis=0)
        desirability = self.goals.desirability(objectives, ideal)

        def offer(reason: Reason, row: int) -> Offer:
            return Offer(reason=reason, setting=self.model.predictions(settings[[row]]), desirability=desirability[row])

        offers = [offer(Reason.RECOMMENDED, self.goals.most_desirable(objectives, ideal))]
        if len(self.goals.aims) == 1:
            return offers
        # The knee lies farthest below the plane through the front's extremes.
        scaled = (objectives - ideal) / np.maximum(objectives.max(axis=0) - ideal, 1e-300)
        offers.append(offer(Reason.KNEE, int(scaled.sum(axis=1).argmin())))
        for aim, own in zip(self.goals.aims, objectives.T, strict=True):
            best = int(np.lexsort((objectives.sum(axis=1), own))[0])
            offers.append(offer(Reason.BEST_FOR_ONE, best).model_copy(update={"favors": aim.column}))
        return offers

    def _reported_front(self, front: Population) -> Floats:
        size = self.settings.front
        count = max(1, round(size * self.settings.population if size < 1 else size))
        rows = thin(front.objectives, count)
        in_order = rows[np.argsort(front.objectives[rows, 0], kind="stable")]
        return self.factors.decode(front.genes)[in_order]

    def _desirability(self, values: Floats, ideal: Floats) -> float:
        return float(self.goals.desirability(self.goals.objectives(values), ideal)[0])

    def _most_desirable(self, reason: Reason, front: Population, ideal: Floats) -> Offer:
        """Of another search's front. Its desirability is that by the model, on the scale of the model's own `ideal`."""
        best = self.goals.most_desirable(front.objectives, front.objectives.min(axis=0))
        setting = self.model.predictions(self.factors.decode(front.genes[[best]]))
        desirability = self._desirability(self.goals.predicted(setting), ideal)
        return Offer(reason=reason, setting=setting, desirability=desirability)

    def _with_margin(self, ideal: Floats, watcher: Watcher) -> list[Offer]:
        front = self.search(self.respond, watcher, with_margin=True).archive
        return [self._most_desirable(Reason.WITH_MARGIN, front, ideal)] if len(front) else []

    def _optimum_of(self, rival: Predictor, respond: Respond, ideal: Floats, watcher: Watcher) -> list[Offer]:
        front = self.search(respond, watcher).archive
        if not len(front):
            return []
        offer = self._most_desirable(OPTIMUM_OF[rival], front, ideal)
        return [offer.model_copy(update={"by_rival": respond(offer.setting.given)[0]})]

    def _best_measured(self, ideal: Floats) -> list[Offer]:
        """The most desirable measured setting, by the mean of its replicates; one within the limits if any is."""
        samples = self.samples
        usable = ~np.isnan(np.hstack([samples.given, samples.measured[:, self.goals.places]])).any(axis=1)
        if not usable.any():
            return []
        given = samples.given[usable]
        setting_of_row = identical_rows(given)
        sums = np.column_stack([np.bincount(setting_of_row, column) for column in samples.measured[usable].T])
        means = sums / np.bincount(setting_of_row)[:, None]
        settings = given[np.unique(setting_of_row, return_index=True)[1]]
        values = self.goals.values(settings, means)
        missed = self.goals.shortfall(values)
        eligible = np.flatnonzero(missed == missed.min())
        best = eligible[self.goals.most_desirable(self.goals.objectives(values[eligible]), ideal)]
        offer = Offer(
            reason=Reason.BEST_MEASURED,
            setting=self.model.predictions(settings[[best]]),
            desirability=self._desirability(values[[best]], ideal),
            measured=means[best],
        )
        return [offer]

    def _nearest_miss(self, genes: Floats) -> Optimum:
        setting = self.factors.decode(genes)
        (values,) = self.goals.values(setting, self.respond(setting))
        missed = []
        for wanted in self.goals.each:
            value = values[wanted.place]
            limit = np.clip(value, wanted.goal.min, wanted.goal.max)
            if abs(limit - value) > 0:
                missed.append(MissedLimit(column=wanted.column, is_input=wanted.is_input, predicted=value, limit=limit))
        breaks_constraints = bool(self.factors.violation(setting)[0] > 0)
        leaves_data = not breaks_constraints and bool(self._barred(setting)[0] > 0)
        nearest_miss = Offer(reason=Reason.NEAREST_MISS, setting=self.model.predictions(setting))
        return Optimum(
            goals=self.goals,
            offers=[nearest_miss, *self._best_measured(np.zeros(len(self.goals.aims)))],
            obstacles=Obstacles(limits=missed, breaks_constraints=breaks_constraints, leaves_data=leaves_data),
        )
