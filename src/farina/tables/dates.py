"""Reading a column of dates."""

import re
from typing import Literal

import numpy as np
import pandas as pd

from farina.errors import Question
from farina.tables.distinct import Fault, Values
from farina.tables.durations import SECONDS_PER_DAY
from farina.tables.measurements import unreadable
from farina.tables.numerals import NO_RESULT, is_no_value, parse_numeral

Order = Literal["day_first", "month_first"]
DATE_UNIT = "days since 1970"
_MONTHS = 12
_TIME = r"([ T]\d{1,2}:\d\d(:\d\d(\.\d+)?)?( ?[AP]M)?(Z|[-+]\d\d:?\d\d)?)?"
_YEAR_FIRST = re.compile(r"[12]\d{3}[-/.]\d{1,2}[-/.]\d{1,2}" + _TIME)
_YEAR_LAST = re.compile(r"(?P<first>\d{1,2})(?P<mark>[-/.])(?P<second>\d{1,2})(?P=mark)(\d\d|\d{4})" + _TIME)
_MONTH = (
    r"(?P<month>jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?|oct(ober)?"
    r"|(nov|dec)(ember)?)\.?"
)
_MONTH_NAME = re.compile(rf"(\d{{1,2}}[-/ ])?{_MONTH}[-/ ](\d{{1,2}},? )?(\d\d|\d{{4}})", re.IGNORECASE)
_MONTH_AND_YEAR = re.compile(rf"{_MONTH}[-/ ]?['’]?(?P<year>\d\d|\d{{4}})", re.IGNORECASE)
_MONTH_AND_DAY = re.compile(rf"{_MONTH}[-/ ]\d", re.IGNORECASE)
_LAST_SHORT_YEAR = 68  # of this century, as POSIX has it
_FIRST_YEAR = 1000  # pandas gives a date without a year the year 1


def looks_like_date(text: str) -> bool:
    return any(form.fullmatch(text) for form in (_YEAR_FIRST, _YEAR_LAST, _MONTH_NAME, _MONTH_AND_YEAR))


def read_dates(texts: list[str], order: Order | None) -> Values:
    """Each text as days since 1970. Without an `order` of day and month, the texts themselves must show it."""
    order = order or _evident_order(texts)
    values = Values(np.full(len(texts), np.nan), unit=DATE_UNIT)
    for position, text in enumerate(texts):
        if is_no_value(text):
            continue
        if order is None and _order_matters(text):
            advice = "Set --dates day_first or month_first (study setting 'dates')."
            message = f"'{text}' could have the day or the month first. {advice}"
            values.faults.append(Fault(position, message, Question("dates", ("day_first", "month_first"))))
            continue
        days = _days_since_1970(text, order)
        if days is None:
            values.faults.append(Fault(position, _not_a_date(text)))
        else:
            values.numbers[position] = days
    if month := next(filter(_MONTH_AND_YEAR.fullmatch, texts), None):
        values.notes.append(f"a date such as '{month}' is a month and its year")
    return values


def _not_a_date(text: str) -> str:
    if text == NO_RESULT:
        return unreadable(text)
    if _MONTH_AND_DAY.fullmatch(text):
        return f"'{text}' has no year. Write every date with its year."
    return f"'{text}' is not a date. Correct it."


def _first_of_month(month: re.Match[str]) -> str:
    year = int(month["year"])
    if len(month["year"]) == 2:
        year += 2000 if year <= _LAST_SHORT_YEAR else 1900
    return f"1 {month['month'][:3]} {year}"


def _evident_order(texts: list[str]) -> Order | None:
    """None if no date shows the order, or if the dates contradict each other."""
    orders: set[Order] = set()
    for text in texts:
        date = _YEAR_LAST.fullmatch(text)
        if date is None:
            continue
        if int(date["first"]) > _MONTHS or date["mark"] == ".":
            orders.add("day_first")
        if int(date["second"]) > _MONTHS:
            orders.add("month_first")
    return orders.pop() if len(orders) == 1 else None


def _order_matters(text: str) -> bool:
    date = _YEAR_LAST.fullmatch(text)
    return date is not None and int(date["first"]) != int(date["second"])


def _days_since_1970(text: str, order: Order | None) -> float | None:
    if month := _MONTH_AND_YEAR.fullmatch(text):
        text = _first_of_month(month)
    day_first = order == "day_first" and _YEAR_LAST.fullmatch(text) is not None
    moment = pd.to_datetime(text, dayfirst=day_first, errors="coerce", utc=True, format="mixed")
    if (
        pd.isna(moment) or moment.year < _FIRST_YEAR or parse_numeral(text)
    ):  # pandas would take a bare number for a year
        return None
    return float(moment.timestamp() / SECONDS_PER_DAY)
