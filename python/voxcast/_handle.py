"""What a worker keeps on a device between calls."""

from __future__ import annotations

import contextlib
import weakref
from typing import NoReturn

from ._errors import Error
from ._worker import Worker


class Handle:
    """It can be an input for as long as it is alive. One that is dropped is released before the next call."""

    def __init__(self, worker: Worker, number: int) -> None:
        self.worker = worker
        self.number = number
        # The collector may run in the middle of a call, so it only takes a note.
        self._drop = weakref.finalize(self, worker.dropped.append, number)

    def is_alive(self) -> bool:
        """Is false once it is closed, after a fork, and when the worker has died."""
        return self._drop.alive and self.worker.is_alive()

    def close(self) -> None:
        self._drop()
        if self.worker.is_alive():
            with contextlib.suppress(Error):  # It has gone with the worker.
                self.worker.release_dropped()

    def __reduce__(self) -> NoReturn:
        raise TypeError("what is kept on a device cannot be pickled; make it in the process that uses it")
