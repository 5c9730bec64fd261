"""What the headings of a wide table say: temperatures and other amounts, treatments, and which are replicates."""

import math
import re
from collections import Counter
from dataclasses import dataclass
from string import ascii_lowercase

from farina.tables import role_names
from farina.tables.hints import words
from farina.tables.names import is_unit, name_key
from farina.tables.numerals import Mark, parse_numeral

_MOST_AMOUNTS = 3
_LONGEST_HEADING = 200
_SEPARATORS = " ,;:=_/|+@#.()[]-–"
_DEGREE = r"(?:[°º˚⁰]|deg(?:rees?)?\.?)"
_AMOUNT = re.compile(
    r"(?P<sign>^[-−–] ?|[-−–]|(?<![^\W_])minus ?)?(?P<digits>\d+(?:[.,]\d+)?)"
    rf"(?:[ _]?[(\[]?(?P<unit>{_DEGREE} ?(?:c(?:elsius)?|f|k)(?![^\W\d_])|{_DEGREE}|[℃℉%‰]"
    r"|[^\W\d_]+(?:/[^\W\d_]+[23]?)?))?",
    re.IGNORECASE,
)
_TEMPERATURE_UNITS = {
    "°C": re.compile(rf"(?i:({_DEGREE} ?|o)?c(elsius)?|{_DEGREE}|℃)"),
    "°F": re.compile(rf"(?i:({_DEGREE} ?|o)f)|F|℉"),
    "K": re.compile(rf"(?i:{_DEGREE} ?k|kelvin)|K"),
}
_TEMPERATURE_NAME = re.compile(r"(.* )?(temp|\w*temperatur[ea]?)( .*)?|t( [cfk])?")
_SYMBOLS = {"t", "aw", "rh"}
_MARKED_REPLICATE = re.compile(
    r"(?<![^\W\d_])((rep|repl|replicate|replication|repeat|repetition|wdh)[-_. #]{0,2}(\d{1,2}|i{1,3}|[a-z])"
    r"|(r|run|trial|batch|#)[-_. ]?\d{1,2})(?![^\W_])",
    re.IGNORECASE,
)
_ENDING = re.compile(
    r"(?P<stem>.+?)(?:(?:[-–_/ #(]|, |(?<!\d)\.){1,3}(?P<apart>\d{1,2}|i{1,3}|[a-z])\)?"
    r"|(?<=[^\W\d_])(?P<digit>\d)|(?<=\d)(?P<letter>[a-z]))",
    re.IGNORECASE,
)
_COPY_NUMBER = re.compile(r"(?<=\D)\.\d{1,2}$|\.\.\.\d+$")  # as pandas and R tell repeated headings apart
_COUNTINGS = ([str(k) for k in range(1, 100)], list(ascii_lowercase), ["i", "ii", "iii"])


@dataclass(frozen=True)
class Condition:
    """What the headings say about one thing: a number or a label for each."""

    levels: list[float] | list[str]
    unit: str = ""
    is_temperature: bool = False

    @property
    def is_numeric(self) -> bool:
        return isinstance(self.levels[0], float)


@dataclass(frozen=True)
class _Amount:
    number: float
    unit: str
    follows_hyphen: bool
    """As in 'PLA-4', where the hyphen may or may not be a minus."""


def temperature_unit(text: str) -> str:
    """'°C', '°F' or 'K', for any of their spellings; otherwise ''."""
    return next((unit for unit, spellings in _TEMPERATURE_UNITS.items() if spellings.fullmatch(text)), "")


def names_temperature(name: str) -> bool:
    return _TEMPERATURE_NAME.fullmatch(words(name)) is not None


def trimmed(text: str) -> str:
    """Without the punctuation that is left where a part was taken out. A leading minus stays."""
    text = " ".join(re.sub(r"\( *\)|\[ *\]", " ", text).split()).lstrip(" ,;:=_/|").rstrip(" ,;:=_/|-–")
    return text.removeprefix("- ") if not text[2:3].isdigit() else text


def conditions_in(headings: list[str], *, mark: Mark | None, is_quantity: bool) -> list[Condition]:
    """An empty list, if the headings only number the replicates of one treatment.

    Parameters
    ----------
    headings
        One for each curve, without the name and unit of the values.
    mark
        The file's decimal mark.
    is_quantity
        Whether the user says that they are amounts, so that 'S40' is 40.
    """
    if max(map(len, headings)) > _LONGEST_HEADING:
        return [Condition(headings)]
    treatments = _without_replicates(headings)
    if not any(treatments):
        return []
    return _amounts(treatments, mark, is_quantity) or [Condition(treatments)]


def _without_replicates(headings: list[str]) -> list[str]:
    given = set(headings)
    originals = [_COPY_NUMBER.sub("", heading) for heading in headings]
    if all(original in given or "..." in heading for original, heading in zip(originals, headings, strict=True)):
        headings = originals
    stems = [trimmed(_MARKED_REPLICATE.sub(" ", heading)) for heading in headings]
    if stems != headings and (all(stems) or not any(stems)):
        return stems
    return _without_counting(headings)


