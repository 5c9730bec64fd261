"""The command `farina`."""

from farina.cli.commands import app
from farina.pipeline.startup import own_process


def main() -> None:
    with own_process():
        app()
