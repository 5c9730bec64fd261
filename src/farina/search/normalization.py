"""The scaling that a search applies to its inputs, measured on the training rows of each outer split."""

from typing import Literal

from farina.models.domain import Domain
from farina.records import Positions, Record
from farina.tables.scaling import Method, Scale
from farina.tables.writing import Result, ResultTable


class ScaledRows(Record):
    """Rows to train on, rows that only stop the training, and the scaling that was measured on the former."""

    train: Positions
    validation: Positions
    method: Method | Literal["as published"]
    scale: Scale


class SplitNormalization(Record):
    domain: Domain
    """The region that the training rows cover."""
    final: ScaledRows
    """For the split's model."""
    tuning: ScaledRows | None = None
    """For the single networks that a sweep or a genetic search compares."""


class Normalization(Result):
    features: list[str]
    per_split: list[SplitNormalization]

    @property
    def constant_features(self) -> list[str]:
        """Those that the final model drops."""
        final = self.per_split[-1].final
        if final.method == "as published":
            return []
        kept = set(final.scale.columns.tolist())
        return [name for k, name in enumerate(self.features) if k not in kept]

    def tables(self) -> dict[str, ResultTable]:
        final = self.per_split[-1].final
        scale = final.scale
        rows: dict[str, tuple[object, ...]] = {
            name: (name, "dropped: constant", None, None) for name in self.constant_features
        }
        for k, offset, divisor in zip(scale.columns, scale.offset, scale.divisor, strict=True):
            rows[self.features[k]] = (self.features[k], final.method, offset, divisor)
        in_order = [rows[name] for name in self.features if name in rows]
        return {"scaling": ResultTable(["feature", "method", "offset", "divisor"], in_order)}
