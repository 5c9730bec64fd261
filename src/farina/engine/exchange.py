"""Coordinate exchange for optimal designs (Meyer and Nachtsheim 1995), along any lines that keep a run feasible.

Each term of the model is a product of two coordinates, so along a line the terms are y + t a + t² b, with few entries
in a and b. Let A be the inverse of the information matrix, W the moments of the region, and B = A W A. Putting y in the
place of the run x multiplies the determinant by

    D = (1 + y'Ay) (1 - x'Ax) + (x'Ay)²

and lowers the mean prediction variance, trace(A W), by

    ((1 - x'Ax) y'By + 2 x'Ay x'By - (1 + y'Ay) x'Bx) / D.

These forms are polynomials in t. Once their coefficients are known, a point on the line costs a few operations.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from farina.engine.compiling import inlined, routine, run_kernel

ROUNDING = 1e-10
LEAST_GAIN = 1e-7  # of a move, relative to the criterion
SETTLED = 1e-4  # the gain of a pass after which no other follows
MOST_PASSES = 30
FIRST_LOOKS = 6  # along a line, before the best is refined
LEAST_PIVOT = 1e-12


class Lines(NamedTuple):
    """The ways in which a point may move, while its coordinates stay within -1 and 1 and its sums within limits."""

    directions: NDArray[np.float64]  # each as long as one step along it
    moved: NDArray[np.int64]  # by line: its coordinates, then -1
    anchors: NDArray[np.float64]  # a value of the first moved coordinate at which to stop; NaN to take whole steps
    weights: NDArray[np.float64]
    floors: NDArray[np.float64]
    ceilings: NDArray[np.float64]


class Criterion(NamedTuple):
    pairs: NDArray[np.int64]  # the two coordinates that each term multiplies
    known: NDArray[np.float64]  # the information matrix without the points; positive definite
    moments: NDArray[np.float64]
    is_determinant: bool


class Work(NamedTuple):
    """The first axis of `forms`, `of_old` and `of_new` is for A and B."""

    forms: NDArray[np.float64]
    scratch: NDArray[np.float64]
    old: NDArray[np.float64]  # x
    of_old: NDArray[np.float64]  # A x and B x
    of_new: NDArray[np.float64]  # A y and B y
    changing: NDArray[np.int64]  # by line: the terms that change along it, then -1
    slopes: NDArray[np.float64]  # a, for those terms
    bends: NDArray[np.float64]  # b
    loss: NDArray[np.float64]


@inlined
def _dot(first: Any, second: Any) -> float:
    total = 0.0
    for k in range(len(first)):
        total += first[k] * second[k]
    return total


@inlined
def _add(target: Any, weight: float, source: Any) -> None:
    for k in range(len(target)):
        target[k] += weight * source[k]


@routine
def _multiply(matrix: Any, vector: Any, product: Any) -> None:
    """By the transposed matrix."""
    for k in range(len(product)):
        product[k] = 0.0
    for k in range(len(vector)):
        if vector[k] != 0:
            _add(product, vector[k], matrix[k])


@inlined
def _narrowed(least: float, most: float, rate: float, below: float, above: float) -> tuple[float, float]:
    if rate > 0:
        return max(least, below / rate), min(most, above / rate)
    return max(least, above / rate), min(most, below / rate)


@routine
def _reach(lines: Lines, line: int, point: Any) -> tuple[float, float, float]:
    """How many steps the point may go back and forth, and how many lead to one of the line's stops."""
    direction = lines.directions[line]
    least, most = -math.inf, math.inf
    for k in lines.moved[line]:
        if k < 0:
            break
        least, most = _narrowed(least, most, direction[k], -1 - point[k], 1 - point[k])
    for limit in range(len(lines.floors)):
        rate = _dot(lines.weights[limit], direction)
        if abs(rate) > 1e-14:
            total = _dot(lines.weights[limit], point)
            least, most = _narrowed(least, most, rate, lines.floors[limit] - total, lines.ceilings[limit] - total)
    least, most = min(least, 0.0), max(most, 0.0)
    if math.isnan(lines.anchors[line]):
        return np.ceil(least * (1 + ROUNDING) - ROUNDING), np.floor(most * (1 + ROUNDING) + ROUNDING), 0.0
    first = lines.moved[line, 0]
    return least, most, (lines.anchors[line] - point[first]) / direction[first]


def _wander(lines: Lines, points: Any, chances: Any, to_stops: bool) -> None:
    for row in range(len(points)):
        for turn in range(chances.shape[1]):
            line = turn % len(lines.anchors)
            least, most, stop = _reach(lines, line, points[row])
            chance = chances[row, turn]
            if to_stops:  # half of the time to an end
                steps = least + (2 * chance - 0.5) * (most - least)
                steps = stop + np.floor(steps - stop + 0.5)
            elif math.isnan(lines.anchors[line]):
                steps = least + np.floor(chance * (most - least + 1))
            else:
                steps = least + chance * (most - least)
            _add(points[row], min(max(steps, least), most), lines.directions[line])


