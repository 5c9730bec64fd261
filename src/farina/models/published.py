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
    activation: Activation
    weights: list[list[float]]
    biases: list[float]


class Scaling(Settings):
    """Each column's `min` and `max` were mapped to the two ends of `to`."""

    min: list[float]
    max: list[float]
    to: tuple[float, float] = (-1.0, 1.0)

    def forward(self) -> Unscale:
        factor = (self.to[1] - self.to[0]) / (np.array(self.max) - self.min)
        return Unscale(factor=factor, offset=self.to[0] - factor * self.min)

    def backward(self) -> Unscale:
        step = self.forward()
        return Unscale(factor=1 / step.factor, offset=-step.offset / step.factor)


class PublishedNetwork(Settings):
    inputs: list[str]
    outputs: list[str]
    layers: list[Layer]
    input_scaling: Scaling | None = None
    output_scaling: Scaling | None = None

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        width = len(self.inputs)
        for number, layer in enumerate(self.layers, 1):
            if len(layer.weights) != len(layer.biases) or any(len(row) != width for row in layer.weights):
                raise ValueError(f"layer {number} needs a bias and a row of {width} weights for each unit")
            width = len(layer.biases)
        if width != len(self.outputs) or not self.layers or not self.inputs or not width:
            raise ValueError(f"the last layer has {width} units for {len(self.outputs)} outputs")
        for scaling, names in ((self.input_scaling, self.inputs), (self.output_scaling, self.outputs)):
            if scaling and not len(scaling.min) == len(scaling.max) == len(names):
                raise ValueError("a scaling needs a min and a max for each of its columns")
            if scaling and (scaling.to[0] == scaling.to[1] or np.any(np.less_equal(scaling.max, scaling.min))):
                raise ValueError("a scaling's max must lie above its min")
        return self

    def steps(self) -> Chain:
        chain: Chain = [self.input_scaling.forward()] if self.input_scaling else []
        chain += [
            Dense(weights=np.array(x.weights), bias=np.array(x.biases), function=x.activation) for x in self.layers
        ]
        return [*chain, self.output_scaling.backward()] if self.output_scaling else chain

    def model(self) -> Model:
        """Without measured rows there are no intervals; only the printed ranges tell extrapolation."""
        inputs, outputs = ([Column(name=name) for name in names] for names in (self.inputs, self.outputs))
        scaling = self.input_scaling
        return Model(
            encoding=Encoding(given=inputs, inputs=inputs),
            outputs=outputs,
            level=0.9,
            margins=[None] * len(outputs),
            domain=box_domain(np.array(scaling.min), np.array(scaling.max)) if scaling else None,
            steps=self.steps(),
        )
