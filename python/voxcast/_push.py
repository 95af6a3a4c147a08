"""Layers on their way to a running viewer. The other end is web/push_route.go."""

from __future__ import annotations

import contextlib
import http.client
import json
import struct
import urllib.parse

import numpy as np

from ._errors import Error
from ._line import travelling_type

VERSION, ALIGNMENT = 1, 8
MOST_BYTES = 1 << 30
PATIENCE_SECONDS = 60


def frame_of(data: np.ndarray | dict[str, np.ndarray]) -> list[memoryview]:
    """Returns the pieces of a frame, which share the memory of arrays that need no conversion."""
    given = {"": data} if isinstance(data, np.ndarray) else data
    if sum(values.size * travelling_type(values.dtype).itemsize for values in given.values()) > MOST_BYTES:
        raise ValueError("a push may have 1 GiB; thin the data, or give it to voxcast.view")
    arrays = {name: np.asarray(values, travelling_type(values.dtype), order="C") for name, values in given.items()}
    layouts = [{"name": name, "type": values.dtype.name, "shape": values.shape} for name, values in arrays.items()]
    header = json.dumps({"type": "push", "data": layouts}).encode()
    header += b" " * (-len(header) % ALIGNMENT)
    pieces = [memoryview(struct.pack("<II", VERSION, len(header)) + header)]
    for values in arrays.values():
        pieces += [values.reshape(-1).view(np.uint8).data, memoryview(bytes(-values.nbytes % ALIGNMENT))]
    return pieces


def send(method: str, url: str, name: str, body: list[memoryview]) -> None:
    """Each request has its own connection, so any thread may make one. It goes through no proxy."""
    page = urllib.parse.urlsplit(url)
    path = f"{page.path}layer?{urllib.parse.urlencode({'name': name})}"
    try:
        with contextlib.closing(http.client.HTTPConnection(page.netloc, timeout=PATIENCE_SECONDS)) as connection:
            connection.request(method, path, body, {"Content-Length": str(sum(map(len, body)))})
            answer = connection.getresponse()
            reason = answer.read().decode(errors="replace").strip()
    except (OSError, http.client.HTTPException) as error:
        raise Error(f"the viewer does not answer ({error}); start another with voxcast.view") from None
    if answer.status != http.client.NO_CONTENT:
        raise (ValueError if answer.status == http.client.BAD_REQUEST else Error)(reason)
