"""Choosing the next runs: each is the one that is expected to add most to all before it."""

from copy import copy
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np

from farina.analysis.goals import ColumnGoal, Goals
from farina.errors import FarinaError, listing
from farina.planning.gains import Gains
from farina.planning.posterior import CHAINS, Coding, Posterior
from farina.planning.room import some_settings
from farina.planning.rounding import DIGITS, Grid
from farina.planning.space import Space
from farina.records import Floats, Indices, Mask
from farina.tables.grouping import identical_rows

MAX_BATCH = 96
MAX_MEASURED = 400
LEAST_MEASURED = 3
DRAWS = 24
CANDIDATES = 500
NEAR_EACH = 25
LEADERS = 4
REACHES = (0.2, 0.08, 0.03)  # of the rounds that refine the leading candidates, in factors' ranges
ROUNDING_REACH = 0.005
MOST_RIVALS = 30  # measured settings that may truly be the best
FAILURE_REACH = 0.4  # in coordinates, which run from -1 to 1
WORTH_A_RUN = 0.25  # of the noise
PROMISING = 0.2  # the chance of bettering the best run
LEVEL = 0.9


class Why(StrEnum):
    PROMISING = "promising"
    UNEXPLORED = "unexplored"
    REPEAT = "a repeat, to measure the noise"


@dataclass(frozen=True)
class Runs:
    """What has been done. A setting with no result that has not `failed` is pending."""

    settings: Floats
    results: Floats
    failed: Mask
    blocks: Indices | None = None


@dataclass(frozen=True)
class Batch:
    settings: Floats
    reasons: list[Why]
    predicted: Floats
    """This and the ends of its interval have a column for each output that has a goal."""
    lower: Floats
    upper: Floats
    is_worth_running: bool
    """False if the runs are unlikely to gain more than the noise."""


def _aim(wanted: ColumnGoal) -> float:
    return {"maximize": 1.0, "minimize": -1.0}.get(wanted.goal.aim, 0.0)


def _count_better(objectives: Floats, others: Floats) -> Indices:
    """For each row, how many `others` are better in every goal."""
    counts: Indices = (objectives[:, None] > others).all(axis=2).sum(axis=1)
    return counts


class _Worlds:
    """Possible true values of every output that has a goal. An input has the same value in each world."""

    def __init__(self, space: Space, runs: Runs, goals: Goals, generator: np.random.Generator) -> None:
        self._space = space
        self._goals = goals
        self._outputs = runs.results.shape[1]
        sources = np.repeat(np.arange(len(space.columns)), [column.width for column in space.columns])
        coding = Coding(sources, np.array([column.levels is None for column in space.columns])[sources])
        x = self.coordinates(runs.settings)
        self.posteriors = {}
        for wanted in goals.on_outputs:
            y = runs.results[:, wanted.place]
            known = ~np.isnan(y)
            if not LEAST_MEASURED <= known.sum() <= MAX_MEASURED:
                raise FarinaError(
                    f"'{wanted.column.name}' is measured in {known.sum():,} runs. Proposing more takes between"
                    f" {LEAST_MEASURED} and {MAX_MEASURED}."
                )
            blocks = None if runs.blocks is None else runs.blocks[known]
            self.posteriors[wanted.place] = Posterior(
                x[known], y[known], coding, blocks=blocks, aim=_aim(wanted), draws=DRAWS, generator=generator
            )

    def coordinates(self, settings: Floats) -> Floats:
        columns = []
        for column, allowed, values in zip(self._space.columns, self._space.factors.ranges, settings.T, strict=True):
            if column.levels:
                columns.append((values[:, None] == np.arange(column.width)) - 1 / column.width)
            else:
                half_range = (allowed.high - allowed.low) / 2 or abs(allowed.low) or 1.0
                columns.append(((values - (allowed.low + allowed.high) / 2) / half_range)[:, None])
        return np.hstack(columns)

    def _without_outputs(self, settings: Floats) -> Floats:
        known = self._goals.values(settings, np.zeros((len(settings), self._outputs)))
        return np.repeat(known[:, None], CHAINS * DRAWS, axis=1)

    def values(self, settings: Floats) -> Floats:
        """By setting, world and column, as `Goals` orders those."""
        values = self._without_outputs(settings)
        x = self.coordinates(settings)
        for place, posterior in self.posteriors.items():
            values[:, :, place] = posterior.values(x)
        return values

    def fix(self, setting: Floats) -> Floats:
        values = self._without_outputs(setting[None])
        for place, posterior in self.posteriors.items():
            values[0, :, place] = posterior.fix(self.coordinates(setting[None])[0])
        return values

    def as_now(self) -> "_Worlds":
        """A copy that later fixing leaves alone."""
        frozen = copy(self)
        frozen.posteriors = {place: copy(posterior) for place, posterior in self.posteriors.items()}
        return frozen


