#!/usr/bin/env python3
"""Prints a saved run's ratios beside their targets, as Markdown. Fails if a row is missing, but not if a target is missed.

bench/table.py build/results/gpu-TIME.json
"""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from typing import NamedTuple

from files import FORMS, VIEWS
from results import MINIMAL, NEIGHBOR_KINDS, Report, Results, Run, kind_of, load, timing_in


class Target(NamedTuple):
    relation: str
    now: float
    goal: float | None = None

    def verdict(self, value: float) -> str:
        def reaches(bound: float) -> bool:
            return value <= bound if self.relation == "≤" else value >= bound

        if not reaches(self.now):
            return "**no**"
        return "yes, and the goal" if self.goal and reaches(self.goal) else "yes"


# By device, workload, and timing or job.
TARGETS = {
    ("gpu", "terrain-1M", "resident"): Target("≤", 1.5, 0.9),
    ("gpu", "terrain-10M", "resident"): Target("≤", 1.1, 0.9),
    ("gpu", "terrain-100M", "resident"): Target("≤", 1, 0.9),
    ("gpu", "terrain-100k", "host_to_host"): Target("≤", 2, 1),
    ("gpu", "terrain-10M", "host_to_host"): Target("≤", 0.4, 0.3),
    ("gpu", "frames", "resident"): Target("≤", 1.1, 0.9),
    ("gpu", "terrain-10M" + MINIMAL, "resident"): Target("≤", 1.3, 1.1),
    ("gpu", "torus", "primary"): Target("≥", 60, 80),
    ("gpu", "torus", "random"): Target("≥", 50, 80),
    ("gpu", "torus", "build"): Target("≥", 30, 50),
    ("gpu", "torus", "signed_distance"): Target("≥", 50, 80),
    ("gpu", "grid-10M", "rays"): Target("≥", 4010, 6000),
    ("cpu", "downsample-10M", "host_to_host"): Target("≥", 6, 20),
    ("cpu", "torus-rays", "primary"): Target("≥", 1),
    ("cpu", "torus-rays", "random"): Target("≥", 0.35, 1),
    ("gpu", "survey-100M", "downsample"): Target("≤", 1, 0.5),
    **{("gpu", "survey-100M", job): Target("≤", 1.25, 0.6) for job in ("grid", "render", "filter", "chain")},
    ("gpu", "survey-100M", "convert"): Target("≤", 2, 1.2),
    ("gpu", "survey-100M", "tiles"): Target("≤", 1.5, 1.1),
    ("gpu", "town-100M", "canopy"): Target("≤", 6, 2),  # seconds
    ("gpu", "survey-100M", "info"): Target("≤", 2, 1),
    ("gpu", "survey-1B", "bounded"): Target("≤", 3, 1.5),
    ("gpu", "town-1B", "bounded"): Target("≤", 5, 2.5),
    ("cpu", "survey-10M", "downsample"): Target("≥", 5, 15),
    ("cpu", "survey-10M", "convert"): Target("≤", 3, 1.5),
    ("cpu", "survey-10M", "raster"): Target("≥", 12, 25),
    ("cpu", "town-10M", "ground"): Target("≥", 5, 20),
    **{("cpu", "survey-10M", job): Target("≥", 1, 2) for job in ("to_laz", "from_laz")},
    **{("gpu", "survey-1B:view_tiles", timing): Target("≤", 2) for timing in ("first_picture", "first_hit_map")},  # seconds
    ("gpu", "survey-1B:view_tiles", "indexed"): Target("≤", 1.5),
    ("gpu", "survey-1B:view_tiles", "opened_again"): Target("≤", 1),  # seconds
    **{("gpu", "survey-1B:view_tiles", timing): Target("≤", 0.1) for timing in ("near_pick", "far_pick")},  # seconds
    ("cpu", "survey-100M:view", "first_picture"): Target("≤", 3),  # seconds
    ("cpu", "survey-100M:view", "memory"): Target("≤", 2048),  # MiB
    ("gpu", "neighbors-10M", "terrain"): Target("≤", 50, 20),  # milliseconds
    ("gpu", "neighbors-10M", "scanner"): Target("≤", 3, 1.5),
    ("gpu", "align", "defaults"): Target("≤", 10, 3),  # milliseconds
    ("cpu", "neighbors-10M", "terrain"): Target("≥", 1.5, 4),
    **{("cpu", name, NEIGHBOR_KINDS[kind_of(name)]): Target("≥", 2, 5) for name in ("normals-1M", "denoise-1M", "cluster-1M", "align")},
    **{("gpu", "room", timing): Target("≥", 1000, 5000) for timing in ("one_at_a_time", "together")},  # frames a second
    ("gpu", "room", "mesh"): Target("≤", 10, 2),  # milliseconds
    **{("cpu", "room", timing): Target("≥", 1, 3) for timing in ("one_at_a_time", "together")},
    **{(device, "python", call): Target("≤", 1, 0.3) for device in ("cpu", "gpu") for call in ("voxelize", "downsample")},  # milliseconds
}
# For every size and file.
BYTES_A_POINT, UNKIND, LAZ = Target("≤", 24, 16), Target("≤", 4), Target("≥", 1, 2)
AUTO, OTHER_FORM, WITHIN_CAP = Target("≤", 1.2, 1), Target("≥", 0.5), Target("≤", 1)
# Ten times the points may cost a little over ten times as much, since sorting them does.
GROWTH = Target("≤", 11)


