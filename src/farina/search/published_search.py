"""The search that tries nothing: a network typed in from a paper is judged and used as it is."""

from dataclasses import dataclass

import numpy as np

from farina.errors import FarinaError
from farina.experiment.splitting import OuterSplit
from farina.models.domain import domain_of
from farina.models.published import PublishedNetwork
from farina.models.steps import Chain, Dense, run
from farina.search.history import Contender, Evolved, PublishedHistory
from farina.search.normalization import ScaledRows, SplitNormalization
from farina.search.strategy import Choice, Search, TrainingSet, Trial
from farina.tables.names import resolve
from farina.tables.samples import Samples
from farina.tables.scaling import Scale, fit_scale


def _positions(wanted: list[str], names: list[str], what: str) -> list[int]:
    try:
        return [names.index(resolve(name, names, what)) for name in wanted]
    except FarinaError as error:
        raise FarinaError(f"The typed-in network does not match the study: {error}") from None


@dataclass(frozen=True)
class PublishedSearch(Search):
    network: PublishedNetwork

    def normalize(self, samples: Samples, split: OuterSplit) -> SplitNormalization:
        """The network brings its own scaling, so this only puts its inputs in order and fills their gaps."""
        columns = np.array(_positions(self.network.inputs, samples.encoding.feature_names, "input"))
        means = fit_scale(samples.x[split.train], "standard", drop_constant=False).fill
        scale = Scale(
            columns=columns, fill=means[columns], offset=np.zeros(len(columns)), divisor=np.ones(len(columns))
        )
        return SplitNormalization(
            domain=domain_of(samples, split),
            final=ScaledRows(train=split.train, validation=np.arange(0), method="as published", scale=scale),
        )

    def choose(self, training: TrainingSet, trials: list[Trial], evolved: list[Evolved], threads: int) -> Choice:
        samples = training.samples
        rows = _positions([output.name for output in samples.outputs], self.network.outputs, "network output")
        if any(output.levels for output in samples.outputs):
            raise FarinaError("A typed-in network predicts numbers, but an output of the study holds categories.")
        in_studys_order = Dense(weights=np.eye(len(self.network.outputs))[rows], bias=np.zeros(len(rows)))
        steps: Chain = [training.normalization.final.scale, *self.network.steps(), in_studys_order]
        return Choice(
            steps=steps,
            rivals={Contender.NETWORK: steps},
            predictions=run(steps, samples.x[training.split.train]),
            history=PublishedHistory(),
        )
