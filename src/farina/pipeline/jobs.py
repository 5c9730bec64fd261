"""One job of one study: what it reads, and how its files reach the disk together with their receipt."""

import contextlib
import hashlib
import io
import json
import shutil
import sys
import time
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from pydantic import ConfigDict, TypeAdapter

from farina.errors import FarinaError
from farina.pipeline.graph import Graph, Receipt
from farina.pipeline.project import Project
from farina.tables.problem import Problem, Roles
from farina.tables.samples import Table
from farina.tables.splitting import Splits
from farina.tables.writing import Rows, csv_text

if TYPE_CHECKING:
    from farina.search.outcomes import Selection

Stored = TypeVar("Stored")
_TABLE_JOBS = (
    "describe_table",
    "normalize_inputs",
    "select_model",
    "evaluate_models",
    "rank_inputs",
    "optimize_process",
)


def _adapter(kind: Any) -> TypeAdapter[Any]:
    is_record = hasattr(kind, "model_config")
    return TypeAdapter(kind) if is_record else TypeAdapter(kind, config=ConfigDict(ser_json_inf_nan="constants"))


def _pretty(value: Any) -> bytes:
    return (json.dumps(value, indent=1, ensure_ascii=False, allow_nan=False) + "\n").encode()


def commit(
    project: Project, folder: Path, files: dict[str, bytes], receipt: Path, key: str, outdated: list[Path]
) -> None:
    """Write `files`, remove what the `outdated` receipts list besides, and write the receipt last."""
    for old in filter(None, map(Receipt.read, outdated)):
        for name in old.files.keys() - files.keys():
            (folder / name).unlink(missing_ok=True)
            with contextlib.suppress(OSError):
                for parent in Path(name).parents[:-2]:
                    (folder / parent).rmdir()
    for path in set(outdated) - {receipt}:
        path.unlink(missing_ok=True)
    for name, content in files.items():
        project.write(folder / name, content)
    project.write(
        receipt, Receipt(key, {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}).text()
    )


class Job:
    """Nothing is written until `finish`, so a job that fails leaves earlier results whole."""

    def __init__(self, graph: Graph, name: str, threads: int) -> None:
        self.graph, self.name, self.threads, self.study = graph, name, threads, graph.study
        self.shard = int(name.partition("-")[2] or 0)
        self.files: dict[str, bytes] = {}
        self._reported = time.monotonic()
        self.key, self.journals = graph.keys[name], graph.project.state(graph.name) / name
        for before in graph.upstream[name]:
            receipt = Receipt.read(graph.receipt(before))
            if receipt is None or receipt.key != graph.keys[before]:
                raise FarinaError(
                    f"The study '{graph.name}', its table or the software changed during the run. Run it again."
                )

    @property
    def whole(self) -> "Part":
        return Part(self, "")

    @cached_property
    def repeats(self) -> list["Part"]:
        return [Part(self, folder) for folder in self.whole.read("work/parts.json", list[str])]

    @property
    def parts(self) -> list["Part"]:
        """What gets modelled: the parts of a repeated study, or else the whole."""
        return self.repeats or [self.whole]

    def write_beside(self, suffix: str, value: Any) -> None:
        """A JSON file next to the study's folder, where Git can keep it while DVC keeps the folder."""
        self.files[f"{self.graph.name}.{suffix}"] = _pretty(value)

    def progress(self, share: float) -> None:
        if time.monotonic() - self._reported > 1:
            self._reported = time.monotonic()
            print(f"{share:.0%}", file=sys.stderr, flush=True)

    def finish(self) -> None:
        own = self.graph.receipt(self.name)
        # The last job clears away what jobs that the study no longer has once left.
        strays = [
            path
            for path in own.parent.glob("*.json")
            if self.name == "write_report" and path.stem not in self.graph.upstream
        ]
        commit(self.graph.project, self.graph.results, self.files, own, self.key, [own, *strays])
        shutil.rmtree(self.journals, ignore_errors=True)


@dataclass(frozen=True)
class Part:
    """A folder of results, as one job sees it."""

    job: Job
    folder: str

    def path(self, name: str) -> Path:
        return self.job.graph.project.results(self.job.graph.name) / self.folder / name

    def read(self, name: str, kind: type[Stored]) -> Stored:
        value: Stored = _adapter(kind).validate_json(self.path(name).read_bytes())
        return value

    def write(self, name: str, content: bytes | str) -> None:
        place = self.path(name).relative_to(self.job.graph.results).as_posix()
        self.job.files[place] = content.encode() if isinstance(content, str) else content

    def store(self, name: str, value: Any, kind: Any = None) -> None:
        self.write(name, _adapter(kind or type(value)).dump_json(value) + b"\n")

    def write_json(self, name: str, value: Any) -> None:
        self.write(name, _pretty(value))

    def write_tables(
        self, tables: dict[str, Rows], for_report: dict[str, Rows] | None = None, header: list[str] | None = None
    ) -> None:
        """As CSV for people, and with their types for the report. `header` heads a table without rows."""
        for name, rows in tables.items():
            self.write(f"tables/{name}.csv", csv_text(rows, [] if rows else header or []))
        self.write(f"work/{self.job.name}.tables.json", json.dumps(tables | (for_report or {})) + "\n")

    def tables(self) -> dict[str, Rows]:
        paths = [self.path(f"work/{job}.tables.json") for job in _TABLE_JOBS if job in self.job.graph.upstream]
        return {name: rows for path in paths if path.exists() for name, rows in json.loads(path.read_bytes()).items()}

    def journal(self, fit: int) -> Path:
        """Where a search notes its progress, so that it can resume after a kill."""
        return self.job.journals / f"{self.job.key[:16]}-{self.folder}-{fit}.jsonl"

    def store_problem(self, problem: Problem) -> None:
        values = io.BytesIO()
        np.save(values, np.ascontiguousarray(problem.table.values))
        self.write("work/values.npy", values.getvalue())
        self.store("work/roles.json", problem.roles)

    @cached_property
    def problem(self) -> Problem:
        roles = self.read("work/roles.json", Roles)
        return Problem(self.job.study, roles, Table(roles.columns, np.load(self.path("work/values.npy")), roles.rows))

    @cached_property
    def splits(self) -> Splits:
        return self.read("work/splits.json", Splits)

    def selection(self, fit: int = -1) -> "Selection":
        from farina.search.outcomes import Selection

        return self.read(f"work/selection-{fit % len(self.splits.fits)}.json", Selection)
