"""What is said beside a batch of proposed runs."""

from farina.planning.batches import LEVEL
from farina.planning.study_runs import StudyBatch
from farina.report.experiment_notes import mixture_notes, odd_cell_notes


def _runs(count: int) -> str:
    return "1 run" if count == 1 else f"{count} runs"


def batch_notes(proposed: StudyBatch, *, wanted: int, is_simulated: bool) -> list[str]:
    notes = ["The table is simulated, and so are the expected results."] if is_simulated else []
    notes += odd_cell_notes(proposed.experiment) + mixture_notes(proposed.experiment)
    if proposed.pending:
        notes.append(f"Pending: {_runs(proposed.pending)} without a result yet. The new runs are in addition.")
    if proposed.failed:
        notes.append(f"Failed: {_runs(proposed.failed)}. The new runs keep away from there.")
    if len(proposed.batch.settings) < wanted:
        notes.append(f"The factors leave room for only {_runs(len(proposed.batch.settings))}.")
    notes.append(f"A measurement should lie between 'lower' and 'upper' {LEVEL:.0%} of the time.")
    if not proposed.batch.is_worth_running:
        notes.append("More runs are unlikely to gain more than the noise. Consider stopping, or widening the ranges.")
    return notes
