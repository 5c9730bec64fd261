"""What a folder holds, and how far each of its studies is. Nothing is computed."""

from dataclasses import dataclass
from pathlib import Path

from farina.errors import FarinaError
from farina.pipeline.jobs import StudyJobs
from farina.pipeline.originals import current_sheet, has_news
from farina.pipeline.project import Project
from farina.pipeline.stages import PROBLEM
from farina.pipeline.work_files import WHOLE, from_bytes
from farina.study import Study
from farina.tables.problem import Problem


@dataclass(frozen=True, kw_only=True)
class Overview:
    name: str
    study: Study | None = None
    fault: str | None = None
    """Why its file cannot be read."""
    headline: tuple[str, ...] = ()
    """Of its last finished run."""
    is_current: bool = False
    """Whether its results follow from its file and its table as they are now."""
    sheet: Path | None = None
    """The table that its owner fills in or corrects."""
    design_page: Path | None = None
    models: tuple[Path, ...] = ()

    @property
    def title(self) -> str:
        return self.study.title if self.study and self.study.title else self.name


def lines_of(summary: str) -> tuple[str, ...]:
    """The findings of a summary.txt, without its title."""
    return tuple(line.strip() for line in summary.splitlines()[1:])


def overview(project: Project, name: str) -> Overview:
    try:
        jobs = StudyJobs(project, name)
    except (FarinaError, OSError) as error:
        return Overview(name=name, fault=str(error))
    study = jobs.study
    headline = lines_of(project.summary(name))
    page = project.design_page(name)
    return Overview(
        name=name,
        study=study,
        headline=headline,
        is_current=bool(headline) and not has_news(project, study.table) and not jobs.stale(),
        sheet=current_sheet(project, study.table),
        design_page=page if page.is_file() else None,
        models=tuple(sorted([*jobs.folder.glob("model.json"), *jobs.folder.glob("*/model.json")])),
    )


def categories_of(project: Project, name: str) -> tuple[str, ...]:
    """A study's columns of labels: those that its last run found, or else those that it declares."""
    jobs = StudyJobs(project, name)
    declared = [*jobs.study.categories, *(column for column, rules in jobs.study.columns.items() if rules.levels)]
    first = jobs.jobs[0]
    if not jobs.is_fresh(first):
        return tuple(declared)
    problem = from_bytes(PROBLEM, (jobs.folder / first.output).read_bytes())[WHOLE]
    assert isinstance(problem, Problem)
    return tuple(column.name for column in problem.table.columns if column.levels)
