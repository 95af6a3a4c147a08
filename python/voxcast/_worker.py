"""The process that does the work. Each Python process starts its own, at its first call."""

from __future__ import annotations

import atexit
import contextlib
import os
import subprocess
import sys
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from . import _system
from ._errors import Error
from ._line import Line

# Further threads wait, so that many of them do not use up the process's files.
MOST_LINES = 32


def program() -> str:
    """Returns the path of the voxcast command."""
    packed = Path(__file__).parent / "bin" / ("voxcast.exe" if sys.platform == "win32" else "voxcast")
    return os.path.abspath(os.environ.get("VOXCAST_PROGRAM") or packed)


class Worker:
    """A running worker, and our lines to it. What it keeps for us is lost with it."""

    def __init__(self) -> None:
        try:
            self._child = _system.Child([program(), "worker"])
        except OSError as error:
            raise Error(f"cannot start {program()}: {error.strerror}; install the package with pip, or set $VOXCAST_PROGRAM") from error
        self.pid = self._child.process.pid
        # The numbers of handles that are to be released.
        self.dropped: list[int] = []
        self._parent = os.getpid()
        self._lines: set[Line] = set()
        self._idle: list[Line] = []
        self._turns = threading.Semaphore(MOST_LINES)
        self._has_ended = False

    def is_alive(self) -> bool:
        """Is false in a fork of the process that started it, too."""
        return not self._has_ended and self._parent == os.getpid() and self._child.process.poll() is None

    def call(self, request: dict[str, Any], arrays: Sequence[tuple[str, np.ndarray]] = ()) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        with self._turns:
            line = None
            try:
                line = self._take_line()
                reply = line.call(request, arrays)
            except BaseException as error:
                if line:
                    self._close(line)
                if isinstance(error, (EOFError, BrokenPipeError, ConnectionResetError)):
                    raise Error(f"the worker process {self.stop()}; the next call starts another") from None
                raise
            self._idle.append(line)
            return reply

    def release_dropped(self) -> None:
        handles = []
        with contextlib.suppress(IndexError):  # Another thread may take the last one.
            while self.dropped:
                handles.append({"handle": self.dropped.pop()})
        if handles:
            self.call({"steps": [{"name": "release", "inputs": handles}]})

    def _take_line(self) -> Line:
        with _lock:
            if self._has_ended:
                raise EOFError
            if self._idle:
                return self._idle.pop()
            line = Line(self._child)
            self._lines.add(line)
            return line

    def _close(self, line: Line) -> None:
        with _lock:
            line.close()
            self._lines.discard(line)

    def stop(self) -> str:
        """Ends the process and says how it ended. Threads that are in a call close their own lines."""
        with _lock:
            self._has_ended = True
            self._child.control.close()
            while self._idle:
                self._close(self._idle.pop())
        process = self._child.process
        try:
            status = process.wait(2)
        except subprocess.TimeoutExpired:
            process.kill()
            status = process.wait()
        return f"was killed by signal {-status}" if status < 0 else f"ended with status {status}"

    def disown(self) -> None:
        """Lets go of it in a fork. Our copies of its files would keep it from seeing the parent hang up."""
        self._has_ended = True
        self._child.control.close()
        self._child.process.returncode = 0  # It is not ours to wait for.
        for line in self._lines:
            line.disown()


# The lock is held while files are opened or closed that a fork must close.
_lock = threading.RLock()
_current: Worker | None = None


def current() -> Worker:
    """Returns this process's worker, and starts one if there is none or it has died."""
    global _current
    with _lock:
        if _current and not _current.is_alive():
            _end()
        if not _current:
            _current = Worker()
            # A child of multiprocessing skips atexit, and in many containers nobody else would collect its worker.
            if "multiprocessing.util" in sys.modules:
                sys.modules["multiprocessing.util"].Finalize(None, _end, exitpriority=-1)
        return _current


@atexit.register
def _end() -> None:
    global _current
    worker, _current = _current, None
    if worker and worker._parent == os.getpid():
        worker.stop()
    elif worker:
        worker.disown()


def _start_afresh() -> None:
    global _lock
    _lock = threading.RLock()
    _end()


if sys.platform != "win32":
    os.register_at_fork(before=lambda: _lock.acquire(), after_in_parent=lambda: _lock.release(), after_in_child=_start_afresh)