class Row(NamedTuple):
    measure: str
    ours: str
    peer: str = ""
    ratio: str = ""
    value: float | None = None  # what the target applies to; None if the row is missing
    target: Target | None = None

    def cells(self) -> list[str]:
        bounds, verdict = ["", ""], ""
        if target := self.target:
            bounds = [f"{target.relation} {bound:,g}" if bound else "" for bound in (target.now, target.goal)]
        if self.value is None:
            verdict = "**missing**"
        elif target:
            verdict = target.verdict(self.value)
        return [self.measure, self.ours, self.peer, self.ratio, *bounds, verdict]

    def markdown(self) -> str:
        return "| " + " | ".join(cell.replace("|", r"\|") for cell in self.cells()) + " |"


def rounded(value: float) -> str:
    return f"{value:,.{0 if value >= 100 else 1 if value >= 10 else 2 if value >= 1 else 3}f}"


def figure(seconds: float | None, rays: int = 0) -> str:
    if not seconds:
        return ""
    return f"{rounded(rays / seconds / 1e6)} Mrays/s" if rays else f"{rounded(1e3 * seconds)} ms"


def beside(measure: str, timing: dict, peer: str, peer_seconds: float | None, target: Target | None, *, speed: bool) -> Row:
    rays = timing["count"] if timing.get("unit") == "rays" else 0
    ours = figure(timing.get("seconds"), rays)
    if not (ours and peer_seconds):
        return Row(measure, ours, target=target)
    ratio = peer_seconds / timing["seconds"] if speed else timing["seconds"] / peer_seconds
    return Row(measure, ours, f"{peer} {figure(peer_seconds, rays)}", f"{rounded(ratio)} × {'speed' if speed else 'time'}", ratio, target)


def file_rows(device: str, name: str, run: Run) -> Iterator[Row]:
    cloud, _, job = name.partition(":")
    measure = f"{cloud}, {job}"
    target = OTHER_FORM if job in FORMS else {"auto": AUTO, "growth": GROWTH}.get(job) or TARGETS.get((device, cloud, job))
    ours, peer = (side.get("timings", [{}])[0] for side in (run.ours, run.peer))
    speed = run.peer.get("name") in ("PDAL", "laspy") or job in FORMS
    row = beside(measure, ours, run.peer.get("name", ""), None if run.error else peer.get("seconds"), target, speed=speed)
    if job == "canopy" and not run.error:
        yield row._replace(ratio=f"{rounded(ours['seconds'])} s", value=ours["seconds"])
    elif row.value is None:
        yield row
    elif job in FORMS:
        ratio = row.value * run.ours["input_bytes"] / run.peer["input_bytes"]
        yield row._replace(ratio=f"{rounded(ratio)} × bytes a second", value=ratio)
    elif job == "bounded":
        yield row._replace(ratio=f"{rounded(row.value / 10)} × time a point", value=row.value / 10)
        yield memory_row(measure, ours, "the cap", run.ours["cap_mib"], WITHIN_CAP)
    elif job == "growth":
        yield row
        yield memory_row(measure, ours, run.peer["name"], peer["resident_mib"], GROWTH)
    else:
        yield row._replace(measure=f"{measure}, which chose {run.ours['device']}") if job == "auto" else row


