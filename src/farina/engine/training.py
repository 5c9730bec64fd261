"""Sorting tasks into packs and running them on a pool of threads."""

import math
from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from farina.engine.adam import train_adam
from farina.engine.compiling import run_kernel
from farina.engine.curvature_plan import plan_curvature, uses_dual
from farina.engine.lanes import LANES
from farina.engine.marquardt import train_marquardt
from farina.engine.memory import UNWATCHED, Network, Pack, Queue, build_pack, build_queue
from farina.engine.momentum import train_momentum
from farina.engine.scheduling import RUNNING
from farina.engine.solo import train_solo
from farina.engine.solo_plan import SOLO_ALGORITHM, Solo, build_solo, most_solo, starts_solo, take_over
from farina.engine.tasks import MAX_SECOND_ORDER_WEIGHTS, SECOND_ORDER, Dataset, Recipe, Task, Trained, count_weights
from farina.errors import FarinaError
from farina.parallel import Watcher, in_parallel, unwatched
from farina.records import Floats, Indices

WIDTH_BAND = 3  # first layers that differ by fewer units than this may queue together
LEAST_FREEDOM = 0.01  # the share of the residuals that counts as left over by the weights in use
_FIRST_ORDER_KERNELS = {"adam": train_adam, "momentum": train_momentum}


@dataclass(frozen=True)
class _Batch:
    """Tasks that can share a pack, and the queue of their networks."""

    tasks: list[Task]
    queue: Queue
    solo: bool = False
    """Whether a thread trains them one at a time, in place of one in each lane."""

    @property
    def at_once(self) -> int:
        return 1 if self.solo else LANES


@dataclass
class Usage:
    """Lane-epochs that were computed, and those that served a running network. A solo epoch counts as one."""

    computed: int = 0
    useful: int = 0


def _pack_kind(task: Task) -> Hashable:
    """Tasks of one kind can share a pack. Padding a second-order network would cost too much."""
    recipe = task.recipe
    widths = task.widths
    linear = tuple(activation == "linear" for activation in recipe.activations)
    kind = (recipe.algorithm, linear, widths[0], widths[-1], task.data.softmax)
    if recipe.algorithm not in SECOND_ORDER:
        return kind
    if count_weights(widths) > MAX_SECOND_ORDER_WEIGHTS:
        raise FarinaError(
            f"A {'-'.join(map(str, widths))} network has {count_weights(widths):,} weights, and the algorithm "
            f"'{recipe.algorithm}' takes at most {MAX_SECOND_ORDER_WEIGHTS:,}. Use fewer units, or 'adam'."
        )
    return (kind, widths, recipe.per_input_priors, uses_dual(task))


def _queue_position(task: Task) -> tuple[int, ...]:
    """A pack is as wide as its widest lane, so similar networks queue together.

    The small ones come last, so that the pack's tail is cheap. Where the tail is trained solo they come first,
    since a slow small network widens no pack.
    """
    first, *rest = task.recipe.hidden or (0,)
    band = math.ceil(first / WIDTH_BAND)
    if band % 2 == 1:  # so that a band begins with the later layers that the one before it ended with
        rest = [-units for units in rest]
    direction = 1 if task.recipe.algorithm == SOLO_ALGORITHM else -1
    return (direction * band, *rest, direction * first)


def _work(batch: _Batch) -> int:
    """Train networks from the batch's queue until it is empty. Returns the lane-epochs that were computed."""
    if batch.queue.ticket[0] >= len(batch.queue.jobs):
        return 0
    if batch.solo:
        return _run_solo(batch.queue, *build_solo(batch.tasks))
    net, pack = build_pack(batch.tasks, handover=most_solo(batch.tasks))
    ticks = _run(batch, net, pack)
    return ticks * LANES + _finish_solo(batch, net, pack)


def _run_solo(queue: Queue, net: Network, solo: Solo) -> int:
    ticks = np.zeros(1, np.int64)
    run_kernel(train_solo, net, solo, queue, ticks)
    return int(ticks[0])