def counts_replicates(marks: list[str]) -> bool:
    """Whether they are 1, 2, 3, or a, b, c, or I, II, III."""
    counted = {mark.lower() for mark in marks}
    return any(counted == set(counting[: len(counted)]) for counting in _COUNTINGS)


def _without_counting(headings: list[str]) -> list[str]:
    """Endings that count 1, 2, 3 or a, b, c within several treatments. 'Coating 1' beside 'Control' is no replicate."""
    endings = [_ENDING.fullmatch(heading) for heading in headings]
    marks = [(ending["apart"] or ending["digit"] or ending["letter"]) if ending else "" for ending in endings]
    if not counts_replicates(list(filter(None, marks))):
        return headings
    stems = [trimmed(ending["stem"]) if ending else heading for ending, heading in zip(endings, headings, strict=True)]
    sizes = Counter(map(name_key, stems))
    repeated = sum(size > 1 for size in sizes.values())
    are_amounts = all(any(amount.unit for amount in _split(stem, None)[0]) for stem in stems)
    if (repeated and are_amounts) or (repeated > 1 and all(marks)):
        return stems
    return headings


def _number(digits: str, mark: Mark | None) -> float:
    numeral = parse_numeral(digits)
    if numeral is None:
        return math.nan
    return numeral.comma if (numeral.clue or mark) == "comma" else numeral.point


def _split(heading: str, mark: Mark | None) -> tuple[list[_Amount], str]:
    """The amounts in a heading, and its other words."""
    amounts = []
    rest = []
    end = 0
    for found in _AMOUNT.finditer(heading):
        written = found["unit"] or ""
        unit = temperature_unit(written) or (written if is_unit(written) else "")
        number = _number(found["digits"], mark)
        is_glued = found.start() > 0 and (heading[found.start() - 1].isalnum() or heading[found.start() - 1] in "%°)")
        amounts.append(_Amount(-number if found["sign"] else number, unit, is_glued and bool(found["sign"])))
        rest.append(heading[end : found.start()])
        end = found.end() if unit else found.end("digits")
    rest.append(heading[end:])
    return amounts, " ".join(filter(None, (part.strip(_SEPARATORS) for part in rest)))


def _numeric(amounts: list[_Amount]) -> Condition | None:
    """Of the amounts at one place in every heading. Some may omit the unit, but none may have another."""
    units = {name_key(amount.unit): amount.unit for amount in amounts if amount.unit}
    if len(units) > 1 or not all(math.isfinite(amount.number) for amount in amounts):
        return None
    unit = next(iter(units.values()), "")
    hyphens_separate = all(amount.follows_hyphen or amount.number < 0 for amount in amounts)
    numbers = [abs(a.number) if a.follows_hyphen and hyphens_separate else a.number + 0.0 for a in amounts]
    return Condition(numbers, unit, is_temperature=unit in _TEMPERATURE_UNITS)


def _amounts(treatments: list[str], mark: Mark | None, is_quantity: bool) -> list[Condition] | None:
    """None, unless every heading holds the same kinds of amount in the same order."""
    amounts, labels = map(list, zip(*(_split(treatment, mark) for treatment in treatments), strict=True))
    count = len(amounts[0])
    if not 0 < count <= _MOST_AMOUNTS or any(len(own) != count for own in amounts):
        return None
    found = [condition for place in zip(*amounts, strict=True) if (condition := _numeric(list(place)))]
    if len(found) < count:
        return None
    share_words = len(set(map(name_key, labels))) == 1
    if count == 1 and share_words and not found[0].unit:
        return _bare_numbers(found[0], labels[0], is_quantity or "=" in treatments[0])
    varying = [condition for condition in found if len(set(condition.levels)) > 1]
    if not all(condition.unit for condition in varying):
        return None
    if share_words:
        return varying or found[:1]
    return _beside_labels(varying, labels)


def _bare_numbers(numbers: Condition, word: str, is_quantity: bool) -> list[Condition] | None:
    """'pH 4' and 'T40' are amounts, but 'Sample 4' is a name, and so are 'T1', 'T2', 'T3'."""
    if not word:
        return [numbers]
    levels = set(numbers.levels)
    are_counted = any(levels == set(range(first, first + len(levels))) for first in (0, 1))
    is_named = role_names.QUANTITY.fullmatch(words(word)) or role_names.QUANTITY.fullmatch(word.lower())
    if is_named or (not are_counted and (is_quantity or word.lower() in _SYMBOLS)):
        return [Condition(numbers.levels, is_temperature=names_temperature(word))]
    return None


def _beside_labels(amounts: list[Condition], labels: list[str]) -> list[Condition] | None:
    """'PLA 4 °C' holds two conditions if labels and amounts are crossed. In 'Fridge 4 °C', the word adds nothing."""
    if not amounts:
        return None
    settings = list(zip(*(condition.levels for condition in amounts), strict=True))
    pairs = set(zip(map(name_key, labels), settings, strict=True))
    if len(pairs) == len(set(settings)):
        return amounts if all(condition.is_temperature for condition in amounts) else None
    labels_recur = len(set(map(name_key, labels))) < len(pairs)
    return [*amounts, Condition(labels)] if labels_recur and all(labels) else None
