"""Whether a plan has enough runs, in sentences for its page, the console and the app."""

import math
from collections.abc import Iterator

from farina.planning.designs import Plan
from farina.planning.sufficiency import ENOUGH_POWER, Sufficiency
from farina.report.numbers import joined, setting


def _rounded_up(value: float) -> float:
    """To two digits, so that what is said of it still holds."""
    step = 10.0 ** (math.floor(math.log10(value)) - 1)
    return math.ceil(value / step) * step


def _remedies(found: Sufficiency) -> Iterator[str]:
    if found.found_effect:
        yield f"These runs are enough for an effect of {setting(_rounded_up(found.found_effect))} or more."
    if found.enough_runs:
        yield f"If an effect of {setting(found.effect)} matters to you, plan {found.enough_runs} runs."


def power_verdict(plan: Plan, found: Sufficiency) -> str:
    powers = {term.name: term.power for term in found.planned.terms if term.power is not None}
    if not powers:
        return "No runs are left to measure the noise, so no effect can be tested. Add a few runs."
    stated = f"an effect of {setting(found.effect)} against noise of {setting(found.noise)}"
    weak = [name for name, power in powers.items() if power < ENOUGH_POWER]
    if not weak:
        return f"Each term has a chance of {ENOUGH_POWER:.0%} or more to show {stated}."
    which = "every term" if len(weak) == len(powers) else joined(weak, limit=4)
    verdict = f"The chance to find {stated} is below {ENOUGH_POWER:.0%} for {which}."
    if plan.space.factors.limits:
        return f"{verdict} That is usual in a mixture or under a constraint, where precision matters more."
    return " ".join([verdict, *_remedies(found)])
