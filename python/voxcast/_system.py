"""What differs between systems: memory without a name, and handing files to the worker."""

from __future__ import annotations

import array
import os
import select
import socket
import struct
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from io import FileIO


def nameless_file(size: int) -> FileIO:
    """Returns a file that the system frees with its last user, and that takes no room in /dev/shm."""
    if sys.platform == "linux":
        file = FileIO(_memory_file(), "r+")
    else:
        with tempfile.TemporaryFile() as temporary:
            file = FileIO(os.dup(temporary.fileno()), "r+")
    file.truncate(size)
    return file


def _memory_file() -> int:
    if hasattr(os, "memfd_create"):
        return os.memfd_create("voxcast")
    # A Python that was built for an old C library lacks the call, as some of conda's and uv's do.
    import ctypes

    close_on_exec = 1
    descriptor = ctypes.CDLL(None, use_errno=True).memfd_create(b"voxcast", close_on_exec)
    if descriptor < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return descriptor


def pipe() -> tuple[FileIO, FileIO]:
    reader, writer = os.pipe()
    return FileIO(reader, "r"), FileIO(writer, "w")


if sys.platform == "win32":
    import _winapi
    import msvcrt

    class Child:
        """A process that Ctrl+C does not reach, and that sees its standard input end when we do."""

        def __init__(self, command: Sequence[str]) -> None:
            theirs, self.control = pipe()
            flags = subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW
            with theirs:
                self.process = subprocess.Popen(command, stdin=theirs, stdout=subprocess.DEVNULL, cwd="/", creationflags=flags)

        def hand(self, files: Sequence[FileIO]) -> None:
            ours, theirs = _winapi.GetCurrentProcess(), _winapi.OpenProcess(_winapi.PROCESS_DUP_HANDLE, False, self.process.pid)
            try:
                for file in files:
                    handle = _winapi.DuplicateHandle(ours, msvcrt.get_osfhandle(file.fileno()), theirs, 0, False, _winapi.DUPLICATE_SAME_ACCESS)
                    self.control.write(struct.pack("<Q", handle))
            finally:
                _winapi.CloseHandle(theirs)

    def read(file: FileIO, size: int, eager_seconds: float) -> bytes:
        """Waits in short sleeps, since Ctrl+C does not end a read here. Those are coarse, so it is always eager."""
        started = time.monotonic()
        while not _winapi.PeekNamedPipe(msvcrt.get_osfhandle(file.fileno()))[0]:
            time.sleep(0 if time.monotonic() - started < max(eager_seconds, 0.01) else 0.001)
        return os.read(file.fileno(), size)

else:

    class Child:
        """A process that Ctrl+C does not reach, and that sees its standard input end when we do."""

        def __init__(self, command: Sequence[str]) -> None:
            theirs, ours = socket.socketpair()
            with theirs, ours:
                theirs.setblocking(True)  # whatever socket.setdefaulttimeout says
                self.process = subprocess.Popen(command, stdin=theirs.fileno(), stdout=subprocess.DEVNULL, cwd="/", start_new_session=True)
                self.control = ours.dup()
            self.control.setblocking(True)

        def hand(self, files: Sequence[FileIO]) -> None:
            self.control.sendmsg([b"+"], [(socket.SOL_SOCKET, socket.SCM_RIGHTS, array.array("i", [file.fileno() for file in files]))])

    def read(file: FileIO, size: int, eager_seconds: float) -> bytes:
        """Stays awake for so long, though it lets others have the core."""
        ready, end = select.poll(), time.monotonic() + eager_seconds
        ready.register(file, select.POLLIN)
        while time.monotonic() < end and not ready.poll(0):
            os.sched_yield()
        return os.read(file.fileno(), size)
