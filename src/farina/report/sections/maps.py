"""Contours, surfaces and triangles, of the selected model and of the response surfaces."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from farina.analysis.maps import Map
from farina.analysis.model_maps import model_maps
from farina.analysis.optimum import Optimum
from farina.analysis.sensitivity import Sensitivity
from farina.analysis.surface_diagnostics import SIGNIFICANCE
from farina.analysis.surface_statistics import SurfaceAnalysis
from farina.report.document import Blocks, Figure, Text, csv_files
from farina.report.figures.contours import contours, perspectives
from farina.report.figures.mixture import triangles
from farina.report.numbers import joined
from farina.report.results import PartResults
from farina.report.surface_notes import surfaces_of

MAPS_PER_FIGURE = 12
MOST_FIGURES = 2  # of one kind
_RUNS = "Dots are the runs: filled where the other factors were at those values too, and open where they were not."
_SCALES = "Each component's scale rises to its corner, and is read along its ticks."
Drawn = TypeVar("Drawn")


def in_figures(
    name: str,
    caption: str,
    draw: Callable[[Sequence[Drawn]], Any],
    items: Sequence[Drawn],
    per_figure: int,
    sources: Sequence[str] = (),
) -> Blocks:
    """Each figure fits a page. The second is called `name`_2."""
    room = MOST_FIGURES * per_figure
    if len(items) > room:
        caption += f" The first {room} of {len(items)} are drawn."
    for count, start in enumerate(range(0, min(len(items), room), per_figure), 1):
        some = items[start : start + per_figure]
        yield Figure(name if count == 1 else f"{name}_{count}", caption, partial(draw, some), sources)


def _of_kind(by_output: list[list[Map]], is_ternary: bool) -> list[Map]:
    """By output. Where there is no room for all, every output's leading maps come first."""
    ranked = [list(enumerate(found for found in maps if found.is_ternary == is_ternary)) for maps in by_output]
    entries = [entry for own in ranked for entry in own]
    if len(entries) > MOST_FIGURES * MAPS_PER_FIGURE:
        entries.sort(key=lambda entry: entry[0])
    return [found for _, found in entries]


@dataclass(frozen=True, kw_only=True)
class _Subject:
    """Whose maps they are."""

    title: str
    held: str
    sources: list[str]

    def flat(self, by_output: list[list[Map]], triangle_name: str, contour_name: str) -> Blocks:
        caption = f"{self.title} over three components of the mixture, {self.held} {_SCALES} {_RUNS}"
        yield from in_figures(
            triangle_name, caption, triangles, _of_kind(by_output, True), MAPS_PER_FIGURE, self.sources
        )
        caption = f"{self.title} over each pair of factors that matters, {self.held} {_RUNS}"
        yield from in_figures(
            contour_name, caption, contours, _of_kind(by_output, False), MAPS_PER_FIGURE, self.sources
        )

    def in_perspective(self, by_output: list[list[Map]], name: str) -> Blocks:
        caption = (
            f"{self.title} in perspective, over the same pairs. The floor shows the runs' settings, and red dots any"
            " measurements made with the other factors at the held values."
        )
        yield from in_figures(name, caption, perspectives, _of_kind(by_output, False), MAPS_PER_FIGURE, self.sources)


def _telling(maps: list[Map], surfaces: list[SurfaceAnalysis]) -> list[Map]:
    """Between two levels a map is a plane, which says no more than two effects, unless its factors interact."""
    interacting = {
        surface.output.name: [
            {surface.key[k].factor.name for k in row.factors}
            for row in surface.coefficients
            if not row.is_block and row.p < SIGNIFICANCE
        ]
        for surface in surfaces
        if surface.screening
    }
    return [
        found
        for found in maps
        if found.output.name not in interacting
        or {factor.name for factor in found.factors} in interacting[found.output.name]
    ]


def maps_of_model(results: PartResults, optimum: Optimum) -> Blocks:
    surfaces = surfaces_of(results)
    all_maps = model_maps(results.experiment, results.selection.model, optimum, results.get(Sensitivity))
    maps = [_telling(own, surfaces) for own in all_maps]
    starred = "nearest miss" if optimum.obstacles else "recommended setting"
    held = f"with any others as at the {starred} (the star). Pale areas are extrapolation."
    if any(found.limits for own in maps for found in own):
        held += " A dashed contour is a limit."
    subject = _Subject(title="The selected model's predictions", held=held, sources=csv_files("optimum"))
    yield from subject.flat(maps, "mixture", "contours")
    # Perspective is the slowest to draw, and one view of an output's shape is enough.
    shown = {found.output.name for surface in surfaces for found in surface.maps if not found.is_ternary}
    others = [[found for found in own if found.output.name not in shown] for own in maps]
    yield from subject.in_perspective(others, "contours_3d")


def maps_of_surfaces(surfaces: list[SurfaceAnalysis]) -> Blocks:
    held = "with any other factors at their centers"
    if any(surface.is_mixture for surface in surfaces):
        held += ", other components as in the mean blend"
    if any(entry.center is None for entry in surfaces[0].key):
        held += ", averaged over the categories"
    subject = _Subject(title="The response surfaces", held=f"{held}.", sources=csv_files("surface_coefficients"))
    maps = [_telling(surface.maps, surfaces) for surface in surfaces]
    yield from subject.flat(maps, "surface_mixture", "surface_contours")
    yield from subject.in_perspective(maps, "surface_3d")
    if any(len(own) < len(surface.maps) for own, surface in zip(maps, surfaces, strict=True)):
        yield Text("With two levels of each factor, contours are drawn only for pairs that interact significantly.")
    if ambiguous := [surface.output.name for surface in surfaces if surface.is_ambiguous]:
        yield Text(f"No contours are drawn for {joined(ambiguous)}: aliased terms leave the surface's shape open.")
