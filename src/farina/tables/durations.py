"""Reading a column of durations, such as 1:30, '1 day, 6:00:00' or '1 h 30 min', and telling them from ratios."""

import re
from datetime import date
from functools import lru_cache

import numpy as np

from farina.records import Floats
from farina.tables.distinct import Fault, Values
from farina.tables.measurements import unreadable
from farina.tables.numerals import Cell, as_text, is_no_value

SECONDS_PER_DAY = 86_400
_SECONDS_IN = {"d": SECONDS_PER_DAY, "h": 3600, "min": 60, "s": 1}
_UNIT_SPELLINGS = {
    "d": re.compile(r"d|days?|days 00:00:00"),  # models of format 1 took the last from pandas' whole days
    "h": re.compile(r"(h|hh|hrs?|hours?)(:\w+){0,2}"),
    "min": re.compile(r"mins?\.?|minutes?|(m|mm|min):(s|ss|sec)"),
    "s": re.compile(r"s|secs?|seconds?"),
}
_AMOUNT = r"\d{1,9}(?:[.,]\d+)?"
_CLOCK = re.compile(
    r"(?:(?P<days>-?\d{1,6}) ?(?:days?|d),? ?\+?)?(?P<minus>[-−])?"
    r"(?P<first>\d{1,6}):(?P<second>[0-5]\d)(?::(?P<third>[0-5]\d))?(?P<fraction>[.,]\d+)?"
    r"(?: ?(?P<suffix>[ap]m|h|hrs?|min))?"
)
_IN_WORDS = re.compile(  # which takes ISO 8601 too, such as PT1H30M
    rf"(?P<minus>-)?p?(?:(?P<d>{_AMOUNT}) ?(?:days?|d),? ?)?t?(?:(?P<h>{_AMOUNT}) ?(?:hours?|hrs?|h),? ?)?"
    rf"(?:(?P<min>{_AMOUNT}) ?(?:minutes?|mins?|m|(?<=h\d\d)$|(?<=h \d\d)$),? ?)?"
    rf"(?:(?P<s>{_AMOUNT}) ?(?:seconds?|secs?|s))?"
)
# A spreadsheet's time of more than 24 hours can come as a date just after its calendar's start.
_NEAR_DAY_ZERO = re.compile(r"(?P<day>1899-12-3[01]|1900-0[12]-[0-2]\d|190[04]-01-[0-3]\d)(?:[ t](?P<clock>[\d:.]+))?")
_PAIR = re.compile(r"(\d{1,6}(?:[.,]\d+)?) ?: ?(\d{1,6}(?:[.,]\d+)?)")
_ONLY_A_TIME = re.compile(r"0\d?:[0-5]\d|\d+:0\d")
_NAMED_AS_RATIO = re.compile(r"(?<![a-z])(ratios?|proportions?|dilutions?|blend|[vw][/:][vw])(?![a-z])")
_NAMED_AS_TIME = re.compile(r"time|duration|elapsed|hours|minutes")
_LONGEST_TEXT = 60
_EARLIEST_STAMP = 5 * 3600  # a series of elapsed times begins sooner
_ROUND_TIME = 5 * 60


@lru_cache(maxsize=256)
def time_unit(unit: str) -> str | None:
    """'d', 'h', 'min' or 's', for any of their spellings, such as 'hours' or 'mm:ss'."""
    return next((name for name, spellings in _UNIT_SPELLINGS.items() if spellings.fullmatch(unit.lower())), None)


def seconds_in(unit: str) -> int:
    """Hours stand in for what is no unit of time."""
    return _SECONDS_IN[time_unit(unit) or "h"]


@lru_cache(maxsize=4096)
def parse_duration(text: str, *, minutes_first: bool = False) -> float | None:
    """The seconds in a text, or None. 2:30 is hours and minutes or, with `minutes_first`, minutes and seconds."""
    if len(text) > _LONGEST_TEXT:
        return None
    text = text.lower()
    if clock := _CLOCK.fullmatch(text):
        return _on_the_clock(clock, minutes_first)
    if moment := _NEAR_DAY_ZERO.fullmatch(text):
        return _since_day_zero(moment)
    words = _IN_WORDS.fullmatch(text)
    amounts = {unit: words[unit] for unit in _SECONDS_IN if words[unit]} if words else {}
    if words is None or not amounts:
        return None
    seconds = sum(_number(amount) * _SECONDS_IN[unit] for unit, amount in amounts.items())
    return -seconds if words["minus"] else seconds


