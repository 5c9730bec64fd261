"""The default search: every learner is cross-validated within the training rows, and the good ones are blended."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from pathlib import Path

import numpy as np

from farina.experiment.folds import Split, inner_folds
from farina.experiment.splitting import OuterSplit
from farina.models.domain import domain_of
from farina.models.steps import Branch, Chain, Join, Sum
from farina.parallel import Watcher, in_parallel, unwatched
from farina.records import Floats, Indices
from farina.search.blending import blend_weights, with_head_starts
from farina.search.candidates import EFFORTS, Effort, candidate_learners, evolved_committee
from farina.search.history import BlendCandidate, BlendHistory, Contender, Evolved, Winner
from farina.search.input_treatment import NETWORK_GAIN, InputTreatment, reduced_width, standardization
from farina.search.kinetic import Kinetic
from farina.search.learners import Lesson, StepLearner, StepPredictor, shuffled
from farina.search.network_data import NetworkData, best_restarts, network_data, validation_share, with_validation
from farina.search.normalization import ScaledRows, SplitNormalization
from farina.search.strategy import REFITS, WHOLE, Choice, CrossValidated, Search, Shard, TrainingSet, Trial
from farina.study import Genetic, Study, Training
from farina.tables.samples import Samples
from farina.tables.scaling import Scale

LEAST_TO_BE_WARY = 4  # units; fewer cannot show that anything but a plain formula carries over to another


@dataclass(frozen=True)
class Candidate:
    output: int
    learner: StepLearner


@dataclass(frozen=True)
class _InnerFolds:
    """One output's folds within one training set."""

    training: TrainingSet
    output: int
    folds: list[Split]
    lessons: list[Lesson]

    @staticmethod
    def of(training: TrainingSet, output: int, by_setting: bool = False) -> "_InnerFolds":
        samples = training.samples.by_setting() if by_setting else training.samples
        seed = training.split.seed
        folds = inner_folds(samples, samples.with_output(output, training.split.train), seed)
        lessons = [Lesson(samples, output, fold.train, seed, fold=k) for k, fold in enumerate(folds)]
        return _InnerFolds(training, output, folds, lessons)

    def cross_validate(self, learner: StepLearner, restarts: int) -> CrossValidated:
        samples = self.training.samples
        column = samples.outputs[self.output]
        fitted = learner.on_trial().fit(self.lessons, restarts)
        models = [predictor.steps for predictor in fitted]
        predictions = column.bounded(self.training.out_of_fold(self.folds, models, column.width))
        measured = samples.y[self.training.split.train, samples.places[self.output]]
        squares = np.square(predictions - measured).sum(axis=1)
        return CrossValidated(
            rmse=float(np.sqrt(np.nanmean(squares))),
            networks=sum(predictor.networks for predictor in fitted),
            epochs=sum(predictor.epochs for predictor in fitted),
            predictions=predictions,
        )


def _calls_for_wariness(learners: list[StepLearner], units: int) -> bool:
    """Not where a learner knows the table's form: a small design's large errors come from extrapolation, and networks
    should not be favored over an equation for the curves."""
    knows_the_form = any(learner.head_start or isinstance(learner, Kinetic) for learner in learners)
    return units >= LEAST_TO_BE_WARY and not knows_the_form


