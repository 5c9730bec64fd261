"""What a column's name suggests, in the languages that lab tables commonly come in. The data have the last word."""

import re
import unicodedata

from farina.tables.samples import Column

_TIME_WORDS = re.compile(
    r"\b(t|times?|days?|weeks?|months?|years?|hours?|hrs?|minutes?|mins?|seconds?|secs?|age|duration|elapsed|date"
    r"|\w*zeit|\w*dauer|\w*tage?|wochen?|monate?|stunden?|minuten|temps|duree|jours?|semaines?|mois|heures?"
    r"|tiempo|tempo|dias?|semanas?|mes(es)?|horas?|giorn[oi]|tijd|dag(en)?|czas|cas|zaman|sure|gun|waktu|hari|время)\b"
    r"|时间|時間|天数|시간"
)
_NOT_TIME_WORDS = re.compile(r"\b(\w*(percent|vol|advan|s)tage|t (c|k|f|ha))\b")
_TIME_UNITS = re.compile(r"s|sec|min|h|hrs?|d|days?|wk|weeks?|months?|years?")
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


def suggests_count(column: Column) -> bool:
    return _COUNT_WORDS.search(words(f"{column.name} {column.unit}")) is not None


def suggests_percentage(column: Column) -> bool:
    return "%" in column.label or _SHARE_WORDS.search(words(column.name)) is not None