def viewer_rows(device: str, name: str, run: Run) -> Iterator[Row]:
    """Targets are in seconds and in MiB, but for indexing tiles, which stands beside decoding them."""
    ours, label = {} if run.error else run.ours, name.replace(":", ", ").replace("_", " ")
    for step in ("first_picture", "first_hit_map", "indexed", "opened_again", "near_pick", "far_pick"):
        measure, target, timing = f"{label}, {step.replace('_', ' ')}", TARGETS.get((device, name, step)), timing_in(ours, step)
        if step == "indexed" and run.peer:
            yield beside(measure, timing, run.peer["name"], run.peer["timings"][0]["seconds"], target, speed=False)
        else:
            yield Row(measure, figure(timing.get("seconds")), value=timing.get("seconds"), target=target)
    used = ours.get("resident_mib")
    yield Row(f"{label}, peak memory", f"{used:,.0f} MiB" if used else "", value=used, target=TARGETS.get((device, name, "memory")))


def memory_row(measure: str, timing: dict, peer: str, peer_mib: float, target: Target) -> Row:
    used = timing["resident_mib"]
    return Row(f"{measure}, peak memory", f"{used:,.0f} MiB", f"{peer} {peer_mib:,.0f} MiB", f"{rounded(used / peer_mib)} ×", used / peer_mib, target)


def neighbor_rows(device: str, name: str, run: Run) -> Iterator[Row]:
    """On a GPU they have no peer, and a target is in milliseconds."""
    missing: Report = {"name": NEIGHBOR_KINDS[kind_of(name)]}
    for timing in run.ours.get("timings") or [missing]:
        measure, target = f"{name}, {timing['name'].replace('_', ' ')}", TARGETS.get((device, name, timing["name"]))
        if "ratio" in timing:
            yield beside(measure, timing, "terrain", timing["seconds"] / timing["ratio"], target, speed=False)
        elif device == "gpu":
            seconds = timing.get("seconds")
            yield Row(measure, figure(seconds), value=seconds and 1e3 * seconds, target=target)
        else:
            peer = {} if run.error else run.peer.get("timings", [{}])[0]
            yield beside(measure, timing, f"{run.peer.get('name')} ({peer.get('name')})", peer.get("seconds"), target, speed=True)


def room_rows(device: str, name: str, run: Run) -> Iterator[Row]:
    """Open3D has one way to take frames, which both of ours stand beside. On a GPU there is no peer."""
    for job in ("one_at_a_time", "together", "mesh"):
        measure, target, timing = f"{name}, {job.replace('_', ' ')}", TARGETS.get((device, name, job)), timing_in(run.ours, job)
        seconds = None if run.error else timing.get("seconds")
        if device == "cpu":
            peer_seconds = seconds and timing_in(run.peer, "mesh" if job == "mesh" else "fuse").get("seconds")
            yield beside(measure, timing, run.peer.get("name", ""), peer_seconds, target, speed=True)
        elif job == "mesh" or not seconds:
            yield Row(measure, figure(seconds), value=seconds and 1e3 * seconds, target=target)
        else:
            yield Row(measure, f"{rounded(timing['count'] / seconds)} frames a second", value=timing["count"] / seconds, target=target)


def python_rows(device: str, name: str, run: Run) -> Iterator[Row]:
    """The target is the time beyond Go's."""
    for call in ("voxelize", "downsample"):
        measure, target = f"{name}, {call}", TARGETS[device, name, call]
        ours, go = (timing_in(side, call).get("seconds") for side in (run.ours, run.peer))
        if ours and go and not run.error:
            yield Row(measure, figure(ours), f"Go {figure(go)}", f"{1e3 * (ours - go):+.2f} ms", 1e3 * (ours - go), target)
        else:
            yield Row(measure, figure(ours), target=target)


