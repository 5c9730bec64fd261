"""Whether two files of results say the same, but for the last digits of their numbers."""

import base64
import math
import re
from pathlib import Path

import numpy as np

TOLERANCE = 1e-6
_NUMBER = re.compile(rb"(-?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?)")
_PACKED = re.compile(rb'(?<="float64":")[A-Za-z0-9+/=]*')


def _spelled_out(packed: re.Match[bytes]) -> bytes:
    return repr(np.frombuffer(base64.b64decode(packed[0]), "<f8").tolist()).encode()


def _pieces(path: Path) -> list[bytes]:
    """Text and numbers, in turn."""
    return _NUMBER.split(_PACKED.sub(_spelled_out, path.read_bytes()))


def nearly_equal(first: Path, second: Path) -> bool:
    one = _pieces(first)
    other = _pieces(second)
    if one[::2] != other[::2]:
        return False
    numbers = zip(one[1::2], other[1::2], strict=True)
    return all(math.isclose(float(x), float(y), rel_tol=TOLERANCE, abs_tol=1e-12) for x, y in numbers)
