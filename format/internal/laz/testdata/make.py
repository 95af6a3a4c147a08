"""Makes the test files: seeded random points in each point format, compressed by laspy and lazrs in one chunk.

Each name ends with the CRC-32 of the records before compression.
"""
import io
import zlib
from pathlib import Path

import laspy
import numpy as np

POINTS = 120
random = np.random.default_rng(1)


def in_runs(values, change=0.3):
    return values[np.maximum.accumulate(np.where(random.random(POINTS) < change, np.arange(POINTS), 0))]


def make_field(name, dtype):
    if name in "XYZ":
        return np.cumsum((random.standard_cauchy(POINTS) * 50).astype(int))
    if name == "gps_time":
        steps = random.choice([0, 1, 1, 1, 1, 2, 30, 600, -1, -30, 0.01], POINTS) * 1e-5
        return 1e5 * in_runs(random.integers(1, 6, POINTS), 0.1) + np.cumsum(steps)
    if name == "wavepacket_offset":
        return np.cumsum(random.choice([0, 256, 77, 2**40], POINTS))
    if name == "wavepacket_size":
        return random.choice([256, 77], POINTS)
    if dtype.kind == "f":
        return in_runs(random.normal(size=POINTS))
    return in_runs(random.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, POINTS, dtype, endpoint=True))


for point_format in range(11):
    header = laspy.LasHeader(point_format=point_format, version="1.4")
    if point_format % 2:
        header.add_extra_dim(laspy.ExtraBytesParams("height", "i2"))
    scan = laspy.LasData(header, laspy.ScaleAwarePointRecord.zeros(POINTS, header=header))
    records = scan.points.array
    for name in records.dtype.names:
        records[name] = make_field(name, records.dtype[name])
    if point_format >= 9:
        scan.scanner_channel[:] = 0  # lazrs cannot read back its own wave packets on several channels.
    content = io.BytesIO()
    scan.write(content, do_compress=True)
    Path(__file__).with_name(f"{point_format}-{zlib.crc32(records.tobytes()):08x}.laz").write_bytes(content.getvalue())
