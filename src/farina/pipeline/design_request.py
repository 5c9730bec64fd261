"""What a user asks of `farina design`, and the factors and results that follow from it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from farina.analysis.goals import without_output_goal
from farina.errors import FarinaError
from farina.planning.next_runs import FAILED
from farina.planning.notation import (
    by_name,
    one_goal_each,
    parse_constraint,
    parse_factor,
    parse_limit,
    parse_target,
    with_steps,
)
from farina.planning.space import Space
from farina.study import Reading
from farina.tables.names import find_name, name_key, resolve, tidy
from farina.tables.samples import Column

_USUAL_TOTALS = (1.0, 100.0)


@dataclass(frozen=True, kw_only=True)
class DesignRequest:
    """The options of `farina design`, with texts as they are typed there."""

    name: str
    factors: Sequence[str] = ()
    outputs: Sequence[str] = ()
    maximize: Sequence[str] = ()
    minimize: Sequence[str] = ()
    targets: Sequence[str] = ()
    goal_limits: Sequence[str] = ()
    steps: Sequence[str] = ()
    units: Sequence[str] = ()
    constraints: Sequence[str] = ()
    mixture: str | None = None
    """The components, with commas between them."""
    total: float | None = None
    runs: int | None = None
    kind: str | None = None
    blocks: int = 1
    seed: int = 0
    effect: float = 2.0
    noise: float = 1.0
    augment: Path | None = None
    reading: Reading = field(default_factory=Reading)
    """Of the table to augment."""

    @cached_property
    def _typed_factors(self) -> list[str]:
        return [parse_factor(text)[0] for text in self.factors]

    @cached_property
    def _wishes(self) -> list[tuple[str, Any]]:
        aims = {"maximize": self.maximize, "minimize": self.minimize}
        directions = [(tidy(name), aim) for aim, names in aims.items() for name in names]
        return [*directions, *map(parse_target, self.targets), *map(parse_limit, self.goal_limits)]

    @cached_property
    def _typed_outputs(self) -> list[str]:
        outputs = list(dict.fromkeys(map(tidy, self.outputs)))
        for name, _ in self._wishes:
            if not find_name(name, outputs) and not find_name(name, self._typed_factors):
                outputs.append(name)
        if not outputs or not all(outputs):
            raise FarinaError("Name what you will measure with -y, --maximize, --minimize or --target.")
        return outputs

    @cached_property
    def _headings(self) -> dict[str, str]:
        """Each column's name with its unit, by the name as typed."""
        if not self.factors:
            raise FarinaError("Name each factor with -x, as in -x heat=40..80 -x solvent=water,ethanol.")
        names = [*self._typed_factors, *self._typed_outputs]
        for k, name in enumerate(names):
            if name_key(name) in map(name_key, names[:k]):
                raise FarinaError(f"'{name}' is named twice. Each factor and result needs a name of its own.")
        units = by_name(self.units, names, "heat=°C")
        return {name: Column(name=name, unit=units.get(name, "")).label for name in names}

    @cached_property
    def declared(self) -> dict[str, Any]:
        """As `Space.declared` takes them."""
        headings = self._headings
        factors = {headings[name]: values for name, values in map(parse_factor, self.factors)}
        for name, values in factors.items():
            if FAILED in (name_key(str(value)) for value in values):
                raise FarinaError(
                    f"'{FAILED}' marks a run that gave no result. Give that level of '{name}' another name."
                )
        return with_steps(factors, self.steps)

    @property
    def results(self) -> list[str]:
        return [self._headings[name] for name in self._typed_outputs]

    def _heading_of(self, name: str) -> str:
        return self._headings[find_name(name, self._typed_outputs) or resolve(name, self._typed_factors)]

    @property
    def goals(self) -> dict[str, Any]:
        goals = one_goal_each((self._heading_of(name), wish) for name, wish in self._wishes)
        for name in goals:
            if isinstance(self.declared.get(name), list):
                raise FarinaError(f"'{name}' has levels, and only a factor with a range can have a goal.")
        if goals and goals.keys().isdisjoint(self.results):
            raise FarinaError(f"Among the options, {without_output_goal(next(iter(goals)), self._typed_outputs[0])}")
        return goals

    @cached_property
    def limits(self) -> list[dict[str, Any]]:
        return [limit for text in self.constraints for limit in parse_constraint(text, list(self.declared))]

    @cached_property
    def blend(self) -> dict[str, Any] | None:
        """Without a total, it is the one of 1 and 100 that the components' ranges can reach."""
        if self.mixture is None:
            if self.total is not None:
                raise FarinaError("--total is that of a mixture. Name its components with --mixture.")
            return None
        names = (resolve(name.strip(), list(self.declared), "factor") for name in self.mixture.split(","))
        components = list(dict.fromkeys(names))
        ranges = [self.declared[name] for name in components]
        if len(components) < 2 or any(isinstance(values, list) for values in ranges):
            raise FarinaError("A mixture needs two or more factors with ranges, as in --mixture wheat,rye,oat.")
        if self.total is not None:
            return {"components": components, "total": self.total}
        least = sum(values[0] for values in ranges)
        most = sum(values[1] for values in ranges)
        totals = [total for total in _USUAL_TOTALS if least < total < most and total >= max(v[1] for v in ranges)]
        if len(totals) != 1:
            raise FarinaError(
                f"Give the mixture's --total. Its components can add up to between {least:g} and {most:g}."
            )
        return {"components": components, "total": totals[0]}

    @cached_property
    def space(self) -> Space:
        return Space.declared(self.declared, self.limits, self.blend)
