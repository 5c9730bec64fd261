"""Which terms a design can separate, and which it cannot.

Main effects come first, then squares, then interactions. Within each kind no term is preferred to another: terms that
the runs cannot tell apart are reported together, and one that depends on several others is left out with them.
"""

from dataclasses import dataclass, field

import numpy as np

from farina.experiment.terms import CONSTANT, Design, Term, is_square
from farina.records import Floats, Record

MAX_COLUMNS = 150
# What is left of a column's length when it counts as determined by others. Rounded levels leave a little.
DETERMINED = 1e-3


class Confounding(Record):
    """What a design cannot say, with terms by their names."""

    together: list[list[str]] = []
    """Terms that the runs cannot tell apart."""
    unplaced_curvature: list[str] = []
    """The factors of which one or more curve."""
    left_out: list[str] = []
    """Terms that the runs do not determine."""


@dataclass
class Separable:
    """The terms to fit, in the order of a table. Each stands for its aliases too."""

    design: Design
    terms: list[Term] = field(default_factory=list)
    aliases: dict[Term, list[Term]] = field(default_factory=dict)
    left_out: list[Term] = field(default_factory=list)

    def name(self, term: Term) -> str:
        return " or ".join(map(self.design.name, [term, *self.aliases.get(term, [])]))

    def symbol(self, term: Term) -> str:
        return " or ".join(map(self.design.symbol, [term, *self.aliases.get(term, [])]))

    @property
    def confounding(self) -> Confounding:
        sets = [[term, *aliases] for term, aliases in self.aliases.items()]
        curved = [term[0] for terms in sets if is_square(terms[0]) for term in terms if is_square(term)]
        return Confounding(
            together=[list(map(self.design.name, terms)) for terms in sets],
            unplaced_curvature=[self.design.factors[k].column.name for k in curved] if len(curved) > 1 else [],
            left_out=list(map(self.design.name, self.left_out)),
        )


def _unit_length(columns: Floats) -> Floats:
    scaled: Floats = columns / np.maximum(np.linalg.norm(columns, axis=0), 1e-300)
    return scaled


def _span(columns: Floats) -> Floats:
    """An orthonormal basis of columns that were of unit length."""
    left, spreads, _ = np.linalg.svd(columns, full_matrices=False)
    return left[:, spreads > DETERMINED]


def _beyond(columns: Floats, basis: Floats) -> Floats:
    return columns - basis @ (basis.T @ columns)


def _rank(*blocks: Floats) -> int:
    return int(_span(np.hstack(blocks)).shape[1])


class _Chooser:
    def __init__(self, design: Design, spare_rows: int) -> None:
        self.design = design
        self.found = Separable(design)
        self.rows = len(design.values)
        self.room = min(self.rows, MAX_COLUMNS) - spare_rows
        self.basis = np.empty((self.rows, 0))
        self.constant = _unit_length(np.ones((self.rows, 1)))

    def _new_part(self, term: Term) -> Floats:
        return _beyond(_unit_length(self.design.columns(term)), self.basis)

    def _accept(self, term: Term) -> None:
        self.basis = np.hstack([self.basis, _span(self._new_part(term))])
        self.found.terms.append(term)

    def _file_as_alias(self, term: Term) -> None:
        """Under the one accepted term that it equals, if there is one."""
        own = _beyond(_unit_length(self.design.columns(term)), self.constant)
        for other in self.found.terms:
            theirs = _beyond(_unit_length(self.design.columns(other)), self.constant)
            if other != CONSTANT and _rank(own, theirs) == _rank(theirs) == _rank(own):
                self.found.aliases.setdefault(other, []).append(term)
                return
        self.found.left_out.append(term)

    def add_main_effects(self) -> None:
        for term in self.design.main_effects:
            part = self._new_part(term)
            if 0 < _rank(part) == part.shape[1] <= self.room - self.basis.shape[1]:
                self._accept(term)
            else:
                self._file_as_alias(term)

    def _alike(self, parts: dict[Term, Floats]) -> dict[Term, list[Term]]:
        """The terms, gathered where they add the same to the model so far."""
        sets: dict[Term, list[Term]] = {}
        for term, part in parts.items():
            twins = (first for first in sets if _rank(part, parts[first]) == part.shape[1] == parts[first].shape[1])
            sets.setdefault(next(twins, term), []).append(term)
        return sets

    def add_kind(self, candidates: list[Term]) -> None:
        """Those of one kind that the runs determine, whatever the others of that kind may be."""
        parts = {}
        for term in candidates:
            part = self._new_part(term)
            if not all((k,) in self.found.terms for k in term) or part.shape[1] > self.room:
                self.found.left_out.append(term)
            elif _rank(part) == part.shape[1]:
                parts[term] = part
            else:
                self._file_as_alias(term)
        if not parts:
            return
        is_independent = _rank(*parts.values()) == sum(part.shape[1] for part in parts.values())
        sets = {term: [term] for term in parts} if is_independent else self._alike(parts)
        determined = list(sets) if is_independent else self._determined({term: parts[term] for term in sets})
        if sum(parts[term].shape[1] for term in determined) > self.room - self.basis.shape[1]:
            determined = []
        for term, members in sets.items():
            if term not in determined:
                self.found.left_out += members
                continue
            self._accept(term)
            if len(members) > 1:
                self.found.aliases[term] = members[1:]

    @staticmethod
    def _determined(parts: dict[Term, Floats]) -> list[Term]:
        """The terms that take part in no dependency among the columns."""
        _, spreads, right = np.linalg.svd(np.hstack(list(parts.values())), full_matrices=False)
        is_determined = np.square(right[spreads > DETERMINED]).sum(axis=0) > 1 - DETERMINED
        ends = np.cumsum([part.shape[1] for part in parts.values()])
        return [term for term, own in zip(parts, np.split(is_determined, ends[:-1]), strict=True) if own.all()]


def separable_terms(design: Design, spare_rows: int = 1) -> Separable:
    """The largest second-order model that `design` supports, with `spare_rows` left for its residual."""
    chooser = _Chooser(design, spare_rows)
    chooser.add_main_effects()
    chooser.add_kind(design.squares)
    chooser.add_kind(design.interactions)
    chooser.found.terms.sort(key=lambda term: (len(term) == 2, is_square(term)))
    return chooser.found
