"""Opening a model.json or a typed-in network. Nothing in the file is ever run as code."""

from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import ValidationError
from pydantic_core import from_json

from farina.errors import FarinaError
from farina.models.model import FORMAT, Model
from farina.models.published import PublishedNetwork
from farina.study_file import explain

MAX_BYTES = 500 * 2**20


def _read_json(path: Path) -> dict[str, Any]:
    if not path.is_file():
        raise FarinaError(f"{path}: there is no such file. A study's model is results/<study>/model.json.")
    if path.stat().st_size > MAX_BYTES:
        raise FarinaError(f"{path} is larger than a model may be (500 MB).")
    try:
        content = from_json(path.read_bytes().decode("utf-8-sig"), allow_inf_nan=False)
    except ValueError as error:
        raise FarinaError(f"{path} is damaged or is not a model ({error}). Use a study's model.json.") from None
    return content if isinstance(content, dict) else {}


def load_published(path: Path) -> PublishedNetwork:
    try:
        return PublishedNetwork.model_validate(_read_json(path))
    except ValidationError as error:
        raise explain(error, PublishedNetwork, str(path)) from None


def _try_out(model: Model) -> None:
    """Arrays that do not fit together show only when they are used."""
    count = len(model.encoding.given)
    row = model.domain.high[None] if model.domain else np.ones((1, count))
    responses = model.respond(row)
    if row.shape[1] != count or responses.shape[1] != sum(output.width for output in model.outputs):
        raise ValueError("its steps do not match its columns")
    if not model.encoding.derived and np.isnan(responses).any():
        raise ValueError("it predicts no number")
    for column, levels in zip(model.encoding.given, model.known_levels, strict=True):
        if any(not 0 <= code < column.width for code in levels or []):
            raise ValueError("its categories do not match")
    model.result_columns(row)


def load(path: str | PathLike[str]) -> Model:
    """The model of a study, or a network typed in from a paper."""
    path = Path(path)
    content = _read_json(path)
    if "layers" in content:
        return load_published(path).model()
    if not isinstance(content.get("format"), int):
        raise FarinaError(f"{path} is not a Farina model. A study's model is results/<study>/model.json.")
    if content["format"] != FORMAT:
        raise FarinaError(
            f"{path} has format {content['format']}, and this Farina reads format {FORMAT}. Upgrade Farina."
        )
    try:
        model = Model.model_validate(content)
        _try_out(model)
    except ValidationError as error:
        first = error.errors()[0]
        cause = f"{'.'.join(map(str, first['loc']))}: {first['msg']}"
    except (ValueError, IndexError, KeyError, TypeError, OverflowError, RecursionError) as error:
        cause = str(error)
    else:
        return model
    raise FarinaError(f"{path} is damaged ({cause[:200]}). Run its study again, or restore it from a copy.")