class _Planner:
    def __init__(self, space: Space, runs: Runs, goals: Goals, generator: np.random.Generator) -> None:
        self.space = space
        self.runs = runs
        self.goals = goals
        self.generator = generator
        self.worlds = _Worlds(space, runs, goals, generator)
        self.before = self.worlds.as_now()
        self.gains = Gains(goals, CHAINS * DRAWS, generator)
        self.failures = self.worlds.coordinates(runs.settings[runs.failed])
        has_result = ~np.isnan(runs.results[:, goals.places]).all(axis=1) & ~runs.failed
        self.measured = runs.settings[has_result]
        self.rivals = self._most_desirable(np.unique(self.measured, axis=0), MOST_RIVALS)
        for setting in self.rivals:
            self.gains.add(self.worlds.fix(setting))
        self.taken = runs.settings[~has_result]
        for setting in runs.settings[~has_result & ~runs.failed]:
            self.gains.add(self.worlds.fix(setting))
        anywhere = some_settings(space, CANDIDATES, generator)
        self.pool = np.vstack([anywhere, self._near(self.rivals[:LEADERS], REACHES[0])])

    def _most_desirable(self, settings: Floats, count: int) -> Floats:
        """First those that meet the limits, and among them those that no other betters in every goal."""
        means = self.before.values(settings).mean(axis=1)
        objectives = self.goals.objectives(means)
        bettered_by = _count_better(objectives, objectives)
        return settings[np.lexsort((objectives.sum(axis=1), bettered_by, self.goals.shortfall(means)))[:count]]

    def _near(self, leaders: Floats, reach: float) -> Floats:
        factors = self.space.factors
        genes = np.repeat(factors.encode(leaders), NEAR_EACH, axis=0)
        moves = self.generator.normal(0, reach, genes.shape) * (self.generator.random(genes.shape) < 0.7)
        moves[:, factors.categories] /= reach * 3  # so that levels change in every round
        settings = factors.decode(np.clip(genes + moves, 0, 1))
        allowed: Floats = settings[factors.violation(settings) == 0]
        return allowed

    def _worth(self, settings: Floats) -> Floats:
        """Less near a failed run, and nothing at a setting that is failed, pending, chosen or past a limit."""
        if not len(settings):
            return np.empty(0)
        worth = self.gains.expected(self.worlds.values(settings))
        distances = np.square(self.worlds.coordinates(settings)[:, None] - self.failures).sum(axis=2)
        worth *= np.prod(-np.expm1(-distances / FAILURE_REACH**2), axis=1)
        matches: Mask = np.asarray(np.isclose(settings[:, None], self.taken).all(axis=2))
        return np.where(matches.any(axis=1) | ~self.goals.allows(settings), -1.0, worth)

    def best_addition(self) -> tuple[Floats, float] | None:
        """A setting and its expected gain; None if every possible setting is taken."""
        settings = self.pool
        worth = self._worth(settings)
        for reach in REACHES:
            nearby = self._near(settings[np.argsort(-worth, kind="stable")[:LEADERS]], reach)
            settings = np.vstack([settings, nearby])
            worth = np.append(worth, self._worth(nearby))
        order = np.argsort(-worth, kind="stable")
        # Fixing a setting can only lower the others' worth, so the weaker half of the pool need not be judged again.
        stronger = np.argsort(-worth[: len(self.pool)], kind="stable")[: CANDIDATES // 2]
        self.pool = np.vstack([self.pool[stronger], settings[order[: 2 * NEAR_EACH]]])
        return (settings[order[0]], float(worth[order[0]])) if worth[order[0]] >= 0 else None

    def on_grid(self, setting: Floats, grid: Grid) -> Floats:
        """Rounding may take a formula past its limit. Then the nearest rounded setting within it stands in."""
        candidates = grid.rounded(setting[None])
        if not self.goals.allows(candidates)[0]:
            near = grid.rounded(self._near(setting[None], ROUNDING_REACH))
            candidates = near[self.goals.allows(near)]
        if not len(candidates):
            return setting
        distances = np.square(self.worlds.coordinates(candidates) - self.worlds.coordinates(setting[None])).sum(axis=1)
        nearest: Floats = candidates[distances.argmin()]
        return nearest

    def take(self, setting: Floats) -> None:
        self.gains.add(self.worlds.fix(setting))
        self.taken = np.vstack([self.taken, setting])

    @property
    def noise(self) -> float:
        """As a share of the measured range, for the aim that is measured most precisely.

        How far an input can go is known only as well as the outputs that limit it.
        """
        posteriors = self.before.posteriors
        measured = [aim for aim in self.goals.aims if not aim.is_input] or self.goals.on_outputs
        return min(posteriors[wanted.place].noise / wanted.measured_range for wanted in measured)

    def repeat_of_best(self) -> Floats | None:
        """None if some setting has been repeated, or the best cannot be run again."""
        planned = np.vstack([self.measured, self.taken])
        best = self.rivals[:1]
        factors = self.space.factors
        can_be_run = np.allclose(factors.decode(factors.encode(best)), best) and not factors.violation(best).any()
        is_allowed = can_be_run and self.goals.allows(best)[0]
        return best[0] if is_allowed and identical_rows(planned).max() + 1 == len(planned) else None

    def reason(self, setting: Floats) -> Why:
        if np.isclose(setting, self.measured).all(axis=1).any():
            return Why.REPEAT
        if any(setting[k] not in self.measured[:, k] for k in self.space.factors.categories):
            return Why.UNEXPLORED
        own = self.before.values(setting[None])[0]
        means = self.before.values(self.rivals).mean(axis=1)
        known = self.goals.objectives(means[self.goals.shortfall(means) == 0])
        is_good = (_count_better(self.goals.objectives(own), known) == 0) & (self.goals.shortfall(own) == 0)
        return Why.PROMISING if is_good.mean() >= PROMISING else Why.UNEXPLORED


def _spanning(goals: Goals, settings: Floats) -> Goals:
    """A run may have to go beyond the inputs that were measured, so their goals are scaled to all that is allowed."""
    allowed = goals.allows(settings)
    if not allowed.any():
        names = listing([wanted.column.name for wanted in goals.on_inputs if wanted.has_limits])
        raise FarinaError(f"No setting within the factors' ranges meets the limits of {names}. Widen either.")
    widened = {}
    for wanted, values in zip(goals.on_inputs, goals.inputs_at(settings[allowed]).T, strict=True):
        least = min(wanted.least_measured, values.min())
        most = max(wanted.most_measured, values.max())
        widened[wanted.place] = wanted.model_copy(update={"least_measured": least, "most_measured": most})
    return Goals(each=[widened.get(wanted.place, wanted) for wanted in goals.each], encoding=goals.encoding)


def propose_batch(space: Space, runs: Runs, goals: Goals, *, size: int, seed: int = 0) -> Batch:
    """The next runs, by their expected improvement or, for several goals, their expected gain in hypervolume.

    Parameters
    ----------
    space
        Where runs may lie.
    runs
        Those that are done, pending or failed.
    goals
        What is wanted.
    size
        How many runs to propose. There are fewer only if the factors allow no more.
    seed
        Of every random choice.
    """
    if not 1 <= size <= MAX_BATCH:
        raise FarinaError(f"A batch can have from 1 to {MAX_BATCH} runs, not {size}.")
    generator = np.random.default_rng([seed, len(runs.settings)])
    if goals.on_inputs:
        space = replace(space, factors=goals.narrowing(space.factors))
        goals = _spanning(goals, some_settings(space, CANDIDATES, generator))
    planner = _Planner(space, runs, goals, generator)
    grid = Grid(space, DIGITS)
    chosen: list[Floats] = []
    total_gain = 0.0
    while len(chosen) < size and (found := planner.best_addition()):
        best, gain = found
        setting = planner.on_grid(best, grid)
        total_gain += gain
        is_last = len(chosen) == size - 1 > 0
        if is_last and total_gain < WORTH_A_RUN * planner.noise and (repeat := planner.repeat_of_best()) is not None:
            setting = repeat
        planner.take(setting)
        chosen.append(setting)
    if not chosen:
        raise FarinaError("Every setting that the factors allow is pending or has failed. Widen their ranges.")

    settings = np.array(chosen)
    truths = planner.before.values(settings)[:, :, goals.places]
    noises = [planner.before.posteriors[place].scatter for place in goals.places]
    measurements = truths + generator.normal(size=truths.shape[1:]) * noises
    lower, upper = np.quantile(measurements, [(1 - LEVEL) / 2, (1 + LEVEL) / 2], axis=1)
    return Batch(
        settings=settings,
        reasons=list(map(planner.reason, settings)),
        predicted=np.median(truths, axis=1),
        lower=lower,
        upper=upper,
        is_worth_running=total_gain >= WORTH_A_RUN * planner.noise,
    )
