"""Times whole processes that decode every field of every point of a LAZ file and keep nothing: ours, and PDAL."""

from __future__ import annotations

from pathlib import Path

from programs import CORES, Failure, Repeats, output_of, report_of, time_process
from results import Report


def time_reading(*command: str | Path, limit: float) -> dict:
    """The file is already in the system's cache."""
    return time_process(*command, limit=limit, repeats=Repeats(least=5, most=5, warm_up=False))[0] | {"name": "read"}


def with_voxcast(reader: Path, path: Path, limit: float) -> Report:
    return report_of(reader, "-summary", path, limit=limit) | {"timings": [time_reading(reader, path, limit=limit)]}


def with_pdal(path: Path, limit: float) -> Report:
    """PDAL's time to start and read one point is taken off its own."""
    version = output_of("pdal", "--version", limit=limit).split()[2]
    axes = report_of("pdal", "info", "--stats", "--dimensions=X,Y,Z", path, limit=limit)["stats"]["statistic"]
    read = ("pdal", "translate", path, "none", "--writer", "null", "--stream", f"--readers.las.threads={CORES}")
    timing = time_reading(*read, limit=limit)
    timing["seconds"] -= time_reading(*read, "--readers.las.count=1", limit=limit)["seconds"]
    if timing["seconds"] <= 0:
        raise Failure("PDAL's reading is lost in its start-up time; ask for more points")
    summary = {"points": axes[0]["count"], "mean": [axis["average"] for axis in axes]}
    return {"name": "PDAL", "version": version, "device_name": f"{CORES} threads", "timings": [timing]} | summary
