"""Matching column names and levels as people type them, and recognizing units."""

import re
import unicodedata
from collections.abc import Callable, Sequence

from farina.errors import FarinaError, listing, suggestion

_BRACKETED = re.compile(r"(.*?)[\s_]*[(\[]([^()\[\]]{1,30}(?:\([^()]*\)[^()]*)?)[)\]]")
_UNIT = re.compile(
    r"[(\[].*[)\]]|[-–1]|.{0,14}[%°º℃‰].{0,14}|[^/]{1,14}/[^/]{1,14}(/.{1,8})?"
    r"|([kmcdnµμuM]?(g|m|l|s|n|j|w|pa|mol|hz|da|cal|v)|min(ute)?s?|h|hrs?|hours?|sec(ond)?s?|d|days?|weeks?|months?"
    r"|years?|rpm|pp[mb]|bar|psi|c|f|k|t|ha|cp|bu|fu|rvu|m?au|brix|deg ?[cf]|count|cfu|cycles|times|passes)"
    r"[23²³]?([ .·*].{1,14})?"
    r"|(hh?|hrs?):(mm?|min)(:(ss?|sec))?|(mm?|min):(ss?|sec)",
    re.IGNORECASE,
)
_LONGEST_UNIT = 39
_LONGEST_NAME_WITH_UNIT = 199  # bounds the time that the pattern can take
_LONGEST_FILE_NAME = 60


def tidy(text: str) -> str:
    """`text` without invisible characters, and with single spaces between its words."""
    visible = unicodedata.normalize("NFC", text).replace("\u200b", "").replace("\ufeff", "")
    return " ".join(visible.split())


def name_key(text: str) -> str:
    """What all spellings of a name share, whatever their case and spacing."""
    return unicodedata.normalize("NFKC", tidy(text)).casefold()


def is_unit(text: str) -> bool:
    return len(text) <= _LONGEST_UNIT and _UNIT.fullmatch(text) is not None


def _split_off_brackets(name: str) -> tuple[str, str]:
    """'mass (wet)' as ('mass', 'wet'). A name that does not end in brackets stays whole."""
    if len(name) > _LONGEST_NAME_WITH_UNIT:
        return name, ""
    match = _BRACKETED.fullmatch(name.replace("（", "(").replace("）", ")"))
    if match is None or not match[1]:
        return name, ""
    return match[1], match[2].strip()


def split_off_unit(name: str) -> tuple[str, str]:
    """'mass (g)' as ('mass', 'g'). A name without a unit stays whole."""
    stem, unit = _split_off_brackets(name)
    return (stem, unit) if is_unit(unit) else (name, "")


def unit_in(name: str) -> str:
    """The unit in brackets at the end of a name, or ''."""
    _, unit = split_off_unit(name)
    return unit


def shows_unit(name: str, unit: str) -> bool:
    """Whether a name says its unit already, as 'mass (g)', 'mass_g' and '% fat' do."""
    if unit_in(name):
        return True
    spelled = " ?".join(map(re.escape, name_key(unit).replace(" ", "")))
    if name_key(unit).replace(" ", "").isalpha():  # letters may be part of the name itself, as in 'N content'
        pattern = rf"[(\[] ?{spelled}\b|[ _,/]{spelled}$"
    else:
        pattern = rf"{spelled}(?![^\W_])" if unit.startswith(("%", "°")) else rf"(?<![^\W_]){spelled}(?![^\W_])"
    return re.search(pattern, name_key(name)) is not None


def _word_key(name: str) -> str:
    return name_key(name.replace("_", " "))


def _equal_but_for_one_end(wanted: str, names: Sequence[str], split_off: Callable[[str], tuple[str, str]]) -> list[str]:
    wanted_stem, _ = split_off(wanted)
    key = _word_key(wanted)
    key_without_unit = _word_key(wanted_stem)
    matches = []
    for name in names:
        stem, unit = split_off(name)
        # Only one of the two may lose its unit: 'mass (g)' is not 'mass (kg)'.
        expected = key if unit else key_without_unit
        if _word_key(stem) == expected:
            matches.append(name)
    return matches


def find_name(wanted: str, names: Sequence[str]) -> str | None:
    """The one of `names` that equals `wanted` but for case, spaces, or a unit that only one of the two has.

    None if there is no such name. Several are an error.
    """
    if wanted in names:
        return wanted
    key = _word_key(wanted)
    matches = [name for name in names if _word_key(name) == key]
    if not matches:
        matches = _equal_but_for_one_end(wanted, names, split_off_unit)
    return _the_only(wanted, matches)


def find_typed_name(wanted: str, names: Sequence[str]) -> str | None:
    """As `find_name`; failing that, whatever stands in brackets at the end may be left out as a unit may."""
    return find_name(wanted, names) or _the_only(wanted, _equal_but_for_one_end(wanted, names, _split_off_brackets))


def _the_only(wanted: str, matches: list[str]) -> str | None:
    if len(matches) > 1:
        raise FarinaError(f"'{wanted}' could be any of {listing(matches)}. Give the name exactly.")
    return matches[0] if matches else None


def resolve(wanted: str, names: Sequence[str], what: str = "column") -> str:
    """As `find_typed_name`, but no match is an error, which calls the missing thing a `what`."""
    found = find_typed_name(wanted, names)
    if found is None:
        raise FarinaError(f"there is no {what} '{wanted}'. {suggestion(wanted, names)}")
    return found


def file_name(text: str) -> str:
    """`text` reduced to letters, digits, hyphens and underscores."""
    safe = re.sub(r"[^\w-]+", "_", tidy(text))
    return safe[:_LONGEST_FILE_NAME].strip("_") or "_"
