"""How often does a simulated trial without any true effect come out significant? It should be 5 in 100.

python benchmarks/trials.py [TRIALS]
"""

import sys
from collections import Counter
from enum import StrEnum
from itertools import product

import numpy as np
import pandas as pd
from common import print_header, print_row

from farina.analysis.comparisons import compare_groups
from farina.analysis.residual_checks import Scale
from farina.study import Comparison
from farina.tables.samples import Column, Table

BLOCKS = 3
PIECES = 4
SHARE_LOST = 0.15


class Kind(StrEnum):
    FACTORIAL = "factorial in blocks"
    UNBALANCED = "unbalanced factorial"
    SPLIT_PLOT = "split plot"
    UNBALANCED_SPLIT_PLOT = "split plot with lost plots"
    SUBSAMPLES = "subsamples"
    UNEQUAL_SUBSAMPLES = "unequal subsamples"
    REPEATED = "batches measured repeatedly"


_IN_BLOCKS = (Kind.FACTORIAL, Kind.SPLIT_PLOT, Kind.UNBALANCED_SPLIT_PLOT)
_SPLIT = (Kind.SPLIT_PLOT, Kind.UNBALANCED_SPLIT_PLOT)
_SUBSAMPLED = (Kind.SUBSAMPLES, Kind.UNEQUAL_SUBSAMPLES)
_WITH_LOSSES = (Kind.UNBALANCED, Kind.UNBALANCED_SPLIT_PLOT, Kind.UNEQUAL_SUBSAMPLES)


def simulated_trial(kind, seed, levels=(3, 4), effects=0.0):
    """The factors a and b, any block or batch, and y. Blocks, main plots and batches vary more than single rows."""
    generator = np.random.default_rng(seed)
    pieces = PIECES if kind in _SUBSAMPLED else 1
    cells = product(range(BLOCKS), range(levels[0]), range(levels[1]), range(pieces))
    block, a, b, _ = np.array(list(cells)).T
    frame = pd.DataFrame({"a": 10 * (a + 1), "b": 5 * b})
    y = 50 + generator.normal(size=len(frame)) + effects * generator.normal(size=levels)[a, b]
    if kind in _IN_BLOCKS:
        frame["block"] = block + 1
        y += generator.normal(0, 2, BLOCKS)[block]
    plot = block * levels[0] + a
    if kind in _SUBSAMPLED:
        plot = plot * levels[1] + b
    if kind in (*_SPLIT, *_SUBSAMPLED, Kind.REPEATED):
        y += generator.normal(0, 2, plot.max() + 1)[plot]
    if kind in (*_SUBSAMPLED, Kind.REPEATED):
        frame["batch"] = plot + 1
    frame["y"] = y.round(3)
    if kind in _WITH_LOSSES:
        is_spared = block == (a + b) % BLOCKS  # so that no combination is lost whole
        frame = frame[is_spared | (generator.random(len(frame)) > 1.5 * SHARE_LOST)]
    return frame.reset_index(drop=True)


def compared(kind, frame, **settings):
    table = Table.of([Column(name=name) for name in frame.columns], frame.to_numpy(float))
    asked = Comparison(
        by=["a", "b"],
        block="block" if "block" in frame else None,
        main_plot=["a"] if kind in _SPLIT else [],
        **settings,
    )
    return compare_groups(table, asked, "y", group="batch" if "batch" in frame else None)


def false_alarms(kind, trials):
    """The share of trials in which each effect is significant, and the share that is transformed."""
    counts = Counter()
    transformed = 0
    for seed in range(trials):
        found = compared(kind, simulated_trial(kind, seed))
        counts.update({row.source: found.is_significant(row) for row in found.effects})
        transformed += found.scale is not Scale.MEASURED
    return {source: count / trials for source, count in counts.items()}, transformed / trials


if __name__ == "__main__":
    print_header("trial", "a, %", "b, %", "a × b, %", "transformed, %")
    for kind in Kind:
        shares, transformed = false_alarms(kind, int(sys.argv[1]) if sys.argv[1:] else 2000)
        print_row(kind, *(100 * share for share in (*shares.values(), transformed)))
