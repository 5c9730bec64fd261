"""What was tried, and what won."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from farina.report.document import Block, Blocks, Figure, TableColumn, Text, csv_files, table
from farina.report.figures import diagnostics
from farina.report.figures import search as figures
from farina.report.numbers import fraction, joined, percent
from farina.report.results import PartResults
from farina.report.sections.learning import learning
from farina.report.sections.scores import ERROR_RATE, OUTPUT, Score, of_numbers
from farina.report.verdicts import Verdict, model_name, verdict
from farina.search.evaluation import OutputEvaluation
from farina.search.history import (
    BlendHistory,
    Contender,
    Generation,
    PerOutputHistory,
    SweepHistory,
    Winner,
    rates,
    topology,
)

MOST_DRAWN_SEARCHES = 6


def _blend(history: BlendHistory) -> Blocks:
    networks = sum(candidate.networks for candidate in history.candidates)
    yield Text(
        f"For the final model, the candidates were cross-validated within its training rows, which took {networks:,}"
        " networks. Each held-out fold had a search of its own."
    )
    yield Figure(
        "sweep",
        "Each candidate's inner error, relative to the best candidate for that output.",
        partial(figures.candidates, history.candidates),
        sources=csv_files("sweep"),
    )
    yield table(
        "The members of the selected model.",
        history.members,
        [
            TableColumn("Output", lambda member: member.output),
            TableColumn("Member", lambda member: member.name),
            TableColumn("Weight", lambda member: member.weight, percent),
            TableColumn("Inner RMSE", lambda member: member.inner_rmse),
        ],
        sources=csv_files("sweep"),
    )


@dataclass(frozen=True)
class _Subject:
    """What tells the figures of one output's search from those of another."""

    ending: str = ""
    lead: str = ""

    def figure(self, name: str, caption: str, draw: Callable[[], Any]) -> Figure:
        """Its numbers are in the table of the same `name`."""
        return Figure(name + self.ending, self.lead + caption, draw, csv_files(name))


def _fitness(subject: _Subject, name: str, sought: str, loss: str, generations: list[Generation]) -> Blocks:
    if generations:
        caption = f"The genetic search for {sought}. The mean leaves out networks that diverged."
        yield subject.figure(name, caption, partial(figures.fitness, generations, loss))


def _topology_fitness(subject: _Subject, generations: list[Generation]) -> Blocks:
    return _fitness(subject, "ga", "the topology", "validation loss", generations)


def _sweep(subject: _Subject, history: SweepHistory) -> Blocks:
    caption = f"Validation loss of the {len(history.candidates):,} candidates of the sweep; lighter is better."
    yield subject.figure("sweep", caption, partial(figures.sweep, history.candidates))
    if history.step_grid:
        caption = "Step size and momentum on the sweep's winner. A blank cell diverged."
        yield subject.figure("step_grid", caption, partial(figures.step_grid, history.step_grid))
    yield from _topology_fitness(subject, history.generations)
    yield from _fitness(
        subject, "initial_weights", "initial weights", "loss before training", history.start_generations
    )


def _sweeps(history: PerOutputHistory) -> Blocks:
    text = "Each output had searches of its own, and has its own network."
    if len(history.each) > MOST_DRAWN_SEARCHES:
        text += f" The first {MOST_DRAWN_SEARCHES} are drawn; tables/sweep.csv holds them all."
    yield Text(text)
    for number, (output, own) in enumerate(list(history.each.items())[:MOST_DRAWN_SEARCHES], 1):
        yield from _sweep(_Subject(f"_{number}", f"{output}: "), own)


class _Found(NamedTuple):
    winner: Winner
    output: str | None = None


def _winners(winners: list[_Found]) -> Block:
    return table(
        "The winner of each search. Per-layer settings end with the output layer; the loss is that of the scaled"
        " outputs.",
        winners,
        [
            TableColumn("Output", lambda row: row.output),
            TableColumn("Search", lambda row: model_name(row.winner.search)),
            TableColumn("Hidden units", lambda row: topology(row.winner.recipe)),
            TableColumn("Activations", lambda row: " ".join(row.winner.recipe.activations)),
            TableColumn("Steps", lambda row: rates(row.winner.recipe, row.winner.recipe.steps)),
            TableColumn("Momenta", lambda row: rates(row.winner.recipe, row.winner.recipe.momenta)),
            TableColumn("Validation loss", lambda row: row.winner.validation_loss),
            TableColumn("Networks trained", lambda row: row.winner.networks),
            TableColumn("Epochs", lambda row: row.winner.epochs),
            TableColumn("Selected", lambda row: row.winner.is_selected),
        ],
        sources=csv_files("searches"),
    )


def _side_by_side(evaluated: list[OutputEvaluation], searches: list[Contender]) -> Block:
    columns: list[TableColumn[Score]] = [
        OUTPUT,
        TableColumn("Search", lambda score: model_name(score.model)),
        of_numbers("MSE", lambda metrics: metrics.mse),
        of_numbers("NMSE", lambda metrics: metrics.nmse),
        of_numbers("MAE", lambda metrics: metrics.mae),
        of_numbers("Least error", lambda metrics: metrics.min_abs_error),
        of_numbers("Greatest error", lambda metrics: metrics.max_abs_error),
        of_numbers("r", lambda metrics: metrics.r, fraction),
        ERROR_RATE,
    ]
    scores = [Score.held_out(found, search) for found in evaluated for search in searches]
    return table("The searches side by side, on held-out rows.", scores, columns, sources=csv_files("metrics"))


def _starts_verdict(evaluated: list[OutputEvaluation]) -> Text:
    verdicts = {f.output.name: verdict(f, Contender.GENETIC_STARTS, Contender.RANDOM_STARTS) for f in evaluated}
    gains = [name for name, outcome in verdicts.items() if outcome is Verdict.BETTER]
    losses = [name for name, outcome in verdicts.items() if outcome is Verdict.WORSE]
    gain = f"lowers the held-out error of {joined(gains)}" if gains else "gains nothing beyond the noise"
    text = f"Against random restarts with the same computing, the genetic search for initial weights {gain}."
    if losses:
        text += f" It raises that of {joined(losses)}."
    return Text(text)


def _searches(results: PartResults, winners: list[_Found]) -> Blocks:
    yield _winners(winners)
    searches = list(dict.fromkeys(row.winner.search for row in winners))
    if len(searches) > 1:
        yield _side_by_side(results.evaluated, searches)
    pair = [Contender.SWEEP, Contender.GENETIC]
    if set(pair) <= set(searches) and results.evaluated_numbers:
        caption = "Held-out predictions of the two searches' winners."
        yield Figure(
            "parity_searches",
            caption,
            partial(diagnostics.parity, results.evaluated_numbers, pair),
            sources=csv_files("predictions"),
        )
    if Contender.GENETIC_STARTS in searches:
        yield _starts_verdict(results.evaluated)


def search(results: PartResults) -> Blocks:
    history = results.selection.history
    winners = [_Found(winner) for winner in history.winners]
    match history:
        case BlendHistory():
            yield from _blend(history)
            yield from _topology_fitness(_Subject(), history.generations)
        case SweepHistory():
            yield from _sweep(_Subject(), history)
        case PerOutputHistory():
            yield from _sweeps(history)
            winners = [_Found(winner, output) for output, own in history.each.items() for winner in own.winners]
    if winners:
        yield from _searches(results, winners)
    yield from learning(results)