def wander(lines: Lines, points: NDArray[np.float64], chances: NDArray[np.float64], *, to_stops: bool) -> None:
    """Move each point at random, along one line after another, once for each of its `chances` between 0 and 1."""
    run_kernel(_wander, lines, points, chances, to_stops)


@routine
def _expand(pairs: Any, point: Any, terms: Any) -> None:
    for term in range(len(terms)):
        terms[term] = point[pairs[term, 0]] * point[pairs[term, 1]]


@routine
def _invert(matrix: Any) -> float:
    """In place, by Gauss-Jordan elimination. Returns the logarithm of the determinant that it had."""
    logarithm = 0.0
    for k in range(len(matrix)):
        pivot = max(matrix[k, k], LEAST_PIVOT)
        logarithm += math.log(pivot)
        matrix[k, k] = 1.0
        for j in range(len(matrix)):
            matrix[k, j] /= pivot
        for row in range(len(matrix)):
            if row != k:
                weight = matrix[row, k]
                matrix[row, k] = 0.0
                _add(matrix[row], -weight, matrix[k])
    return logarithm


@routine
def _refresh(criterion: Criterion, points: Any, work: Work) -> float:
    """Compute A and B anew, since updates gather rounding errors. Returns the criterion, which is to be lowered."""
    inverse = work.forms[0]
    terms = len(inverse)
    for k in range(terms):
        for j in range(terms):
            inverse[k, j] = criterion.known[k, j]
    for row in range(len(points)):
        _expand(criterion.pairs, points[row], work.old)
        for k in range(terms):
            _add(inverse[k], work.old[k], work.old)
    logarithm = _invert(inverse)
    if criterion.is_determinant:
        return math.exp(-logarithm / terms)
    variance = 0.0
    for k in range(terms):
        _multiply(inverse, criterion.moments[k], work.scratch[k])
        variance += work.scratch[k, k]
    for k in range(terms):
        _multiply(work.scratch, inverse[k], work.forms[1, k])
    return variance


@routine
def _along(work: Work, form: int, line: int, count: int, cross: float, own: float) -> Any:
    """The coefficients of x'Fy and of y'Fy in t, for the form F, given their values at t = 0."""
    xa = xb = ya = yb = aa = ab = bb = 0.0
    for i in range(count):
        term = work.changing[line, i]
        a, b = work.slopes[i], work.bends[i]
        xa += work.of_old[form, term] * a
        xb += work.of_old[form, term] * b
        ya += work.of_new[form, term] * a
        yb += work.of_new[form, term] * b
        with_a = with_b = 0.0
        for j in range(count):
            entry = work.forms[form, term, work.changing[line, j]]
            with_a += entry * work.slopes[j]
            with_b += entry * work.bends[j]
        aa += a * with_a
        ab += b * with_a
        bb += b * with_b
    return cross, xa, xb, own, 2 * ya, aa + 2 * yb, 2 * ab, bb


@inlined
def _at(c: Any, t: float) -> tuple[float, float]:
    return c[0] + t * (c[1] + t * c[2]), c[3] + t * (c[4] + t * (c[5] + t * (c[6] + t * c[7])))


@inlined
def _gain(t: float, in_a: Any, in_b: Any, xax: float, xbx: float, is_determinant: bool) -> float:
    xay, yay = _at(in_a, t)
    ratio = (1 + yay) * (1 - xax) + xay * xay
    if is_determinant:
        return float(ratio - 1)
    if ratio < 1e-6:
        return -math.inf
    xby, yby = _at(in_b, t)
    return float(((1 - xax) * yby + 2 * xay * xby - (1 + yay) * xbx) / ratio)


@routine
def _best_step(reach: Any, in_a: Any, in_b: Any, xax: float, xbx: float, is_determinant: bool, margin: float) -> float:
    """Among the line's stops and ends; 0 if none beats the present place by the `margin`."""
    least, most, stop = reach
    first, last = np.floor(least - stop), np.ceil(most - stop)
    stride = np.ceil((last - first) / FIRST_LOOKS)
    best, best_gain = first, -math.inf
    for look in range(FIRST_LOOKS + 1):
        place = min(first + look * stride, last)
        gain = _gain(min(max(stop + place, least), most), in_a, in_b, xax, xbx, is_determinant)
        if gain > best_gain:
            best, best_gain = place, gain
    while stride > 1:
        stride = np.ceil(stride / 2)
        for place in (best - stride, best + stride):
            if first < place < last:
                gain = _gain(stop + place, in_a, in_b, xax, xbx, is_determinant)
                if gain > best_gain:
                    best, best_gain = place, gain
    if best_gain > _gain(0.0, in_a, in_b, xax, xbx, is_determinant) + margin:
        return float(min(max(stop + best, least), most))
    return 0.0


