#!/usr/bin/env python3
"""Runs Voxcast and its peers on the same bytes, one process at a time, and prints the ratios beside their targets.

    bench/compare.py gpu --scan SCAN.laz      needs nvcc, g++ and Embree 4
    bench/compare.py cpu --laz SCAN.laz...    needs g++, Embree 4, pdal, and open3d, laspy and lazrs in this Python
    bench/compare.py gpu files                whole jobs on files; needs CuPy in this Python, and 60 GB in --scratch
    bench/compare.py cpu files                the same beside pdal, and laspy and lazrs in this Python
    bench/compare.py gpu viewer               the viewer on a billion points in tiles; needs 30 GB in --scratch
    bench/compare.py cpu neighbors --align SOURCE TARGET    needs scipy and open3d in this Python; gpu needs nothing
    bench/compare.py cpu room --room FOLDER   needs open3d in this Python; gpu needs nothing
    bench/compare.py gpu python               the Python package beside Go; needs NumPy in this Python
    bench/compare.py cpu python-open3d        the package beside Open3D, which this Python needs

It fails if outputs differ or a row is missing. $VOXCAST and $SURVEY name a built voxcast and bench/survey; without them, Go builds them.
$EMBREE_PREFIX and $OCTOMAP_PREFIX hold include/ and lib/ if /usr does not. Every figure is saved in a new file in
$RESULTS (build/results unless set), which table.py and chart.py read.
"""

from __future__ import annotations

import argparse
import os
import platform
import re
import shutil
import signal
import sys
import tempfile
import time
import zipfile
from dataclasses import dataclass
from pathlib import Path

import pdal_laz
import table
from agreement import require_agreement
from files import FORMS, JOBS, Files
from programs import BENCH, CORES, Failure, Programs, Repeats, output_of, report_of
from results import MINIMAL, NEIGHBOR_KINDS, Report, Results, Run, kind_of

# The longest comes last, so that a run that is cut short loses least.
SUITES = {
    "gpu": f"terrain-100k terrain-1M terrain-10M terrain-10M{MINIMAL} frames torus grid-10M unkind-10M slivers terrain-100M".split(),
    "cpu": "downsample-10M torus-rays laz-500k laz-5M slivers".split(),
}
# Names for several workloads on files. All of a device's together are "files".
GROUPS = {
    "gpu": {
        "jobs": [f"survey-100M:{job}" for job in "downsample grid render filter chain convert info".split()],
        "forms": [f"survey-100M:{job}" for job in [*FORMS, "growth"]],
        "survey": ["survey-100M:tiles", "town-100M:canopy"],
        "auto": [f"survey-{size}:auto" for size in "100k 1M 3M 10M 30M 100M".split()],
        "large": ["survey-1B:bounded", "town-1B:bounded"],
        "viewer": ["survey-1B:view_tiles"],
    },
    "cpu": {
        "jobs": [f"survey-10M:{job}" for job in "downsample convert".split()],
        "survey": [*(f"survey-10M:{job}" for job in "to_laz from_laz raster".split()), "town-10M:ground"],
        "viewer": ["survey-100M:view"],
    },
}
NEIGHBORS = {"gpu": "neighbors-10M normals-10M denoise-10M cluster-10M".split(), "cpu": "neighbors-10M normals-1M denoise-1M cluster-1M".split()}
TIMEOUTS = {"gpu": 120, "cpu": 3600}
WORKLOAD = re.compile(
    rf"((terrain|downsample|grid|unkind|neighbors|normals|denoise|cluster)-\d+[kM]?|frames|torus|torus-rays|slivers|occupancy|align|room)"
    rf"({re.escape(MINIMAL)})?|laz-\d+[kM]?|scan|python|python-open3d|(survey|town)-\d+[kMB]:({'|'.join(JOBS)})"
)
# The program that each kind of workload needs built, beside voxcast.
DRIVERS = {"terrain": "voxelize", "frames": "frames", "torus": "embree", "occupancy": "octomap", "laz": "laz", "files": "survey"}


