"""One page that links every study's report, and a dvc.yaml that lists every study."""

from farina.pipeline.project import Project
from farina.pipeline.versioning import refresh_dvc_pipeline
from farina.report.pages import index_page


def main(project: Project) -> dict[str, str]:
    refresh_dvc_pipeline(project)
    return {"results/index.html": index_page({name: project.summary(name) for name in project.study_names()})}
