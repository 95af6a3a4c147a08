"""Builds and runs the programs of both sides."""

from __future__ import annotations

import json
import os
import re
import signal
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from results import Report

BENCH = Path(__file__).resolve().parent
CORES = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count()
BUILD_SECONDS = 600
# A compiler, a linker and a Go panic give the cause first; a Python traceback gives it last.
CAUSE = re.compile("error:|undefined reference|ld: cannot find|^panic")


class Failure(Exception):
    """Why a workload has no figure, in one line."""


class Finished(NamedTuple):
    printed: str
    seconds: float
    peak_kib: int


def finish(*command: str | Path, limit: float) -> Finished:
    """Linux counts this process's memory towards a child's peak, so no large data may ever be loaded here."""
    name = Path(command[0]).name
    with tempfile.TemporaryFile("w+", errors="replace") as printed, tempfile.TemporaryFile("w+", errors="replace") as complaints:
        started = time.perf_counter()
        try:
            child = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=printed, stderr=complaints)
        except OSError as error:
            raise Failure(f"cannot start {command[0]}: {error.strerror}") from None
        timer = threading.Timer(limit, os.kill, (child.pid, signal.SIGKILL))
        timer.start()
        try:
            _, status, usage = os.wait4(child.pid, 0)
            seconds, child.returncode = time.perf_counter() - started, os.waitstatus_to_exitcode(status)
        finally:
            timer.cancel()
            child.kill()  # if we were interrupted
        printed.seek(0)
        complaints.seek(0)
        if child.returncode and seconds >= limit:
            raise Failure(f"{name} was stopped after {limit:g} s; --timeout gives a timed program longer")
        if child.returncode:
            lines = complaints.read().strip().splitlines() or ["it gave no reason"]
            cause = next((line for line in lines if CAUSE.search(line)), lines[-1])
            raise Failure(f"{name} failed with status {child.returncode}: {cause}")
        return Finished(printed.read(), seconds, usage.ru_maxrss)


def output_of(*command: str | Path, limit: float) -> str:
    return finish(*command, limit=limit).printed


class Repeats(NamedTuple):
    """A quick program runs more often than least, until a second has passed."""

    least: int
    most: int = 15
    warm_up: bool = True


def time_process(*command: str | Path, limit: float, repeats: Repeats, output: Path | None = None) -> tuple[dict, str]:
    """Returns a timing, with the median wall time and the peak resident memory, and what the last run printed."""

    def once() -> Finished:
        if output:
            output.unlink(missing_ok=True)  # or a run would pay for freeing the last one's file
        return finish(*command, limit=limit)

    least, most, warm_up = repeats
    if warm_up:
        once()
    runs = [once()]
    while len(runs) < least or (len(runs) < most and sum(run.seconds for run in runs) < 1):
        runs.append(once())
    seconds, peak_kib = statistics.median(run.seconds for run in runs), max(run.peak_kib for run in runs)
    return {"name": "process", "seconds": seconds, "runs": len(runs), "resident_mib": peak_kib / 1024}, runs[-1].printed


def report_of(*command: str | Path, limit: float) -> Report:
    printed = output_of(*command, limit=limit)
    try:
        return json.loads(printed)
    except ValueError:
        raise Failure(f"{Path(command[0]).name} printed no JSON, but {printed[:100]!r}") from None


def build_command(program: str, output: Path) -> list[str | Path]:
    if program in ("voxcast", "laz", "survey"):
        return ["go", "build", "-C", BENCH, "-o", output, "../cmd/voxcast" if program == "voxcast" else f"./{program}"]
    if program in ("voxelize", "frames"):
        return ["nvcc", "-O3", "-std=c++17", "-arch=native", "-o", output, BENCH / f"{program}.cu"]
    prefix = Path(os.environ.get(f"{program.upper()}_PREFIX", "/usr")).resolve()
    libraries = {"embree": ["-lembree4"], "octomap": ["-loctomap", "-loctomath"]}[program]
    return [
        *"g++ -O3 -DNDEBUG -std=c++20 -march=native -fno-math-errno -pthread".split(),
        *("-o", output, BENCH / f"{program}.cpp", f"-I{prefix}/include", f"-L{prefix}/lib"),
        *(f"-Wl,--disable-new-dtags,-rpath,{prefix}/lib", *libraries),
    ]


class Programs:
    """Builds all at once, and returns only when every compiler has ended. A failed build is raised where its program is used."""

    def __init__(self, names: set[str], folder: Path) -> None:
        def build(name: str) -> Path:
            if name in ("voxcast", "survey", "laz") and (built := os.environ.get(name.upper())):
                return Path(built).absolute() if os.sep in built else Path(built)
            try:
                output_of(*build_command(name, folder / name), limit=BUILD_SECONDS)
            except Failure as failure:
                remedy = {
                    "voxcast": "; $VOXCAST can name a built one",
                    "survey": "; $SURVEY can name a built one",
                    "laz": "; $LAZ can name a built one",
                    "embree": "; see $EMBREE_PREFIX",
                    "octomap": "; see $OCTOMAP_PREFIX",
                }
                raise Failure(f"{name} was not built: {failure}{remedy.get(name, '')}") from None
            return folder / name

        with ThreadPoolExecutor(len(names)) as pool:
            self._builds = {name: pool.submit(build, name) for name in names}

    def __getitem__(self, name: str) -> Path:
        return self._builds[name].result()
