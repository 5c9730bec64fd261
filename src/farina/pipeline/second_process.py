"""A second process for the steps that hold the interpreter's lock, and whose libraries are slow to import.

It only computes, and the first process writes its files. So it needs no lock and may end at any moment: the first
process then does the job itself, which is also how an error in the job reaches the user.
"""

import pickle
import subprocess
import sys
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, closing, nullcontext, suppress

from farina.parallel import HEARTBEAT, Watcher, available_cores
from farina.pipeline.jobs import Job, StudyJobs

Files = dict[str, bytes]
MOST_TABLE_BYTES = 20_000  # beyond this it saves little of the time, and can add hundreds of megabytes
COMMAND = [sys.executable, "-P", "-m", "farina.pipeline.serving"]  # with -P, a user's script cannot pass for a library


class SecondProcess:
    """It takes one job after another."""

    def __init__(self) -> None:
        self._conversation = ThreadPoolExecutor(1)
        self._process: subprocess.Popen[bytes] | None = None
        self._share = 0.0

    def close(self) -> None:
        if self._process:
            self._process.kill()
        self._conversation.shutdown(cancel_futures=True)
        if self._process:
            with suppress(OSError):
                self._process.communicate()  # closes the pipes
        self._process = None

    def start(self) -> None:
        """The sooner the better, since it begins with its imports."""
        if self._process is None:
            with suppress(OSError):
                pipe = subprocess.PIPE
                self._process = subprocess.Popen(COMMAND, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)

    def submit(self, study: StudyJobs, job: Job, threads: int) -> "Future[Files | None]":
        """The job's files; None if the process has ended."""
        return self._conversation.submit(self._ask, pickle.dumps((study, job, threads)))

    def wait_for(self, files: "Future[Files | None]", watcher: Watcher) -> Files | None:
        while not wait([files], HEARTBEAT).done:
            watcher(self._share)
        return files.result()

    def _ask(self, request: bytes) -> Files | None:
        """The answers are shares of the work, and then the files."""
        if not (self._process and self._process.stdin and self._process.stdout):
            return None
        self._share = 0.0
        try:
            self._process.stdin.write(request)
            self._process.stdin.flush()
            while not isinstance(answer := pickle.load(self._process.stdout), dict):
                self._share = answer
        except Exception:  # unpickling what is cut short, or no pickle, can raise almost anything
            self._process.kill()
            return None
        return answer


def second_process(cores: int | None) -> AbstractContextManager[SecondProcess | None]:
    """None where only one core may be used. It starts when it is told to."""
    has_spare_core = cores != 1 and available_cores() > 1
    return closing(SecondProcess()) if has_spare_core else nullcontext()
