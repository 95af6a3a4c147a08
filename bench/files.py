"""Times whole commands on generated files, from the start of the process to the synced output, and checks what they wrote."""

from __future__ import annotations

import json
import math
import struct
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from programs import BENCH, CORES, Failure, Programs, Repeats, output_of, report_of, time_process
from results import Report, Run

SIZE = "0.5"
DOWNSAMPLE = ["downsample", "--size", SIZE]
BRIGHT, INTENSITIES, SHIFT = 2048, 4096, (1, 2, 3)
FILTER = ["filter", "--where", f"intensity > {BRIGHT}"]
# Each job's command without its input, and its output's extension.
COMMANDS = {
    "downsample": (DOWNSAMPLE, ".las"),
    "grid": (["grid", "--size", SIZE], ".npz"),
    "render": (["render"], ".png"),
    "filter": (FILTER, ".las"),
    "chain": ([*FILTER, "then", "transform", "--translate", ",".join(map(str, SHIFT)), "then", *DOWNSAMPLE], ".las"),
}
FORMS = {"las3": ".las", "las7": ".las", "shuffled": ".las", "ply": ".ply", "pcd": ".pcd"}
JOBS = [*COMMANDS, *FORMS, "convert", "to_laz", "from_laz", "tiles", "raster", "ground", "canopy", "info", "auto", "growth", "bounded"]
VIEWS = ["view", "view_tiles"]
JOBS += VIEWS
RASTER = ["raster", "--size", SIZE]
CANOPY = ["ground", "then", "height", "then", *RASTER, "--of", "height_above_ground"]
LASPY = (sys.executable, BENCH / "laspy_convert.py")
CAPS_MIB = {"--memory": 8 << 10, "--host-memory": 16 << 10}
# How many timeouts a program gets for what may be a billion points.
LARGE_TIMEOUTS = 3
ONCE = Repeats(least=1, most=1, warm_up=False)
# PDAL's cells start elsewhere, and PCD's float32 moves points across borders, so both have about as many voxels and not the same ones.
OTHER_CELLS_TOLERANCE = 0.02
LAZ_SIZE_TOLERANCE = 0.05
TILE_POINTS = 4 * 10**6
# The most that the cache takes by default, on a disk that has room.
CACHE_SIZE = "32GiB"
UNITS = {"B": 10**9, "M": 10**6, "k": 10**3, "": 1}


def points_of(cloud: str) -> int:
    count = cloud.partition("-")[2]
    return int(count.rstrip("kMB")) * UNITS[count.lstrip("0123456789")]


def tenth_of(cloud: str) -> str:
    """Returns survey-100M for survey-1B and for town-1B."""
    points = points_of(cloud) // 10
    return next(f"survey-{points // unit}{suffix}" for suffix, unit in UNITS.items() if points % unit == 0)


def as_peer(name: str, timing: dict, **fields: object) -> Report:
    return {"name": name, "timings": [timing], **fields}


class Header(NamedTuple):
    points: int
    low: list[float]
    high: list[float]


def header_of(las: Path) -> Header:
    with las.open("rb") as file:
        head = file.read(255)
    (points,) = struct.unpack_from("<Q", head, 247) if head[25] >= 4 else struct.unpack_from("<I", head, 107)
    bounds = struct.unpack_from("<6d", head, 179)
    return Header(points, list(bounds[1::2]), list(bounds[::2]))


def tile_length(survey: Header) -> float:
    """Returns a length for split that gives tiles of about TILE_POINTS, with an edge just before the survey's corner."""
    across = max(2, round(math.sqrt(survey.points / TILE_POINTS)))
    corner = math.gcd(round(survey.low[0]), round(survey.low[1]))
    return corner / math.floor(corner * across / (survey.high[0] - survey.low[0] + 1)) * (1 - 1e-12)


def require_near(what: str, got: float, want: float, tolerance: float = 0) -> None:
    if not abs(got - want) <= tolerance:
        raise Failure(f"{what} is {got:,}, but should be {'about ' if tolerance else ''}{want:,}")


