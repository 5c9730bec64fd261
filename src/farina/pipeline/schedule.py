"""What the Snakefile asks: which studies, jobs and resources.

A job's only declared output is a stamp. Before each run the stamps of fresh jobs are laid and the others
removed, so the scheduler runs exactly the stale jobs, and never deletes a result itself.
"""

import atexit
import os
import time
from contextlib import ExitStack
from pathlib import Path

from farina.pipeline.graph import Graph, Receipt, simulation_key
from farina.pipeline.overview import PAGES, page_key, page_receipt
from farina.pipeline.project import PACKAGE, SIMULATED, Project

LONG_AGO = 1_000_000
SHARED = ".shared"  # in place of a study's name, for jobs that serve them all


class Schedule:
    def __init__(self, chosen: object = None, leads: bool = True) -> None:
        """Only the process that `leads` the run takes locks and lays stamps; a cluster's workers do not."""
        self.project = project = Project()
        self.studies = project.study_names() if chosen is None else [str(chosen)]
        self.graphs = {name: Graph(project, name) for name in self.studies}
        self.pages = [page for page in PAGES if page == "write_index" or (chosen is None and PAGES[page].exists())]
        for graph in self.graphs.values():
            graph.require_files()
        if leads:
            locks = ExitStack()
            atexit.register(locks.close)
            for name in self.studies:
                locks.enter_context(project.locked(name))
            self._lay_stamps()

    def stamp(self, study: str, job: str) -> str:
        return (self.project.state(study) / f"{job}.done").as_posix()

    def _lay(self, stamp: str, fresh: bool) -> None:
        path = Path(stamp)
        path.parent.mkdir(parents=True, exist_ok=True)
        if fresh:
            path.touch()
            os.utime(path, (LONG_AGO, LONG_AGO))
        else:
            path.unlink(missing_ok=True)

    def _lay_stamps(self) -> None:
        folder = self.project.root / SIMULATED
        simulated = Receipt.holds(folder / "receipt.json", simulation_key(self.project), folder)
        self._lay(self.stamp(SHARED, "simulate_tables"), simulated)
        all_fresh = True
        for name, graph in self.graphs.items():
            stale = set(graph.upstream) if graph.is_simulated_here and not simulated else graph.stale()
            for job in graph.upstream:
                self._lay(self.stamp(name, job), job not in stale)
            # Lets a request for report.html alone see that the file, although present, is outdated.
            self._lay(self.verdict(name), True)
            if stale:
                Path(self.verdict(name)).write_text(str(time.time_ns()))
            all_fresh &= not stale
        for page in self.pages:
            fresh = all_fresh and Receipt.holds(
                page_receipt(self.project, page), page_key(self.project, page), self.project.root
            )
            self._lay(self.page_stamp(page), fresh)

    def verdict(self, study: str) -> str:
        return (self.project.state(study) / "verdict").as_posix()

    def page_stamp(self, page: str) -> str:
        """Runs of different studies may overlap, so each has its own."""
        return self.stamp(self.studies[0] if len(self.studies) == 1 else SHARED, page)

    def before(self, study: str, job: str) -> list[str]:
        graph = self.graphs[study]
        if job == "validate_table":
            return [self.stamp(SHARED, "simulate_tables")] * graph.is_simulated_here
        return [self.stamp(study, other) for other in graph.upstream[job]]

    def everywhere(self, job: str) -> list[str]:
        return [self.stamp(name, job) for name, graph in self.graphs.items() if job in graph.upstream]

    def shard_threads(self, study: str, cores: int) -> int:
        return max(1, cores // self.graphs[study].shards)

    def _megabytes(self, study: str) -> float:
        table = self.graphs[study].table
        return table.stat().st_size / 2**20 if table.exists() else 0

    def memory_mb(self, study: str, attempt: int) -> int:
        return int((1500 + 200 * self._megabytes(study)) * attempt)

    def minutes(self, study: str, attempt: int) -> int:
        searches = self.graphs[study].study.networks_per_fit / 2000
        return int((15 + searches) * (1 + self._megabytes(study)) * attempt)

    def library_path(self) -> str:
        """A folder that holds Farina and nothing else, for the PYTHONPATH of a conda environment."""
        link = self.project.state(".library") / "farina"
        if link.resolve() != PACKAGE.resolve():
            link.parent.mkdir(parents=True, exist_ok=True)
            link.unlink(missing_ok=True)
            link.symlink_to(PACKAGE.resolve())
        return str(link.parent.resolve())

    def headlines(self) -> str:
        return "\n".join(map(self.project.headline, self.studies))
