"""The one module that starts Snakemake, for a run with a profile. It turns a failure into its plain cause."""

import os
import re
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from farina.errors import FarinaError
from farina.pipeline.jobs import StudyJobs
from farina.pipeline.project import WORKFLOW
from farina.pipeline.running import Listener, Progress

SECONDS_BETWEEN_LOOKS = 1
SECONDS_TO_CANCEL = 30


def _profile_folder(profile: str) -> str:
    if Path(profile).exists():
        return str(Path(profile).resolve())
    packaged = WORKFLOW / "profiles" / profile
    return str(packaged) if packaged.is_dir() else profile


def _follow(process: subprocess.Popen[bytes], study: StudyJobs, listener: Listener) -> None:
    """The jobs run elsewhere, so only their receipts show how far they are."""
    while True:
        try:
            process.wait(SECONDS_BETWEEN_LOOKS)
        except subprocess.TimeoutExpired:
            waiting = [job for job in study.jobs if not study.has_current_receipt(job)]
            if waiting:
                listener(Progress.of(study, waiting[0]))
        else:
            return


def _stop(process: subprocess.Popen[bytes]) -> None:
    """End Snakemake's local jobs. It then gets time to cancel those on a cluster."""
    import psutil

    with suppress(psutil.NoSuchProcess):
        jobs = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(signal.SIGTERM if os.name == "nt" else signal.SIGINT)
        for job in jobs:
            with suppress(psutil.NoSuchProcess):
                if "farina.pipeline" in " ".join(job.cmdline()).replace(os.sep, "."):
                    job.kill()
    try:
        process.wait(SECONDS_TO_CANCEL)
    except subprocess.TimeoutExpired:
        process.kill()


def _failure(study: StudyJobs, log: Path, since: float) -> FarinaError:
    job_logs = [path for path in log.parent.glob("*.log") if path != log and path.stat().st_mtime >= since]
    for path in [*sorted(job_logs), log]:
        if found := re.search(r"(?m)^Error: (.*(\n  .*)*)", path.read_text("utf-8", errors="replace")):
            return FarinaError(found[1])
    study.project.require_free_space()
    return FarinaError(
        f"The run of '{study.name}' stopped unexpectedly; finished steps are kept. The details are in {log}."
    )


def run_with_profile(study: StudyJobs, profile: str, cores: int, listener: Listener) -> None:
    study.require_sources()
    log = study.project.logs(study.name) / "workflow.log"
    log.parent.mkdir(parents=True, exist_ok=True)
    command = [sys.executable, "-m", "snakemake", "--snakefile", str(WORKFLOW / "Snakefile"), "--cores", str(cores)]
    command += ["--workflow-profile", str(WORKFLOW / "profiles" / "default"), "--profile", _profile_folder(profile)]
    command += ["--config", f"study='{study.name}'"]
    with study.project.locked(study.name):  # a second run must not truncate the first one's log
        log.write_bytes(b"")
    since = log.stat().st_mtime
    with (
        log.open("wb") as output,
        subprocess.Popen(
            command, cwd=study.project.root, stdin=subprocess.DEVNULL, stdout=output, stderr=output
        ) as process,
    ):
        try:
            _follow(process, study, listener)
        except BaseException:
            _stop(process)
            raise
    if process.returncode:
        raise _failure(study, log, since)
