"""Decide which rows judge which model."""

from farina.pipeline.workspace import Workspace
from farina.tables.problem import Problem
from farina.tables.splitting import split_rows


def main(work: Workspace) -> None:
    for part in work.parts:
        part.give(split_rows(part.read(Problem), work.settings.split, seed=work.settings.seed))
