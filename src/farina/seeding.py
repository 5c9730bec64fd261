"""DEAP draws from Python's global generator; this lends it a seeded one."""

import random
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_lent = threading.RLock()


@contextmanager
def seeded_random(*seeds: int) -> Iterator[None]:
    with _lent:
        state = random.getstate()
        random.seed(repr(seeds))
        try:
            yield
        finally:
            random.setstate(state)
