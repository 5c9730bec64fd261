"""Fill the replication page's template with figures from results/."""

from farina.pipeline.overview import PAGES, publish
from farina.pipeline.project import Project
from farina.report.pages import filled_template


def main(project: Project) -> None:
    text = filled_template(project.root / PAGES["write_replication"], project.results(""))
    publish(project, "write_replication", "docs/replication.md", text)
