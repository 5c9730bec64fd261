"""Sorting tasks into packs and running them on a pool of threads."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from farina.engine.adam import train_adam
from farina.engine.compiling import run_kernel
from farina.engine.curvature_plan import build_plan, uses_dual
from farina.engine.lanes import LANES
from farina.engine.marquardt import train_marquardt
from farina.engine.memory import Queue, build_pack, build_queue
from farina.engine.momentum import train_momentum
from farina.engine.tasks import MAX_SECOND_ORDER_WEIGHTS, SECOND_ORDER, Task, Trained, count_weights
from farina.errors import FarinaError


@dataclass
class Usage:
    """Lane-epochs that were computed, and those that served a running network."""

    computed: int = 0
    useful: int = 0


def _pack_kind(task: Task) -> Hashable:
    """Tasks of one kind can share a pack. Padding a second-order network would cost too much."""
    recipe, widths = task.recipe, task.widths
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
    """A pack is as wide as its widest lane, so similar networks queue together, the small ones last."""
    first, *rest = task.recipe.hidden or (0,)
    band = (first + 2) // 3
    return (-band, *(units if band % 2 == 0 else -units for units in rest), -first)


def _work(tasks: list[Task], queue: Queue) -> int:
    if queue.ticket[0] >= len(queue.jobs):
        return 0
    net, pack = build_pack(tasks)
    ticks = np.zeros(1, np.int64)
    algorithm = tasks[0].recipe.algorithm
    if algorithm in SECOND_ORDER:
        run_kernel(train_marquardt, net, pack, queue, ticks, *build_plan(tasks, net))
    else:
        run_kernel(train_adam if algorithm == "adam" else train_momentum, net, pack, queue, ticks)
    return int(ticks[0])


def _collect(task: Task, queue: Queue, first: int) -> Trained:
    jobs = queue.jobs[first : first + len(task.starts)]
    start = jobs["start"][0]
    weights = queue.weights[start : start + task.starts.size].reshape(task.starts.shape)
    score, effective = jobs["score"], jobs["effective_weights"]
    if task.recipe.algorithm == "bayes" and not task.data.validation:
        # Generalized cross-validation, so that the most overfitted restart does not win.
        score = score / np.maximum(1 - effective / jobs["training_cells"], 0.01) ** 2
    return Trained(weights, jobs["training_loss"], score, jobs["epochs"], jobs["best_epoch"], effective, jobs["stop"])


def train(tasks: Sequence[Task], threads: int = 1, usage: Usage | None = None) -> list[Trained]:
    """Train every task. A network's result depends on its own data, recipe and start alone."""
    kinds: dict[Hashable, list[Task]] = defaultdict(list)
    for task in sorted(tasks, key=_queue_position):
        kinds[_pack_kind(task)].append(task)
    batches = [(group, build_queue(group)) for group in kinds.values()]
    # Every batch gets a thread first; free threads then join those that still have a queue.
    shifts = [batch for turn in range(threads) for batch in batches if turn * LANES < len(batch[1].jobs)]
    with ThreadPoolExecutor(threads) as pool:
        try:
            ticks = sum(pool.map(lambda shift: _work(*shift), shifts))
        finally:
            for _, queue in batches:  # after Ctrl-C, lanes take no further networks
                queue.ticket[0] = len(queue.jobs)
    results = {}
    for group, queue in batches:
        firsts = np.cumsum([0, *(len(task.starts) for task in group)])
        results.update({task: _collect(task, queue, first) for task, first in zip(group, firsts, strict=False)})
    if usage is not None:
        usage.computed += ticks * LANES
        usage.useful += sum(int((result.epochs + 1).sum()) for result in results.values())
    return [results[task] for task in tasks]
