"""Settings, with all that a model says of them."""

from collections.abc import Collection, Iterable
from typing import Any

import numpy as np

from farina.models.headings import PredictionHeadings
from farina.records import Flags, Floats, Matrix, Record
from farina.tables.names import find_name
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

    def columns(self, reserved: Iterable[str] = ()) -> list[tuple[str, Any]]:
        """What `predict` adds to a table: each column's name, which is none of those `reserved`, and its values."""
        headings = PredictionHeadings.of(self.inputs, self.outputs, reserved)
        columns: list[tuple[str, Any]] = []
        for k, (output, place) in enumerate(zip(self.outputs, spans(self.outputs), strict=True)):
            predicted: Any = self.decided[:, k]
            if output.levels is None:
                details = [self.lower[:, place.start], self.upper[:, place.start]]
            else:
                none = len(output.levels)  # the index of a row without probabilities
                codes = np.minimum(np.nan_to_num(predicted, nan=none), none).astype(int)
                predicted = np.array([*output.levels, None], object)[codes]
                details = list(self.responses[:, place].T)
            columns.append((headings.outputs[k].predicted, predicted))
            columns += zip(headings.outputs[k].details, details, strict=True)
        return [*columns, (headings.extrapolated, self.extrapolated)]

    def columns_for(self, table: Collection[str]) -> dict[str, Any]:
        """`columns`, for a table with these headings. They replace earlier predictions, but no input or output."""
        replaced = [name for name, _ in self.columns() if name in table]
        respelled = [column.name for column in self.inputs + self.outputs if column.name not in table]
        return dict(self.columns(name for name in replaced if any(find_name(other, [name]) for other in respelled)))

    def table(self) -> ResultTable:
        """The settings, followed by `columns`."""
        columns = [(c.name, [c.show(value) for value in self.given[:, k]]) for k, c in enumerate(self.inputs)]
        columns += [(name, values.tolist()) for name, values in self.columns()]
        rows = list(zip(*(values for _, values in columns), strict=True))
        return ResultTable([name for name, _ in columns], rows)