def rows_of(results: Results, name: str, run: Run) -> Iterator[Row]:
    kind = kind_of(name)

    def measure(timing: str) -> str:
        without_folders = re.sub(" .*/", " ", name)
        return f"{without_folders}, {timing.removeprefix(kind + '_').replace('_', ' ')}"

    def target_of(timing: str) -> Target | None:
        return LAZ if kind == "laz" else TARGETS.get((results.device, name, timing))

    def beside_peer(*timings: str, speed: bool = True) -> Iterator[Row]:
        for timing in timings:
            peer_seconds = None if run.error else timing_in(run.peer, timing).get("seconds")
            yield beside(measure(timing), timing_in(run.ours, timing), run.peer.get("name", ""), peer_seconds, target_of(timing), speed=speed)

    if kind == "files" and name.partition(":")[2] in VIEWS:
        yield from viewer_rows(results.device, name, run)
    elif kind == "files":
        yield from file_rows(results.device, name, run)
    elif name == "python":
        yield from python_rows(results.device, name, run)
    elif kind == "python":
        yield from beside_peer("voxelize", "downsample", "downsample_world")
    elif kind == "room":
        yield from room_rows(results.device, name, run)
    elif kind in NEIGHBOR_KINDS:
        yield from neighbor_rows(results.device, name, run)
    elif kind in ("terrain", "frames") and name.endswith(MINIMAL):
        yield from beside_peer("resident", speed=False)
        if tuned := results.runs.get(name.removesuffix(MINIMAL)):
            portable = None if run.error or tuned.error else timing_in(run.ours, "resident").get("seconds")
            yield beside(
                f"{name.removesuffix(MINIMAL)}, the subgroup kernels' gain", timing_in(tuned.ours, "resident"), "minimal", portable, None, speed=True
            )
    elif kind in ("terrain", "frames"):
        yield from beside_peer("resident", "host_to_host", speed=False)
        if results.device == "gpu":
            used = run.ours.get("working_bytes_per_point")
            yield Row(measure("device memory"), f"{rounded(used)} B a point" if used else "", value=used, target=BYTES_A_POINT)
    elif kind == "torus":
        yield from beside_peer("primary", "random", "build", *([] if name.startswith("torus-rays") else ["signed_distance"]))
    elif kind == "grid":
        rays = timing_in(run.ours, "rays")
        rate = rays["count"] / rays["seconds"] / 1e6 if rays else None
        yield Row(measure("rays"), figure(rays.get("seconds"), rays.get("count", 0)), value=rate, target=target_of("rays"))
    elif kind in ("unkind", "slivers", "scan"):
        cases = [timing for timing in run.ours.get("timings", []) if "ratio" in timing]
        for case in cases:
            label = f"{name}, {run.ours['points']:,} points" if kind == "scan" else measure(case["name"])
            yield beside(label, case, "ordinary", case["seconds"] / case["ratio"], UNKIND, speed=False)
        if not cases:
            yield Row(name, "", target=UNKIND)
    elif kind == "laz":
        (row,) = beside_peer("read")
        if row.value:
            ours, peer = (f", {timing_in(side, 'read')['resident_mib']:.0f} MiB" for side in (run.ours, run.peer))
            row = row._replace(measure=f"{row.measure} {run.ours['points']:,} points", ours=row.ours + ours, peer=row.peer + peer)
        yield row
    else:
        yield from beside_peer({"downsample": "host_to_host", "occupancy": "integrate"}[kind])


def describe_peer(peer: Report) -> str:
    return " ".join(filter(None, [peer["name"], peer.get("version"), "on", peer["device_name"]]))


def show(results: Results) -> int:
    """Prints the table and returns the exit status."""
    rows = [row for name, run in results.runs.items() for row in rows_of(results, name, run)]
    runs = results.runs.values()
    devices = sorted({run.ours["device_name"] for run in runs if "device_name" in run.ours})
    peers = sorted({describe_peer(run.peer) for run in runs if "device_name" in run.peer})
    print(f"{results.machine}.\nDevice: {'; '.join([results.device, *devices])}. Peers: {'; '.join(peers) or 'none'}.\n")
    print("| Measure | Voxcast | Beside | Ratio | Target | Goal | Met |\n|---|---|---|---|---|---|---|")
    for row in rows:
        print(row.markdown())
    verdicts = [row.target.verdict(row.value) if row.value is not None else "missing" for row in rows if row.target]
    print(f"\n{sum(verdict.startswith('yes') for verdict in verdicts)} of {len(verdicts)} targets are met.")
    errors = {name: run.error for name, run in results.runs.items() if run.error}
    for name, error in errors.items():
        print(f"- {name}: {error}")
    return int(bool(errors) or any(row.value is None for row in rows))


if __name__ == "__main__":
    sys.exit(show(load(sys.argv[1])) if len(sys.argv) == 2 else __doc__)
