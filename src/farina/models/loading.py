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
from farina.models.soundness import check_values
from farina.study_file import explain

MAX_BYTES = 500 * 2**20
_LONGEST_CAUSE = 200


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
    """The network that is typed into the JSON file at `path`."""
    try:
        return PublishedNetwork.model_validate(_read_json(path))
    except ValidationError as error:
        raise explain(error, PublishedNetwork, str(path)) from None


def _try_out(model: Model) -> None:
    """Arrays that do not fit together show only when they are used."""
    count = len(model.encoding.given)
    row = model.domain.high[None] if model.domain else np.ones((1, count))
    responses = model.respond(row)
    output_width = sum(output.width for output in model.outputs)
    if row.shape[1] != count or responses.shape[1] != output_width:
        raise ValueError("its steps do not match its columns")
    if not model.encoding.derived and np.isnan(responses).any():
        raise ValueError("it predicts no number")
    for column, levels in zip(model.encoding.given, model.known_levels, strict=True):
        if levels and not 0 <= min(levels) <= max(levels) < column.width:
            raise ValueError("its categories do not match")
    model.predictions(row).columns()


def load(path: str | PathLike[str]) -> Model:
    """Open the model of a study, or a network typed in from a paper.

    Nothing in the file is run as code.

    Parameters
    ----------
    path : str or path
        A study's `results/<study>/model.json`, or a JSON file with a network's `inputs`, `outputs` and `layers`.

    Returns
    -------
    Model
        Ready to `predict`.

    Raises
    ------
    FarinaError
        If the file is missing, damaged, not a model, or of a later format than this Farina reads.

    Examples
    --------
    >>> import farina
    >>> model = farina.load("results/flatbread/model.json")
    >>> [output.name for output in model.outputs]
    ['conductivity']
    """
    path = Path(path)
    content = _read_json(path)
    if "layers" in content:
        return load_published(path).model()
    _check_format(path, content.get("format"))
    try:
        model = Model.model_validate(content)
        check_values(model)
        _try_out(model)
    except (FarinaError, ValueError, IndexError, KeyError, TypeError, OverflowError, RecursionError) as error:
        cause = _cause(error)[:_LONGEST_CAUSE]
        raise FarinaError(f"{path} is damaged ({cause}). Run its study again, or restore it from a copy.") from None
    return model


def _check_format(path: Path, found: object) -> None:
    if not isinstance(found, int):
        raise FarinaError(f"{path} is not a Farina model. A study's model is results/<study>/model.json.")
    if not 1 <= found <= FORMAT:
        raise FarinaError(f"{path} has format {found}, and this Farina reads formats 1 to {FORMAT}. Upgrade Farina.")


def _cause(error: Exception) -> str:
    if not isinstance(error, ValidationError):
        return str(error)
    first = error.errors()[0]
    place = ".".join(map(str, first["loc"]))
    return f"{place}: {first['msg']}"
