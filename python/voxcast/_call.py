"""A call from its arguments to its result."""

from __future__ import annotations

import base64
import copy
import functools
import os
import sys
import warnings
from collections.abc import Mapping, Sequence
from types import FunctionType
from typing import Any, NamedTuple, TypeVar

from . import _worker
from ._errors import Error, Warning
from ._handle import Handle
from ._result import Result
from ._types import Bytes, Input, Path
from ._values import Cargo, encoded, texts
from ._wording import in_keywords

# The keywords that hold for a whole call, with their kinds.
SETTINGS = {"device": "str", "memory": "Bytes", "host_memory": "Bytes", "crs": "Path"}


class Step(NamedTuple):
    """An operation or another verb of the worker. Kinds are the annotations of the keywords that it takes."""

    name: str
    inputs: tuple[object, ...] = ()
    options: Mapping[str, object] = {}
    kinds: Mapping[str, str] = {}
    inputs_name: str = "inputs"


@functools.cache
def kinds_of(function: FunctionType) -> dict[str, str]:
    return {name: kind.removesuffix(" | None") for name, kind in function.__annotations__.items() if name not in ("inputs", "return")}


def step_of(function: FunctionType, arguments: Mapping[str, Any]) -> Step:
    """Takes the locals of a generated function, or of the method of that name."""
    kinds, inputs = kinds_of(function), arguments.get("inputs", ())
    options = {name: value for name, value in arguments.items() if value is not None and name in kinds and name not in SETTINGS}
    is_variadic = function.__code__.co_argcount == 0
    return Step(function.__name__, inputs if is_variadic or "inputs" not in arguments else (inputs,), options, kinds)


def operate(function: FunctionType, arguments: Mapping[str, Any]) -> Result:
    return call([step_of(function, arguments)], arguments)[0]


def call(steps: Sequence[Step], settings: Mapping[str, object]) -> tuple[Result, Handle | None]:
    """Runs the steps as a chain. Of the settings, only those in SETTINGS count."""
    worker = _worker.current()
    cargo = Cargo(worker)
    request: dict[str, Any] = {"steps": [packed(step, cargo) for step in steps]}
    for name, kind in SETTINGS.items():
        if settings.get(name) is not None:
            (request[name],) = texts(name, kind, settings[name])
    if cargo.needs_folder or "crs" in request:
        request["folder"] = encoded(current_folder())
    worker.release_dropped()
    reply, arrays = worker.call(request, cargo.arrays)
    if "error" in reply:
        raise (ValueError if reply.get("usage") else Error)(worded(reply["error"], steps))
    handle = Handle(worker, reply["handle"]) if "handle" in reply else None
    for warning in reply.get("warnings", ()):
        warnings.warn(worded(warning, steps), Warning, stacklevel=callers_level())
    return Result(arrays, reply.get("report"), [os.fsdecode(base64.b64decode(file)) for file in reply.get("files", ())]), handle


def packed(step: Step, cargo: Cargo) -> dict[str, Any]:
    inputs = cargo.inputs(step.inputs_name, step.inputs)
    options = [
        {"name": name.rstrip("_").replace("_", "-"), **sent}
        for name, value in step.options.items()
        for sent in cargo.option(name, step.kinds[name], value)
    ]
    return {"name": step.name, "inputs": inputs, "options": options}


def current_folder() -> str:
    try:
        return os.getcwd()
    except FileNotFoundError:
        raise Error("the current folder has been removed; change to another") from None


def worded(message: str, steps: Sequence[Step]) -> str:
    kinds = {name: kind for step in steps for name, kind in step.kinds.items()}
    return in_keywords(message, {**SETTINGS, "output": "Path", **kinds}, steps[0].inputs_name)


def callers_level() -> int:
    """Returns the stack level of the first caller outside the package, for a warning to point at."""
    frame, level = sys._getframe(1), 1
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    return level


Self = TypeVar("Self", bound="Steps")


class Steps:
    """Operations that run as one job, so that the data stays on the device between them.

    Each method returns a longer chain and leaves this one as it is. A chain without inputs takes them each time that it is run:

        thin = voxcast.chain().filter(where="z > 0").downsample(size=0.5)
        cloud = thin.run("tile.laz")
    """

    def __init__(self, *inputs: Input) -> None:
        self._inputs = inputs
        self._steps: tuple[Step, ...] = ()
        # The keyword by which the first step takes the chain's input, if its arguments are something else.
        self._fed_as: str | None = None

    def _then(self: Self, function: FunctionType, arguments: Mapping[str, Any], fed_as: str | None = None) -> Self:
        longer = copy.copy(self)
        longer._steps = (*self._steps, step_of(function, arguments))
        longer._fed_as = self._fed_as if self._steps else fed_as
        return longer

    def run(
        self,
        *inputs: Input,
        output: Path | None = None,
        device: str | None = None,
        memory: Bytes | None = None,
        host_memory: Bytes | None = None,
        crs: Path | None = None,
    ) -> Result:
        """Returns what the last step gives, or writes it to `output`. The other keywords are those of every operation."""
        if not self._steps:
            raise ValueError("the chain has no steps; add one, as in chain(points).downsample(size=0.1)")
        if inputs and self._inputs:
            raise ValueError("the chain already has its inputs; give them to chain() or to run(), but not to both")
        steps, inputs = list(self._steps), inputs or self._inputs
        if not self._fed_as:
            steps[0] = steps[0]._replace(inputs=inputs + steps[0].inputs)
        elif inputs:
            steps[0] = steps[0]._replace(options={**steps[0].options, self._fed_as: list(inputs)})
        if output is not None:
            steps[-1] = steps[-1]._replace(options={**steps[-1].options, "output": output}, kinds={**steps[-1].kinds, "output": "Path"})
        return call(steps, {"device": device, "memory": memory, "host_memory": host_memory, "crs": crs})[0]

    def __repr__(self) -> str:
        return f"<voxcast.Chain: {' then '.join(step.name for step in self._steps) or 'no steps'}>"
