"""What every kind of design shares: the request, the runs in standard order, and filling a budget."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np

from farina.planning.blocking import balanced_blocks
from farina.planning.coding import crossed, from_coded, graded, level_counts, second_order_matrix, varied
from farina.planning.space import Space
from farina.records import Floats, Indices

CENTER_RUNS = 3
MOST_CENTER_RUNS = 6
_RIDGE = 1e-6


@dataclass(frozen=True, kw_only=True)
class Request:
    space: Space
    blocks: int
    existing: Floats
    seed: int


@dataclass(frozen=True)
class Layout:
    """Runs in standard order, not yet rounded."""

    title: str
    settings: Floats
    blocks: Indices
    """From 0."""
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Kind(ABC):
    name: ClassVar[str]
    purpose: ClassVar[str]
    """Ends the sentence 'This kind was asked for: it …'."""
    request: Request

    @property
    def space(self) -> Space:
        return self.request.space

    def obstacle(self) -> str | None:
        """Why the kind does not suit the factors, at any number of runs."""
        if len(self.request.existing):
            return "cannot build on existing runs"
        if self.space.mixture:
            return "cannot keep a mixture's total"
        return None

    @abstractmethod
    def least_runs(self) -> int: ...

    @abstractmethod
    def usual_runs(self) -> int: ...

    @abstractmethod
    def lay_out(self, runs: int) -> Layout: ...

    @property
    def ungraded(self) -> Indices:
        """The places of the categories, and of numbers with only two values."""
        return np.setdiff1d(varied(self.space), graded(self.space))

    def combinations(self, places: Indices) -> int:
        return math.prod(map(int, level_counts(self.space)[places]))

    def center_runs(self, count: int) -> Floats:
        """Categories have no middle, so they take turns."""
        places = self.ungraded
        centers = from_coded(self.space, np.zeros((count, len(graded(self.space)))), graded(self.space))
        if self.combinations(places) <= count:
            return np.resize(crossed(self.space, centers[:1], places), centers.shape)
        counts = level_counts(self.space)[places]
        turns = np.arange(count)[:, None] % counts / (counts - 1) * 2 - 1
        centers[:, places] = from_coded(self.space, turns, places)[:, places]
        return centers

    def filled(self, title: str, core: Floats, runs: int, *, least_centers: int = 0, has_center: bool = True) -> Layout:
        """Whole copies of `core` come first, then center runs, then repeats of single runs."""
        copies = (runs - least_centers) // len(core)
        spare = runs - copies * len(core)
        most_centers = max(MOST_CENTER_RUNS, least_centers, self.request.blocks, len(core) // 5)
        centers = min(spare, most_centers) if has_center and len(graded(self.space)) else 0
        settings = np.vstack([np.tile(core, (copies, 1)), self.center_runs(centers)])
        settings = np.vstack([settings, most_informative(self.space, core, settings, spare - centers)])
        notes = makeup(len(core), copies, centers, spare - centers)
        return Layout(title, settings, balanced_blocks(self.space, settings, self.request.blocks), notes)


def makeup(core: int, copies: int, centers: int, repeats: int) -> list[str]:
    parts = [f"the design's {core} settings" + (f", {copies} times each" if copies > 1 else "")]
    if centers:
        parts.append(f"{centers} at the center")
    if repeats:
        parts.append("1 repeat" if repeats == 1 else f"{repeats} repeats")
    return [f"The runs are {', and '.join(parts)}."] if copies > 1 or len(parts) > 1 else []


def most_informative(space: Space, candidates: Floats, chosen: Floats, count: int) -> Floats:
    """`count` different candidates, each in turn the one that the runs so far predict worst."""
    if not count:
        return candidates[:0]
    columns, main = second_order_matrix(space, np.vstack([chosen, candidates]))
    columns /= np.maximum(np.abs(columns).max(axis=0), _RIDGE)
    columns[:, :main] *= 100  # while the runs are too few for all terms, main effects come first
    known, offered = columns[: len(chosen)], columns[len(chosen) :]
    spread = offered @ np.linalg.inv(known.T @ known + 1e3 * _RIDGE * np.eye(columns.shape[1]))
    picked: list[int] = []
    for _ in range(count):
        variances = (spread * offered).sum(axis=1)
        variances[picked] = 0
        best = int((variances / variances.max()).round(6).argmax())
        spread -= np.outer(spread @ offered[best], spread[best]) / (1 + variances[best])
        picked.append(best)
    return candidates[sorted(picked)]
