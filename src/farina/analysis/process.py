"""Everything that a study's goals call for: the optimum, the response surface and the confirmation runs."""

import numpy as np

from farina.analysis.optimization import Plan, confirm, optimize
from farina.analysis.response_surface import fit_surface, surface_tables
from farina.models.model import Model
from farina.records import Floats
from farina.tables.problem import Problem
from farina.tables.writing import Rows


def analyze_process(problem: Problem, model: Model) -> dict[str, Rows]:
    study, encoding = problem.study, model.encoding
    plan = Plan.of(study, problem.samples)
    wanted = bool(study.goals or study.response_surface)
    fitted = {k: fit_surface(problem, output) for k, output in enumerate(model.outputs) if wanted and not output.levels}
    surfaces = {k: surface for k, surface in fitted.items() if surface}
    tables = surface_tables(list(surfaces.values()))

    def by_surface(settings: Floats) -> Floats:
        columns, values = encoding.columns(settings), np.zeros((len(settings), len(model.outputs)))
        inputs = np.column_stack([columns[column.name] for column in encoding.inputs])
        for k in plan.goals.goals:
            values[:, k] = np.clip(surfaces[k].predict(inputs), model.outputs[k].low, model.outputs[k].high)
        return values

    if study.goals:
        tables |= optimize(plan, model, by_surface if plan.goals.goals.keys() <= surfaces.keys() else None)
    if study.confirmation:
        tables["confirmation"] = confirm(model, study.confirmation)
    return tables
