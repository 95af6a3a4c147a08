"""The viewer, as a process of its own. Its other end is internal/cli/view_python.go."""

from __future__ import annotations

import atexit
import base64
import contextlib
import html
import json
import os
import subprocess
import sys
import threading
import warnings
from collections.abc import Mapping
from typing import Any, cast

from . import _system
from ._call import callers_level
from ._errors import Error, Warning
from ._push import frame_of, send
from ._types import Input, Path
from ._values import PATH_TYPES, as_arrays, each_input, encoded, string, texts
from ._verbs import write
from ._wording import in_keywords
from ._worker import program

KINDS = {"size": "float", "columns": "int", "crs": "Path", "device": "str"}
PREFIX, WARNING = "voxcast: ", "warning: "
EXIT_USAGE = 2
FRAME = (
    '<iframe src="{url}" title="Voxcast" allow="fullscreen; clipboard-write" style="width: 100%; height: 600px; border: 0"></iframe>'
    '<a href="{url}" target="_blank" rel="noreferrer">Open the viewer in a tab</a>'
)


class Viewer:
    """A running viewer. It ends on close(), at the end of a `with` block, or with this process.

    Attributes:
        url: its address, which gives full control
    """

    __module__ = "voxcast"

    def __init__(self, flags: list[str]) -> None:
        self.url = ""
        # What the caller knows each file of arrays as.
        self._names: dict[str, str] = {}
        with _lock:
            theirs, self._control = _system.pipe()
            with theirs:
                try:
                    # A notebook interrupts its whole group of processes, which should not end the viewer.
                    self._process = subprocess.Popen(
                        [program(), "view", "--for-python", "--json", *flags],
                        stdin=theirs,
                        stdout=subprocess.PIPE,
                        stderr=subprocess.STDOUT,
                        bufsize=0,
                        start_new_session=True,
                        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
                    )
                except OSError as error:
                    self._control.close()
                    raise Error(f"cannot start {program()}: {error.strerror}; install the package with pip") from error
            assert self._process.stdout
            self._said = self._process.stdout
            self._relay: threading.Thread | None = None
            _running.add(self)

    def _answer(self) -> dict[str, Any]:
        """Returns the next object that the viewer prints, or raises with its reason for ending."""
        reason = "the viewer has ended"
        for line in map(os.fsdecode, self._said):
            if line.startswith("{"):
                return json.loads(line)
            if line.startswith(PREFIX + WARNING):
                warnings.warn(self._worded(line), Warning, stacklevel=callers_level())
            elif line.startswith(PREFIX):
                reason = self._worded(line)
        is_usage = self._process.wait() == EXIT_USAGE or reason.startswith(tuple(self._names.values()))
        raise (ValueError if is_usage else Error)(reason)

    def _worded(self, line: str) -> str:
        message = line.strip().removeprefix(PREFIX).removeprefix(WARNING).removesuffix(" (see `voxcast view --help`)")
        for path, name in self._names.items():
            message = message.replace(path, name)
        return in_keywords(message.replace("address with --listen, where port 0", "`port`, where 0"), KINDS)

    def _save(self, stem: str, name: str, data: object) -> str:
        arrays = as_arrays(name, data)
        path = stem + (".ply" if isinstance(arrays, Mapping) and "triangles" in arrays else ".npz")
        self._names[path] = name
        try:
            write(path, arrays)
        except (ValueError, TypeError) as error:
            raise type(error)(f"{name} cannot be shown: {str(error).removeprefix('`data`: ')}") from None
        return path

    def _show(self, layers: list[tuple[str, object]], framed: bool) -> None:
        folder = os.fsdecode(base64.b64decode(self._answer()["folder"]))
        paths = [
            data if isinstance(data, PATH_TYPES) else self._save(os.path.join(folder, f"layer-{number}"), name, data)
            for number, (name, data) in enumerate(layers, 1)
        ]
        request = {"paths": [encoded(cast(Any, path)) for path in paths], "framed": framed}
        unsent = json.dumps(request).encode()
        with contextlib.suppress(BrokenPipeError):  # The answer then says why.
            while unsent:
                unsent = unsent[self._control.write(unsent) :]
        self.url = self._answer()["url"]
        self._relay = threading.Thread(target=self._relay_warnings, name="voxcast viewer", daemon=True)
        self._relay.start()

    def _relay_warnings(self) -> None:
        with self._said:
            for line in map(os.fsdecode, self._said):
                if line.startswith(PREFIX):
                    warnings.warn(self._worded(line), Warning, stacklevel=1)

    def push(self, name: str, data: Input) -> None:
        """Shows data as the layer of that name, in place of what that had.

        It returns once the viewer has a copy, and never waits for the picture, so the arrays may be reused at once.
        If pushes come faster than they can be shown, the newest wins.

        Args:
            name: the layer's name
            data: a cloud, a mesh or a grid, as arrays or a result
        """
        if isinstance(data, PATH_TYPES):
            raise TypeError("data must be arrays or a result, and cannot be a path; read it with voxcast.read")
        self._request("PUT", name, frame_of(as_arrays("data", data)))

    def remove(self, name: str) -> None:
        """Takes away the layer of that name, if there is one."""
        self._request("DELETE", name, [])

    def _request(self, method: str, name: str, body: list[memoryview]) -> None:
        if self not in _running:
            raise Error("the viewer is closed, or belongs to the process before a fork; start another with voxcast.view")
        send(method, self.url, string("name", name), body)

    def wait(self) -> None:
        """Keeps a script, and so its viewer, running until Ctrl+C. Then it closes the viewer."""
        with self, contextlib.suppress(KeyboardInterrupt):
            while self._process.poll() is None:
                with contextlib.suppress(subprocess.TimeoutExpired):  # On Windows, Ctrl+C does not end a wait.
                    self._process.wait(0.5)

    def close(self) -> None:
        """Ends the viewer, which removes its files. It may be repeated."""
        with _lock:
            self._control.close()
            _running.discard(self)
        try:
            self._process.wait(10)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()
        if not self._relay:
            self._said.close()

    def __enter__(self) -> Viewer:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<voxcast.Viewer at {self.url}>" if self in _running else "<voxcast.Viewer, closed>"


