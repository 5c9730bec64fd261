"""Settings, with all that a model says of them."""

from typing import Any

import numpy as np

from farina.records import Flags, Floats, Matrix, Record
from farina.tables.samples import Column, spans
from farina.tables.writing import ResultTable


class Predictions(Record):
    """Each matrix has a line for each setting."""

    inputs: list[Column]
    outputs: list[Column]
    given: Matrix
    responses: Matrix
    """A column for each numeric output, and one for the probability of each class."""
    lower: Matrix
    """Like `responses`; NaN where there is no interval."""
    upper: Matrix
    decided: Matrix
    """A column for each output: its value, or the index of its most likely class. NaN where there is none."""
    extrapolated: Flags

    def __len__(self) -> int:
        return len(self.given)

    def place(self, output: Column) -> int:
        return [column.name for column in self.outputs].index(output.name)

    def of(self, output: Column) -> Floats:
        return self.decided[:, self.place(output)]

    def interval(self, output: Column) -> tuple[Floats, Floats]:
        place = spans(self.outputs)[self.place(output)].start
        return self.lower[:, place], self.upper[:, place]

    def columns(self) -> list[tuple[str, Any]]:
        """What `predict` adds to a table: each column's name and values."""
        columns: list[tuple[str, Any]] = []
        for k, (output, place) in enumerate(zip(self.outputs, spans(self.outputs), strict=True)):
            if output.levels is None:
                columns.append((f"{output.name}_predicted", self.decided[:, k]))
                columns.append((f"{output.name}_lower", self.lower[:, place.start]))
                columns.append((f"{output.name}_upper", self.upper[:, place.start]))
                continue
            none = len(output.levels)  # the index of a row without probabilities
            codes = np.minimum(np.nan_to_num(self.decided[:, k], nan=none), none).astype(int)
            columns.append((f"{output.name}_predicted", np.array([*output.levels, None], object)[codes]))
            for level, probability in zip(output.levels, self.responses[:, place].T, strict=True):
                columns.append((f"{output.name}_p_{level}", probability))
        return [*columns, ("extrapolated", self.extrapolated)]

    def table(self) -> ResultTable:
        """The settings, followed by `columns`."""
        columns = [(c.name, [c.show(value) for value in self.given[:, k]]) for k, c in enumerate(self.inputs)]
        columns += [(name, values.tolist()) for name, values in self.columns()]
        rows = list(zip(*(values for _, values in columns), strict=True))
        return ResultTable([name for name, _ in columns], rows)