@dataclass
class Comparison:
    results: Results
    programs: Programs
    scan: Path | None
    pair: list[Path]
    room: Path | None
    timeout: float
    files: Files

    def voxcast(self, *arguments: str | Path) -> Report:
        return report_of(self.programs["voxcast"], *arguments, "--json", "--device", self.results.device, limit=self.timeout)

    def run(self, name: str, run: Run, folder: Path) -> None:
        """Fills in run as far as it gets."""
        workload, kind = name.removesuffix(MINIMAL), kind_of(name)
        if kind == "files":
            return self.files.run(name, run, folder)
        if kind == "python":
            return self.call_from_python(name, run, folder)
        if kind == "laz":
            self.read_laz(name, run, folder / "repeated.laz")
        else:
            if kind in ("terrain", "frames", "torus"):  # Their peers never see our output, so one run serves minimal mode too.
                run.peer = self.results.runs.get(workload, run).peer
            has_cpu_peer = kind in (*NEIGHBOR_KINDS, "room") and self.results.device == "cpu"
            needs_peer = not run.peer and (kind in DRIVERS or kind == "downsample" or has_cpu_peer)
            flags = ["--minimal"] if workload != name else []
            job = [{"scan": f"--scan={self.scan}", "room": f"--room={self.room}"}.get(kind, workload)]
            if kind == "align":
                job = [f"--align-source={self.pair[0]}", f"--align-target={self.pair[1]}"]
            printed = self.voxcast("bench", *job, *flags, *([f"--save-input={folder}"] if needs_peer else []))
            run.ours = printed["workloads"][0] | {"device_name": printed["device_name"]}
            if needs_peer:
                run.peer = self.run_peer(workload, folder, flags)
        if run.peer:
            require_agreement(kind, run.ours, run.peer)

    def run_peer(self, workload: str, folder: Path, flags: list[str]) -> Report:
        kind, points = kind_of(workload), folder / f"{workload}.npy"
        if kind in NEIGHBOR_KINDS:
            saved = points.with_suffix(".npz") if kind == "align" else points
            return report_of(sys.executable, BENCH / "neighbor_peers.py", kind, saved, limit=self.timeout)
        if kind == "room":
            return report_of(sys.executable, BENCH / "open3d_fusion.py", folder / "room.npz", limit=self.timeout)
        if kind == "downsample":
            thinned, size = folder / "thinned.npy", "0.5"
            self.voxcast("downsample", points, "--size", size, "-o", thinned, *flags)
            return report_of(sys.executable, BENCH / "open3d_downsample.py", points, size, thinned, limit=self.timeout)
        driver = self.programs[DRIVERS[kind]]
        if kind == "terrain":
            return report_of(driver, points, limit=self.timeout)
        unpack(folder / f"{workload}.npz")
        if kind == "occupancy":
            scans = sorted(folder.glob("scan_*.npy"))
            settings = ["--size", "0.1", "--rule", "octomap"]
            self.voxcast("occupancy", *scans, "--poses", folder / "poses.npy", *settings, "-o", folder / "map.npz", *flags)
            unpack(folder / "map.npz")
        return report_of(driver, folder, limit=self.timeout)

    def call_from_python(self, name: str, run: Run, folder: Path) -> None:
        """Times this checkout's package, whatever is installed."""
        in_go = self.voxcast("bench", "frame", f"--save-input={folder}")["workloads"][0] | {"name": "Go"}
        os.environ["VOXCAST_PROGRAM"] = shutil.which(str(self.programs["voxcast"])) or ""
        os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [str(BENCH.parent / "python"), os.environ.get("PYTHONPATH")]))
        script = BENCH / ("python_calls.py" if name == "python" else "open3d_calls.py")
        printed = report_of(sys.executable, script, folder / "frame.npz", self.results.device, limit=self.timeout)
        if name == "python":
            run.ours, run.peer = printed, in_go
            require_agreement("python", run.ours, run.peer)
        else:
            run.ours, run.peer = printed["ours"], printed["peer"]

    def read_laz(self, name: str, run: Run, repeated: Path) -> None:
        size, _, scan = name.removeprefix("laz-").partition(" ")
        if not scan:
            raise Failure("it needs a file; name one with --laz")
        points = size.replace("k", "000").replace("M", "000000")
        output_of(sys.executable, BENCH / "laz/repeat.py", scan, points, repeated, limit=self.timeout)
        run.ours = pdal_laz.with_voxcast(self.programs["laz"], repeated, self.timeout)
        run.peer = pdal_laz.with_pdal(repeated, self.timeout)


def unpack(npz: Path) -> None:
    with zipfile.ZipFile(npz) as archive:
        archive.extractall(npz.parent)


def describe_machine(voxcast: Path) -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    version = output_of(voxcast, "--version", limit=60).strip()
    return f"{time.strftime('%Y-%m-%d')}, {version}, {CORES} cores of {model[1] if model else platform.machine()}"


