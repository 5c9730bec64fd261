"""Validation, together with every later check that can be made before any training."""

from farina.pipeline.jobs import Job, Part
from farina.study import Study
from farina.tables.problem import Problem
from farina.tables.reading import Sheet
from farina.tables.validation import validate


def validate_study(study: Study, sheet: Sheet) -> dict[str, Problem]:
    problems = validate(study, sheet)
    for problem in list(problems.values())[1:] or problems.values():
        problem.split()
        if study.goals or study.confirmation or study.mixture:
            from farina.analysis.optimization import Plan

            Plan.of(study, problem.samples)
    return problems


def store_problems(job: Job, problems: dict[str, Problem]) -> None:
    for folder, problem in problems.items():
        Part(job, folder).store_problem(problem)
    job.whole.write_json("work/parts.json", list(problems)[1:])
