"""The posterior mean of a regression's coefficients, averaged over subsets of its terms.

Given a subset S, the coefficients are normal with variance s²/p, and s² has the prior 1/s². With G = X'X + pI on S,

    log evidence = log prior(S) - log det(G / p) / 2 - (n - 1) / 2 * log(y'y - y'X G⁻¹ X'y).

A beam search grows the subsets one term at a time. Each keeps its Cholesky factor, extended over all columns, so that
the evidence with any further term takes a few operations, and accepting it one more row of the factor.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from farina.engine.compiling import routine, run_kernel

BEAM = 12  # wider ones predict no better
MOST_TERMS = 24
GIVE_UP = 7.0  # in log evidence below the best subset
TIE = 1e-6  # aliased terms differ in the last bits alone, which must not decide between them
NO_PARENT = -1


class Heredity(NamedTuple):
    """The prior of the subsets: a term is likelier when its parents are in (Chipman 1996)."""

    parents: NDArray[np.int64]  # two for each term, or NO_PARENT
    log_in: NDArray[np.float64]  # by term, and by how many of its parents are in
    log_out: NDArray[np.float64]


class Beam(NamedTuple):
    """Subsets of one size. Arrays over the terms have one more place, for y."""

    members: NDArray[np.int64]  # in the order of their joining
    holds: NDArray[np.bool_]
    factor: NDArray[np.float64]  # a row for each member
    squares: NDArray[np.float64]  # of what the members leave of each column
    products: NDArray[np.float64]  # of that with what they leave of y
    base: NDArray[np.float64]  # the log evidence, but for the fit
    keys: NDArray[np.uint64]  # the same for a subset in whichever order it was grown


class Offers(NamedTuple):
    """The best ways to grow a beam, best first."""

    evidence: NDArray[np.float64]
    base: NDArray[np.float64]
    keys: NDArray[np.uint64]
    subsets: NDArray[np.int64]
    terms: NDArray[np.int64]
    prior_gains: NDArray[np.float64]  # by term, for the subset at hand


class Average(NamedTuple):
    """Sums over subsets, with weights relative to the best so far."""

    coefficients: NDArray[np.float64]
    weight: NDArray[np.float64]
    best: NDArray[np.float64]
    solution: NDArray[np.float64]  # of the subset at hand


def _beam(terms: int, depth: int) -> Beam:
    return Beam(
        members=np.zeros((BEAM, depth), np.int64),
        holds=np.zeros((BEAM, terms + 1), np.bool_),
        factor=np.empty((BEAM, depth, terms + 1)),
        squares=np.empty((BEAM, terms + 1)),
        products=np.empty((BEAM, terms + 1)),
        base=np.zeros(BEAM),
        keys=np.zeros(BEAM, np.uint64),
    )


@routine
def _measure_prior_gains(prior: Heredity, holds: Any, gains: Any) -> None:
    """A term's joining also changes the chances of its children."""
    for term in range(len(gains)):
        gains[term] = 0.0
    for term in range(len(gains)):
        parents_in = 0
        for parent in prior.parents[term]:
            if parent != NO_PARENT and holds[parent]:
                parents_in += 1
        gains[term] += prior.log_in[term, parents_in] - prior.log_out[term, parents_in]
        chances = prior.log_in if holds[term] else prior.log_out
        for parent in prior.parents[term]:
            if parent != NO_PARENT and not holds[parent]:
                gains[parent] += chances[term, parents_in + 1] - chances[term, parents_in]


@routine
def _offer(offers: Offers, evidence: float, base: float, key: Any, subset: int, term: int) -> None:
    for place in range(BEAM):
        if offers.keys[place] == key:
            return
    place = BEAM - 1
    while place > 0 and evidence > offers.evidence[place - 1] + TIE:
        offers.evidence[place] = offers.evidence[place - 1]
        offers.base[place] = offers.base[place - 1]
        offers.keys[place] = offers.keys[place - 1]
        offers.subsets[place] = offers.subsets[place - 1]
        offers.terms[place] = offers.terms[place - 1]
        place -= 1
    offers.evidence[place] = evidence
    offers.base[place] = base
    offers.keys[place] = key
    offers.subsets[place] = subset
    offers.terms[place] = term


@routine
def _gather_offers(
    beam: Beam, count: int, prior: Heredity, term_keys: Any, penalty: float, rows: int, offers: Offers
) -> int:
    """Returns how many there are."""
    y = len(term_keys)
    for place in range(BEAM):
        offers.evidence[place] = -math.inf
        offers.keys[place] = 0
    for subset in range(count):
        _measure_prior_gains(prior, beam.holds[subset], offers.prior_gains)
        for term in range(y):
            if beam.holds[subset, term]:
                continue
            square = beam.squares[subset, term] + penalty
            left = beam.squares[subset, y] - beam.products[subset, term] ** 2 / square
            base = beam.base[subset] + offers.prior_gains[term] - math.log(square / penalty) / 2
            evidence = base - (rows - 1) / 2 * math.log(left)
            if evidence > offers.evidence[BEAM - 1] + TIE:
                _offer(offers, evidence, base, beam.keys[subset] ^ term_keys[term], subset, term)
    found = 0
    while found < BEAM and offers.evidence[found] > -math.inf:
        found += 1
    return found