def is_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


def view(
    *inputs: Input,
    size: float | None = None,
    columns: int | None = None,
    crs: Path | None = None,
    device: str | None = None,
    port: int = 0,
    open: bool = True,
) -> Viewer:
    """Show clouds, meshes, grids and volumes in a browser tab, or inline in a notebook on the same machine.

    It returns at once, and the viewer ends with this process. So a script ends with `voxcast.view(cloud).wait()`.

    Args:
        inputs: paths, arrays or results, each of which is a layer (default: the demo)
        size: the voxel's edge to start with (default: chosen from the points)
        columns: the number of float32 values in each point of a .bin file
        crs: the coordinate system of inputs that state none, as "EPSG:CODE" or a .wkt file
        device: the device to compute on, as for any operation
        port: the port on 127.0.0.1, which a tunnel needs to know (default: a free one)
        open: whether to open the tab or the frame; if not, the result's `url` leads to the viewer
    """
    given = {"size": size, "columns": columns, "crs": crs, "device": device}
    flags = [f"--{name}={text}" for name, value in given.items() if value is not None for text in texts(name, KINDS[name], value)]
    if not 0 <= int(*texts("port", "int", port)) <= 65535:
        raise ValueError(f"port must be from 0 to 65535, and cannot be {port}")
    is_opened = bool(texts("open", "bool", open))
    is_inline = is_opened and is_notebook()
    layers = [each for at, value in enumerate(inputs) for each in each_input(f"inputs[{at}]", value)]
    viewer = Viewer([*flags, f"--listen=127.0.0.1:{int(port)}", *([] if is_opened and not is_inline else ["--no-open"])])
    try:
        viewer._show(layers, is_inline)
        if is_inline:
            sys.modules["IPython"].display.display({"text/html": FRAME.format(url=html.escape(viewer.url))}, raw=True)
    except BaseException:
        viewer.close()
        raise
    return viewer


# A viewer runs on when its caller drops it. The lock is held while a pipe is opened or closed that a fork must close.
_running: set[Viewer] = set()
_lock = threading.RLock()


@atexit.register
def _close_all() -> None:
    for viewer in list(_running):
        viewer.close()


def _disown_all() -> None:
    """A fork's copy of the pipe would keep a viewer from seeing its parent end."""
    global _lock
    _lock = threading.RLock()
    while _running:
        viewer = _running.pop()
        viewer._control.close()
        viewer._process.returncode = 0  # It is not ours to wait for.


if sys.platform != "win32":
    os.register_at_fork(before=lambda: _lock.acquire(), after_in_parent=lambda: _lock.release(), after_in_child=_disown_all)
