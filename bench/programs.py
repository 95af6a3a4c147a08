"""Builds and runs the programs of both sides."""

from __future__ import annotations

import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from results import Report

BENCH = Path(__file__).resolve().parent
CORES = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count()
BUILD_SECONDS = 600
# A compiler, a linker and a Go panic give the cause first; a Python traceback gives it last.
CAUSE = re.compile("error:|undefined reference|ld: cannot find|^panic")


class Failure(Exception):
    """Why a workload has no figure, in one line."""


def output_of(*command: str | Path, limit: float) -> str:
    name = Path(command[0]).name
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, errors="replace", timeout=limit, check=False)
    except OSError as error:
        raise Failure(f"cannot start {command[0]}: {error.strerror}") from None
    except subprocess.TimeoutExpired:
        raise Failure(f"{name} was stopped after {limit:g} s; --timeout gives a timed program longer") from None
    if done.returncode:
        lines = done.stderr.strip().splitlines() or ["it gave no reason"]
        cause = next((line for line in lines if CAUSE.search(line)), lines[-1])
        raise Failure(f"{name} failed with status {done.returncode}: {cause}")
    return done.stdout


def report_of(*command: str | Path, limit: float) -> Report:
    printed = output_of(*command, limit=limit)
    try:
        return json.loads(printed)
    except ValueError:
        raise Failure(f"{Path(command[0]).name} printed no JSON, but {printed[:100]!r}") from None


def build_command(program: str, output: Path) -> list[str | Path]:
    if program in ("voxcast", "laz"):
        return ["go", "build", "-C", BENCH, "-o", output, "./laz" if program == "laz" else "../cmd/voxcast"]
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
            if name == "voxcast" and (built := os.environ.get("VOXCAST")):
                return Path(built).absolute() if os.sep in built else Path(built)
            try:
                output_of(*build_command(name, folder / name), limit=BUILD_SECONDS)
            except Failure as failure:
                remedy = {"voxcast": "; $VOXCAST can name a built one", "embree": "; see $EMBREE_PREFIX", "octomap": "; see $OCTOMAP_PREFIX"}
                raise Failure(f"{name} was not built: {failure}{remedy.get(name, '')}") from None
            return folder / name

        with ThreadPoolExecutor(len(names)) as pool:
            self._builds = {name: pool.submit(build, name) for name in names}

    def __getitem__(self, name: str) -> Path:
        return self._builds[name].result()
