"""One description of a model's computation for every export, recorded by running the model on symbols."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from farina.exports.symbols import TANH, Symbol, WeightedSum
from farina.models.domain import Standing
from farina.models.headings import PredictionHeadings
from farina.models.model import Model
from farina.records import Floats
from farina.tables.samples import Column, Encoding, spans


@dataclass(frozen=True)
class InputColumn:
    """A column that `predict` reads.

    Attributes
    ----------
    column
        Its name and levels.
    symbol
        Its value or, for a category, the index of its level.
    codes
        The index of each level that was trained on; None for a number.
    """

    column: Column
    symbol: Symbol
    codes: dict[str, int] | None


@dataclass(frozen=True)
class ComputedColumn:
    """A column that `predict` adds.

    Attributes
    ----------
    name
        Its heading.
    symbol
        Its value or, with `levels`, an index into them.
    levels
        The texts that it can hold; None for a number.
    is_prediction
        Whether it is an output itself, and not an interval, a probability or a flag.
    is_flag
        Whether its levels are false and true.
    """

    name: str
    symbol: Symbol
    levels: list[str] | None = None
    is_prediction: bool = False
    is_flag: bool = False


@dataclass(frozen=True)
class Program:
    """A model as plain arithmetic.

    Attributes
    ----------
    inputs, results
        The columns that it reads and those that it computes.
    steps
        In order, each symbol that a result needs, apart from the inputs.
    named
        The symbols that deserve a variable: results, values used more than once, units' activations, and
        weighted sums with their operands.
    derived
        The inputs that formulas give. A row in which one of them is not finite has no prediction.
    """

    inputs: list[InputColumn]
    results: list[ComputedColumn]
    steps: list[Symbol]
    named: set[Symbol]
    derived: list[Symbol] = field(default_factory=list)

    @property
    def arithmetic(self) -> int:
        """How many operations a row takes."""
        sums = [step for step in self.steps if isinstance(step.operation, WeightedSum)]
        return len(self.steps) + sum(2 * (len(step.operands) - 1) for step in sums)

    def evaluate(self, given: Floats) -> dict[Symbol, Floats]:
        """The values of every input and step, for the rows of `given`."""
        values = {source.symbol: column for source, column in zip(self.inputs, given.T, strict=True)}
        with np.errstate(all="ignore"):
            for step in self.steps:
                if step.operation is None:
                    values[step] = np.full(len(given), step.constant)
                else:
                    operands = [values[x] if isinstance(x, Symbol) else x for x in step.operands]
                    values[step] = step.operation.compute(*operands)
        return values


def trace(model: Model, predictions_only: bool = False) -> Program:
    """Record what `model.predict` computes.

    Parameters
    ----------
    model
        Any model.
    predictions_only
        Whether to leave out the intervals and the test for extrapolation.
    """
    tape: list[Symbol] = []
    inputs = [
        InputColumn(column, Symbol(tape), _codes(column, known))
        for column, known in zip(model.encoding.given, model.known_levels, strict=True)
    ]
    given = np.array([[source.symbol for source in inputs]], object)
    standing = None if predictions_only else model.standing(given)
    headings = PredictionHeadings.of(model.encoding.given, model.outputs)
    results = _output_columns(model, given, standing, headings)
    if model.domain and standing:
        is_inside = standing.excess[0].equals(0.0)
        results.append(ComputedColumn(headings.extrapolated, 1 - is_inside, ["false", "true"], is_flag=True))
    steps, named = _needed(tape[len(inputs) :], results)
    return Program(inputs, results, steps, named, _derived(model.encoding, given))


def _derived(encoding: Encoding, given: Any) -> list[Symbol]:
    columns = encoding.columns(given)
    return [columns[column.name][0] for column in encoding.inputs if column.name in encoding.derived]


def _codes(column: Column, known: list[int] | None) -> dict[str, int] | None:
    if not column.levels:
        return None
    return {column.levels[code]: code for code in known or range(len(column.levels))}


def _output_columns(
    model: Model, given: Any, standing: Standing | None, headings: PredictionHeadings
) -> list[ComputedColumn]:
    """With intervals, if there is a `standing`."""
    responses = model.respond(given)
    lower, upper = model.interval(responses, standing) if standing else (responses, responses)
    decided = model.decide(responses)
    results = []
    for k, (output, place) in enumerate(zip(model.outputs, spans(model.outputs), strict=True)):
        own = headings.outputs[k]
        results.append(ComputedColumn(own.predicted, decided[0, k], output.levels, is_prediction=True))
        if output.levels:
            results += map(ComputedColumn, own.details, responses[0, place])
        elif standing and model.margins[k]:
            results += map(ComputedColumn, own.details, [lower[0, place.start], upper[0, place.start]])
    return results


def _needed(recorded: list[Symbol], results: list[ComputedColumn]) -> tuple[list[Symbol], set[Symbol]]:
    """`Program.steps` and `Program.named`, found by walking back from the results."""
    needed = {result.symbol for result in results}
    named = set(needed)
    for symbol in reversed(recorded):
        if symbol not in needed:
            continue
        if isinstance(symbol.operation, WeightedSum):  # it is long enough with a name for each operand
            sources = symbol.sources
            needed.update(sources)
            named.update(sources, [symbol])
            continue
        if symbol.operation is TANH:
            named.add(symbol)
        for operand in symbol.operands:
            if isinstance(operand, Symbol):
                if operand in needed:  # a second use
                    named.add(operand)
                needed.add(operand)
    steps = [symbol for symbol in recorded if symbol in needed]
    return steps, named.intersection(steps)
