"""One call at a time to the worker. The other end, with the frames' form, is internal/run/worker."""

from __future__ import annotations

import contextlib
import json
import math
import mmap
import struct
import time
from collections.abc import Sequence
from typing import Any

import numpy as np

from . import _system
from ._errors import Error

MAGIC = b"VXW\x01"
HEADER = struct.Struct("<4sI")
WINDOW = 8 << 20
ALIGNMENT = 64
# Waking can add a tenth to a call this short. So after one, the line stays awake for the next reply.
SHORT_SECONDS = 0.002


def aligned(size: int) -> int:
    return -(-size // ALIGNMENT) * ALIGNMENT


class Line:
    """Two pipes for frames, and a window of shared memory each way for values. Closing it cancels its call."""

    def __init__(self, child: _system.Child) -> None:
        their_requests, self._requests = _system.pipe()
        self._replies, their_replies = _system.pipe()
        with their_requests, their_replies, _system.nameless_file(2 * WINDOW) as file:
            self._shared = mmap.mmap(file.fileno(), 2 * WINDOW)
            child.hand([their_requests, their_replies, file])
        self._eager_seconds = 0.0
        # Once glibc has freed a block this large, it keeps the pages of smaller results for the next call, which then has no page faults.
        np.empty(WINDOW, np.uint8)

    def close(self) -> None:
        self._requests.close()
        self._replies.close()
        # It is unmapped with its last view. Closing it would pull it from under one that a traceback still holds.
        self._shared = None

    def disown(self) -> None:
        """Closes it in a fork, where the views of threads that were left behind are never dropped."""
        if self._shared is not None:
            with contextlib.suppress(BufferError):
                self._shared.close()
        self.close()

    def call(self, request: dict[str, Any], arrays: Sequence[tuple[str, np.ndarray]]) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        """Returns the reply, and its arrays in memory of their own. It raises EOFError or OSError if the worker has gone."""
        types = [travelling_type(values.dtype) for _, values in arrays]
        layouts = [{"name": name, "type": dtype.str[1:], "shape": values.shape} for (name, values), dtype in zip(arrays, types)]
        body = json.dumps({**request, "arrays": layouts}).encode()
        if sum(aligned(values.size * dtype.itemsize) for (_, values), dtype in zip(arrays, types)) <= WINDOW:
            offset = 0
            for (_, values), dtype in zip(arrays, types):
                copy(np.ndarray(values.shape, dtype, self._shared, offset), values)
                offset += aligned(values.size * dtype.itemsize)
            self._send(body)
            reply = self._receive()
        else:
            self._send(body)
            reply = self._push([(values, dtype) for (_, values), dtype in zip(arrays, types)])
        described = json.loads(reply)
        return described, self._take(described.get("arrays") or [])

    def _push(self, arrays: Sequence[tuple[np.ndarray, np.dtype]]) -> bytes:
        """Fills the window for as long as the worker asks, and returns its reply, which comes early if it has no room."""
        reply = self._receive()
        for values, dtype in arrays:
            step = WINDOW // dtype.itemsize
            for start in range(0, values.size, step):
                if reply:
                    return reply
                copy_span(np.ndarray(min(step, values.size - start), dtype, self._shared), values, start)
                self._send(b"")
                reply = self._receive()
        return reply

    def _take(self, layouts: Sequence[dict[str, Any]]) -> dict[str, np.ndarray]:
        arrays = [np.empty(layout["shape"], layout["type"]) for layout in layouts]
        if sum(aligned(values.nbytes) for values in arrays) <= WINDOW:
            offset = WINDOW
            for values in arrays:
                values[...] = np.ndarray(values.shape, values.dtype, self._shared, offset)
                offset += aligned(values.nbytes)
        else:
            for values in arrays:
                self._pull(values.reshape(-1))
        return {layout["name"]: values for layout, values in zip(layouts, arrays)}

    def _pull(self, values: np.ndarray) -> None:
        step = WINDOW // values.itemsize
        for start in range(0, len(values), step):
            self._send(b"")
            self._receive()
            piece = values[start : start + step]
            piece[...] = np.ndarray(piece.shape, piece.dtype, self._shared, WINDOW)

    def _send(self, body: bytes) -> None:
        rest = memoryview(HEADER.pack(MAGIC, len(body)) + body)
        while rest:
            rest = rest[self._requests.write(rest) :]

    def _receive(self) -> bytes:
        # The worker writes one frame and then waits, so nothing can be read past its end.
        frame, end, started = bytearray(), math.inf, time.monotonic()
        while len(frame) < end:
            part = _system.read(self._replies, 1 << 16, self._eager_seconds)
            if not part:
                raise EOFError
            frame += part
            if len(frame) >= HEADER.size:
                magic, length = HEADER.unpack_from(frame)
                if magic != MAGIC:
                    raise Error("the voxcast package and its program are of different versions; install the package again")
                end = HEADER.size + length
        self._eager_seconds = SHORT_SECONDS if time.monotonic() - started < SHORT_SECONDS else 0.0
        return bytes(frame[HEADER.size :])


def travelling_type(dtype: np.dtype) -> np.dtype:
    """Returns the engine's nearest type, in the machine's byte order."""
    if dtype.kind == "f":
        return np.dtype(np.float32 if dtype.itemsize <= 4 else np.float64)
    return dtype if dtype.isnative else dtype.newbyteorder("=")


def copy(target: np.ndarray, source: np.ndarray) -> None:
    # NumPy's inner loop runs along a row, which is slow for the likes of scan[:, :3].
    if source.ndim == 2 and source.shape[1] <= 4 and not source.flags.c_contiguous:
        for column in range(source.shape[1]):
            target[:, column] = source[:, column]
    else:
        target[...] = source


def copy_span(target: np.ndarray, source: np.ndarray, start: int) -> None:
    """Fills a flat target with the source's values from that place on, without a copy of the whole source."""
    if source.flags.c_contiguous or source.ndim == 1:
        target[...] = source.reshape(-1)[start : start + len(target)]
        return
    width = source.size // len(source)
    while len(target):
        row, within = divmod(start, width)
        if within or len(target) < width:
            count = min(width - within, len(target))
            copy_span(target[:count], source[row], within)
        else:
            rows = source[row : row + len(target) // width]
            count = rows.size
            copy(target[:count].reshape(rows.shape), rows)
        target, start = target[count:], start + count
