"""Values that no fitted model has. A file with one would predict without an error, and wrongly."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from farina.models.domain import Domain, Thinning
from farina.models.intervals import Margin
from farina.models.model import Model
from farina.models.nesting import Nesting
from farina.models.steps import Branch, Clip, Dense, Kernel, Products, Snv, Softmax, Trees, Unskew
from farina.records import Record
from farina.tables.samples import Column
from farina.tables.scaling import Scale

_POSITIVE: dict[type[Record], tuple[str, ...]] = {
    Model: ("level",),
    Domain: ("variances", "ellipsoid", "gap", "residual"),
    Thinning: ("typical_distance",),
    Scale: ("divisor",),
    Kernel: ("lengths",),
    Unskew: ("width",),
}
_NOT_NEGATIVE: dict[type[Record], tuple[str, ...]] = {
    Margin: ("base", "slope", "replicate_share"),
    Thinning: ("leverage",),
    Branch: ("weight",),
    Nesting: ("fine", "coarse"),
    Scale: ("columns",),
    Unskew: ("columns",),
    Snv: ("columns",),
    Products: ("first", "second"),
    Trees: ("columns",),
    Softmax: ("first",),
}


def check_values(model: Model) -> None:
    """Raise a ValueError that names the first impossible value by its place in model.json."""
    for fault in _faults_in(model, ""):
        raise ValueError(fault)


def _faults_in(value: Any, place: str) -> Iterator[str]:
    if isinstance(value, Record):
        for name in type(value).model_fields:
            yield from _faults_in(getattr(value, name), f"{place}{name}.")
        for fault in (*_wrong_signs(value), *_contradictions(value)):
            yield place + fault
    elif isinstance(value, list):
        for k, item in enumerate(value):
            yield from _faults_in(item, f"{place}{k}.")
    elif isinstance(value, float | np.ndarray) and not np.isfinite(value).all():
        yield f"{place.removesuffix('.')} is not a finite number"


def _wrong_signs(record: Record) -> Iterator[str]:
    for name in _POSITIVE.get(type(record), ()):
        values = getattr(record, name)
        if values is not None and np.any(values <= 0):
            yield f"{name} is not above 0"
    for name in _NOT_NEGATIVE.get(type(record), ()):
        if np.any(getattr(record, name) < 0):
            yield f"{name} is negative"


def _is_reversed(low: Any, high: Any) -> bool:
    """None is no bound."""
    return bool(np.any(np.array(low, float) > np.array(high, float)))


def _contradictions(record: Record) -> Iterator[str]:
    if isinstance(record, Column | Clip | Domain) and _is_reversed(record.low, record.high):
        yield "low is above high"
    match record:
        case Model() if record.level >= 1:
            yield "level is not below 1"
        case Model() if not all(_joins_classes(nesting, record.outputs) for nesting in record.nestings):
            yield "nestings do not match the outputs' classes"
        case Margin() if record.replicate_share > 1:
            yield "replicate_share is above 1"
        case Thinning() if any(np.any(np.diff(levels) <= 0) for levels in record.levels if levels):
            yield "levels do not rise"
        case Dense() if len(record.bias) != len(record.weights):
            yield "bias does not match the weights"
        case Trees() if np.any(record.high <= record.low):
            yield "high is not above low"
        case Trees() if record.values.shape != (len(record.low), 2 ** record.low.shape[1]):
            yield "values do not match the levels"
        case Softmax() if record.end <= record.first:
            yield "end is not above first"


def _joins_classes(nesting: Nesting, outputs: list[Column]) -> bool:
    fine = outputs[nesting.fine].levels or []
    coarse = outputs[nesting.coarse].levels or []
    has_parents = len(nesting.parents) == len(fine) and all(-1 <= parent < len(coarse) for parent in nesting.parents)
    return bool(fine and coarse) and has_parents
