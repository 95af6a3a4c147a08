#!/usr/bin/env python3
"""Checks that laspy and PDAL read our COPC of each sample back to its records, and that their queries of our octrees are right.

Usage: scripts/read-back-copc.py VOXCAST FILE...    (needs laspy and lazrs, and pdal on the path)
"""

import importlib
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import laspy
import numpy as np

samples = importlib.import_module("read-back-samples")
ANGLE_STEP = 0.006
OVERLAP_CLASS = 12
COPC_FORMATS = {0: 6, 1: 6, 2: 7, 3: 7, 4: 6, 5: 7, 6: 6, 7: 7, 8: 8, 9: 6, 10: 8}
REMADE_USERS = ("copc", "LASF_Projection", "laszip encoded")

Fields = dict[str, np.ndarray]


def fields_of(points: laspy.PackedPointRecord) -> Fields:
    """Returns the stored values, as point formats 6 to 8 have them, and the bytes of each record by their distance from its end."""
    stored = np.ascontiguousarray(points.array)
    names = points.point_format.dimension_names
    fields = {name.replace("__", ""): stored[name] if name in stored.dtype.names else np.asarray(points[name]) for name in names}
    if points.point_format.id < 6:
        fields["scan_angle"] = np.round(fields["scan_angle_rank"] / ANGLE_STEP)
        fields["overlap"] = fields["classification"] == OVERLAP_CLASS
    return fields | {str(i): stored.view(np.uint8)[stored.itemsize - 1 - i :: stored.itemsize] for i in range(stored.itemsize)}


def standard_names(source: laspy.PointFormat) -> list[str]:
    names = [name.removesuffix("_rank") for name in source.standard_dimension_names]
    return names if "overlap" in names else [*names, "overlap"]


def as_set(points: laspy.PackedPointRecord, names: list[str]) -> np.ndarray:
    """Returns a sorted hash of each point's values."""
    fields, hashes = fields_of(points), np.zeros(len(points.array), np.uint64)
    for name in names:
        hashes = (hashes ^ fields[name].astype(np.float64).view(np.uint64)) * np.uint64(0x9E3779B97F4A7C15)
        hashes ^= hashes >> np.uint64(32)
    return np.sort(hashes)


def differs(got: laspy.PackedPointRecord, want: laspy.PackedPointRecord, names: list[str] | None = None) -> bool:
    names = names or [*standard_names(want.point_format), *map(str, range(want.point_format.num_extra_bytes))]
    return not np.array_equal(as_set(got, names), as_set(want, names))


def read_by_pdal(path: Path, *options: str) -> laspy.LasData:
    plain = path.with_name("pdal.las")
    samples.run("pdal", "translate", path, plain, "--reader=readers.copc", "--writers.las.forward=all", "--writers.las.extra_dims=all", *options)
    return laspy.read(plain)


def own_records(header: laspy.LasHeader) -> list[tuple[str, int, bytes]]:
    found = [*header.vlrs, *(header.evlrs or [])]
    kept = [r for r in found if r.user_id not in REMADE_USERS and (r.user_id, r.record_id) != ("LASF_Spec", 4)]
    return [(r.user_id, r.record_id, r.record_data_bytes()) for r in kept]


def check_sample(source: Path, voxcast: str, ours: Path) -> list[str]:
    """Returns what is wrong."""
    samples.run(voxcast, "convert", source, "-o", ours)
    want, got = laspy.read(source.parent / samples.PLAIN_COPIES.get(source.name, source.name)), laspy.read(ours)
    with laspy.CopcReader.open(ours) as reader:
        queried, info = reader.query(), reader.copc_info
    with laspy.open(source) as file:
        header = file.header
    times = np.asarray(got.gps_time) if len(got) else np.zeros(1)
    by_pdal = read_by_pdal(ours).points
    shared = [name for name in standard_names(want.point_format) if name in by_pdal.point_format.standard_dimension_names]
    # PDAL stores extra fields in its own way, so they are held against what it makes of the source.
    extra = samples.unpacked_by_pdal(source, ours.parent).points if header.vlrs.get("ExtraBytesVlr") else None
    faults = {
        "format": got.header.point_format.id != COPC_FORMATS[header.point_format.id],
        "scale or offset": [*got.header.scales, *got.header.offsets] != [*header.scales, *header.offsets],
        "variable-length records": not set(own_records(header)) <= set(own_records(got.header)),
        "WKT": any(r.record_id in (2112, 34735) for r in header.vlrs) and not any(r.record_id == 2112 for r in got.header.vlrs),
        "range of times": (info.gps_min, info.gps_max) != (times.min(), times.max()),
        "laspy's records": differs(got.points, want.points),
        "laspy's query": differs(queried, want.points),
        "PDAL's records": differs(by_pdal, want.points, shared),
        "PDAL's extra fields": extra is not None and differs(by_pdal, extra, ["X", "Y", "Z", *extra.point_format.extra_dimension_names]),
    }
    return [name for name, is_wrong in faults.items() if is_wrong]


