"""What the second process runs. It ends when either of its pipes closes."""

import gc
import pickle
import sys
from contextlib import suppress
from typing import TYPE_CHECKING

from farina.parallel import one_blas_thread
from farina.pipeline.jobs import Job
from farina.pipeline.running import computed, script_main
from farina.pipeline.stages import WRITE_REPORT
from farina.pipeline.startup import own_process

if TYPE_CHECKING:
    from farina.pipeline.work_files import ByPart


def serve() -> None:
    answers = sys.stdout.buffer
    sys.stdout = sys.stderr

    def answer(message: object) -> None:
        pickle.dump(message, answers)
        answers.flush()

    script_main(WRITE_REPORT.name)
    gc.freeze()  # spares every collection a walk through those libraries
    parsed: dict[Job, ByPart] = {}
    with one_blas_thread(), suppress(EOFError):
        while True:
            study, job, threads = pickle.load(sys.stdin.buffer)
            answer(computed(study, job, threads, answer, parsed).files())


if __name__ == "__main__":
    with own_process():
        serve()