@dataclass(frozen=True)
class _OutputBlend:
    """How one output's candidates are weighted."""

    name: str
    tried: dict[Candidate, CrossValidated]
    weights: dict[Candidate, float]
    predictions: Floats

    @staticmethod
    def of(training: TrainingSet, output: int, tried: dict[Candidate, CrossValidated]) -> "_OutputBlend":
        samples = training.samples
        rows = training.split.train
        predictions = np.stack([outcome.predictions for outcome in tried.values()], axis=-1)
        judged = ~np.isnan(predictions[:, 0, 0])
        is_number = samples.outputs[output].levels is None
        measured = samples.y[rows, samples.places[output], None]
        # A class of held-out rows alone would only add zeros, but those change how a sum is rounded.
        occurs = is_number | (measured == 1).any(axis=(0, 2))
        errors = (predictions - measured)[judged][:, occurs].reshape(-1, len(tried))
        formulas = sum(candidate.learner.is_plain_formula for candidate in tried)
        is_network = np.array([candidate.learner.network_recipe is not None for candidate in tried])
        head_starts = np.array([candidate.learner.head_start for candidate in tried])
        settings = samples.count_groups(rows[judged])
        wary = is_number and _calls_for_wariness([candidate.learner for candidate in tried], settings)
        weights = blend_weights(errors, settings, formulas, is_network, wary=wary)
        weights = with_head_starts(weights, errors, head_starts)
        blended = predictions[..., weights > 0] @ weights[weights > 0]
        by_candidate = dict(zip(tried, weights.tolist(), strict=True))
        return _OutputBlend(samples.outputs[output].name, tried, by_candidate, blended)

    @property
    def members(self) -> list[Candidate]:
        return [candidate for candidate, weight in self.weights.items() if weight]

    @property
    def best_committee(self) -> Candidate:
        committees = [candidate for candidate in self.tried if candidate.learner.network_recipe]
        return min(committees, key=lambda candidate: self.tried[candidate].rmse)

    def at_new_settings(self, training: TrainingSet, restarts: int) -> Floats:
        folds = _InnerFolds.of(training, self.members[0].output, by_setting=True)
        parts = [self.weights[m] * folds.cross_validate(m.learner, restarts).predictions for m in self.members]
        blended: Floats = np.sum(parts, axis=0)
        return blended

    def branch(self, fitted: dict[Candidate, StepPredictor]) -> Branch:
        members = [
            Branch(name=member.learner.name, weight=self.weights[member], steps=fitted[member].steps)
            for member in self.members
        ]
        return Branch(name=self.name, steps=[Sum(branches=members)])

    def network_branch(self, fitted: dict[Candidate, StepPredictor]) -> Branch:
        return Branch(name=self.name, steps=fitted[self.best_committee].best_network or [])

    def history(self) -> list[BlendCandidate]:
        found = []
        for candidate, outcome in self.tried.items():
            recipe = candidate.learner.network_recipe
            found.append(
                BlendCandidate(
                    output=self.name,
                    name=candidate.learner.name,
                    algorithm=recipe.algorithm if recipe else None,
                    inner_rmse=outcome.rmse,
                    weight=self.weights[candidate],
                    networks=outcome.networks,
                    epochs=outcome.epochs,
                )
            )
        return found


def _batches(candidates: list[Candidate], threads: int) -> list[list[Candidate]]:
    """One output's restarts fill few lanes, so a committee takes as many outputs as leave work for every thread."""
    batches: dict[tuple[StepLearner, int], list[Candidate]] = {}
    for candidate in dict.fromkeys(candidates):
        batch = candidate.output % threads if candidate.learner.network_recipe else candidate.output
        batches.setdefault((candidate.learner, batch), []).append(candidate)
    return list(batches.values())


def _standardized(samples: Samples, split: Split, order: Indices | slice = slice(None)) -> ScaledRows:
    x, _ = samples.training(split.train)
    scale = standardization(x[order], samples.encoding.numeric)
    return ScaledRows(train=split.train, validation=split.test, method="standard", scale=scale)


