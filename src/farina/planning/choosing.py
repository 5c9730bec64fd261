"""Which kind of design suits a request, and why."""

from farina.planning.blends import Blends
from farina.planning.classical import BoxBehnken, FaceCentered, Factorial, Screening
from farina.planning.coding import graded, varied
from farina.planning.computed import Optimal, full_model_runs
from farina.planning.layouts import MOST_CENTER_RUNS, Kind, Request

MANY_FACTORS = 6
_LARGEST_USUAL_FACTORIAL = 64
_LEAST_CENTER_RUNS = 2


def _for_mixture(request: Request, runs: int | None) -> tuple[Kind, str]:
    blends = Blends(request)
    if blends.obstacle() or len(blends.ungraded):
        return Optimal(request), "An optimal design can vary a mixture's shares together with any other factors."
    if not blends.is_simplex:
        return Optimal(request), "The components' bounds leave an irregular region, which an optimal design fits best."
    if request.space.factors.step.any():
        return Optimal(request), "An optimal design keeps both the mixture's total and its components' steps."
    if runs is not None and runs < full_model_runs(blends):
        return Optimal(request), f"{runs} runs are too few for every pair of components, so they are placed optimally."
    return blends, "The factors are shares of one total, and this design covers their blends evenly."


def _for_categories(request: Request, runs: int | None) -> tuple[Kind, str]:
    factorial = Factorial(request)
    combinations = factorial.combinations(factorial.ungraded)
    if combinations <= (runs or _LARGEST_USUAL_FACTORIAL):
        return factorial, "No factor has values between its levels, and the runs can cover every combination of them."
    if not len(factorial.many_leveled) and (runs is None or (runs.bit_count() == 1 and runs >= factorial.least_runs())):
        return factorial, "The factors have two levels each, and a balanced fraction of their combinations is enough."
    return Optimal(request), "There are more combinations of levels than runs, so the most telling ones are chosen."


def _for_surface(request: Request, runs: int | None) -> tuple[Kind, str]:
    for kind in (BoxBehnken(request), FaceCentered(request)):
        if kind.obstacle() or len(kind.ungraded):
            continue
        if runs is None and kind.numbers <= 4:
            return kind, f"With {kind.numbers} numeric factors, this standard design fits a curved surface in few runs."
        if runs is not None and _LEAST_CENTER_RUNS <= runs - (kind.least_runs() - 1) <= MOST_CENTER_RUNS:
            return kind, f"{runs} runs fit this standard design for a curved surface, with repeats at the center."
    if len(Optimal(request).ungraded):
        return Optimal(request), "With numbers and categories together, an optimal design needs the fewest runs."
    if runs is None:
        return Optimal(request), "An optimal design fits a curved surface in fewer runs than a standard one."
    return Optimal(request), f"No standard design for a curved surface has {runs} runs, so they are placed optimally."


def choose_kind(request: Request, runs: int | None) -> tuple[Kind, str]:
    """The kind, and the reason in a sentence."""
    space = request.space
    optimal = Optimal(request)
    if len(request.existing):
        return optimal, "An optimal design adds the runs that best complete the existing ones."
    if len(space.factors.limits) > bool(space.mixture):
        return optimal, "The constraints cut off part of the region, and an optimal design stays within the rest."
    if space.mixture:
        return _for_mixture(request, runs)
    if not len(graded(space)):
        return _for_categories(request, runs)
    count = len(varied(space))
    screening = Screening(request)
    if runs is None and count >= MANY_FACTORS and not screening.obstacle():
        return screening, f"With {count} factors, it pays to find out first which of them matter."
    if runs is not None and runs < full_model_runs(optimal):
        too_few = f"{runs} runs are too few for a full curved surface"
        if not screening.obstacle() and runs >= screening.least_runs() + request.blocks - 1:
            return screening, f"{too_few} in {count} factors, so the design finds out which of them matter."
        return optimal, f"{too_few}, so they are placed optimally for a simpler model."
    return _for_surface(request, runs)
