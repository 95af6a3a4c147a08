"""Converts between LAS and LAZ with lazrs on all cores, and syncs the output: laspy_convert.py INPUT OUTPUT. Prints the versions."""

import os
import sys
from importlib.metadata import version

import laspy

# A whole number of chunks, and enough of them for all cores.
PIECE_POINTS = 2_000_000
BACKEND = laspy.LazBackend.LazrsParallel

with laspy.open(sys.argv[1], laz_backend=BACKEND) as source, open(sys.argv[2], "wb") as file:
    with laspy.open(file, "w", header=source.header, do_compress=sys.argv[2].endswith(".laz"), laz_backend=BACKEND, closefd=False) as output:
        for points in source.chunk_iterator(PIECE_POINTS):
            output.write_points(points)
    file.flush()
    os.fsync(file.fileno())
print(f"{laspy.__version__} with lazrs {version('lazrs')}")
