"""The base of everything that is stored as JSON, with NumPy arrays as nested lists."""

import base64
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, PlainSerializer, PlainValidator

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]


def _stored(dtype: type, dimensions: int) -> PlainValidator:
    def convert(value: Any) -> NDArray[Any]:
        try:
            array: NDArray[Any] = np.asarray(value, dtype, order="C")
        except (TypeError, OverflowError) as error:
            raise ValueError("expected numbers") from error
        if dimensions == 2 and array.shape == (0,):  # JSON keeps no shape for an empty matrix
            return array.reshape(0, 0)
        if array.ndim != dimensions:
            raise ValueError(f"expected an array of {dimensions} dimension(s)")
        return array

    return PlainValidator(convert)


def _pack(array: Floats) -> dict[str, Any]:
    content = np.ascontiguousarray(array, "<f8").tobytes()
    return {"shape": array.shape, "float64": base64.b64encode(content).decode()}


def unpack(value: Any) -> Floats:
    """The array behind a `PackedMatrix`, given as it is or as stored."""
    if isinstance(value, dict):
        return np.frombuffer(base64.b64decode(value["float64"]), "<f8").reshape(value["shape"])
    return np.asarray(value, np.float64)


_AS_LIST = PlainSerializer(lambda array: array.tolist())
Vector = Annotated[Floats, _stored(np.float64, 1), _AS_LIST]
Matrix = Annotated[Floats, _stored(np.float64, 2), _AS_LIST]
Positions = Annotated[Indices, _stored(np.intp, 1), _AS_LIST]
Flags = Annotated[Mask, _stored(np.bool_, 1), _AS_LIST]
PackedMatrix = Annotated[Floats, PlainValidator(unpack), PlainSerializer(_pack, when_used="json")]
"""For matrices of a table's size, which as lists would take ten times as long to store and to read."""


class Record(BaseModel):
    # Deferred, so that a job pays only for the schemas that it uses.
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True, ser_json_inf_nan="constants")
