"""The one module that starts Snakemake. It shows progress, and turns a failure into its plain cause."""

import re
import subprocess
import sys
import time
from pathlib import Path

from farina.errors import FarinaError
from farina.pipeline.graph import Graph
from farina.pipeline.project import WORKFLOW

_ACTIVITIES = {
    "validate_table": "checking the table",
    "split_rows": "splitting the rows",
    "describe_table": "describing the table",
    "normalize_inputs": "normalizing",
    "fit_baselines": "fitting regressions to compare with",
    "sweep_candidates": "training candidates",
    "evolve_networks": "genetic search",
    "select_model": "selecting the model",
    "evaluate_models": "judging on held-out rows",
    "rank_inputs": "ranking the inputs",
    "optimize_process": "optimizing",
    "export_model": "exporting the model",
    "write_report": "writing the report",
}


def _profile_folder(profile: str) -> str:
    packaged = WORKFLOW / "profiles" / profile
    return str(Path(profile).resolve()) if Path(profile).exists() else str(packaged) if packaged.is_dir() else profile


def _status(graph: Graph, jobs: set[str], since: float) -> str:
    """A job is running while it has a log from this run but no stamp."""
    logs, state = graph.project.logs(graph.name), graph.project.state(graph.name)
    waiting = [job for job in graph.upstream if job in jobs and not (state / f"{job}.done").exists()]
    running = {}
    for job in waiting:
        try:
            if (logs / f"{job}.log").stat().st_mtime >= since:
                shares = re.findall(r"(?m)^\d+%$", (logs / f"{job}.log").read_text(errors="replace"))
                running[_ACTIVITIES[job.partition("-")[0]]] = "".join(f" {share}" for share in shares[-1:])
        except FileNotFoundError:
            continue
    activities = ", ".join(activity + share for activity, share in running.items())
    return f"[{len(jobs) - len(waiting)}/{len(jobs)}] {activities}" if running else ""


def _follow(process: subprocess.Popen[bytes], graph: Graph, jobs: set[str], since: float) -> None:
    from rich.console import Console

    console, shown, shown_at = Console(stderr=True, markup=False, highlight=False), "", 0.0
    with console.status("starting") as spinner:
        while process.poll() is None:
            time.sleep(0.1)
            status = _status(graph, jobs, since)
            if status and status != shown and (console.is_terminal or time.time() - shown_at > 3):
                shown, shown_at = status, time.time()
                spinner.update(status) if console.is_terminal else console.print(status, soft_wrap=True)


def _failure(graph: Graph, log: Path, since: float) -> FarinaError:
    job_logs = [path for path in log.parent.glob("*.log") if path != log and path.stat().st_mtime >= since]
    for path in [*sorted(job_logs), log]:
        if found := re.search(r"(?m)^Error: (.*(\n  .*)*)", path.read_text(errors="replace")):
            return FarinaError(found[1])
    return FarinaError(
        f"The run of '{graph.name}' stopped unexpectedly; finished steps are kept. The details are in {log}."
    )


def run_workflow(graph: Graph, cores: int, profile: str | None = None) -> None:
    log = graph.project.logs(graph.name) / "workflow.log"
    log.parent.mkdir(parents=True, exist_ok=True)
    command = [sys.executable, "-m", "snakemake", "--snakefile", str(WORKFLOW / "Snakefile"), "--cores", str(cores)]
    command += ["--workflow-profile", str(WORKFLOW / "profiles" / "default"), "--config", f"study='{graph.name}'"]
    command += ["--profile", _profile_folder(profile)] if profile else []
    with graph.project.locked(graph.name):  # a second run must not truncate the first one's log
        jobs = graph.stale()
    with log.open("wb") as output:
        since = log.stat().st_mtime
        process = subprocess.Popen(
            command, cwd=graph.project.root, stdin=subprocess.DEVNULL, stdout=output, stderr=output
        )
        try:
            _follow(process, graph, jobs, since)
        finally:
            process.wait()
    if process.returncode:
        raise _failure(graph, log, since)
