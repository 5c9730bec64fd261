"""Everything that a report is written from."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

from farina.experiment.structure import Experiment
from farina.provenance import Provenance
from farina.search.evaluation import Evaluation, OutputEvaluation
from farina.search.selection import Selection, Selections
from farina.study import Study
from farina.tables.problem import Problem
from farina.tables.samples import Column
from farina.tables.writing import Result

Wanted = TypeVar("Wanted", bound=Result)


@dataclass(frozen=True)
class PartResults:
    """Of a study, or of one part of a repeated study. Each stage's result is asked for by its type."""

    name: str
    study: Study
    provenance: Provenance
    found: Sequence[Result]

    def find(self, kind: type[Wanted]) -> Wanted | None:
        """None if the study has no such stage."""
        return next((result for result in self.found if isinstance(result, kind)), None)

    def get(self, kind: type[Wanted]) -> Wanted:
        result = self.find(kind)
        if result is None:
            raise LookupError(f"no stage gave a {kind.__name__}")
        return result

    @property
    def experiment(self) -> Experiment:
        return self.get(Experiment)

    @property
    def problem(self) -> Problem:
        """Without what is set aside."""
        return self.experiment.sound_problem

    @property
    def selection(self) -> Selection:
        return self.get(Selections).final

    @property
    def evaluated(self) -> list[OutputEvaluation]:
        return self.get(Evaluation).outputs

    @property
    def evaluated_numbers(self) -> list[OutputEvaluation]:
        return [found for found in self.evaluated if not found.output.levels]

    @property
    def title(self) -> str:
        title = " ".join((self.study.title or self.name).split())
        return f"{title}: {self.problem.name}" if self.problem.name else title

    def column(self, name: str) -> Column:
        return self.problem.table.column(name)
