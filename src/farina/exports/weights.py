"""A single network's weights and scalings, at full precision."""

from dataclasses import dataclass, field

import numpy as np

from farina.models.model import Model
from farina.models.steps import Chain, Dense, Unscale
from farina.records import Floats
from farina.tables.scaling import Scale
from farina.tables.writing import ResultTable


@dataclass(frozen=True)
class Unit:
    """A neuron, or a column that is scaled, with a value for each of its layer's sources."""

    name: str
    values: list[float]


@dataclass(frozen=True)
class Layer:
    """One step of a network. Values go by position, so an input may have any name.

    Attributes
    ----------
    name
        Such as 'input scaling' or 'layer 2'.
    function
        What the step computes from its values.
    formula
        The same for a printed equation, with {} for what enters the step.
    sources
        What a unit's values are: its bias and the weight of each unit before it, or the parts of a scaling.
    units
        Empty for a step without weights, which only the equations spell out.
    """

    name: str
    function: str
    formula: str
    sources: list[str] = field(default_factory=list)
    units: list[Unit] = field(default_factory=list)


@dataclass(frozen=True)
class NetworkWeights:
    """The layers that predict the output `name`, or all outputs."""

    name: str
    layers: list[Layer]


def response_names(network: Model, chain: str) -> list[str]:
    """What a chain of `network.chains()` gives: the names of numeric outputs, and the levels of the others."""
    names = []
    for output in network.outputs:
        if not chain or chain == output.name:
            names += output.levels or [output.name]
    return names


def network_weights(network: Model) -> list[NetworkWeights]:
    """The layers of each output's own network, or of the one that all outputs share."""
    features = network.encoding.feature_names
    return [
        NetworkWeights(name or "all outputs", _layers(steps, features, response_names(network, name)))
        for name, steps in network.chains().items()
    ]


def weights_table(network: Model) -> ResultTable:
    """The table of weights.csv, with a row for each value and for each step that has none."""
    rows: list[list[str | float | None]] = []
    for chain in network_weights(network):
        for layer in chain.layers:
            place = [chain.name, layer.name, layer.function]
            if not layer.units:
                rows.append([*place, None, None, None])
            for unit in layer.units:
                for source, value in zip(layer.sources, unit.values, strict=True):
                    rows.append([*place, unit.name, source, value])
    return ResultTable(["network", "layer", "function", "unit", "from", "value"], rows)


def _layers(steps: Chain, features: list[str], responses: list[str]) -> list[Layer]:
    depth = sum(1 for step in steps if isinstance(step, Dense))
    layers = []
    names = features  # of the columns that enter the step
    number = 0
    follows_neurons = False
    for step in steps:
        if isinstance(step, Scale):
            names = [names[k] for k in step.columns]
            if names:
                layers.append(_input_scaling(step, names))
        elif isinstance(step, Dense):
            number += 1
            if number == depth and len(responses) == len(step.bias):
                units = responses
            else:
                units = [f"unit {number}.{k + 1}" for k in range(len(step.bias))]
            layers.append(_neurons(step, number, names, units))
            names = units
        elif isinstance(step, Unscale):
            if names:
                layers.append(_unscaling(step, "output scaling" if follows_neurons else "rescaling", names))
        else:
            layers.append(Layer(step.step, "as in equations.txt", step.step + "({})"))
        follows_neurons = isinstance(step, Dense)
    return layers


def _input_scaling(step: Scale, names: list[str]) -> Layer:
    units = _units(names, step.offset, step.divisor)
    return Layer("input scaling", "(x - offset) / divisor", "({} − offset) / divisor", ["offset", "divisor"], units)


def _neurons(step: Dense, number: int, sources: list[str], units: list[str]) -> Layer:
    bias = "bias"
    while bias in sources:  # an input of that name keeps it
        bias = f"({bias})"
    formula = _applied(step.function, f"W{number} {{}} + b{number}")
    return Layer(f"layer {number}", step.function, formula, [bias, *sources], _units(units, step.bias, step.weights))


def _unscaling(step: Unscale, name: str, names: list[str]) -> Layer:
    function = "" if step.function == "linear" else step.function
    units = _units(names, step.factor, step.offset)
    formula = _applied(step.function, "{} × factor + offset")
    return Layer(name, f"{function}(x * factor + offset)", formula, ["factor", "offset"], units)


def _applied(function: str, argument: str) -> str:
    return argument if function == "linear" else f"{function}({argument})"


def _units(names: list[str], *columns: Floats) -> list[Unit]:
    rows = np.column_stack(columns).tolist()
    return [Unit(name, values) for name, values in zip(names, rows, strict=True)]
