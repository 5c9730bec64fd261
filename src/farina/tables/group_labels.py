"""Group names as people write them: on a sample's first row alone, or with a replicate's number at the end."""

import re
from collections import Counter

import numpy as np

from farina.records import Floats
from farina.tables.labels import Labels

# 'S1-2', 'S1_rep2', 'S1 (2)', 'S1-b'; and after a digit 'S1b' and 'S1R2'.
_REPLICATE_SUFFIX = re.compile(
    r"([-–_./ #(]{1,3}((r|rep|replicate|wdh)[-_. ]?)?(\d{1,2}|[a-z]|i{2,3})\)?|(?<=\d)([a-z]|(r|rep)\d{1,2}))$",
    re.IGNORECASE,
)
# Beyond these, 'A-1' to 'A-30' number the samples of a kind, and not the replicates of a sample.
_MOST_REPLICATES = 12
_FEWEST_SAMPLES = 3


def group_labels(texts: list[str]) -> Labels:
    """The group of each row, with a note on whatever was assumed. Blanks above the first name stay blank."""
    filled = _names_filled_down(texts)
    if filled != texts:
        return Labels(filled, [_filling_note(texts.count("") - filled.count(""))])
    stems = _without_replicate_suffixes(texts)
    if stems != texts:
        note = f"the end of each name is taken to number a replicate, so that '{texts[0]}' belongs to '{stems[0]}'"
        return Labels(stems, [note])
    return Labels(texts, [])


def group_numbers(numbers: Floats) -> tuple[Floats, list[str]]:
    """As `group_labels`, for groups that are numbered."""
    is_blank = np.isnan(numbers)
    own_row = np.where(is_blank, 0, np.arange(len(numbers)))
    filled = numbers[np.maximum.accumulate(own_row)]
    count = int(is_blank.sum() - np.isnan(filled).sum())
    if not count:
        return numbers, []
    return filled, [_filling_note(count)]


def _filling_note(count: int) -> str:
    return f"{count:,} empty cell(s) are taken to belong to the group above them"


def _names_filled_down(texts: list[str]) -> list[str]:
    filled = []
    latest = ""
    for text in texts:
        latest = text or latest
        filled.append(latest)
    return filled


def _without_replicate_suffixes(texts: list[str]) -> list[str]:
    """Names that repeat already tell their groups, and stay whole."""
    if len(set(texts)) < len(texts):
        return texts
    stems = [_REPLICATE_SUFFIX.sub("", text) for text in texts]
    sizes = Counter(stems)
    if "" in sizes or len(sizes) < _FEWEST_SAMPLES:
        return texts
    if not 1 < max(sizes.values()) <= _MOST_REPLICATES:
        return texts
    return stems
