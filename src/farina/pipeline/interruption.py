"""Ctrl-C in a process that runs nothing but Farina: one line, the status 130, and no long wait."""

import os
import signal
import socket
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

INTERRUPTED = 130
GRACE = 1.0  # seconds in which the work may stop by itself
MESSAGE = "Stopped. Finished steps are kept; the same command goes on from there."

_has_children = threading.Event()


def _say_stopped() -> None:
    start_of_line = "\r" if sys.stderr.isatty() else ""  # over the terminal's own ^C
    print(start_of_line + MESSAGE, file=sys.stderr, flush=True)


@contextmanager
def minding_children() -> Iterator[None]:
    """For work that starts other processes. After Ctrl-C, it gets the time to end them."""
    _has_children.set()
    try:
        yield
    finally:
        _has_children.clear()


def _listen(signals: socket.socket, heard: threading.Event, finished: threading.Event) -> None:
    """Nothing can interrupt a call into LLVM or LAPACK, so the process ends around it. Every file survives a kill."""
    while number := signals.recv(1):
        if number[0] == signal.SIGINT:
            heard.set()
            break
    while not finished.wait(GRACE):
        if not _has_children.is_set():
            _say_stopped()
            os._exit(INTERRUPTED)


@contextmanager
def stopping_at_ctrl_c() -> Iterator[None]:
    """Whatever becomes of the KeyboardInterrupt: libraries swallow it, or turn it into an ImportError."""
    heard = threading.Event()
    finished = threading.Event()
    # Python's handlers wait for the main thread, but its wake-up socket is written to at once.
    signals, wake_up = socket.socketpair()
    wake_up.setblocking(False)
    usual = signal.set_wakeup_fd(wake_up.fileno(), warn_on_full_buffer=False)
    listener = threading.Thread(target=_listen, args=(signals, heard, finished), daemon=True)
    listener.start()
    try:
        yield
    finally:
        finished.set()
        signal.set_wakeup_fd(usual)
        wake_up.close()
        listener.join()
        signals.close()
        if heard.is_set():
            signal.signal(signal.SIGINT, signal.SIG_IGN)  # a second one would put a traceback after the line
            exec("")  # CPython remembers an interrupt inside exec() until the next one, and would die by the signal
            _say_stopped()
            sys.exit(INTERRUPTED)
