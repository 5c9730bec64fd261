"""One page that links every study's report, and a dvc.yaml that lists every study."""

from farina.pipeline.overview import publish, summaries
from farina.pipeline.project import Project
from farina.pipeline.versioning import refresh_dvc_pipeline
from farina.report.pages import index_page


def main(project: Project) -> None:
    refresh_dvc_pipeline(project)
    publish(project, "write_index", "results/index.html", index_page(summaries(project)))
