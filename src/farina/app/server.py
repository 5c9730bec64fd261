"""Starting the server: on loopback alone, under a random key."""

import errno
import secrets
import socket
import sys
import tempfile
import webbrowser

import uvicorn
from fastapi import FastAPI
from nicegui import app, ui

from farina.app import files, working
from farina.app.guard import Guard
from farina.app.pages import home, plan, predict, study, table
from farina.errors import FarinaError
from farina.pipeline.project import Project
from farina.pipeline.starter import leave_starter

PATIENCE = 30  # seconds for which a page outlives its socket; training can keep the server from answering


def _listening(port: int) -> socket.socket:
    try:
        return socket.create_server(("127.0.0.1", port))
    except OSError as error:
        cause = "is in use" if error.errno == errno.EADDRINUSE else f"cannot be used ({error.strerror})"
        raise FarinaError(f"The port {port} {cause}. Choose another, or leave out --port.") from None


def _site(key: str) -> FastAPI:
    pages = {"/": home, "/table": table, "/plan": plan, "/study": study, "/predict": predict}
    for path, module in pages.items():
        ui.page(path, response_timeout=PATIENCE)(module.page)
    app.get("/files/{path:path}")(files.respond)
    site = FastAPI(openapi_url=None)
    ui.run_with(
        site,
        title="Farina",
        favicon="🌾",
        language="en-US",
        mount_path=f"/{key}",
        reconnect_timeout=PATIENCE,
        tailwind=False,
        gzip_middleware_factory=None,
        show_welcome_message=False,
    )
    return site


def run_server(port: int, opens_browser: bool) -> None:
    project = Project()
    listener = _listening(port)
    port = listener.getsockname()[1]
    key = secrets.token_hex(16)
    starter = leave_starter(project)
    scratch = project.state(".temporary").absolute()
    scratch.mkdir(parents=True, exist_ok=True)
    tempfile.tempdir = str(scratch)  # uploads wait there, and not outside the folder

    config = uvicorn.Config(
        Guard(_site(key), key, port), log_level="error", proxy_headers=False, timeout_graceful_shutdown=1
    )
    server = uvicorn.Server(config)
    address = f"http://127.0.0.1:{port}/{key}/"

    def announce() -> None:
        print(address, flush=True)
        print(
            f"Farina is open at that address. Keep this window open. Next time, double-click '{starter}'.",
            file=sys.stderr,
        )
        working.warm_up()
        if opens_browser:
            webbrowser.open(address)

    def stop() -> None:
        server.should_exit = True

    app.on_startup(announce)
    working.QUIT.subscribe(stop)
    server.run([listener])
