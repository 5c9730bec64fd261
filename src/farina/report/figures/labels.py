"""Fitting users' names into the room that a figure has for them."""

import re
import textwrap
from collections.abc import Sequence

_LEAST_ROOM = 4  # characters; less says nothing


def wrapped(text: str, width: int = 30, lines: int = 3) -> str:
    """`text` on at most `lines` lines of `width` characters.

    A name that is too long loses its middle: its end often tells it from its neighbors.
    """
    text = "".join(character if character.isprintable() else " " for character in str(text))
    for room in range(width * lines, _LEAST_ROOM, -2):
        broken = _broken(_without_middle(text, room), width)
        if len(broken) <= lines:
            return "\n".join(broken)
    return text[:width]


def _without_middle(text: str, room: int) -> str:
    if len(text) <= room:
        return text
    head = room // 2
    tail = head - 1
    return f"{text[:head]}…{text[-tail:]}"


def _broken(text: str, width: int) -> list[str]:
    # textwrap breaks after a hyphen between letters; hyphens stand in for underscores while it runs.
    lines = []
    start = 0
    for line in textwrap.wrap(text.replace("_", "-"), width, drop_whitespace=False):
        lines.append(text[start : start + len(line)].strip())
        start += len(line)
    return lines


def telling_parts(names: Sequence[str], width: int) -> list[str]:
    """`names` on one line of `width` characters each. Long ones first lose the words that all begin or end with."""
    texts = [str(name) for name in names]
    if len(set(texts)) > 1 and max(map(len, texts)) > width:
        texts = _without_shared_ends(texts)
    return [wrapped(text, width, lines=1) for text in texts]


def _without_shared_ends(texts: list[str]) -> list[str]:
    names = [re.findall(r"[^ _]+[ _]*", text) for text in texts]  # each as its words
    cut_in_front = max(_shared_words(names) - 1, 0)  # the last shared word stays, as in '…day 7'
    spare = min(map(len, names)) - cut_in_front - 1
    cut_behind = min(_shared_words([words[::-1] for words in names]), spare)
    opening = "…" if cut_in_front else ""
    closing = "…" if cut_behind else ""
    return [opening + "".join(words[cut_in_front : len(words) - cut_behind]) + closing for words in names]


def _shared_words(names: list[list[str]]) -> int:
    """How many words all names begin with."""
    count = 0
    for words in zip(*names, strict=False):
        if len(set(words)) > 1:
            break
        count += 1
    return count
