"""Farina in a browser. It shows and asks; all that it does is done by the library, on the same files as the command."""

import os


def serve(*, port: int, opens_browser: bool) -> None:
    """Until the user quits. Port 0 is any free one."""
    # By these, the libraries could be told to reach other hosts. They read them when they are imported.
    for name in [name for name in os.environ if name.startswith(("NICEGUI_", "FASTAPI_"))]:
        del os.environ[name]
    from farina.app.server import run_server

    run_server(port, opens_browser)
