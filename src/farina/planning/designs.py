"""Planning an experiment before there are any data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np

from farina.errors import FarinaError
from farina.parallel import one_blas_thread
from farina.planning.blends import Blends
from farina.planning.choosing import choose_kind
from farina.planning.classical import BoxBehnken, Composite, FaceCentered, Factorial, Screening
from farina.planning.coding import coded_design, graded, level_counts, model_matrix, varied
from farina.planning.computed import Optimal, SpaceFilling
from farina.planning.layouts import Kind, Layout, Request
from farina.planning.polynomial import least_runs
from farina.planning.rounding import DIGITS, MOST_DIGITS, Grid
from farina.planning.space import Space
from farina.records import Floats, Indices
from farina.tables.matching import given_values
from farina.tables.names import resolve
from farina.tables.reading import sheet_of

if TYPE_CHECKING:
    import pandas as pd

MAX_RUNS = 1000
_CLASSES: tuple[type[Kind], ...] = (
    Factorial,
    Screening,
    Composite,
    FaceCentered,
    BoxBehnken,
    Blends,
    SpaceFilling,
    Optimal,
)
KINDS = {kind.name: kind for kind in _CLASSES}


@dataclass(frozen=True, kw_only=True)
class Plan:
    """The runs of a design, in the order in which to do them."""

    space: Space
    kind: str
    asked_kind: str | None
    """None if the kind was chosen to suit."""
    title: str
    reason: str
    notes: list[str]
    settings: Floats
    blocks: Indices
    """From 1."""
    standard_order: Indices
    """Each run's place in the textbook's order, from 1."""
    existing: Floats
    """The earlier runs that these complete."""
    seed: int


def _check_count(name: str, value: Any, least: int, most: int) -> None:
    if isinstance(value, bool) or not isinstance(value, Integral) or not least <= int(value) <= most:
        raise FarinaError(f"'{name}' must be a whole number from {least:,} to {most:,}, not {value!r}.")


def _fewest_runs(kind: Kind) -> int:
    blocks = kind.request.blocks
    return max(kind.least_runs(), 2 * blocks if blocks > 1 else 1)


def _alternatives(refused: Kind, runs: int | None) -> str:
    """Which other kinds would work, as a sentence."""
    others = [kind(refused.request) for kind in _CLASSES if kind is not type(refused)]
    if len(refused.space.factors.limits) > bool(refused.space.mixture):
        others = [kind for kind in others if isinstance(kind, Optimal | SpaceFilling)]
    names = [kind.name for kind in others if not kind.obstacle() and _fewest_runs(kind) <= (runs or MAX_RUNS)]
    if not names:
        return "With fewer runs, hold some factors fixed, or use fewer blocks."
    return f"Possible kinds{f' with {runs} runs' if runs else ''}: {', '.join(names)}."


def _refusal(kind: Kind, problem: str, runs: int | None) -> FarinaError:
    return FarinaError(f"A design of the kind '{kind.name}' {problem}. {_alternatives(kind, runs)}")


def _laid_out(kind: Kind, runs: int | None) -> Layout:
    if obstacle := kind.obstacle():
        raise _refusal(kind, obstacle, runs)
    least = _fewest_runs(kind)
    if least > (runs or MAX_RUNS):
        blocks = f" in {kind.request.blocks} blocks" if kind.request.blocks > 1 else ""
        raise _refusal(kind, f"needs at least {least:,} runs for these factors{blocks}", runs)
    layout = kind.lay_out(runs or min(max(kind.usual_runs(), least), MAX_RUNS))
    if outside := np.count_nonzero(kind.space.factors.violation(layout.settings) > 1e-7):
        raise _refusal(kind, f"would break the constraints in {outside} of its runs", runs)
    return layout


def _check_blocks(kind: Kind, settings: Floats, blocks: Indices) -> None:
    if kind.request.blocks == 1 or len(kind.request.existing):
        return
    design = coded_design(kind.space, settings, blocks)
    factors = model_matrix(design, [term for term in design.main_effects if not design.is_block(term)])
    together = np.linalg.matrix_rank(model_matrix(design, design.main_effects))
    if together < np.linalg.matrix_rank(factors) + kind.request.blocks - 1:
        raise FarinaError(
            f"{len(settings)} runs cannot tell {kind.request.blocks} blocks from the factors' effects."
            f" Use fewer blocks, or at least {len(settings) + kind.request.blocks - 1} runs."
        )


def _step_notes(space: Space, exact: Floats, rounded: Floats) -> list[str]:
    spans = space.factors.high - space.factors.low
    shifts = np.abs(rounded - exact).max(axis=0)
    moved = [k for k in graded(space) if np.isfinite(level_counts(space)[k]) and shifts[k] > 0.02 * spans[k]]
    if not moved:
        return []
    names = ", ".join(space.columns[k].name for k in moved)
    return [f"The steps of {names} move some runs away from the design's exact levels."]


def plan_design(
    space: Space,
    *,
    runs: int | None = None,
    kind: str | None = None,
    blocks: int = 1,
    existing: Floats | None = None,
    digits: int = DIGITS,
    seed: int = 0,
) -> Plan:
    """As `design_runs`, with what a run sheet and the design's page need."""
    if runs is not None:
        _check_count("runs", runs, 1, MAX_RUNS)
        runs = int(runs)
    _check_count("blocks", blocks, 1, MAX_RUNS // 2)
    _check_count("digits", digits, 1, MOST_DIGITS)
    _check_count("seed", seed, 0, 2**63 - 1)
    if not len(varied(space)):
        raise FarinaError("Every factor is fixed. Give at least one a range, or two levels.")
    if space.factors.limits and least_runs(space) == 1:
        raise FarinaError("The constraints leave only one setting. Widen them, or the factors' ranges.")
    done = np.empty((0, len(space.columns))) if existing is None else existing[np.isfinite(existing).all(axis=1)]
    request = Request(space=space, blocks=int(blocks), existing=done, seed=seed)
    if kind is None:
        chosen, reason = choose_kind(request, runs)
    else:
        chosen = KINDS[resolve(kind, list(KINDS), "kind of design called")](request)
        reason = f"This kind was asked for: it {chosen.purpose}."
    with one_blas_thread():
        layout = _laid_out(chosen, runs)
        settings = Grid(space, digits).rounded(layout.settings)
        _check_blocks(chosen, settings, layout.blocks)
    order = np.lexsort((np.random.default_rng(seed).permutation(len(settings)), layout.blocks))
    has_exact_levels = not isinstance(chosen, SpaceFilling)
    return Plan(
        space=space,
        kind=chosen.name,
        asked_kind=kind,
        title=layout.title,
        reason=reason,
        notes=layout.notes + (_step_notes(space, layout.settings, settings) if has_exact_levels else []),
        settings=settings[order],
        blocks=layout.blocks[order] + 1,
        standard_order=order + 1,
        existing=done,
        seed=seed,
    )


def design_runs(
    factors: Mapping[str, Any],
    *,
    runs: int | None = None,
    kind: str | None = None,
    blocks: int = 1,
    constraints: Sequence[Any] = (),
    mixture: Mapping[str, Any] | None = None,
    existing: "pd.DataFrame | None" = None,
    digits: int = DIGITS,
    random_state: int | None = 0,
) -> "pd.DataFrame":
    """Plan the runs of an experiment.

    Parameters
    ----------
    factors
        By name: `(min, max)`, `(min, max, step)`, or a list of levels. No run lies outside these.
    runs
        Exactly how many. Default: as many as is usual for the kind.
    kind
        "factorial", "screening", "composite", "face-centered", "box-behnken", "mixture", "space-filling" or
        "optimal". Default: the one that suits the factors and the runs.
    blocks
        How many days or batches the runs are spread over.
    constraints, mixture
        As in a study, such as `[{"sum": {"sugar": 1, "fat": 1}, "max": 40}]` and `{"components": ["a", "b"]}`.
    existing
        Runs that are done already, with a column for each factor. Only the new runs are returned.
    digits
        To how many digits of its range a factor without a step is rounded: 3 gives 40 to 80 in tenths.
    random_state
        Of the order of the runs, and of every other random choice.

    Returns
    -------
    pandas.DataFrame
        The runs in random order, with a column for each factor, and `block` if there are several. `attrs` holds the
        design's `kind`, `title`, `reason` and `notes`.

    Examples
    --------
    >>> farina.design_runs({"heat": (40, 80), "solvent": ["water", "ethanol"]}, runs=16, kind="optimal")
    """
    space = Space.declared(factors, constraints, mixture)
    done = None if existing is None else given_values(sheet_of(existing), space.columns)
    plan = plan_design(space, runs=runs, kind=kind, blocks=blocks, existing=done, digits=digits, seed=random_state or 0)
    frame = space.frame(plan.settings)
    if blocks > 1:
        heading = "block"
        while heading in frame:
            heading += "_"
        frame[heading] = plan.blocks
    frame.attrs |= {"kind": plan.kind, "title": plan.title, "reason": plan.reason, "notes": plan.notes}
    return frame
