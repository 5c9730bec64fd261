"""A campaign on a simulated process: eight starting runs, then four batches of four from one recommender.

The peers need an environment of their own, in which `python campaigns.py METHOD SEEDS` prints their results as JSON.
"""

import json
import sys
import time
import warnings

import numpy as np
import pandas as pd
from processes import ONE_GOAL, TWO_GOALS

STARTING_RUNS = 8
BATCHES = 4
BATCH = 4


def outputs_of(table):
    return [name for name in table.columns if name.startswith("y")]


def farina(process, table, seed):
    import farina

    goals = dict.fromkeys(outputs_of(table), "maximize")
    return farina.next_runs(table, process.factors, goals, runs=BATCH, random_state=seed)


def blind(process, table, seed):
    return process.spread_out(BATCH, seed=[seed, len(table)])


def baybe(process, table, seed):
    """Its default recommender."""
    from baybe import Campaign
    from baybe.parameters import CategoricalParameter, NumericalContinuousParameter
    from baybe.searchspace import SearchSpace
    from baybe.targets import NumericalTarget

    parameters = [
        CategoricalParameter(name, values) if isinstance(values, list) else NumericalContinuousParameter(name, values)
        for name, values in process.factors.items()
    ]
    campaign = Campaign(SearchSpace.from_product(parameters), NumericalTarget("y0").to_objective())
    campaign.add_measurements(table)
    _seed_torch(seed)
    return campaign.recommend(BATCH)


def botorch(process, table, seed):
    """qLogNEHVI, set up as in BoTorch's tutorial, and told the reference point by which it is judged."""
    import torch
    from botorch.acquisition.multi_objective.logei import qLogNoisyExpectedHypervolumeImprovement
    from botorch.fit import fit_gpytorch_mll
    from botorch.models import SingleTaskGP
    from botorch.optim import optimize_acqf
    from botorch.sampling import SobolQMCNormalSampler
    from gpytorch.mlls import ExactMarginalLogLikelihood

    _seed_torch(seed)
    x = torch.tensor(table[list(process.factors)].to_numpy(float))
    model = SingleTaskGP(x, torch.tensor(table[outputs_of(table)].to_numpy(float)))
    fit_gpytorch_mll(ExactMarginalLogLikelihood(model.likelihood, model))
    sampler = SobolQMCNormalSampler(torch.Size([128]))
    gain = qLogNoisyExpectedHypervolumeImprovement(model, [0.0, 0.0], x, sampler=sampler, prune_baseline=True)
    bounds = torch.tensor([[0.0] * x.shape[1], [1.0] * x.shape[1]], dtype=x.dtype)
    batch, _ = optimize_acqf(gain, bounds, q=BATCH, num_restarts=10, raw_samples=512, sequential=True)
    return pd.DataFrame(batch.numpy(), columns=list(process.factors))


def _seed_torch(seed):
    import torch

    torch.set_num_threads(1)
    torch.manual_seed(seed)


def hypervolume(points):
    """Of two outputs from 0 to 1."""
    first, second = points[np.argsort(-points[:, 0])].clip(0).T
    return float(first @ np.diff(np.maximum.accumulate(second), prepend=0))


def shortfall(process, table):
    """Of the best setting run, or of the hypervolume of all, as a share of what is possible."""
    reached = process.scaled_truth(table)
    if reached.shape[1] == 1:
        return float(1 - reached.max())
    return 1 - hypervolume(reached) / hypervolume(process.scaled_truth(process.survey[0]))


def campaign(recommend, process, seed, batches=BATCHES):
    """The table of all runs, and the processor seconds of each batch."""
    generator = np.random.default_rng(seed)
    table = process.measured(process.spread_out(STARTING_RUNS, seed + 1), generator)
    times = []
    for _ in range(batches):
        start = time.process_time()
        settings = recommend(process, table, seed)[list(process.factors)]
        times.append(time.process_time() - start)
        table = pd.concat([table, process.measured(settings, generator)], ignore_index=True)
    return table, times


def outcomes(recommend, processes, seeds):
    """By process: the shortfall with each seed, and the median seconds of a batch."""
    found = {}
    for process in processes:
        done = [campaign(recommend, process, seed) for seed in range(seeds)]
        shortfalls = [shortfall(process, table) for table, _ in done]
        found[process.name] = shortfalls, float(np.median([times for _, times in done]))
        print(recommend.__name__, process.name, found[process.name], file=sys.stderr, flush=True)
    return found


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    peers = {"baybe": (baybe, ONE_GOAL), "botorch": (botorch, TWO_GOALS)}
    print(json.dumps(outcomes(*peers[sys.argv[1]], seeds=int(sys.argv[2]))))
