"""The steps from which every model is chained. This is the only copy of the models' mathematics.

A step maps a matrix of rows to another. Exports run the same `apply` on arrays of symbols (see
`exports.tracing`), so a step may use arithmetic, the module `arithmetic` and NumPy's
exp, log, sqrt and arcsinh, but no other comparison.
"""

from collections.abc import Callable, Sequence
from functools import reduce
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from farina.models.arithmetic import larger, least, smaller, tanh
from farina.models.matrices import product, squared_distances
from farina.parallel import check_stop
from farina.records import Floats, Matrix, Positions, Record, Vector
from farina.tables.scaling import Scale

_BLOCK_ROWS = 2048
_LARGEST_EXPONENT = 300.0  # so that a wild extrapolation stays finite
_LEAST_VARIANCE = 1e-30  # so that a flat spectrum is not divided by 0


def matern(distance: Floats) -> Floats:
    """Matérn 5/2, of a distance that already holds the factor sqrt(5)."""
    return (1 + distance * (1 + distance / 3)) * np.exp(-distance)


def rough(distance: Floats) -> Floats:
    """Matérn 1/2."""
    return np.exp(-distance)


FUNCTIONS: dict[str, Callable[[Floats], Floats]] = {
    "linear": lambda x: x,
    "tanh": tanh,
    "logistic": lambda x: 0.5 + 0.5 * tanh(0.5 * x),
    "exp": lambda x: np.exp(smaller(x, _LARGEST_EXPONENT)),
    "matern": matern,
    "rough": rough,
}


class Dense(Record):
    """A layer of units: function(weights x + bias), with a row of weights per unit."""

    step: Literal["dense"] = "dense"
    weights: Matrix
    bias: Vector
    function: Literal["linear", "tanh", "logistic", "exp"] = "linear"

    def apply(self, x: Floats) -> Floats:
        sums = product(self.weights, x.T)  # a row per unit, since NumPy is slow along short rows
        sums += self.bias[:, None]
        return FUNCTIONS[self.function](sums).T


class Unscale(Record):
    """Back to the user's units: function(x * factor + offset)."""

    step: Literal["unscale"] = "unscale"
    factor: Vector
    offset: Vector
    function: Literal["linear", "exp"] = "linear"

    def apply(self, x: Floats) -> Floats:
        return FUNCTIONS[self.function](x * self.factor + self.offset)


class Unskew(Record):
    """asinh((x - origin) / width) for some columns: a logarithm that is defined for every number."""

    step: Literal["unskew"] = "unskew"
    columns: Positions
    origin: Vector
    width: Vector

    def apply(self, x: Floats) -> Floats:
        x = x.copy()
        x[:, self.columns] = np.arcsinh((x[:, self.columns] - self.origin) / self.width)
        return x


class Snv(Record):
    """Standard normal variate: a spectrum less its own mean, over its own standard deviation."""

    step: Literal["snv"] = "snv"
    columns: Positions

    def apply(self, x: Floats) -> Floats:
        spectra = x[:, self.columns]
        centered = spectra - spectra.sum(axis=1, keepdims=True) / len(self.columns)
        variance = (centered * centered).sum(axis=1, keepdims=True) / len(self.columns)
        x = x.copy()
        x[:, self.columns] = centered / np.sqrt(variance + _LEAST_VARIANCE)
        return x


class Products(Record):
    """The columns, followed by the products of the given pairs."""

    step: Literal["products"] = "products"
    first: Positions
    second: Positions

    def apply(self, x: Floats) -> Floats:
        return np.hstack([x, x[:, self.first] * x[:, self.second]])


class Kernel(Record):
    """A function of the distance from x / lengths to each center."""

    step: Literal["kernel"] = "kernel"
    lengths: Vector
    centers: Matrix
    function: Literal["matern", "rough"]

    def apply(self, x: Floats) -> Floats:
        squares = squared_distances(x / self.lengths, self.centers)
        return FUNCTIONS[self.function](np.sqrt(squares))


