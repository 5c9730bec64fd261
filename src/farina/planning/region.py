"""A space as the exchange of runs sees it: points whose coordinates lie between -1 and 1, and lines to move along.

Coordinate 0 is always 1. A number has one coordinate. A category has one for each level, which is 1 for the level that
is set and -1 for the others, so that a change of level is a move along a line too.
"""

import math
from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property
from itertools import combinations

import numpy as np

from farina.analysis.factors import Factors
from farina.engine.exchange import Lines, wander
from farina.planning.room import some_settings
from farina.planning.space import Space
from farina.records import Floats, Indices, Mask

FREE_STOPS = 20  # a factor that has no step and is in no constraint is set in twentieths of its range
LIMITED_STOPS = 50  # one in a constraint has at least so many, at round numbers
MOST_SLIDES = 200
NEAR_LEVELS = 10  # a level may change to one so near in the list, or to one a power of two away
WALKERS = 256
WARM_UP = 20  # sweeps over all lines, in which the walkers forget where they began
SWEEPS = 32
LEAST_PROBES = 1000
PROBES_PER_TERM = 20
STARTING_POINTS = 2000
MOST_NODES = 1001  # a factor with more steps is averaged as if it had none

Move = tuple[Fraction, ...]
"""How much each factor changes."""
Line = tuple[Floats, float]
"""A direction and its anchor, as `Lines` has them."""


def products(points: Floats, pairs: Indices) -> Floats:
    return points[:, pairs[:, 0]] * points[:, pairs[:, 1]]


def _exact(number: float) -> Fraction:
    """The fraction that was meant, such as 1/10 for 0.1."""
    return Fraction(number).limit_denominator(int(1e9 / min(abs(number) or 1, 1)))


def _tight_bounds(factors: Factors) -> tuple[Floats, Floats]:
    """The ranges, less what each constraint plainly rules out."""
    low, high = factors.low.astype(float), factors.high.astype(float)
    for limit in factors.limits * 3:
        for k in np.flatnonzero(limit.weights):
            ends = np.delete(limit.weights * np.array([low, high]), k, axis=1)
            left = np.array([limit.floor - ends.max(axis=0).sum(), limit.ceiling - ends.min(axis=0).sum()])
            low[k], high[k] = np.clip(np.sort(left / limit.weights[k]), low[k], high[k])
    return low, high


def _null_moves(sums: list[list[Fraction]], order: list[int], size: int) -> Iterator[Move]:
    """Moves that keep all `sums`: each changes one factor, and the first in the `order` make up for it."""
    waiting = list(sums)
    solved: dict[int, list[Fraction]] = {}
    for k in order:
        row = next((row for row in waiting if row[k]), None)
        if row is None:
            move = [Fraction(j == k) for j in range(size)]
            for pivot, own in solved.items():
                move[pivot] = -own[k]
            first = next(filter(None, move))
            yield tuple(change / first for change in move)
            continue
        row = [weight / row[k] for weight in row]
        waiting = [[a - own[k] * b for a, b in zip(own, row, strict=True)] for own in waiting]
        solved = {j: [a - own[k] * b for a, b in zip(own, row, strict=True)] for j, own in solved.items()}
        solved[k] = row


def _moves_keeping(sums: list[Floats], movable: Mask) -> list[Move]:
    exact = [[_exact(weight) for weight in weights] for weights in sums]
    involved = np.flatnonzero(np.any(sums, axis=0) & movable).tolist()
    orders = [involved[k:] + involved[:k] for k in range(len(involved))]
    return list(dict.fromkeys(move for order in orders for move in _null_moves(exact, order, len(movable))))