@routine
def _grow(old: Beam, new: Beam, offers: Offers, place: int, size: int, gram: Any, penalty: float) -> None:
    """Subset `place` of the new beam, from one of the old that has `size` members."""
    subset = offers.subsets[place]
    term = offers.terms[place]
    columns = len(gram)
    row = new.factor[place, size]
    for j in range(columns):
        row[j] = gram[term, j]
    row[term] += penalty
    for k in range(size):
        new.members[place, k] = old.members[subset, k]
        earlier = old.factor[subset, k]
        for j in range(columns):
            new.factor[place, k, j] = earlier[j]
            row[j] -= earlier[term] * earlier[j]
    pivot = math.sqrt(row[term])
    for j in range(columns):
        row[j] /= pivot
    for j in range(columns):
        new.holds[place, j] = old.holds[subset, j]
        new.squares[place, j] = old.squares[subset, j] - row[j] * row[j]
        new.products[place, j] = old.products[subset, j] - row[j] * row[columns - 1]
    new.members[place, size] = term
    new.holds[place, term] = True
    new.base[place] = offers.base[place]
    new.keys[place] = offers.keys[place]


@routine
def _add_to_average(average: Average, evidence: float, members: Any, factor: Any, size: int) -> None:
    if evidence > average.best[0]:
        shrinkage = math.exp(average.best[0] - evidence)
        for term in range(len(average.coefficients)):
            average.coefficients[term] *= shrinkage
        average.weight[0] *= shrinkage
        average.best[0] = evidence
    weight = math.exp(evidence - average.best[0])
    average.weight[0] += weight
    y = len(average.coefficients)
    for k in range(size - 1, -1, -1):
        rest = factor[k, y]
        for later in range(k + 1, size):
            rest -= factor[k, members[later]] * average.solution[later]
        average.solution[k] = rest / factor[k, members[k]]
        average.coefficients[members[k]] += weight * average.solution[k]


@routine
def _start(beam: Beam, gram: Any) -> None:
    """With the empty subset."""
    for j in range(len(gram)):
        beam.holds[0, j] = False
        beam.squares[0, j] = gram[j, j]
        beam.products[0, j] = gram[j, len(gram) - 1]
    beam.base[0] = 0.0
    beam.keys[0] = 0


def _search(
    gram: Any,
    rows: int,
    penalties: Any,
    prior: Heredity,
    keys: Any,
    old: Beam,
    new: Beam,
    offers: Offers,
    average: Average,
) -> None:
    for penalty in penalties:
        _start(old, gram)
        best = -(rows - 1) / 2 * math.log(gram[-1, -1])
        _add_to_average(average, best, old.members[0], old.factor[0], 0)
        count = 1
        for size in range(old.members.shape[1]):
            count = _gather_offers(old, count, prior, keys, penalty, rows, offers)
            # A square and its parent may pay only together, so the first few sizes are always tried.
            if size > 3 and offers.evidence[0] < best - GIVE_UP:
                break
            best = max(best, offers.evidence[0])
            for place in range(count):
                _grow(old, new, offers, place, size, gram, penalty)
                _add_to_average(average, offers.evidence[place], new.members[place], new.factor[place], size + 1)
            old, new = new, old


class Posterior(NamedTuple):
    coefficients: NDArray[np.float64]
    log_evidence: float  # up to a constant that depends on the prior and the number of rows alone


def average_over_subsets(
    x: NDArray[np.float64], y: NDArray[np.float64], prior: Heredity, penalties: NDArray[np.float64]
) -> Posterior:
    """Of centered columns `x`, for a centered `y` that varies. The `penalties` are equally likely."""
    rows, terms = x.shape
    depth = min(terms, MOST_TERMS)
    both = np.column_stack([x, y])
    keys = np.random.default_rng(0).integers(1, 2**63, terms, np.uint64)
    offers = Offers(
        evidence=np.empty(BEAM),
        base=np.empty(BEAM),
        keys=np.empty(BEAM, np.uint64),
        subsets=np.empty(BEAM, np.int64),
        terms=np.empty(BEAM, np.int64),
        prior_gains=np.empty(terms),
    )
    average = Average(
        coefficients=np.zeros(terms), weight=np.zeros(1), best=np.full(1, -np.inf), solution=np.empty(depth)
    )
    gram = np.ascontiguousarray(both.T @ both)
    run_kernel(_search, gram, rows, penalties, prior, keys, _beam(terms, depth), _beam(terms, depth), offers, average)
    return Posterior(average.coefficients / average.weight, float(average.best[0] + np.log(average.weight[0])))
