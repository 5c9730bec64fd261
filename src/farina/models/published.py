"""A network typed in from a paper."""

from typing import Self

import numpy as np
from pydantic import model_validator

from farina.models.domain import box_domain
from farina.models.model import Model
from farina.models.steps import Chain, Dense, Unscale
from farina.study import Activation, Settings
from farina.tables.samples import Column, Encoding


class Layer(Settings):
    """A row of weights and a bias for each unit."""

    activation: Activation
    weights: list[list[float]]
    biases: list[float]

    def step(self) -> Dense:
        return Dense(weights=np.array(self.weights), bias=np.array(self.biases), function=self.activation)


class Scaling(Settings):
    """Each column's `min` and `max` were mapped to the two ends of `to`."""

    min: list[float]
    max: list[float]
    to: tuple[float, float] = (-1.0, 1.0)

    def forward(self) -> Unscale:
        """From the user's units to the network's."""
        start, end = self.to
        factor = (end - start) / (np.array(self.max) - self.min)
        return Unscale(factor=factor, offset=start - factor * self.min)

    def backward(self) -> Unscale:
        """From the network's units to the user's."""
        step = self.forward()
        return Unscale(factor=1 / step.factor, offset=-step.offset / step.factor)


def _check_scaling(scaling: Scaling, names: list[str]) -> None:
    if not len(scaling.min) == len(scaling.max) == len(names):
        raise ValueError("a scaling needs a min and a max for each of its columns")
    start, end = scaling.to
    if start == end or np.any(np.less_equal(scaling.max, scaling.min)):
        raise ValueError("a scaling's max must lie above its min")


class PublishedNetwork(Settings):
    """A network as a paper prints it: its layers in order, and how its columns were scaled."""

    inputs: list[str]
    outputs: list[str]
    layers: list[Layer]
    input_scaling: Scaling | None = None
    output_scaling: Scaling | None = None

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        self._check_layers()
        if self.input_scaling:
            _check_scaling(self.input_scaling, self.inputs)
        if self.output_scaling:
            _check_scaling(self.output_scaling, self.outputs)
        return self

    def _check_layers(self) -> None:
        width = len(self.inputs)
        for number, layer in enumerate(self.layers, 1):
            if len(layer.weights) != len(layer.biases) or any(len(row) != width for row in layer.weights):
                raise ValueError(f"layer {number} needs a bias and a row of {width} weights for each unit")
            width = len(layer.biases)
        is_empty = not (self.inputs and self.layers and self.outputs)
        if is_empty or width != len(self.outputs):
            raise ValueError(f"the last layer has {width} units for {len(self.outputs)} outputs")

    def steps(self) -> Chain:
        """From inputs to outputs, both in the user's units."""
        chain: Chain = []
        if self.input_scaling:
            chain.append(self.input_scaling.forward())
        chain += [layer.step() for layer in self.layers]
        if self.output_scaling:
            chain.append(self.output_scaling.backward())
        return chain

    def model(self) -> Model:
        """Without measured rows there are no intervals; only the printed ranges tell extrapolation."""
        inputs = [Column(name=name) for name in self.inputs]
        outputs = [Column(name=name) for name in self.outputs]
        scaling = self.input_scaling
        return Model(
            encoding=Encoding(given=inputs, inputs=inputs),
            outputs=outputs,
            level=0.9,
            margins=[None] * len(outputs),
            domain=box_domain(np.array(scaling.min), np.array(scaling.max)) if scaling else None,
            steps=self.steps(),
        )
