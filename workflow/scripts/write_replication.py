"""Fill the replication page's template with figures from results/."""

from farina.pipeline.project import Project
from farina.pipeline.project_jobs import REPLICATION_TEMPLATE
from farina.report.pages import filled_template


def main(project: Project) -> dict[str, str]:
    return {"docs/replication.md": filled_template(project.root / REPLICATION_TEMPLATE, project.results(""))}
