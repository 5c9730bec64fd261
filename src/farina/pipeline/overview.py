"""Pages that span all studies: the index of reports, and the replication page where a project has its template."""

from pathlib import Path

from farina.pipeline.project import Project
from farina.pipeline.provenance import code_hash, file_hash, value_hash

PAGES = {"write_index": Path("studies"), "write_replication": Path("docs/templates/replication.md")}
"""Each page's job and what it is made from, besides the results."""


def page_receipt(project: Project, page: str) -> Path:
    return project.results("") / f".{page}.json"


def page_key(project: Project, page: str) -> str:
    reports = [
        (name, file_hash(project.results(name) / "work/receipts/write_report.json")) for name in project.study_names()
    ]
    return value_hash([code_hash(), reports, file_hash(project.root / PAGES[page])])


def summaries(project: Project) -> dict[str, list[str]]:
    paths = {name: project.results(name) / "summary.txt" for name in project.study_names()}
    return {name: path.read_text("utf-8").splitlines() for name, path in paths.items() if path.exists()}


def publish(project: Project, page: str, path: str, text: str) -> None:
    from farina.pipeline.jobs import commit

    commit(project, project.root, {path: text.encode()}, page_receipt(project, page), page_key(project, page), [])
