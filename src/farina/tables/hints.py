"""What a column's name suggests, in the languages that lab tables commonly come in. The data have the last word."""

import re
import unicodedata

from farina.tables.names import split_off_unit, unit_in
from farina.tables.samples import Column

_TIME_WORDS = re.compile(
    r"\b(t|times?|days?|weeks?|months?|years?|hours?|hrs?|minutes?|mins?|seconds?|secs?|age|duration|elapsed|date"
    r"|\w*zeit|\w*dauer|\w*tage?|wochen?|monate?|stunden?|minuten|temps|duree|jours?|semaines?|mois|heures?"
    r"|tiempo|tempo|dias?|semanas?|mes(es)?|horas?|giorn[oi]|tijd|dag(en)?|czas|cas|zaman|sure|gun|waktu|hari|время)\b"
    r"|时间|時間|天数|시간"
)
_NOT_TIME_WORDS = re.compile(r"\b(\w*(percent|vol|advan|s)tage|t (c|k|f|ha))\b")
_TIME_UNITS = re.compile(r"s|sec|min|h|hrs?|d|days?|wk|weeks?|months?|years?")
_UNITS_IN_WORDS = ("second", "seconds", "minute", "minutes", "mins", "hour", "hours")
_TEMPERATURE_WORDS = re.compile(r"\b(\w*temp|\w*temperatu\w*|teplota|suhu|celsius|kelvin|температура)\b|温度|溫度|온도")
_DEGREES = re.compile(r"[°º] ?[CF]|℃|\bdeg ?[CF]\b", re.IGNORECASE)
_MASS_WORDS = re.compile(r"\b(mass|weight|masse|\w*gewicht|poids|masa|massa|peso|масса)\b|质量|重量")
_MOISTURE_WORDS = re.compile(r"\b(moisture|mc|mr|water content|\w*feuchte|humidite|humedad|umidade|vlaga)\b|水分|含水")
_COUNT_WORDS = re.compile(
    r"\b(number|count|no of|pass(es)?|cycles?|stages?|layers?|washes|extractions|repetitions|strokes"
    r"|\w*anzahl|\w*zyklen|\w*durchgange|nombre|passages|numero|ciclos|pasadas)\b|次数"
)
_SHARE_WORDS = re.compile(
    r"\b(percent(age)?|pct|prozent|porcentaje|pourcentage|purity|recovery|inhibition|viability)\b"
)


def words(name: str) -> str:
    """In lower case, without accents, and with single spaces: 'StdOrder' and 'std_order' are both 'std order'."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    plain = "".join(letter for letter in unicodedata.normalize("NFKD", spaced) if not unicodedata.combining(letter))
    return " ".join(re.findall(r"[^\W_]+|#", unicodedata.normalize("NFC", plain).lower()))


def suggests_time(name: str, unit: str = "") -> bool:
    if unit:
        return _TIME_UNITS.fullmatch(unit.lower()) is not None or _TIME_WORDS.search(words(unit)) is not None
    if name == "T":  # temperature
        return False
    return _TIME_WORDS.search(_NOT_TIME_WORDS.sub("", words(name))) is not None


def time_unit_of(column: Column) -> str:
    """As it stands in the heading: 'min' of 'time (min)' or 'time_min', and 'day' of 'Day'. Else 'time'."""
    said = [word for word in words(column.name).split() if _TIME_UNITS.fullmatch(word) or word in _UNITS_IN_WORDS]
    return column.unit or unit_in(column.name) or (said[-1] if said else "time")


def suggests_temperature(column: Column) -> bool:
    is_symbol = split_off_unit(column.name)[0] in ("T", "T_K", "T_C")
    return is_symbol or bool(_DEGREES.search(column.label) or _TEMPERATURE_WORDS.search(words(column.name)))


def suggests_mass(column: Column) -> bool:
    return _MASS_WORDS.search(words(column.name)) is not None


def suggests_moisture(column: Column) -> bool:
    return _MOISTURE_WORDS.search(words(column.name)) is not None


def suggests_count(column: Column) -> bool:
    return _COUNT_WORDS.search(words(f"{column.name} {column.unit}")) is not None


def suggests_percentage(column: Column) -> bool:
    return "%" in column.label or _SHARE_WORDS.search(words(column.name)) is not None
