"""Matching column names and levels as people type them, and recognizing units."""

import re
import unicodedata
from collections.abc import Sequence

from farina.errors import FarinaError, listing, suggestion

_BRACKETED = re.compile(r"(.*?)[\s_]*[(\[]([^()\[\]]{1,30}(?:\([^()]*\)[^()]*)?)[)\]]")
_UNIT = re.compile(
    r"[(\[].*[)\]]|[-–1]|.{0,14}[%°º℃‰].{0,14}|[^/]{1,14}/[^/]{1,14}(/.{1,8})?"
    r"|([kmcdnµμuM]?(g|m|l|s|n|j|w|pa|mol|hz|da|cal|v)|min(ute)?s?|h|hrs?|hours?|sec(ond)?s?|d|days?|weeks?|months?"
    r"|years?|rpm|pp[mb]|bar|psi|c|f|k|t|ha|cp|bu|fu|rvu|m?au|brix|deg ?[cf]|count|cfu)[23²³]?([ .·*].{1,14})?",
    re.IGNORECASE,
)


def tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).replace("\u200b", "").replace("\ufeff", "").split())


def name_key(text: str) -> str:
    return unicodedata.normalize("NFKC", tidy(text)).casefold()


def is_unit(text: str) -> bool:
    return len(text) < 40 and _UNIT.fullmatch(text) is not None


def _split(name: str) -> tuple[str, str]:
    match = _BRACKETED.fullmatch(name.replace("（", "(").replace("）", ")")) if len(name) < 200 else None
    return (match[1], match[2].strip()) if match and match[1] else (name, "")


def unit_in(name: str) -> str:
    unit = _split(name)[1]
    return unit if is_unit(unit) else ""


def _word_key(name: str) -> str:
    return name_key(name.replace("_", " "))


def find_name(wanted: str, names: Sequence[str]) -> str | None:
    """The one name that equals `wanted` but for case, spaces, or a unit that only one of the two has."""
    if wanted in names:
        return wanted
    key, stem = _word_key(wanted), _word_key(_split(wanted)[0] if unit_in(wanted) else wanted)
    matches = [name for name in names if _word_key(name) == key] or [
        name for name in names if (_word_key(_split(name)[0]) == key if unit_in(name) else _word_key(name) == stem)
    ]
    if len(matches) > 1:
        raise FarinaError(f"'{wanted}' could be any of {listing(matches)}. Give the name exactly.")
    return matches[0] if matches else None


def resolve(wanted: str, names: Sequence[str], what: str = "column") -> str:
    found = find_name(wanted, names)
    if found is None:
        raise FarinaError(f"there is no {what} '{wanted}'. {suggestion(wanted, names)}")
    return found


def file_name(text: str) -> str:
    """`text` reduced to letters, digits, hyphens and underscores."""
    return re.sub(r"[^\w-]+", "_", tidy(text))[:60].strip("_") or "_"
