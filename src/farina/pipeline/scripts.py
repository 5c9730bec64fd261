"""Running the workflow's scripts. Each has a `main` that takes its job, or the project if it serves all studies."""

import runpy
from collections.abc import Callable
from typing import Any

from farina.parallel import available_cores
from farina.pipeline.graph import Graph
from farina.pipeline.project import WORKFLOW, Project


def script(job: str) -> Callable[..., None]:
    main: Callable[..., Any] = runpy.run_path(str(WORKFLOW / "workflow" / "scripts" / f"{job.partition('-')[0]}.py"))[
        "main"
    ]
    return main


def run_script(project: Project, name: str, threads: int, study: str | None = None) -> None:
    if study is None:
        script(name)(project)
        return
    from farina.pipeline.jobs import Job

    job = Job(Graph(project, study), name, min(threads, available_cores()))
    script(name)(job)
    job.finish()