@dataclass(frozen=True)
class BlendSearch(Search):
    study: Study

    @property
    def _effort(self) -> Effort:
        return EFFORTS[self.study.preset]

    def normalize(self, samples: Samples, split: OuterSplit) -> SplitNormalization:
        # Summed in a lesson's order, so that an inner fold with the same rows would get the same bits.
        order = shuffled(len(samples.training(split.train)[0]), split.seed)
        return SplitNormalization(
            domain=domain_of(samples, split),
            final=_standardized(samples, Split(train=split.train, test=split.train[:0]), order),
            tuning=self._tuning_rows(samples, split) if self.study.has_genetic_search else None,
        )

    def _tuning_rows(self, samples: Samples, split: OuterSplit) -> ScaledRows:
        share = validation_share(samples, self.study.split, split)
        return _standardized(samples, with_validation(samples, split.train, share, split.seed))

    def _candidates(self, training: TrainingSet) -> list[Candidate]:
        samples = training.samples
        return [
            Candidate(output, learner)
            for output in range(len(samples.outputs))
            for learner in candidate_learners(samples, output, training.split.train, self._effort)
        ]

    def try_candidates(
        self, sets: Sequence[TrainingSet], *, shard: Shard = WHOLE, threads: int = 1, watcher: Watcher = unwatched
    ) -> list[Trial]:
        candidates = {
            (split, position): candidate
            for split, training in enumerate(sets)
            for position, candidate in enumerate(self._candidates(training))
        }
        # Dealt out kind by kind, so that each shard gets as many of the slow ones.
        by_kind = sorted(candidates, key=lambda place: candidates[place].learner.name)
        folds_of = lru_cache(maxsize=2)(_InnerFolds.of)

        def attempt(place: tuple[int, int]) -> Trial:
            split, position = place
            candidate = candidates[place]
            folds = folds_of(sets[split], candidate.output)
            outcome = folds.cross_validate(candidate.learner, self._effort.inner_restarts)
            return Trial(split=split, position=position, outcome=outcome)

        return in_parallel(attempt, sorted(by_kind[shard.share]), threads, watcher)

    def _network_data(self, training: TrainingSet, rows: ScaledRows) -> NetworkData:
        return network_data(
            training.samples,
            rows,
            output_scaling=(self.study.training or Training()).scaling,
            seed=training.split.seed,
            treatment=InputTreatment(gain=NETWORK_GAIN),
        )

    def evolve(
        self, training: TrainingSet, *, threads: int = 1, journal: Path | None = None, watcher: Watcher = unwatched
    ) -> list[Evolved]:
        if not self.study.has_genetic_search:
            return []
        from farina.search.genetic import evolve_topology

        if self.study.genetic:
            settings = self.study.genetic
            method = self.study.training or Training()
        else:
            settings, method = _small_genetic_search(training)
        data = self._network_data(training, training.tuning)
        return [evolve_topology(data, settings, method, threads=threads, journal=journal, watcher=watcher)]

    def _blends(self, training: TrainingSet, trials: list[Trial], evolved: Evolved | None) -> list[_OutputBlend]:
        outcomes = [trial.outcome for trial in trials if isinstance(trial.outcome, CrossValidated)]
        tried = dict(zip(self._candidates(training), outcomes, strict=True))
        blends = []
        for output in range(len(training.samples.outputs)):
            own = {candidate: outcome for candidate, outcome in tried.items() if candidate.output == output}
            if evolved:
                learner = evolved_committee(evolved.recipe)
                folds = _InnerFolds.of(training, output)
                own[Candidate(output, learner)] = folds.cross_validate(learner, self._effort.inner_restarts)
            blends.append(_OutputBlend.of(training, output, own))
        return blends

    def _fit(
        self, training: TrainingSet, candidates: list[Candidate], rows: Indices, scale: Scale | None, threads: int
    ) -> dict[Candidate, StepPredictor]:
        samples = training.samples
        lessons = [Lesson(samples, k, rows, training.split.seed, scale) for k in range(len(samples.outputs))]

        def fit(batch: list[Candidate]) -> Sequence[StepPredictor]:
            return batch[0].learner.fit([lessons[candidate.output] for candidate in batch], self._effort.final_restarts)

        batches = _batches(candidates, threads)
        return dict(zip(chain(*batches), chain(*in_parallel(fit, batches, threads)), strict=True))

    def _evolved_network(self, training: TrainingSet, evolved: Evolved, threads: int) -> Chain:
        rows = training.tuning
        if evolved.recipe.algorithm == "bayes":  # it needs no validation rows
            rows = _standardized(training.samples, Split(train=training.split.train, test=np.arange(0)))
        return best_restarts([self._network_data(training, rows)], evolved.recipe, 1, threads)[0]

    def choose(self, training: TrainingSet, trials: list[Trial], evolved: list[Evolved], threads: int) -> Choice:
        winner = evolved[0] if evolved else None
        blends = self._blends(training, trials, winner)
        members = [member for blend in blends for member in blend.members]
        committees = [blend.best_committee for blend in blends]
        final = training.normalization.final
        fitted = self._fit(training, committees + members, final.train, final.scale, threads)

        rivals: dict[Contender, Chain] = {
            Contender.NETWORK: [Join(branches=[blend.network_branch(fitted) for blend in blends])]
        }
        history = BlendHistory(candidates=[candidate for blend in blends for candidate in blend.history()])
        if winner:
            rivals[Contender.GENETIC] = self._evolved_network(training, winner, threads)
            winners = [Winner.of(Contender.GENETIC, winner)]
            history = history.model_copy(update={"winners": winners, "generations": winner.generations})

        refits: list[Chain] = []
        if self.study.split.test:
            for fold in training.inner_folds()[:REFITS]:
                refitted = self._fit(training, members, fold.train, None, threads)
                refits.append([Join(branches=[blend.branch(refitted) for blend in blends])])
        at_new_settings = None
        if training.setting_folds():
            restarts = self._effort.inner_restarts
            at_new_settings = np.hstack([blend.at_new_settings(training, restarts) for blend in blends])
        return Choice(
            at_new_settings=at_new_settings,
            steps=[Join(branches=[blend.branch(fitted) for blend in blends])],
            rivals=rivals,
            predictions=np.hstack([blend.predictions for blend in blends]),
            history=history,
            refits=refits,
        )


def _small_genetic_search(training: TrainingSet) -> tuple[Genetic, Training]:
    """The one that the preset `thorough` adds."""
    samples = training.samples
    settings = Genetic(
        population=24, generations=10, activations=["tanh", "logistic"], step=(0.002, 0.03), momentum=(0.8, 0.95)
    )
    is_large = (
        len(training.split.train) > 1500 or samples.y.shape[1] > 20 or reduced_width(samples.encoding.numeric) > 40
    )
    if is_large:
        return settings, Training(algorithm="adam", epochs=30)
    return settings, Training(epochs=100)