def _finish_solo(batch: _Batch, packed: Network, pack: Pack) -> int:
    """Train the networks that a pack has left over, one after another."""
    lanes = np.flatnonzero(pack.jobs["stop"] == RUNNING).tolist()
    if not lanes:
        return 0
    net, solo = build_solo(batch.tasks)
    ticks = 0
    for lane in lanes:
        job = pack.jobs[lane]
        place = batch.queue.jobs[job["number"] : job["number"] + 1]
        place[0] = job
        take_over(net, solo, packed, pack, lane, batch.tasks[job["task"]].widths)
        ticks += _run_solo(batch.queue._replace(ticket=np.zeros(1, np.int64), jobs=place), net, solo)
    return ticks


def _run(batch: _Batch, net: Network, pack: Pack) -> int:
    queue = batch.queue
    ticks = np.zeros(1, np.int64)
    algorithm = batch.tasks[0].recipe.algorithm
    if algorithm in SECOND_ORDER:
        plan, buffers = plan_curvature(batch.tasks, net)
        run_kernel(train_marquardt, net, pack, queue, ticks, plan, buffers)
    else:
        run_kernel(_FIRST_ORDER_KERNELS[algorithm], net, pack, queue, ticks)
    return int(ticks[0])


def _work_through(batches: list[_Batch], threads: int, watcher: Watcher) -> int:
    # Every batch gets a thread first; free threads then join those that still have a queue.
    shifts = []
    for turn in range(threads):
        shifts += [batch for batch in batches if turn * batch.at_once < len(batch.queue.jobs)]
    return sum(in_parallel(_work, shifts, threads, watcher))


def _collect(task: Task, queue: Queue, first: int) -> Trained:
    jobs = queue.jobs[first : first + len(task.starts)]
    start = jobs["start"][0]
    weights = queue.weights[start : start + task.starts.size].reshape(task.starts.shape)
    score = jobs["score"]
    effective = jobs["effective_weights"]
    if task.recipe.algorithm == "bayes" and not task.data.validation:
        # Generalized cross-validation, so that the most overfitted restart does not win.
        score = score / np.maximum(1 - effective / jobs["training_cells"], LEAST_FREEDOM) ** 2
    return Trained(weights, jobs["training_loss"], score, jobs["epochs"], jobs["best_epoch"], effective, jobs["stop"])


def train(
    tasks: Sequence[Task], threads: int = 1, usage: Usage | None = None, watcher: Watcher = unwatched
) -> list[Trained]:
    """Train every task. A network's result depends on its own data, recipe and start alone.

    Parameters
    ----------
    tasks
        What to train. The results come in the same order.
    threads
        How many packs of lanes train at once.
    usage
        If given, this call's lane-epochs are added to it.
    watcher
        Told how far the training is, and called again at every heartbeat.
    """
    kinds: dict[Hashable, list[Task]] = defaultdict(list)
    for task in sorted(tasks, key=_queue_position):
        kinds[_pack_kind(task)].append(task)
    batches = [_Batch(group, build_queue(group), starts_solo(group, threads)) for group in kinds.values()]
    computed = _work_through(batches, threads, watcher)
    results = {}
    for batch in batches:
        first = 0
        for task in batch.tasks:
            results[task] = _collect(task, batch.queue, first)
            first += len(task.starts)
    if usage is not None:
        usage.computed += computed
        usage.useful += sum(int((result.epochs + 1).sum()) for result in results.values())
    return [results[task] for task in tasks]


def weights_after(task: Task, epochs: Indices, watcher: Watcher = unwatched) -> NDArray[np.float32]:
    """Train the one network of `task`, and return its weights after each of `epochs`; NaN after it has stopped."""
    (start,) = task.starts
    rows = np.full(epochs.max() + 1, UNWATCHED, np.int64)
    rows[epochs] = np.arange(len(epochs))
    snapshots = np.full((len(epochs), len(start)), np.nan, np.float32)
    snapshots[epochs == 0] = start  # Adam is first judged after an epoch

    def work(batch: _Batch) -> int:
        net, pack = build_pack(batch.tasks)
        return _run(batch, net, pack._replace(snapshot_rows=rows, snapshots=snapshots))

    in_parallel(work, [_Batch([task], build_queue([task]))], 1, watcher)
    return snapshots


def losses_of(recipe: Recipe, data: Dataset, weights: NDArray[np.float32], threads: int = 1) -> Floats:
    """The loss of each row of `weights` on the training rows of `data`, without training. NaN if it is not finite."""
    (judged,) = train([Task(replace(recipe, max_epochs=0), data, weights)], threads)
    return np.where(np.isfinite(judged.score), judged.training_loss, np.nan)