def _number(text: str) -> float:
    return float(text.replace(",", "."))


def _on_the_clock(clock: re.Match[str], minutes_first: bool) -> float:
    first = int(clock["first"])
    second = int(clock["second"])
    suffix = clock["suffix"]
    if suffix in ("am", "pm"):
        first = first % 12 + (12 if suffix == "pm" else 0)
    if suffix or clock["days"]:
        minutes_first = suffix == "min"
    if not clock["third"] and (minutes_first or clock["fraction"]):
        whole = first * 60 + second
    else:
        whole = first * 3600 + second * 60 + int(clock["third"] or 0)
    seconds = whole + _number(clock["fraction"] or "0")
    return int(clock["days"] or 0) * SECONDS_PER_DAY + (-seconds if clock["minus"] else seconds)


def _since_day_zero(moment: re.Match[str]) -> float | None:
    try:
        day = date.fromisoformat(moment["day"])
    except ValueError:
        return None
    day_zero = date(1904, 1, 1) if day.year == 1904 else date(1899, 12, 31)
    seconds = parse_duration(moment["clock"] or "0:00")
    return None if seconds is None else max((day - day_zero).days, 0) * SECONDS_PER_DAY + seconds


def is_duration(text: str) -> bool:
    """Whether the text can be a duration, and is no mere amount or label, such as '30 min' or 'T1D'."""
    if parse_duration(text) is None:
        return False
    words = _IN_WORDS.fullmatch(text.lower())
    return words is None or text.lstrip("-").startswith("PT") or sum(bool(words[unit]) for unit in _SECONDS_IN) > 1


def are_ratios(texts: list[str], name: str, unit: str, *, expects_times: bool) -> bool:
    """Whether the cells such as 1:20 or 70:30 in a column with this header are ratios, and not times."""
    if _NAMED_AS_RATIO.search(f"{name} {unit}".lower()) and not time_unit(unit):
        return True
    if expects_times or time_unit(unit) or _NAMED_AS_TIME.search(name.lower()):
        return False
    pairs = [pair for pair in map(_PAIR.fullmatch, texts) if pair]
    if len(pairs) < sum(map(is_duration, texts)):
        return False
    if len(pairs) > 1 and len({_number(pair[1]) + _number(pair[2]) for pair in pairs}) == 1:
        return True
    if any(_ONLY_A_TIME.fullmatch(pair[0]) for pair in pairs):
        return False
    return len({pair[1] for pair in pairs}) == 1 or not all(is_duration(pair[0]) for pair in pairs)


def are_time_stamps(seconds: Floats) -> bool:
    """Whether they are readings of the clock, as an instrument logs them: unrepeated, odd, and in the daytime."""
    known = seconds[~np.isnan(seconds)].round()
    if len(np.unique(known)) < max(len(known), 2):
        return False
    is_daytime = known.min() >= _EARLIEST_STAMP and known.max() < SECONDS_PER_DAY
    return bool(is_daytime and (known % _ROUND_TIME > 0).mean() > 0.5)


def read_durations(cells: list[Cell], header_unit: str) -> Values:
    """Each cell in the header's unit of time, or else in hours. Under minutes or seconds, 2:30 is 150 seconds."""
    unit = time_unit(header_unit) or "h"
    minutes_first = unit in ("min", "s")
    values = Values(np.full(len(cells), np.nan), unit=unit)
    notes = set()
    example = ""
    for position, text in enumerate(map(as_text, cells)):
        seconds = parse_duration(text, minutes_first=minutes_first)
        if seconds is not None:
            values.numbers[position] = seconds / _SECONDS_IN[unit]
            if seconds and not example:
                example = f"'{text}' is {values.numbers[position]:.4g} {unit}"
        elif re.fullmatch(_AMOUNT, text) and (time_unit(header_unit) or _number(text) == 0):
            values.numbers[position] = _number(text)
        elif is_no_value(text):
            notes.add(f"'{text}' counts as missing")
        else:
            values.faults.append(Fault(position, unreadable(text, "a duration such as 1:30 or 1:30:00")))
    if example:
        notes.add(f"durations are read as numbers, so that {example}")
    values.notes = sorted(notes - {"'' counts as missing"})
    return values