class Region:
    def __init__(self, space: Space) -> None:
        self.space = space
        factors = space.factors
        self._starts = some_settings(space, WALKERS, np.random.default_rng(0))
        self._low, self._high = _tight_bounds(factors)
        self._is_movable: Mask = self._high - self._low > 1e-9 * (factors.high - factors.low)
        self._center = (self._low + self._high) / 2
        self.half_range = np.where(self._is_movable, (self._high - self._low) / 2, 1)
        self._is_limited: Mask = np.any([np.zeros(len(self._low)), *(own.weights for own in factors.limits)], axis=0)
        counts = [1 if own.choices is None else len(own.choices) for own in factors.ranges]
        self.size = 1 + sum(counts)
        self.places: list[Indices] = np.split(np.arange(1, self.size), np.cumsum(counts)[:-1])
        """The coordinates of each factor."""
        self._firsts = np.array([own[0] for own in self.places])

    def points(self, settings: Floats) -> Floats:
        points = np.ones((len(settings), self.size))
        points[:, self._firsts] = (settings - self._center) / self.half_range * self._is_movable
        for k in self.space.factors.categories:
            points[:, self.places[k]] = 2.0 * (settings[:, [k]] == self.space.factors.ranges[k].choices) - 1
        return points

    def settings(self, points: Floats) -> Floats:
        factors = self.space.factors
        settings = self._center + points[:, self._firsts] * self.half_range
        for k, size in enumerate(np.maximum(np.abs(self._low), np.abs(self._high))):
            settings[:, k] = settings[:, k].round(10 - math.floor(math.log10(size or 1)))  # drops rounding errors
        settings = factors.rounded(np.clip(settings, factors.low, factors.high)) + 0.0
        for k, own in enumerate(factors.ranges):
            if own.choices is not None:
                settings[:, k] = own.choices[points[:, self.places[k]].argmax(axis=1)]
        return settings

    def _moves(self) -> list[Move]:
        """Of one factor alone, of a few that keep the equalities, and of a few that slide along another limit."""
        limits = self.space.factors.limits
        equalities = [limit.weights for limit in limits if limit.floor == limit.ceiling]
        is_single = self._is_movable & ~np.any([np.zeros(len(self._low)), *equalities], axis=0)
        moves = [tuple(Fraction(j == k) for j in range(len(self._low))) for k in np.flatnonzero(is_single).tolist()]
        moves += _moves_keeping(equalities, self._is_movable)
        for limit in limits:
            if limit.floor != limit.ceiling:
                slides = _moves_keeping([*equalities, limit.weights], self._is_movable)
                moves += slides[:: len(slides) * len(limits) // MOST_SLIDES + 1]
        return list(dict.fromkeys(moves))

    def _line(self, move: Move) -> Line:
        steps = self.space.factors.step
        changes = np.array(move, float)
        moved = np.flatnonzero(changes)
        first = moved[0]
        if strides := [_exact(steps[k]) / abs(move[k]) for k in moved if steps[k]]:
            stride = math.lcm(*(own.numerator for own in strides)) / math.gcd(*(own.denominator for own in strides))
            anchor = math.nan
        elif self._is_limited[first]:
            stride = 10.0 ** np.floor(
                np.log10(np.min(2 * self.half_range[moved] / abs(changes[moved])) / LIMITED_STOPS)
            )
            anchor = -self._center[first] / self.half_range[first]
        else:
            stride = 2 * self.half_range[first] / FREE_STOPS
            anchor = 0.0
        direction = np.zeros(self.size)
        direction[self._firsts] = stride * changes / self.half_range
        return direction, anchor

    @cached_property
    def _along_numbers(self) -> list[Line]:
        return [self._line(move) for move in self._moves()]

    def _between_levels(self) -> Iterator[Line]:
        for k in self.space.factors.categories:
            for first, second in combinations(self.places[k].tolist(), 2):
                if second - first <= NEAR_LEVELS or (second - first).bit_count() == 1:
                    direction = np.zeros(self.size)
                    direction[[first, second]] = 2, -2
                    yield direction, math.nan

    @cached_property
    def lines(self) -> Lines:
        return self._within_limits([*self._along_numbers, *self._between_levels()])

    def _within_limits(self, found: list[Line]) -> Lines:
        factors = self.space.factors
        directions = np.array([direction for direction, _ in found]).reshape(-1, self.size)
        moved = np.argsort(directions == 0, axis=1, kind="stable").astype(np.int64)
        moved[np.take_along_axis(directions, moved, axis=1) == 0] = -1
        limits = [limit for limit in factors.limits if limit.floor != limit.ceiling]
        weights = np.zeros((len(limits), self.size))
        ends = np.empty((2, len(limits)))
        for row, limit in enumerate(limits):
            coded = limit.weights * self.half_range * self._is_movable
            size = np.abs(coded).sum() or 1.0
            weights[row, self._firsts] = coded / size
            ends[:, row] = (np.array([limit.floor, limit.ceiling]) - limit.weights @ self._center) / size
        return Lines(directions, moved, np.array([anchor for _, anchor in found], float), weights, *ends)

    @cached_property
    def sample(self) -> Floats:
        """Points spread evenly over the region. Numbers get there by random walks along its lines (hit-and-run)."""
        generator = np.random.default_rng(0)
        lines = self._within_limits(self._along_numbers)
        walkers = self.points(np.resize(self._starts, (WALKERS, len(self._low))))
        visited = []
        for _ in range(WARM_UP + SWEEPS):
            wander(lines, walkers, generator.random((WALKERS, len(lines.anchors))), to_stops=False)
            visited.append(walkers.copy())
        points = np.vstack(visited[WARM_UP:])
        for k in self.space.factors.categories:
            levels = generator.choice(self.places[k], (len(points), 1))
            points[:, self.places[k]] = 2.0 * (levels == self.places[k]) - 1
        return points

    def probes(self, terms: int) -> Floats:
        """Enough points to show which of so many terms the region ties together."""
        return self.sample[-max(LEAST_PROBES, PROBES_PER_TERM * terms) :]

    def starting_points(self, generator: np.random.Generator) -> Floats:
        """Random points at round values, many of them on the boundary, where good runs mostly lie."""
        lines = self._within_limits(self._along_numbers)
        points = self.sample[-STARTING_POINTS:].copy()
        wander(lines, points, generator.random((len(points), 2 * len(lines.anchors))), to_stops=True)
        return points

    def _independent_parts(self) -> Iterator[tuple[Indices, Floats, Floats]]:
        """Coordinates that vary apart from all others, with values and weights that average over them."""
        limited = self._firsts[self._is_limited]
        if len(limited):
            yield limited, self.sample[:, limited], np.ones(len(self.sample))
        for k in np.flatnonzero(~self._is_limited):
            own = self.space.factors.ranges[k]
            if own.choices is not None:
                yield self.places[k], 2 * np.eye(len(own.choices)) - 1, np.ones(len(own.choices))
            elif own.step and (count := round((own.high - own.low) / own.step) + 1) <= MOST_NODES:
                yield self.places[k], np.linspace(-1, 1, count)[:, None], np.ones(count)
            else:
                nodes, weights = np.polynomial.legendre.leggauss(3)  # exact up to fifth powers
                yield self.places[k], nodes[:, None], weights

    def moments(self, pairs: Indices) -> Floats:
        """The mean products of terms that each multiply two coordinates. Exact, but for factors in a constraint."""
        moments = np.ones((len(pairs), len(pairs)))
        for places, values, weights in self._independent_parts():
            points = np.ones((len(values), self.size))
            points[:, places] = values
            terms = products(points, pairs)
            moments *= (terms.T * weights) @ terms / weights.sum()
        return moments
