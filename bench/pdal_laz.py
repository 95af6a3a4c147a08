"""Times whole processes that decode every field of every point of a LAZ file and keep nothing: ours, and PDAL."""

from __future__ import annotations

import os
import statistics
import subprocess
import time
from pathlib import Path

from programs import CORES, Failure, output_of, report_of
from results import Report

RUNS = 5


def time_process(*command: str | Path) -> dict:
    """Returns the median wall time and the peak resident memory. The file is already in the system's cache."""
    seconds, peak_kib = [], 0
    for _ in range(RUNS):
        start = time.perf_counter()
        child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, child.returncode, usage = os.wait4(child.pid, 0)
        seconds.append(time.perf_counter() - start)
        if child.returncode:
            raise Failure(f"{command[0]} failed while it was timed")
        peak_kib = max(peak_kib, usage.ru_maxrss)
    return {"name": "read", "seconds": statistics.median(seconds), "resident_mib": peak_kib / 1024}


def with_voxcast(reader: Path, path: Path, limit: float) -> Report:
    return report_of(reader, "-summary", path, limit=limit) | {"timings": [time_process(reader, path)]}


def with_pdal(path: Path, limit: float) -> Report:
    """PDAL's time to start and read one point is taken off its own."""
    version = output_of("pdal", "--version", limit=limit).split()[2]
    axes = report_of("pdal", "info", "--stats", "--dimensions=X,Y,Z", path, limit=limit)["stats"]["statistic"]
    read = ("pdal", "translate", path, "none", "--writer", "null", "--stream", f"--readers.las.threads={CORES}")
    timing = time_process(*read)
    timing["seconds"] -= time_process(*read, "--readers.las.count=1")["seconds"]
    if timing["seconds"] <= 0:
        raise Failure("PDAL's reading is lost in its start-up time; ask for more points")
    summary = {"points": axes[0]["count"], "mean": [axis["average"] for axis in axes]}
    return {"name": "PDAL", "version": version, "device_name": f"{CORES} threads", "timings": [timing]} | summary
