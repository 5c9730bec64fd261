"""A fitted model, as stored in model.json, and its predictions."""

from typing import TYPE_CHECKING, Any

import numpy as np

from farina.models.arithmetic import equal, first_largest
from farina.models.domain import Domain
from farina.models.intervals import Margin
from farina.models.nesting import Nesting
from farina.models.steps import Chain, Clip, Join, in_blocks, run
from farina.records import Floats, Mask, Record
from farina.tables.samples import Column, Encoding, spans

if TYPE_CHECKING:
    import pandas as pd

    from farina.tables.reading import Sheet

FORMAT = 1


class Model(Record):
    """`given` arrays have a column for each of `encoding.given`, with categories as indices of their levels."""

    format: int = FORMAT
    simulated: bool = False
    encoding: Encoding
    outputs: list[Column]
    level: float
    margins: list[Margin | None]
    nestings: list[Nesting] = []
    domain: Domain | None
    steps: Chain

    @property
    def is_blend(self) -> bool:
        """Made by the default search, with its own branch for each output; otherwise it is one network."""
        return isinstance(self.steps[0], Join)

    @property
    def known_levels(self) -> list[list[int] | None]:
        """Per given column, the categories that were trained on; None for a number, or if all were."""
        return self.domain.levels if self.domain else [None] * len(self.encoding.given)

    def chains(self) -> dict[str, Chain]:
        """Each output's own steps or, under '', the steps that all outputs share."""
        first = self.steps[0]
        return {branch.name: branch.steps for branch in first.branches} if isinstance(first, Join) else {"": self.steps}

    def _bounded(self, values: Floats) -> Floats:
        bounds = [(o.low, o.high) if o.levels is None else (None, None) for o in self.outputs for _ in range(o.width)]
        return Clip(low=[low for low, _ in bounds], high=[high for _, high in bounds]).apply(values)

    def respond(self, given: Floats) -> Floats:
        """A column for each numeric output, and one for the probability of each class."""
        values = in_blocks(lambda rows: run(self.steps, self.encoding.features(rows)), given)
        places = spans(self.outputs)
        for nesting in self.nestings:
            fine, coarse = places[nesting.fine], places[nesting.coarse]
            values[:, fine] = nesting.share_out(values[:, fine], values[:, coarse])
        return self._bounded(values)

    def decide(self, responses: Floats) -> Floats:
        """A column for each output: its value, or the index of its most likely class."""
        places, decided = spans(self.outputs), np.empty((len(responses), len(self.outputs)), responses.dtype)
        for k, (output, place) in enumerate(zip(self.outputs, places, strict=True)):
            decided[:, k] = responses[:, place.start] if output.levels is None else first_largest(responses[:, place])
        for nesting in self.nestings:
            allowed = equal(decided[:, [nesting.coarse]], nesting.parents * 1.0)
            decided[:, nesting.fine] = first_largest(responses[:, places[nesting.fine]] + (allowed - 1) * 2)
        return decided

    def interval(self, responses: Floats, replicates: int = 1) -> tuple[Floats, Floats]:
        lower, upper = responses.copy(), responses.copy()
        for place, margin in zip(spans(self.outputs), self.margins, strict=True):
            if margin:
                width = margin.at(responses[:, place], replicates)
                lower[:, place], upper[:, place] = responses[:, place] - width, responses[:, place] + width
        return self._bounded(lower), self._bounded(upper)

    def excess(self, given: Floats) -> Floats:
        """How far each row lies outside the training data; 0 inside."""
        domain = self.domain
        if domain is None:
            return np.zeros(len(given))
        return in_blocks(lambda rows: domain.excess(rows, self.encoding.features(rows)), given)

    def unpredictable(self, given: Floats) -> Mask:
        """Rows that lack an input which training never lacked, or for which a formula has no value."""
        missing = np.isnan(given)
        imputed = np.array(self.domain.imputed) if self.domain else np.zeros(given.shape[1], bool)
        lacking: Mask = (missing & ~imputed).any(axis=1) | missing.all(axis=1)
        if self.encoding.derived:
            lacking |= np.isnan(self.encoding.features(given)).any(axis=1) & ~missing.any(axis=1)
        return lacking

    def result_columns(self, given: Floats) -> dict[str, Any]:
        """What `predict` adds to a table."""
        blank = self.unpredictable(given)
        responses = self.respond(given)
        decided = self.decide(responses)
        responses[blank] = np.nan
        (lower, upper), columns = self.interval(responses), dict[str, Any]()
        for k, (output, place) in enumerate(zip(self.outputs, spans(self.outputs), strict=True)):
            if output.levels is None:
                columns[f"{output.name}_predicted"] = responses[:, place.start]
                for side, values in (("lower", lower), ("upper", upper)):
                    columns[f"{output.name}_{side}"] = (
                        values[:, place.start] if self.margins[k] else np.full(len(given), np.nan)
                    )
            else:
                columns[f"{output.name}_predicted"] = np.where(
                    blank, None, np.array(output.levels, object)[decided[:, k].astype(int) % output.width]
                )
                columns |= {
                    f"{output.name}_p_{level}": p for level, p in zip(output.levels, responses[:, place].T, strict=True)
                }
        return {**columns, "extrapolated": blank | (self.excess(given) > 0)}

    def result_rows(self, given: Floats) -> list[dict[str, Any]]:
        """Settings with their predictions, as rows of a table."""
        columns = {
            column.name: [column.show(value) for value in given[:, k]] for k, column in enumerate(self.encoding.given)
        }
        columns |= {name: values.tolist() for name, values in self.result_columns(given).items()}
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]

    def given_in(self, sheet: "Sheet") -> Floats:
        from farina.tables.matching import given_values

        return given_values(sheet, self.encoding.given, self.known_levels)

    def predict(self, table: "pd.DataFrame") -> "pd.DataFrame":
        """The table with the columns that `farina predict` adds: one row for each row given, in order."""
        import pandas as pd

        from farina.tables.reading import sheet_of

        results = pd.DataFrame(self.result_columns(self.given_in(sheet_of(table))), table.index, copy=False)
        return pd.concat([table.drop(columns=results.columns, errors="ignore"), results], axis=1)
