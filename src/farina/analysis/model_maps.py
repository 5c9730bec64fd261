"""The selected model's maps, through the recommended setting."""

import numpy as np

from farina.analysis.goals import ColumnGoal
from farina.analysis.maps import Map, Plane, pairs_that_matter
from farina.analysis.optimum import Optimum
from farina.analysis.sensitivity import Sensitivity, varied_numbers
from farina.experiment.structure import Experiment
from farina.models.model import Model
from farina.records import Floats

LEAST_SWING = 0.2  # of the leading input's, for an input to matter


def _swings(sensitivity: Sensitivity, place: int) -> Floats:
    """How far each input moves an output. Sobol's total indices also see one that acts only through an interaction."""
    swings: Floats = sensitivity.about_mean.swing[place]
    if sensitivity.sobol:
        swings = np.sqrt(np.maximum(sensitivity.sobol.total.value[place], 0))
    return swings


def _places(experiment: Experiment, swings: Floats) -> list[list[int]]:
    varied = varied_numbers(experiment.sound_samples)
    ranked = [k for k in np.argsort(-swings, kind="stable").tolist() if k in varied]
    mixed = experiment.mixture.places if experiment.mixture else []
    components = [k for k in ranked if k in mixed]
    free = [k for k in ranked if k not in mixed]
    mattering = sum(swings[k] >= LEAST_SWING * swings[free[0]] for k in free)
    places = pairs_that_matter(free, mattering)
    return [sorted(components[:3]), *places] if len(components) >= 3 else places


def model_maps(experiment: Experiment, model: Model, optimum: Optimum, sensitivity: Sensitivity) -> list[list[Map]]:
    """For each output that has a goal, the most telling first."""
    samples = experiment.sound_samples
    (chosen,) = optimum.setting.given

    def through_chosen(wanted: ColumnGoal, plane: Plane) -> Map:
        place = wanted.place
        settings = plane.settings
        values = model.decide(model.respond(settings))[:, place]
        found = plane.map_of(samples.outputs[place], values, samples.measured[:, place])
        limits = [limit for limit in (wanted.goal.min, wanted.goal.max) if limit is not None]
        marks = {"outside": model.excess(settings), "chosen": chosen[plane.places], "limits": limits}
        return found.model_copy(update=marks)

    maps = []
    for wanted in optimum.goals.on_outputs:
        swings = _swings(sensitivity, wanted.place)
        planes = [Plane(samples.encoding.given, samples.given, chosen, own) for own in _places(experiment, swings)]
        maps.append([through_chosen(wanted, plane) for plane in planes if plane.has_area])
    return maps
