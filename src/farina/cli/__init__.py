"""The command `farina`."""

from farina.cli.commands import app
from farina.pipeline.startup import own_process


def main() -> None:
    with own_process():
        app(windows_expand_args=False)  # or the column a* would become the files that begin with a