def require_every_step(report: Report, source: Header, output: Header) -> None:
    """Requires that the chain kept the bright points, moved them, and wrote their voxels."""
    filtered, _, thinned = report["steps"]
    standard_deviation = source.points**0.5 / 2
    bright = source.points * (INTENSITIES - 1 - BRIGHT) // INTENSITIES
    require_near("the number of kept points", filtered["kept_points"], bright, 5 * standard_deviation)
    require_near("the number of down-sampled points", thinned["points"], filtered["kept_points"])
    require_near("the number of written points", output.points, thinned["voxels"])
    for got, before, shift in zip(output.low, source.low, SHIFT):
        require_near("a lower bound of the output", got, before + shift, float(SIZE))


class Files:
    """Runs workloads such as survey-100M:grid. What several of them need is made and timed once, and kept in folder."""

    def __init__(self, device: str, programs: Programs, folder: Path, timeout: float, repeats: Repeats) -> None:
        self.device, self.programs, self.folder, self.timeout, self.repeats = device, programs, folder, timeout, repeats
        self._shared: dict[Path, Report | Failure] = {}

    def run(self, name: str, run: Run, scratch: Path) -> None:
        """Fills in run as far as it gets."""
        cloud, _, job = name.partition(":")
        method = self.beside_peer if job in COMMANDS else self.in_other_form if job in FORMS else getattr(self, job)
        method(cloud, job, run, scratch)

    def keep_only_for(self, names: Sequence[str]) -> None:
        """Deletes the files of every cloud that none of these workloads reads."""
        needed = set()
        for name in names:
            cloud, _, job = name.partition(":")
            needed |= {cloud, tenth_of(cloud)} if job in ("growth", "bounded") else {cloud}
        for path in self.folder.iterdir():
            if path.name.partition(".")[0] not in needed:
                path.unlink()
                self._shared.pop(path, None)

    def survey(self, *arguments: str | Path) -> None:
        output_of(self.programs["survey"], *arguments, limit=LARGE_TIMEOUTS * self.timeout)

    def generated(self, cloud: str, form: str, path: Path) -> Path:
        if not path.exists():
            self.survey("write", cloud, form, path.with_suffix(".partial"))
            path.with_suffix(".partial").rename(path)
        return path

    def plain(self, cloud: str) -> Path:
        return self.generated(cloud, "las", self.folder / f"{cloud}.las")

    def output(self, cloud: str, side: str) -> Path:
        return self.folder / f"{cloud}.{side}.las"

    def shared(self, output: Path, measure: Callable[[], Report]) -> Report:
        """Measures once. A failure is remembered too, so that only one workload waits for a program that hangs."""
        if output not in self._shared:
            try:
                self._shared[output] = measure()
            except Failure as failure:
                self._shared[output] = failure
        if isinstance(outcome := self._shared[output], Failure):
            raise outcome
        return outcome

    def timed(self, *command: str | Path, output: Path | None = None) -> tuple[dict, str]:
        return time_process(*command, limit=self.timeout, output=output, repeats=self.repeats)

    def voxcast(
        self, words: Sequence[str], source: Path, output: Path | None, device: str = "", repeats: Repeats | None = None, limit: float = 0
    ) -> Report:
        command = [self.programs["voxcast"], words[0], source, *words[1:], *(["-o", output] if output else [])]
        command += ["--json", "--device", device or self.device]
        timing, printed = time_process(*command, limit=limit or self.timeout, output=output, repeats=repeats or self.repeats)
        return json.loads(printed) | {"timings": [timing], "input_bytes": source.stat().st_size}

    def require_same(self, first: Path, second: Path) -> None:
        try:
            output_of("cmp", "--quiet", first, second, limit=self.timeout)
        except Failure:
            raise Failure(f"the outputs {first.name} and {second.name} differ") from None

    def require_as_on_cpu(self, words: Sequence[str], source: Path, output: Path, scratch: Path) -> None:
        """Where cpu made the output, it is held against cpu with so little memory that the work is cut."""
        again = scratch / f"cpu{output.suffix}"
        self.voxcast([*words, *(["--host-memory", "256MiB"] if self.device == "cpu" else [])], source, again, "cpu", ONCE)
        if output.suffix == ".png":
            self.survey("pictures", output, again)
        else:
            self.require_same(output, again)

    def downsampled(self, cloud: str) -> Report:
        """Returns our checked down-sampling of a cloud, which other workloads are measured against."""
        output = self.output(cloud, "ours")

        def measure() -> Report:
            report = self.voxcast(DOWNSAMPLE, self.plain(cloud), output)
            self.survey("voxels", cloud, self.plain(cloud), output)
            return report

        return self.shared(output, measure)

    def peer(self, cloud: str) -> Report:
        output = self.output(cloud, "peer")
        return self.shared(output, lambda: (self.cupy if self.device == "gpu" else self.pdal)(self.plain(cloud), output))

    def cupy(self, source: Path, output: Path) -> Report:
        timing, printed = self.timed(sys.executable, BENCH / "cupy_downsample.py", source, SIZE, output, output=output)
        said = json.loads(printed)
        return as_peer("CuPy", timing | {"stages": said["stages"]}, device_name="the same GPU", version=said["version"], voxels=said["voxels"])

    def translated(self, source: Path, output: Path, words: str) -> Report:
        version = output_of("pdal", "--version", limit=self.timeout).split()[2]
        timing, _ = self.timed("sh", "-c", f'pdal translate "$0" "$1" {words} && sync "$1"', source, output, output=output)
        return as_peer("PDAL", timing, device_name=f"{CORES} cores", version=version)

    def pdal(self, source: Path, output: Path) -> Report:
        stage = "voxelcenternearestneighbor"
        report = self.translated(source, output, f"{stage} --filters.{stage}.cell={SIZE} --writers.las.forward=all")
        return report | {"voxels": header_of(output).points}

    def beside_peer(self, cloud: str, job: str, run: Run, scratch: Path) -> None:
        (words, extension), source = COMMANDS[job], self.plain(cloud)
        output = self.output(cloud, "ours") if job == "downsample" else scratch / f"ours{extension}"
        run.ours = self.downsampled(cloud) if job == "downsample" else self.voxcast(words, source, output)
        run.peer = self.peer(cloud)
        if job in ("downsample", "grid"):
            tolerance = 0 if self.device == "gpu" else OTHER_CELLS_TOLERANCE * run.peer["voxels"]
            require_near(f"beside {run.peer['name']}, our number of voxels", run.ours["voxels"], run.peer["voxels"], tolerance)
        if job == "downsample" and self.device == "gpu":
            self.survey("alike", output, self.output(cloud, "peer"))
        elif job == "filter":
            self.survey("kept", str(BRIGHT), source, output)
        elif job == "chain":
            require_every_step(run.ours, header_of(source), header_of(output))
        self.require_as_on_cpu(words, source, output, scratch)

    def in_other_form(self, cloud: str, form: str, run: Run, scratch: Path) -> None:
        plain = self.downsampled(cloud)
        run.peer = as_peer("format 0", plain["timings"][0], input_bytes=plain["input_bytes"])
        source, output = self.generated(cloud, form, scratch / f"{form}{FORMS[form]}"), scratch / f"ours{FORMS[form]}"
        run.ours = self.voxcast(DOWNSAMPLE, source, output)
        if source.suffix == ".las":
            self.survey("voxels", cloud, source, output)
        tolerance = OTHER_CELLS_TOLERANCE * plain["voxels"] if form == "pcd" else 0
        require_near("the number of voxels", run.ours["voxels"], plain["voxels"], tolerance)
        self.require_as_on_cpu(DOWNSAMPLE, source, output, scratch)

    def left_to_auto(self) -> str:
        """Returns the device for a command that need not open a GPU."""
        return "auto" if self.device == "gpu" else self.device

    def convert(self, cloud: str, _: str, run: Run, scratch: Path) -> None:
        source, output = self.plain(cloud), scratch / "copy.las"
        timing, _ = self.timed("sh", "-c", 'cp --reflink=never "$0" "$1" && sync "$1"', source, output, output=output)
        run.peer = as_peer("cp", timing)
        run.ours = self.voxcast(["convert"], source, output, self.left_to_auto())
        self.survey("kept", "-1", source, output)

    def laspy(self, source: Path, output: Path) -> Report:
        timing, printed = self.timed(*LASPY, source, output, output=output)
        return as_peer("laspy", timing, device_name=f"{CORES} cores", version=printed.strip())

    def to_laz(self, cloud: str, _: str, run: Run, scratch: Path) -> None:
        source, ours, peer, unpacked = self.plain(cloud), scratch / "ours.laz", scratch / "peer.laz", scratch / "unpacked.las"
        run.peer = self.laspy(source, peer)
        run.ours = self.voxcast(["convert"], source, ours, self.left_to_auto())
        require_near("the size of our LAZ", ours.stat().st_size, peer.stat().st_size, LAZ_SIZE_TOLERANCE * peer.stat().st_size)
        output_of(*LASPY, ours, unpacked, limit=self.timeout)
        self.survey("kept", "-1", source, unpacked)

    def from_laz(self, cloud: str, _: str, run: Run, scratch: Path) -> None:
        source, ours, peer = scratch / "peer.laz", scratch / "ours.las", scratch / "peer.las"
        output_of(*LASPY, self.plain(cloud), source, limit=self.timeout)
        run.peer = self.laspy(source, peer)
        run.ours = self.voxcast(["convert"], source, ours, self.left_to_auto())
        for output in (ours, peer):
            self.survey("kept", "-1", self.plain(cloud), output)

    def tiles(self, cloud: str, _: str, run: Run, scratch: Path) -> None:
        source, folder, output = self.plain(cloud), scratch / "tiles", scratch / "ours.las"
        want = header_of(source)
        self.voxcast(["split", "--length", str(tile_length(want)), "--out", str(folder), "--ext", "laz"], source, None, repeats=ONCE)
        paths = sorted(folder.glob("*.laz"))
        timing, printed = self.timed(self.programs["laz"], "--decode", *paths)
        if (got := Header(**json.loads(printed))) != want:
            raise Failure(f"decoding the tiles gives {got}, but the survey has {want}")
        run.peer = as_peer(f"decoding {len(paths)} tiles", timing)
        run.ours = self.voxcast(DOWNSAMPLE, folder, output)
        self.survey("voxels", cloud, source, output)

    def viewed(self, cloud: str, source: Path, scratch: Path) -> Report:
        def visit(cloud: str, source: Path) -> Report:
            command = [self.programs["voxcast"], "view", source, "--device", self.device, "--cache", scratch / "cache", "--cache-size", CACHE_SIZE]
            return report_of(self.programs["survey"], "view", cloud, *command, limit=LARGE_TIMEOUTS * self.timeout)

        if self.device == "gpu":  # compiles the shaders
            visit("survey-2M", self.generated("survey-2M", "las", scratch / "small.las"))
        return visit(cloud, source)

    def view(self, cloud: str, _: str, run: Run, scratch: Path) -> None:
        run.ours = self.viewed(cloud, self.plain(cloud), scratch)

    def view_tiles(self, cloud: str, _: str, run: Run, scratch: Path) -> None:
        folder = scratch / "tiles"
        folder.mkdir()
        self.survey("tiles", cloud, folder)
        paths = sorted(folder.glob("*.laz"))
        timing, printed = time_process(self.programs["laz"], "--decode", *paths, limit=LARGE_TIMEOUTS * self.timeout, repeats=ONCE)
        require_near("the number of decoded points", json.loads(printed)["points"], points_of(cloud))
        run.peer = as_peer(f"decoding {len(paths)} tiles", timing)
        run.ours = self.viewed(cloud, folder, scratch)

    def raster(self, cloud: str, _: str, run: Run, scratch: Path) -> None:
        source, output = self.plain(cloud), scratch / "ours.tif"
        options = (f"resolution={SIZE}", "output_type=max", "binmode=true", "data_type=float32")
        words = ["--nostream", *(f"--writers.gdal.{option}" for option in options)]  # A stream regrows its raster, at ten times the cost.
        run.peer = self.translated(source, scratch / "peer.tif", " ".join(words))
        run.ours = self.voxcast(RASTER, source, output)
        self.survey("surface", cloud, output)

    def ground(self, cloud: str, _: str, run: Run, scratch: Path) -> None:
        source, output = self.plain(cloud), scratch / "ours.las"
        run.peer = self.translated(source, scratch / "peer.las", "smrf --writers.las.forward=all")
        run.ours = self.voxcast(["ground"], source, output)
        self.survey("ground", cloud, output)

    def canopy(self, cloud: str, _: str, run: Run, scratch: Path) -> None:
        source, output = self.plain(cloud), scratch / "ours.tif"
        run.ours = self.voxcast(CANOPY, source, output)
        self.survey("canopy", cloud, output)
        if self.device == "gpu":
            self.require_as_on_cpu(CANOPY, source, output, scratch)

    def info(self, cloud: str, _: str, run: Run, _scratch: Path) -> None:
        source = self.plain(cloud)
        run.peer = as_peer("dd", self.timed("dd", f"if={source}", "of=/dev/null", "bs=1M")[0])
        run.ours = self.voxcast(["info"], source, None, self.left_to_auto())
        got, want = Header(*(run.ours[key] for key in ("finite_points", "min", "max"))), header_of(source)
        if got != want:
            raise Failure(f"info gives {got}, but the file has {want}")

    def auto(self, cloud: str, _: str, run: Run, scratch: Path) -> None:
        reports = {self.device: self.downsampled(cloud)}
        for device in ("cpu", "gpu", "auto"):
            if device not in reports:
                reports[device] = self.voxcast(DOWNSAMPLE, self.plain(cloud), scratch / f"{device}.las", device)
                self.require_same(scratch / f"{device}.las", self.output(cloud, "ours"))
        timings = {device: report["timings"][0] | {"name": device} for device, report in reports.items()}
        faster = min(("cpu", "gpu"), key=lambda device: timings[device]["seconds"])
        run.peer = as_peer(faster, timings[faster])
        run.ours = reports["auto"] | {"timings": [timings[device] for device in ("auto", "cpu", "gpu")]}

    def growth(self, cloud: str, _: str, run: Run, _scratch: Path) -> None:
        run.peer = as_peer(tenth_of(cloud), self.downsampled(tenth_of(cloud))["timings"][0])
        run.ours = self.downsampled(cloud)

    def bounded(self, cloud: str, _: str, run: Run, scratch: Path) -> None:
        def capped(share: int) -> list[str]:
            return [*DOWNSAMPLE, *(f"{flag}={mebibytes // share}MiB" for flag, mebibytes in CAPS_MIB.items())]

        tenth, output = tenth_of(cloud), scratch / "ours.las"
        run.peer = as_peer(tenth, self.downsampled(tenth)["timings"][0])
        self.voxcast(capped(10), self.plain(tenth), output, repeats=ONCE)  # compiles the kernels that cut work
        self.require_same(output, self.output(tenth, "ours"))
        self.keep_only_for([f"{tenth}:downsample"])  # The large file, its output and its spill files need the room.
        source = self.generated(cloud, "las", scratch / "large.las")
        report = self.voxcast(capped(1), source, output, repeats=self.repeats._replace(warm_up=False), limit=LARGE_TIMEOUTS * self.timeout)
        run.ours = report | {"cap_mib": CAPS_MIB["--host-memory"]}
        self.survey("voxels", cloud, source, output)