def print_progress(results: Results, name: str, seconds: float) -> None:
    run = results.runs[name]
    print(f"{name} ({seconds:.0f} s): {run.error or 'checked'}")
    sides = [("", run.ours), *([(f"{run.peer['name']}: ", run.peer)] if kind_of(name) == "files" and run.peer else [])]
    for side, report in sides:
        for timing in report.get("timings", []):
            stages = "".join(f"; {stage['name']} {1e3 * stage['seconds']:.3f}" for stage in timing.get("stages", []))
            memory = f", {timing['resident_mib']:,.0f} MiB" if "resident_mib" in timing else ""
            print(f"  {side}{timing['name']} {table.figure(timing['seconds'])}{memory}{stages}")
    if kind_of(name) == "files" and not run.error:
        print(*(f"  {row.markdown()}" for row in table.rows_of(results, name, run)), sep="\n")
    sys.stdout.flush()


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("device", choices=SUITES)
    parser.add_argument("workloads", nargs="*", default=[], help=f"only these, such as terrain-2M, frames{MINIMAL}, laz-1M, survey-1M:grid or files")
    parser.add_argument("--scan", type=Path, help="also voxelize this real scan, beside terrain of as many points")
    parser.add_argument("--align", type=Path, nargs=2, default=[], metavar=("SOURCE", "TARGET"), help="also align these two scans, in metres")
    parser.add_argument("--room", type=Path, metavar="FOLDER", help="also fuse the depth frames of this folder, as `voxcast bench --room` does")
    parser.add_argument("--laz", type=Path, nargs="+", default=[], help="the scans that laz-N repeats to N points and reads")
    parser.add_argument("--timeout", type=float, help=f"seconds after which a program is stopped; by device, {TIMEOUTS}")
    parser.add_argument("--repeats", type=int, default=3, help="the least number of timed runs of a whole job on files; 3 by default")
    parser.add_argument("--scratch", type=Path, default=tempfile.gettempdir(), help="the folder for inputs, outputs and spill files")
    arguments = parser.parse_intermixed_args()
    if arguments.repeats < 1:
        parser.error("--repeats must be at least 1")
    if not arguments.scratch.is_dir():
        parser.error(f"{arguments.scratch} is not a folder")
    groups = GROUPS[arguments.device] | {"files": [name for group in GROUPS[arguments.device].values() for name in group]}
    groups["neighbors"] = NEIGHBORS[arguments.device]
    arguments.workloads = [name for given in arguments.workloads for name in groups.get(given, [given])]
    for name in arguments.workloads:
        if not WORKLOAD.fullmatch(name):
            choices = dict.fromkeys([*SUITES["gpu"], *SUITES["cpu"], "occupancy", "python", "python-open3d", *groups])
            parser.error(f"there is no workload {name!r}; name any of {' '.join(choices)}, or survey-N:JOB with one of {' '.join(JOBS)}")
    for path in filter(None, [arguments.scan, *arguments.align, *arguments.laz]):
        if not path.is_file():
            parser.error(f"{path} is not a file")
    arguments.workloads = arguments.workloads or SUITES[arguments.device]
    if "scan" in arguments.workloads and not arguments.scan:
        parser.error("scan needs a file; name one with --scan")
    if "align" in map(kind_of, arguments.workloads) and not arguments.align:
        parser.error("align needs two files; name them with --align")
    if ("room" in map(kind_of, arguments.workloads) or arguments.room) and not (arguments.room and arguments.room.is_dir()):
        parser.error("room needs a folder of frames; name one with --room")
    if arguments.laz and "laz" not in map(kind_of, arguments.workloads):
        parser.error("--laz needs a workload that reads it, such as laz-5M")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    runs: dict[str, Run] = {}
    for name in arguments.workloads + [name for name in ("scan", "align", "room") if getattr(arguments, name)]:
        files = arguments.laz if kind_of(name) == "laz" else []
        runs |= {each: Run() for each in [f"{name} {path}" for path in files] or [name]}
    saved = Path(os.environ.get("RESULTS") or BENCH.parent / "build/results") / time.strftime(f"{arguments.device}-%Y%m%d-%H%M%S.json")
    saved.parent.mkdir(parents=True, exist_ok=True)

    with tempfile.TemporaryDirectory(dir=arguments.scratch.resolve()) as scratch:
        os.environ["TMPDIR"] = scratch  # so that a stopped program leaves nothing behind
        started = time.perf_counter()
        drivers = {DRIVERS[kind] for kind in map(kind_of, runs) if kind in DRIVERS} | {"laz" for name in runs if name.endswith("tiles")}
        programs = Programs({"voxcast"} | drivers, Path(scratch))
        results = Results(arguments.device, describe_machine(programs["voxcast"]), runs)
        results.save(saved)
        print(f"Built in {time.perf_counter() - started:.0f} s. The figures go to {saved}")
        print(f"The scratch folder {scratch} has {shutil.disk_usage(scratch).free / 1e9:.0f} GB free.", flush=True)
        timeout = arguments.timeout or TIMEOUTS[arguments.device]
        on_files = Files(arguments.device, programs, Path(tempfile.mkdtemp(dir=scratch)), timeout, Repeats(arguments.repeats))
        comparison = Comparison(results, programs, arguments.scan, arguments.align, arguments.room, timeout, on_files)
        for done, (name, run) in enumerate(runs.items(), 1):
            started = time.perf_counter()
            with tempfile.TemporaryDirectory(dir=scratch) as folder:
                try:
                    comparison.run(name, run, Path(folder))
                    run.error = ""
                except Exception as error:  # Whatever it is, the other workloads get their turn.
                    run.error = str(error) if isinstance(error, (Failure, OSError)) else repr(error)
            results.save(saved)
            print_progress(results, name, time.perf_counter() - started)
            on_files.keep_only_for(list(runs)[done:])
    print()
    return table.show(results)


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # which deletes the scratch files too
    try:
        sys.exit(main())
    except (Failure, OSError) as failure:
        sys.exit(f"compare.py: {failure}")
    except KeyboardInterrupt:
        sys.exit(130)
