"""What `voxcast downsample IN.las --size SIZE -o OUT.las` does, by hand in CuPy, for LAS 1.2 of point format 0.

    cupy_downsample.py IN.las SIZE OUT.las

It averages positions and intensities. The other fields, which are the same throughout a survey cloud, come from one of the voxel's points.
"""

from __future__ import annotations

import json
import os
import struct
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import cupy as cp
import cupyx
import numpy as np

THREADS, CHUNK_BYTES = 8, 16 << 20
HEADER_BYTES, RECORD_WORDS = 227, 5


def in_chunks(data: cp.ndarray, move: Callable[[cp.ndarray, np.ndarray, int, cp.cuda.Stream], None]) -> None:
    """Calls move with each chunk of bytes, a pinned buffer of its size, its place in the file, and a stream."""

    def work(thread: int) -> None:
        pinned, stream = cupyx.empty_pinned((CHUNK_BYTES,), np.uint8), cp.cuda.Stream(non_blocking=True)
        for start in range(thread * CHUNK_BYTES, data.size, THREADS * CHUNK_BYTES):
            chunk = data[start : start + CHUNK_BYTES]
            move(chunk, pinned[: chunk.size], HEADER_BYTES + start, stream)

    cp.cuda.runtime.deviceSynchronize()
    with ThreadPoolExecutor(THREADS) as pool:
        list(pool.map(work, range(THREADS)))


def read(path: str) -> tuple[bytearray, cp.ndarray]:
    with open(path, "rb") as file:
        header = bytearray(file.read(HEADER_BYTES))
        points_at, _, point_format, record_bytes, count = struct.unpack_from("<IIBHI", header, 96)
        if (points_at, point_format, record_bytes) != (HEADER_BYTES, 0, 4 * RECORD_WORDS):
            sys.exit(f"{path} is not plain LAS 1.2 of point format 0")

        def upload(chunk: cp.ndarray, pinned: np.ndarray, at: int, stream: cp.cuda.Stream) -> None:
            if os.preadv(file.fileno(), [pinned], at) != pinned.size:
                raise EOFError(path)
            chunk.set(pinned, stream=stream)
            stream.synchronize()

        data = cp.empty(count * record_bytes, np.uint8)
        in_chunks(data, upload)
    return header, data.view(np.int32).reshape(count, RECORD_WORDS)


def downsample(header: bytearray, records: cp.ndarray, size: float) -> cp.ndarray:
    """Returns the voxels' records, and puts their number and bounds in the header."""
    scales, offsets = struct.unpack_from("<3d", header, 131), struct.unpack_from("<3d", header, 155)
    # CuPy's fast reductions and scans take only contiguous arrays.
    steps = [cp.ascontiguousarray(records[:, axis]) for axis in range(3)]
    keys = cp.zeros(len(records), np.int64)
    for axis in (2, 1, 0):
        positions = steps[axis].astype(np.float64)
        positions *= scales[axis]
        positions += offsets[axis]
        positions -= float(positions.min()) - size / 2
        positions /= size
        cells = positions.astype(np.int64)
        keys *= int(cells.max()) + 1
        keys += cells
    order = cp.argsort(keys)
    keys = keys[order]
    is_last = cp.ones(len(keys), np.bool_)
    is_last[:-1] = keys[1:] != keys[:-1]
    last = cp.flatnonzero(is_last)

    def differences(totals: cp.ndarray) -> cp.ndarray:
        each = totals.copy()
        each[1:] -= totals[:-1]
        return each

    def sums(values: cp.ndarray) -> cp.ndarray:
        return differences(cp.cumsum(values[order].astype(np.int64))[last])

    counts = differences(last + 1)
    voxels = records[order[last]]
    for axis in range(3):
        means = ((2 * sums(steps[axis]) + counts) // (2 * counts)).astype(np.int32)
        voxels[:, axis] = means
        struct.pack_into("<2d", header, 179 + 16 * axis, *(int(bound) * scales[axis] + offsets[axis] for bound in (means.max(), means.min())))
    intensities = (sums(records[:, 3] & 0xFFFF) // counts).astype(np.int32)
    voxels[:, 3] = (voxels[:, 3] & -0x10000) | intensities
    struct.pack_into("<6I", header, 107, len(voxels), len(voxels), 0, 0, 0, 0)
    return voxels


def write(path: str, header: bytearray, voxels: cp.ndarray) -> None:
    with open(path, "wb", buffering=0) as file:

        def download(chunk: cp.ndarray, pinned: np.ndarray, at: int, stream: cp.cuda.Stream) -> None:
            chunk.get(stream=stream, out=pinned)
            stream.synchronize()
            if os.pwrite(file.fileno(), pinned, at) != pinned.size:
                raise OSError(f"{path} was cut short")

        file.write(header)
        in_chunks(voxels.ravel().view(np.uint8), download)
        os.fsync(file.fileno())


def main(source: str, size: str, target: str) -> None:
    stages: list[dict] = []
    started = time.perf_counter()

    def finished(name: str) -> None:
        cp.cuda.runtime.deviceSynchronize()
        stages.append({"name": name, "seconds": time.perf_counter() - started - sum(stage["seconds"] for stage in stages)})

    finished("open")
    header, records = read(source)
    finished("read")
    voxels = downsample(header, records, float(size))
    finished("compute")
    write(target, header, voxels)
    finished("write")
    print(json.dumps({"version": cp.__version__, "voxels": len(voxels), "stages": stages}))


if __name__ == "__main__":
    main(*sys.argv[1:]) if len(sys.argv) == 4 else sys.exit(__doc__)
