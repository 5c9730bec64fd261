"""The settings of some runs, and all that follows from a setting exactly: its inputs, and formulas of them."""

from dataclasses import dataclass, replace

import numpy as np

from farina.errors import FarinaError
from farina.records import Floats
from farina.study import Study
from farina.tables.names import find_typed_name
from farina.tables.problem import Problem
from farina.tables.samples import Column, Encoding


@dataclass(frozen=True)
class RunSettings:
    encoding: Encoding
    given: Floats
    """A line for each run."""

    @staticmethod
    def of(problem: Problem) -> "RunSettings":
        return RunSettings(problem.encoding, problem.samples.given)

    @property
    def columns(self) -> list[Column]:
        """Those that are set, and then the formulas."""
        inputs = {column.name: column for column in self.encoding.inputs}
        return self.encoding.given + [inputs.get(name) or Column(name=name) for name in self.encoding.derived]

    def with_formulas(self, study: Study, problem: Problem) -> "RunSettings":
        """With the study's other formulas that need only inputs, such as a cost of which the model knows nothing."""
        if not study.derived:
            return self
        from farina.tables.deriving import columns_in

        names = list(dict.fromkeys([*(column.name for column in problem.table.columns), *study.derived]))
        derived = dict(self.encoding.derived)
        inputs = list(self.encoding.inputs)
        known = {column.name for column in self.columns if not column.levels}
        for name, formula in study.derived.items():
            try:
                sources = columns_in(formula, names)
            except FarinaError:  # it needs a column that the study does not use
                continue
            if name not in known and known.issuperset(sources):
                rules = find_typed_name(name, list(study.columns))
                inputs.append(Column(name=name, unit=(rules and study.columns[rules].unit) or ""))
                derived[name] = formula
                known.add(name)
        return replace(self, encoding=Encoding(given=self.encoding.given, derived=derived, inputs=inputs))

    def encoding_of(self, columns: list[Column]) -> Encoding:
        """From a setting to some numeric `columns`, each of which must have a value in every complete run."""
        encoding = Encoding(given=self.encoding.given, derived=self.encoding.derived, inputs=columns)
        complete = self.given[~np.isnan(self.given).any(axis=1)]
        for column, values in zip(columns, encoding.features(complete).T, strict=True):
            if np.isnan(values).any():
                raise FarinaError(f"the formula of '{column.name}' has no finite value in some rows.")
        return encoding