class Trees(Record):
    """The sum of small trees, with a row for each. A tree asks one question on each level: is this column high?

    The answer rises from 0 at `low` to 1 at `high`, so the sum is continuous. A leaf's number in `values` has the
    first level's answer as its lowest bit. `columns` runs tree by tree.
    """

    step: Literal["trees"] = "trees"
    columns: Positions
    low: Matrix
    high: Matrix
    values: Matrix

    def apply(self, x: Floats) -> Floats:
        columns = self.columns.reshape(self.low.shape)
        branches = list(self.values.T)
        for asked, low, high in zip(columns.T, self.low.T, self.high.T, strict=True):
            answers = smaller(larger((x[:, asked] - low) / (high - low), 0.0), 1.0)
            branches = [no + (yes - no) * answers for no, yes in zip(branches[::2], branches[1::2], strict=True)]
        total: Floats = branches[0].sum(axis=1, keepdims=True)
        return total


class Formulas(Record):
    """A column for each formula, in which the columns so far are called `variables`. They are plain arithmetic."""

    step: Literal["formulas"] = "formulas"
    name: str = ""
    variables: list[str]
    formulas: list[str] = Field(min_length=1)

    def apply(self, x: Floats) -> Floats:
        from farina.tables.deriving import evaluate

        columns = dict(zip(self.variables, x.T, strict=True))
        return np.column_stack([evaluate(formula, columns) for formula in self.formulas])


class Softmax(Record):
    """Columns `first` to `end` become probabilities."""

    step: Literal["softmax"] = "softmax"
    first: int
    end: int

    def apply(self, x: Floats) -> Floats:
        scores = x[:, self.first : self.end]
        minus_largest = least(-scores.T)  # so that exp cannot overflow
        odds = np.exp(scores + minus_largest[:, None])
        x = x.copy()
        x[:, self.first : self.end] = odds / odds.sum(axis=1, keepdims=True)
        return x


class Clip(Record):
    """Each column held within its bounds; None is no bound."""

    step: Literal["clip"] = "clip"
    low: list[float | None]
    high: list[float | None]

    def apply(self, x: Floats) -> Floats:
        x = x.copy(order="K")
        for k, (low, high) in enumerate(zip(self.low, self.high, strict=True)):
            if low is not None:
                x[:, k] = larger(x[:, k], low)
            if high is not None:
                x[:, k] = smaller(x[:, k], high)
        return x


class Branch(Record):
    """One of the chains in a `Sum` or a `Join`."""

    name: str = ""
    weight: float = 1.0
    steps: list["Step"]


class Sum(Record):
    """The weighted sum of several chains: a committee or a blend."""

    step: Literal["sum"] = "sum"
    branches: list[Branch] = Field(min_length=1)

    def apply(self, x: Floats) -> Floats:
        return reduce(np.add, (run(branch.steps, x) * branch.weight for branch in self.branches))


class Join(Record):
    """The results of several chains, side by side."""

    step: Literal["join"] = "join"
    branches: list[Branch] = Field(min_length=1)

    def apply(self, x: Floats) -> Floats:
        return np.hstack([run(branch.steps, x) for branch in self.branches])


Step = Annotated[
    Scale | Dense | Unscale | Unskew | Snv | Products | Kernel | Trees | Formulas | Softmax | Clip | Sum | Join,
    Field(discriminator="step"),
]
Chain = list[Step]


def run(steps: Sequence[Step], x: Floats) -> Floats:
    """The rows `x` after each of `steps` in turn."""
    for step in steps:
        check_stop()
        x = step.apply(x)
    return x


def in_blocks(function: Callable[[Floats], Floats], x: Floats) -> Floats:
    """`function` on a few thousand rows at a time, which bounds memory and keeps the work in cache."""
    starts = range(0, max(len(x), 1), _BLOCK_ROWS)  # a table without rows is one block, so the result has its width
    with np.errstate(all="ignore"):
        return np.concatenate([function(x[start : start + _BLOCK_ROWS]) for start in starts])


def run_in_blocks(steps: Sequence[Step], x: Floats) -> Floats:
    """As `run`, for any number of rows."""
    return in_blocks(lambda rows: run(steps, rows), x)
