"""The models that papers set beside the selected one: the response surface, and the single network that is printed."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from functools import partial

import numpy as np

from farina.analysis.response_surface import FittedSurface, fit_surface
from farina.experiment.structure import Experiment
from farina.models.model import Model
from farina.records import Floats
from farina.study import Surface
from farina.tables.problem import Problem

Respond = Callable[[Floats], Floats]
"""Settings -> a column for each output."""


def responder(model: Model) -> Respond:
    return lambda given: model.decide(model.respond(given))


class Predictor(StrEnum):
    """As the tables name them."""

    SURFACE = "surface"
    NETWORK = "network"
    SELECTED = "selected"


@dataclass(frozen=True)
class Surfaces:
    """The response surfaces of a table's numeric outputs."""

    problem: Problem
    each: dict[int, FittedSurface]
    """By the output's place."""

    @staticmethod
    def of(problem: Problem, settings: Surface | None, experiment: Experiment) -> "Surfaces":
        """`problem` has the experiment's rows, with gaps for those that are not to be fitted."""
        fit = partial(fit_surface, problem, settings=settings, mixture=experiment.mixture, units=experiment.units)
        each = {}
        for k, output in enumerate(problem.outputs):
            if not output.levels and (surface := fit(output)):
                each[k] = surface
        return Surfaces(problem, each)

    def between_runs(self) -> "Surfaces":
        """Those whose shape is known at settings that were not run."""
        return Surfaces(self.problem, {k: surface for k, surface in self.each.items() if not surface.is_ambiguous})

    def predict(self, given: Floats) -> Floats:
        """A column for each output; NaN where it has no surface, and in rows that lack an input."""
        encoding = self.problem.encoding
        columns = encoding.columns(given)
        inputs = np.column_stack([columns[column.name] for column in encoding.inputs])
        values = np.full((len(given), len(self.problem.outputs)), np.nan)
        for k, surface in self.each.items():
            values[:, k] = self.problem.outputs[k].bounded(surface.predict(inputs))
        values[np.isnan(inputs).any(axis=1)] = np.nan
        return values


def rivals_of(surfaces: Surfaces, network: Model | None) -> dict[Predictor, Respond]:
    """`network` is None where the selected model is itself the single network."""
    rivals: dict[Predictor, Respond] = {}
    if surfaces.each:
        rivals[Predictor.SURFACE] = surfaces.predict
    if network:
        rivals[Predictor.NETWORK] = responder(network)
    return rivals
