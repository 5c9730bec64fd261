"""Contours, surfaces and triangles, of the selected model and of the response surfaces."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeVar

from farina.analysis.maps import Map
from farina.analysis.model_maps import model_maps
from farina.analysis.optimum import Optimum
from farina.analysis.sensitivity import Sensitivity
from farina.analysis.surface_statistics import SurfaceAnalysis
from farina.report.document import Blocks, Figure, Text
from farina.report.figures.contours import contours, perspectives
from farina.report.figures.mixture import triangles
from farina.report.numbers import joined
from farina.report.results import PartResults

MAPS_PER_FIGURE = 12
MOST_FIGURES = 2  # of one kind
_RUNS = "Dots are the runs: filled where the other factors were at those values too, and open where they were not."
_SCALES = "Each component's scale rises to its corner, and is read along its ticks."
Drawn = TypeVar("Drawn")


def in_figures(
    name: str, caption: str, draw: Callable[[Sequence[Drawn]], Any], items: Sequence[Drawn], per_figure: int
) -> Blocks:
    """Each figure fits a page. The second is called `name`_2."""
    room = MOST_FIGURES * per_figure
    if len(items) > room:
        caption += f" The first {room} of {len(items)} are drawn."
    for count, start in enumerate(range(0, min(len(items), room), per_figure), 1):
        some = items[start : start + per_figure]
        yield Figure(name if count == 1 else f"{name}_{count}", caption, partial(draw, some))


def _of_kind(by_output: list[list[Map]], is_ternary: bool) -> list[Map]:
    """By output. Where there is no room for all, every output's leading maps come first."""
    ranked = [list(enumerate(found for found in maps if found.is_ternary == is_ternary)) for maps in by_output]
    entries = [entry for own in ranked for entry in own]
    if len(entries) > MOST_FIGURES * MAPS_PER_FIGURE:
        entries.sort(key=lambda entry: entry[0])
    return [found for _, found in entries]


def _figures(by_output: list[list[Map]], subject: str, held: str, names: tuple[str, str, str]) -> Blocks:
    triangle_name, contour_name, perspective_name = names
    caption = f"{subject} over three components of the mixture, {held} {_SCALES} {_RUNS}"
    yield from in_figures(triangle_name, caption, triangles, _of_kind(by_output, True), MAPS_PER_FIGURE)
    pairs = _of_kind(by_output, False)
    caption = f"{subject} over each pair of factors that matters, {held} {_RUNS}"
    yield from in_figures(contour_name, caption, contours, pairs, MAPS_PER_FIGURE)
    caption = (
        f"{subject} in perspective, over the same pairs. The floor shows the runs' settings, and red dots any"
        " measurements made with the other factors at the held values."
    )
    yield from in_figures(perspective_name, caption, perspectives, pairs, MAPS_PER_FIGURE)


def maps_of_model(results: PartResults, optimum: Optimum) -> Blocks:
    maps = model_maps(results.experiment, results.selection.model, optimum, results.get(Sensitivity))
    held = "with any others as at the starred setting. Pale areas are extrapolation."
    yield from _figures(maps, "The selected model's predictions", held, ("mixture", "contours", "contours_3d"))


def maps_of_surfaces(surfaces: list[SurfaceAnalysis]) -> Blocks:
    held = "with any other factors at their centers"
    if any(surface.is_mixture for surface in surfaces):
        held += ", other components as in the mean blend"
    if any(entry.center is None for entry in surfaces[0].key):
        held += ", averaged over the categories"
    names = ("surface_mixture", "surface_contours", "surface_3d")
    yield from _figures([surface.maps for surface in surfaces], "The response surfaces", f"{held}.", names)
    if ambiguous := [surface.output.name for surface in surfaces if surface.is_ambiguous]:
        yield Text(f"No contours are drawn for {joined(ambiguous)}: aliased terms leave the surface's shape open.")