@routine
def _differentiate(pairs: Any, point: Any, direction: Any, changing: Any, work: Work) -> int:
    """Fills in a and b, and returns their length."""
    count = 0
    while changing[count] >= 0:
        left, right = pairs[changing[count], 0], pairs[changing[count], 1]
        work.slopes[count] = point[left] * direction[right] + point[right] * direction[left]
        work.bends[count] = direction[left] * direction[right]
        count += 1
    return count


@routine
def _replace(work: Work, xax: float, xay: float, yay: float, xbx: float, xby: float, yby: float) -> None:
    """Update A and B for y in the place of x, by Woodbury's identity."""
    ratio = (1 + yay) * (1 - xax) + xay * xay
    ax, bx, ay, by = work.of_old[0], work.of_old[1], work.of_new[0], work.of_new[1]
    for k in range(len(ax)):
        u = ((1 + yay) * ax[k] - xay * ay[k]) / ratio
        v = (-xay * ax[k] - (1 - xax) * ay[k]) / ratio
        p = bx[k] + u * xbx + v * xby
        q = by[k] + u * xby + v * yby
        r = ((1 + yay) * p - xay * q) / ratio
        s = (-xay * p - (1 - xax) * q) / ratio
        row_a, row_b = work.forms[0, k], work.forms[1, k]
        for j in range(len(ax)):
            row_a[j] += u * ax[j] + v * ay[j]
        for j in range(len(ax)):
            row_b[j] += u * bx[j] + v * by[j] + r * ax[j] + s * ay[j]


@routine
def _improve_run(criterion: Criterion, lines: Lines, point: Any, work: Work, margin: float) -> None:
    _expand(criterion.pairs, point, work.old)
    for form in range(2):
        _multiply(work.forms[form], work.old, work.of_old[form])
        for term in range(len(work.old)):
            work.of_new[form, term] = work.of_old[form, term]
    xax = xay = yay = _dot(work.old, work.of_old[0])
    xbx = xby = yby = _dot(work.old, work.of_old[1])
    has_moved = False
    for line in range(len(lines.anchors)):
        reach = _reach(lines, line, point)
        if reach[1] - reach[0] < 1e-6:
            continue
        count = _differentiate(criterion.pairs, point, lines.directions[line], work.changing[line], work)
        in_a = _along(work, np.int64(0), line, count, xay, yay)
        in_b = _along(work, np.int64(1), line, count, xby, yby)
        t = _best_step(reach, in_a, in_b, xax, xbx, criterion.is_determinant, margin)
        if t == 0:
            continue
        has_moved = True
        _add(point, t, lines.directions[line])
        xay, yay = _at(in_a, t)
        xby, yby = _at(in_b, t)
        for i in range(count):
            change = t * (work.slopes[i] + t * work.bends[i])
            for form in range(2):
                _add(work.of_new[form], change, work.forms[form, work.changing[line, i]])
    if has_moved:
        _replace(work, xax, xay, yay, xbx, xby, yby)


def _descend(criterion: Criterion, lines: Lines, points: Any, order: Any, work: Work, passes: int) -> None:
    before = math.inf
    for done in range(passes + 1):
        loss = _refresh(criterion, points, work)
        work.loss[0] = loss
        if done == passes or abs(before - loss) < SETTLED * loss:
            return
        before = loss
        for row in order:
            _improve_run(criterion, lines, points[row], work, LEAST_GAIN * (1.0 if criterion.is_determinant else loss))


class Exchange:
    def __init__(self, criterion: Criterion, lines: Lines) -> None:
        terms = len(criterion.pairs)
        changing = np.full((len(lines.anchors), terms + 1), -1, np.int64)
        for line, direction in enumerate(lines.directions):
            own = np.flatnonzero(direction[criterion.pairs].any(axis=1))
            changing[line, : len(own)] = own
        self._criterion = criterion
        self._lines = lines
        self._work = Work(
            forms=np.zeros((2, terms, terms)),
            scratch=np.empty((terms, terms)),
            old=np.empty(terms),
            of_old=np.empty((2, terms)),
            of_new=np.empty((2, terms)),
            changing=changing,
            slopes=np.empty(terms),
            bends=np.empty(terms),
            loss=np.empty(1),
        )

    def descend(self, points: NDArray[np.float64], order: NDArray[np.int64], passes: int = MOST_PASSES) -> float:
        """Move the `points`, in this `order`, until none gains by moving alone. Returns the criterion."""
        run_kernel(_descend, self._criterion, self._lines, points, order, self._work, passes)
        return float(self._work.loss[0])
