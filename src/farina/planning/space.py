"""Where runs may be planned: the factors, with their ranges, steps, levels and constraints."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np
from pydantic import ValidationError

from farina.analysis.factors import Factors
from farina.errors import FarinaError
from farina.experiment.mixtures import FoundMixture, declared_mixture
from farina.records import Floats
from farina.study import Factor, Mixture, Optimization
from farina.study_file import explain
from farina.tables.numerals import format_number
from farina.tables.samples import Column

if TYPE_CHECKING:
    import pandas as pd

MAX_FACTORS = 30
MOST_ATTEMPTS = 40


def _rule(name: str, declared: Any) -> Any:
    if isinstance(declared, list):
        return {"levels": [level if isinstance(level, str) else format_number(float(level)) for level in declared]}
    if isinstance(declared, tuple) and len(declared) in (2, 3):
        return dict(zip(("min", "max", "step"), declared, strict=False))
    if isinstance(declared, Mapping | Factor):
        return declared
    raise FarinaError(f"The factor '{name}' needs a range, as in (40, 80) or (40, 80, 5), or a list of levels.")


def _column(name: str, rule: Factor) -> Column:
    if rule.levels and len(set(rule.levels)) < len(rule.levels):
        raise FarinaError(f"The factor '{name}' lists a level twice.")
    if not rule.levels and rule.fixed is None and (rule.min is None or rule.max is None):
        raise FarinaError(f"The factor '{name}' needs a min and a max, or levels.")
    return Column(name=name, levels=rule.levels)


@dataclass(frozen=True)
class Space:
    """Settings are matrices with a column for each of `columns`, in which a category is the index of its level."""

    columns: list[Column]
    factors: Factors
    mixture: FoundMixture | None = None
    numbered: frozenset[str] = frozenset()
    """The factors whose levels were given as numbers."""

    @staticmethod
    def declared(
        factors: Mapping[str, Any], constraints: Sequence[Any] = (), mixture: Mapping[str, Any] | Mixture | None = None
    ) -> "Space":
        """Each factor is (min, max), (min, max, step), a list of levels, or as under `optimize` in a study."""
        if not 1 <= len(factors) <= MAX_FACTORS:
            raise FarinaError(f"Give between 1 and {MAX_FACTORS} factors, not {len(factors)}.")
        try:
            rules = {name: _rule(name, declared) for name, declared in factors.items()}
            settings = Optimization.model_validate({"factors": rules, "constraints": list(constraints)})
            blend = Mixture.model_validate(mixture) if mixture else None
        except ValidationError as error:
            raise explain(error, Optimization, "The factors") from None
        columns = [_column(name, rule) for name, rule in settings.factors.items()]
        no_rows = np.empty((0, len(columns)))
        found = declared_mixture(blend, columns, no_rows, np.arange(0)) if blend else None
        lists = {name: levels for name, levels in factors.items() if isinstance(levels, list)}
        numbered = frozenset(name for name, levels in lists.items() if all(isinstance(v, Real) for v in levels))
        return Space(columns, Factors.within(columns, no_rows, settings, found), found, numbered)

    def sample(self, count: int, generator: np.random.Generator) -> Floats:
        """Up to `count` random settings that can be run; fewer only if the constraints leave very little room."""
        found = np.empty((0, len(self.columns)))
        for _ in range(MOST_ATTEMPTS):
            settings = self.factors.decode(generator.random((count, len(self.columns))))
            found = np.vstack([found, settings[self.factors.violation(settings) == 0]])
            if len(found) >= count:
                break
        if not len(found):
            raise FarinaError("No setting meets the constraints within the factors' ranges and steps. Widen either.")
        return found[:count]

    def frame(self, settings: Floats) -> "pd.DataFrame":
        import pandas as pd

        shown = {column.name: list(map(column.show, own)) for column, own in zip(self.columns, settings.T, strict=True)}
        frame = pd.DataFrame(shown)
        for name in self.numbered:
            frame[name] = pd.to_numeric(frame[name])
        return frame
