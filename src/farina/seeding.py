"""DEAP's operators, with a generator of one's own in place of Python's global one."""

import random
from collections.abc import Callable
from types import FunctionType
from typing import Any


def seeded_generator(*seeds: int) -> random.Random:
    return random.Random(repr(seeds))


def drawing_from(generator: random.Random, operator: Callable[..., Any]) -> Callable[..., Any]:
    """A copy of `operator` in which the name `random` means `generator`.

    DEAP calls the module `random` directly, whose state all threads of a process share.
    """
    names = {**operator.__globals__, "random": generator}
    return FunctionType(operator.__code__, names, operator.__name__, operator.__defaults__)
