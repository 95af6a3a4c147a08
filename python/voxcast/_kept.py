"""What a Scene and an Index have in common."""

from __future__ import annotations

import copy
import os
import threading
from collections.abc import Mapping
from typing import Any, TypeVar, cast

from ._call import SETTINGS, Step, call
from ._handle import Handle
from ._values import PATH_TYPES, all_inputs, as_arrays

Self = TypeVar("Self", bound="Kept")


def snapshot(name: str, value: object) -> object:
    """Returns an input that stays as it is, whatever becomes of the caller's arrays and of the current folder."""
    if isinstance(value, PATH_TYPES):
        path = os.fsdecode(cast(Any, value))
        return path if path in ("", ":demo") or os.path.isabs(path) else os.path.join(os.getcwd(), path)
    return copy.deepcopy(as_arrays(name, value))


class Kept:
    """Something on a device, which is built again in each process that uses it, and after its worker has died."""

    def __init__(self, verb: str, kinds: Mapping[str, str], arguments: Mapping[str, Any]) -> None:
        """Takes the locals of a subclass's constructor. Kinds are those of its keywords that are not among the SETTINGS."""
        inputs = tuple(snapshot(*each) for each in all_inputs("inputs", arguments["inputs"]))
        self._step: Step | None = Step(verb, inputs, {name: arguments[name] for name in kinds if arguments[name] is not None}, kinds)
        self._settings = {name: arguments[name] for name in SETTINGS}
        if isinstance(crs := arguments["crs"], PATH_TYPES) and os.path.isfile(cast(Any, crs)):
            self._settings["crs"] = snapshot("crs", crs)
        self._handle: Handle | None = None
        # A fork may inherit a lock that is held, so each process has its own.
        self._locks: dict[int, threading.Lock] = {}
        self.report: dict[str, Any] = {}
        self._built()

    def _lock(self) -> threading.Lock:
        return self._locks.setdefault(os.getpid(), threading.Lock())

    def _built(self) -> Any:  # noqa: ANN401
        """Returns the handle, which an operation takes in place of its inputs."""
        with self._lock():
            if self._step is None:
                raise ValueError(f"the {type(self).__name__} is closed")
            if not (self._handle and self._handle.is_alive()):
                result, self._handle = call([self._step], self._settings)
                self.report = result.report
            return self._handle

    def close(self) -> None:
        """Frees the device's memory, once the calls that are running have ended. It may be repeated."""
        with self._lock():
            handle, self._handle, self._step = self._handle, None, None
        if handle:
            handle.close()

    def __enter__(self: Self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_handle": None, "_locks": {}}

    def __repr__(self) -> str:
        return f"<voxcast.{type(self).__name__} {'on ' + self.report['device'] if self._step else 'closed'}>"