def made_survey(with_strays: bool) -> laspy.LasData:
    """Returns hills whose points are dense in a corner, so that the tree has several levels."""
    random, count = np.random.default_rng(1), 500_000
    header = laspy.LasHeader(point_format=1)
    header.scales, header.offsets = [0.01] * 3, [5e5, 54e5, 0]
    scan = laspy.LasData(header)
    xy = random.integers(0, 25_000, (2, count))
    xy[:, ::4] //= 5
    scan.X, scan.Y, scan.Z = xy[0], xy[1], (500 * np.sin(xy[0] / 2000) * np.cos(xy[1] / 3000)).astype(np.int32)
    scan.gps_time, scan.classification, scan.scan_angle_rank = random.random(count), random.integers(0, 32, count), random.integers(-90, 91, count)
    if with_strays:
        scan.X[0], scan.Y[0] = -50_000_000, -540_000_000
        scan.X[1:120_000], scan.Y[1:120_000], scan.Z[1:120_000] = 700, 800, 900
    return scan


def check_queries(with_strays: bool, voxcast: str, ours: Path) -> list[str]:
    scan, source = made_survey(with_strays), ours.with_name("made.las")
    scan.write(source)
    samples.run(voxcast, "convert", source, "-o", ours)
    xyz, wrong = scan.xyz, []
    with laspy.CopcReader.open(ours) as reader:
        info = reader.copc_info
        # The boxes' sides pass through points, and two reach the far side of the cloud.
        for low, high in [(xyz[-2], xyz.max(0)), (xyz.min(0), xyz[-2]), (xyz[-1], xyz[-1]), (xyz[-4] - [8, 8, 50], xyz[-4] + [16, 32, 50])]:
            low, high = (np.round((corner - scan.header.offsets) / 0.01) * 0.01 + scan.header.offsets for corner in (low, high))
            want = scan.points[((low <= xyz) & (xyz <= high)).all(1)]
            by_pdal = read_by_pdal(ours, f"--readers.copc.bounds=({', '.join(f'[{a!r}, {b!r}]' for a, b in zip(low.tolist(), high.tolist()))})")
            results = {"laspy": reader.query(laspy.Bounds(low, high)), "PDAL": by_pdal.points}
            wrong += [f"{name}'s box from {low}" for name, got in results.items() if len(want) == 0 or differs(got, want)]
        if differs(reader.query(), scan.points):
            wrong.append("laspy's query of all")
        if with_strays:
            return wrong
        resolution = info.spacing / 2
        results = {"laspy": reader.query(resolution=resolution), "PDAL": read_by_pdal(ours, f"--readers.copc.resolution={resolution}").points}

    def cells(points: np.ndarray) -> np.ndarray:
        return np.floor((points - (info.center - info.halfsize)) / (info.spacing / 2)).astype(np.int64) @ [1, 1 << 20, 1 << 40]

    for name, got in results.items():
        found, counts = np.unique(cells(np.column_stack([got.x, got.y, got.z])), return_counts=True)
        if not np.array_equal(found, np.unique(cells(xyz))) or (counts != 1).any():
            wrong.append(f"{name}'s sample is not one point of each cell")
    return wrong


def main() -> int:
    checks: dict[str, Callable[[str, Path], list[str]]] = {name: partial(check_sample, Path(name)) for name in sys.argv[2:]}
    checks |= {"queries": partial(check_queries, False), "queries among strays and copies": partial(check_queries, True)}
    failed = 0
    for name, check in checks.items():
        with tempfile.TemporaryDirectory() as folder:
            try:
                wrong = check(sys.argv[1], Path(folder) / "ours.copc.laz")
            except (RuntimeError, KeyError, ValueError, laspy.LaspyException) as error:
                wrong = [repr(error)]
        print("FAIL" if wrong else "ok  ", name, "; ".join(wrong))
        failed += bool(wrong)
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main())
