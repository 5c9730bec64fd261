"""Whether two files of results say the same, but for what differs between machines."""

import base64
import io
import math
import re
import zipfile
from collections.abc import Callable
from pathlib import PurePosixPath

import numpy as np

TOLERANCE = 1e-6
NEGLIGIBLE = 1e-9  # what rounding leaves of a zero
HAIRLINE = 0.01  # in a drawing's points
FAINT = 32  # of 255 levels
MOST_CHANGED_PIXELS = 1e-4

_NUMBER = re.compile(rb"(-?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?)")
_PACKED = re.compile(rb'(?<="float64":")[A-Za-z0-9+/=]*')
_EMBEDDED_DRAWING = re.compile(rb"data:image/svg\+xml;base64,([A-Za-z0-9+/=]*)")
_EMBEDDED_PICTURE = re.compile(rb"data:image/png;base64,([A-Za-z0-9+/=\s]*)")
_HASHED_ID = re.compile(rb'(?<=["#])(?:p|m|h|image|C[0-9a-f]+_[0-9a-f]+_)[0-9a-f]{10}(?=[")])')
_SHOWN_TEXT = re.compile(rb">([^<>]+)</text>")
Agree = Callable[[bytes, bytes], bool]


def _spelled_out(packed: re.Match[bytes]) -> bytes:
    return repr(np.frombuffer(base64.b64decode(packed[0]), "<f8").tolist()).encode()


def texts_agree(first: bytes, second: bytes, negligible: float = NEGLIGIBLE) -> bool:
    """The same words, and numbers that differ in their last digits alone."""
    one, other = (_NUMBER.split(_PACKED.sub(_spelled_out, text)) for text in (first, second))
    if one[::2] != other[::2]:
        return False
    numbers = zip(one[1::2], other[1::2], strict=True)
    return all(math.isclose(float(x), float(y), rel_tol=TOLERANCE, abs_tol=negligible) for x, y in numbers)


def _pictures_agree(first: bytes, second: bytes) -> bool:
    from PIL import Image

    one, other = (np.asarray(Image.open(io.BytesIO(png)).convert("RGBA"), np.int16) for png in (first, second))
    if one.shape != other.shape:
        return False
    return bool((np.abs(one - other).max(axis=2) > FAINT).mean() <= MOST_CHANGED_PIXELS)


def _embedded_agree(first: bytes, second: bytes, pattern: re.Pattern[bytes], inner: Agree, outer: Agree) -> bool:
    one, other = pattern.findall(first), pattern.findall(second)
    if len(one) != len(other) or not outer(pattern.sub(b"", first), pattern.sub(b"", second)):
        return False
    return all(inner(base64.b64decode(x), base64.b64decode(y)) for x, y in zip(one, other, strict=True))


def _outlines_agree(first: bytes, second: bytes) -> bool:
    """matplotlib names its clip paths and markers by a hash of their coordinates."""
    if _SHOWN_TEXT.findall(first) != _SHOWN_TEXT.findall(second):
        return False
    return texts_agree(_HASHED_ID.sub(b"", first), _HASHED_ID.sub(b"", second), HAIRLINE)


def _drawings_agree(first: bytes, second: bytes) -> bool:
    return _embedded_agree(first, second, _EMBEDDED_PICTURE, _pictures_agree, _outlines_agree)


def _pages_agree(first: bytes, second: bytes) -> bool:
    return _embedded_agree(first, second, _EMBEDDED_DRAWING, _drawings_agree, texts_agree)


def _archives_agree(first: bytes, second: bytes) -> bool:
    """By their members, since the compression and the headers depend on the system."""
    with zipfile.ZipFile(io.BytesIO(first)) as one, zipfile.ZipFile(io.BytesIO(second)) as other:
        if one.namelist() != other.namelist():
            return False
        return all(files_agree(name, one.read(name), other.read(name)) for name in one.namelist())


_BY_SUFFIX: dict[str, Agree] = {
    ".png": _pictures_agree,
    ".svg": _drawings_agree,
    ".html": _pages_agree,
    ".xlsx": _archives_agree,
    ".docx": _archives_agree,
}


def files_agree(name: str, first: bytes, second: bytes) -> bool:
    """`name` tells their kind. A file that is not of that kind agrees with nothing."""
    if first == second:
        return True
    try:
        return _BY_SUFFIX.get(PurePosixPath(name).suffix, texts_agree)(first, second)
    except (OSError, ValueError, zipfile.BadZipFile):
        return False
