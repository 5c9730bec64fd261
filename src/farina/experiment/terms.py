"""The terms of a second-order polynomial in coded factors."""

from dataclasses import dataclass
from itertools import combinations, product

import numpy as np

from farina.experiment.mixtures import FoundMixture
from farina.records import Floats, Mask
from farina.tables.samples import Column

Term = tuple[int, ...]
"""The factors that it multiplies."""
CONSTANT: Term = ()
LETTERS = "ABCDEFGHJKLMNOPQRSTUVWXYZ"  # by custom without I, which stands for the intercept


def effect_codes(codes: Floats, levels: Floats) -> Floats:
    """Columns for a category whose effects sum to zero: the last level is -1 in each."""
    columns: Floats = (codes[:, None] == levels[:-1]).astype(float) - (codes[:, None] == levels[-1])
    return columns


@dataclass(frozen=True, kw_only=True)
class CodedFactor:
    column: Column
    levels: Floats
    center: float = 0.0
    half_range: float = 1.0
    is_category: bool = False
    is_block: bool = False
    is_component: bool = False
    """Of a mixture."""

    def columns(self, values: Floats, coded: bool) -> Floats:
        if self.is_category:
            return effect_codes(values, self.levels)
        if coded:
            values = (values - self.center) / self.half_range
        return values[:, None]

    def column_names(self, name: str | None = None) -> list[str]:
        name = name or self.column.name
        if self.is_category:
            return [f"{name}[{self.column.text(level)}]" for level in self.levels[:-1]]
        return [name]

    @property
    def can_curve(self) -> bool:
        return not self.is_category and not self.is_component and len(self.levels) > 2


def _coded_input(column: Column, values: Floats) -> CodedFactor:
    """The extremes become -1 and 1; in a central composite design, the factorial levels do."""
    levels, counts = np.unique(values, return_counts=True)
    if column.levels:
        return CodedFactor(column=column, levels=levels, is_category=True)
    is_composite = len(levels) == 5 and max(counts[[0, 4]]) < min(counts[[1, 3]])
    low, high = levels[[1, 3]] if is_composite else levels[[0, -1]]
    return CodedFactor(column=column, levels=levels, center=(low + high) / 2, half_range=(high - low) / 2 or 1.0)


@dataclass(frozen=True)
class Design:
    """The factors of an experiment, with their values in its runs."""

    factors: list[CodedFactor]
    values: Floats

    @staticmethod
    def of(inputs: list[Column], values: Floats, mixture: FoundMixture | None, block: Column | None = None) -> "Design":
        """`values` has no gaps, and a column for each input, then one for any block."""
        factors = []
        for column, own in zip(inputs, values.T, strict=False):
            if mixture and column.name in mixture.components:
                factors.append(
                    CodedFactor(column=column, levels=np.unique(own), half_range=mixture.total, is_component=True)
                )
            else:
                factors.append(_coded_input(column, own))
        if block:
            factors.append(CodedFactor(column=block, levels=np.unique(values[:, -1]), is_category=True, is_block=True))
        return Design(factors, values)

    def columns(self, term: Term, values: Floats | None = None, coded: bool = True) -> Floats:
        """In the design's own runs, or at other `values`."""
        values = self.values if values is None else values
        columns = np.ones((len(values), 1))
        for k in term:
            own = self.factors[k].columns(values[:, k], coded)
            columns = (columns[:, :, None] * own[:, None, :]).reshape(len(values), -1)
        return columns

    @property
    def _inputs(self) -> list[int]:
        return [k for k, factor in enumerate(self.factors) if not factor.is_block]

    @property
    def main_effects(self) -> list[Term]:
        """In Scheffé's form, a mixture's components take the constant's place."""
        components = [k for k, factor in enumerate(self.factors) if factor.is_component]
        blocks = [k for k, factor in enumerate(self.factors) if factor.is_block]
        first: list[Term] = [(k,) for k in components] or [CONSTANT]
        return first + [(k,) for k in blocks + self._inputs if k not in components]

    @property
    def interactions(self) -> list[Term]:
        pairs = combinations(self._inputs, 2)
        return [(a, b) for a, b in pairs if self.factors[a].is_component == self.factors[b].is_component]

    @property
    def squares(self) -> list[Term]:
        return [(k, k) for k in self._inputs if self.factors[k].can_curve]

    @property
    def varied(self) -> list[int]:
        """The places of the inputs that have more than one level."""
        return [k for k in self._inputs if len(self.factors[k].levels) > 1]

    @property
    def at_corners(self) -> Mask:
        """The runs in which every input is at its first or its last level."""
        at_ends = [np.isin(self.values[:, k], self.factors[k].levels[[0, -1]]) for k in self._inputs]
        corners: Mask = np.all(at_ends, axis=0)
        return corners

    @property
    def is_two_level(self) -> bool:
        """A factorial, a fraction or a Plackett-Burman design, with or without center points."""
        factors = [self.factors[k] for k in self.varied]
        if len(factors) < 2 or any(f.is_component or len(f.levels) > (2 if f.is_category else 3) for f in factors):
            return False
        others = self.values[~self.at_corners]
        if not len(others):
            return True
        numeric = [k for k in self.varied if not self.factors[k].is_category]
        centered = [self.factors[k].can_curve and (others[:, k] == self.factors[k].levels[1]).all() for k in numeric]
        return len(numeric) > 1 and all(centered)

    def is_block(self, term: Term) -> bool:
        return any(self.factors[k].is_block for k in term)

    def letter(self, place: int) -> str:
        return "block" if self.factors[place].is_block else LETTERS[place]

    def symbol(self, term: Term) -> str:
        """The term in letters, such as AB or C²."""
        if is_square(term):
            return f"{self.letter(term[0])}²"
        return "".join(map(self.letter, term)) or "intercept"

    def column_symbols(self, term: Term) -> list[str]:
        return ["".join(parts) for parts in product(*(self.factors[k].column_names(self.letter(k)) for k in term))]

    def name(self, term: Term) -> str:
        names = [self.factors[k].column.name for k in term]
        if is_square(term):
            return f"{names[0]}²"
        return " × ".join(names) or "intercept"

    def column_names(self, term: Term) -> list[str]:
        return [" × ".join(names) for names in product(*(self.factors[k].column_names() for k in term))]


def is_square(term: Term) -> bool:
    return len(set(term)) < len(term)
