from __future__ import annotations

import contextlib
import io
import unittest

import table
from agreement import require_agreement
from programs import Failure
from results import Report, Results, Run


def report(seconds: dict[str, float], **fields: object) -> Report:
    return {"name": "Peer", "device_name": "card", "timings": [{"name": name, "seconds": value} for name, value in seconds.items()], **fields}


def shown(device: str, runs: dict[str, Run]) -> tuple[int, str]:
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        return table.show(Results(device, "machine", runs)), printed.getvalue()


class TableTest(unittest.TestCase):
    def test_each_ratio_faces_its_target_the_right_way(self) -> None:
        cuda = report({"resident": 0.001, "host_to_host": 0.05})
        runs = {
            "terrain-10M": Run(report({"resident": 0.001104, "host_to_host": 0.01}, working_bytes_per_point=20), cuda, ""),
            "terrain-10M+minimal": Run(report({"resident": 0.0012}), cuda, ""),
            "torus": Run(
                report({"primary": 1, "random": 2, "build": 1, "signed_distance": 1}),
                report({"primary": 70, "random": 70, "build": 70, "signed_distance": 70}),
                "",
            ),
            "grid-10M": Run({"timings": [{"name": "rays", "seconds": 0.001, "count": 5_000_000, "unit": "rays"}]}, {}, ""),
            "slivers": Run({"timings": [{"name": "torus_build", "seconds": 1}, {"name": "slivers_build", "seconds": 5, "ratio": 5}]}, {}, ""),
        }
        status, text = shown("gpu", runs)
        self.assertEqual(status, 0)
        for line in (
            "| terrain-10M, resident | 1.10 ms | Peer 1.00 ms | 1.10 × time | ≤ 1.1 | ≤ 0.9 | **no** |",
            "| terrain-10M, host to host | 10.0 ms | Peer 50.0 ms | 0.200 × time | ≤ 0.4 | ≤ 0.3 | yes, and the goal |",
            "| terrain-10M, device memory | 20.0 B a point |  |  | ≤ 24 | ≤ 16 | yes |",
            "| 1.20 × time | ≤ 1.3 | ≤ 1.1 | yes |",
            "gain | 1.10 ms | minimal 1.20 ms | 1.09 × speed |",
            "| 70.0 × speed | ≥ 60 | ≥ 80 | yes |",
            "| 35.0 × speed | ≥ 50 | ≥ 80 | **no** |",
            "| grid-10M, rays | 5,000 Mrays/s |  |  | ≥ 4,010 | ≥ 6,000 | yes |",
            "| slivers, build | 5,000 ms | ordinary 1,000 ms | 5.00 × time | ≤ 4 |  | **no** |",
            "7 of 10 targets are met.",
        ):
            self.assertIn(line, text)

    def test_the_viewer_is_measured_in_seconds_and_beside_decoding(self) -> None:
        steps = {"first_picture": 1.5, "first_hit_map": 2.5, "indexed": 14, "opened_again": 0.9, "near_pick": 0.01, "far_pick": 0.2}
        status, text = shown("gpu", {"survey-1B:view_tiles": Run(report(steps, resident_mib=900), report({"process": 10}), "")})
        self.assertEqual(status, 0)
        for line in ("indexed | 14,000 ms | Peer 10,000 ms | 1.40 × time | ≤ 1.5 |  | yes |", "peak memory | 900 MiB", "4 of 6 targets are met."):
            self.assertIn(line, text)

    def test_whole_jobs_are_measured_by_time_by_bytes_or_by_the_point(self) -> None:
        def job(seconds: float, mebibytes: int = 100, **fields: object) -> Report:
            return {"name": "Peer", "timings": [{"name": "process", "seconds": seconds, "resident_mib": mebibytes}], **fields}

        runs = {
            "survey-100M:chain": Run(job(3), job(2), ""),
            "survey-100M:las7": Run(job(3, input_bytes=36), job(1, input_bytes=20), ""),
            "survey-100M:growth": Run(job(4, 1200), job(1), ""),
            "survey-1M:auto": Run(job(1.1, device="cpu"), job(1), ""),
            "town-1B:bounded": Run(job(40, 512, cap_mib=1024), job(1), ""),
        }
        status, text = shown("gpu", runs)
        self.assertEqual(status, 0)
        for line in (
            "| 1.50 × time | ≤ 1.25 | ≤ 0.6 | **no** |",
            "| 0.600 × bytes a second | ≥ 0.5 |  | yes |",
            "growth, peak memory | 1,200 MiB | Peer 100 MiB | 12.0 × | ≤ 11 |  | **no** |",
            "auto, which chose cpu | 1,100 ms | Peer 1,000 ms | 1.10 × time | ≤ 1.2 | ≤ 1 | yes |",
            "| 4.00 × time a point | ≤ 5 | ≤ 2.5 | yes |",
            "| the cap 1,024 MiB | 0.500 × | ≤ 1 |  | yes |",
        ):
            self.assertIn(line, text)

    def test_laz_in_each_direction_is_measured_by_speed(self) -> None:
        laspy = report({"process": 3}, name="laspy")
        runs = {"survey-10M:to_laz": Run(report({"process": 1}), laspy, ""), "survey-10M:from_laz": Run(report({"process": 4}), laspy, "")}
        _, text = shown("cpu", runs)
        self.assertIn("to_laz | 1,000 ms | laspy 3,000 ms | 3.00 × speed | ≥ 1 | ≥ 2 | yes, and the goal |", text)
        self.assertIn("from_laz | 4,000 ms | laspy 3,000 ms | 0.750 × speed | ≥ 1 | ≥ 2 | **no** |", text)

    def test_neighbors_are_measured_by_time_on_a_gpu_and_by_speed_on_cpu(self) -> None:
        ours = {"timings": [{"name": "terrain", "seconds": 0.04}, {"name": "scanner", "seconds": 0.16, "ratio": 4}]}
        _, text = shown("gpu", {"neighbors-10M": Run(ours, {}, "")})
        self.assertIn("terrain | 40.0 ms |  |  | ≤ 50 | ≤ 20 | yes |", text)
        self.assertIn("scanner | 160 ms | terrain 40.0 ms | 4.00 × time | ≤ 3 | ≤ 1.5 | **no** |", text)
        _, text = shown("cpu", {"align": Run(report({"defaults": 3, "within_1": 2}), report({"tensor": 6}), "")})
        self.assertIn("within 1 | 2,000 ms | Peer (tensor) 6,000 ms | 3.00 × speed | ≥ 2 | ≥ 5 | yes |", text)

    def test_the_room_is_measured_in_frames_on_a_gpu_and_by_speed_on_cpu(self) -> None:
        ours = {
            "timings": [{"name": name, "seconds": time, "count": 500} for name, time in (("one_at_a_time", 1), ("together", 0.05), ("mesh", 0.004))]
        }
        _, text = shown("gpu", {"room": Run(ours, {}, "")})
        self.assertIn("one at a time | 500 frames a second |  |  | ≥ 1,000 | ≥ 5,000 | **no** |", text)
        self.assertIn("mesh | 4.00 ms |  |  | ≤ 10 | ≤ 2 | yes |", text)
        _, text = shown("cpu", {"room": Run(ours, report({"fuse": 2, "mesh": 1}), "")})
        self.assertIn("one at a time | 1,000 ms | Peer 2,000 ms | 2.00 × speed | ≥ 1 | ≥ 3 | yes |", text)

    def test_python_is_measured_by_its_time_beyond_go(self) -> None:
        run = Run(report({"voxelize": 0.0025, "downsample": 0.0052}), report({"voxelize": 0.002, "downsample": 0.004}), "")
        _, text = shown("gpu", {"python": run})
        self.assertIn("voxelize | 2.50 ms | Go 2.00 ms | +0.50 ms | ≤ 1 | ≤ 0.3 | yes |", text)
        self.assertIn("downsample | 5.20 ms | Go 4.00 ms | +1.20 ms | ≤ 1 | ≤ 0.3 | **no** |", text)

    def test_a_run_that_disagreed_has_no_ratio(self) -> None:
        status, text = shown("cpu", {"downsample-10M": Run(report({"host_to_host": 1}), report({"host_to_host": 9}), "the outputs differ")})
        self.assertEqual(status, 1)
        self.assertIn("| 1,000 ms |  |  | ≥ 6 | ≥ 20 | **missing** |", text)
        self.assertIn("downsample-10M: the outputs differ", text)

    def test_an_empty_report_fails_for_every_kind(self) -> None:
        names = "terrain-1M frames+minimal torus torus-rays grid-1M unkind-1M slivers scan downsample-1M occupancy laz-1M town-1B:bounded"
        for name in [*names.split(), "neighbors-1M", "align", "room", "python", "python-open3d"]:
            with self.subTest(name):
                self.assertEqual(shown("gpu", {name: Run(error="")})[0], 1)


class AgreementTest(unittest.TestCase):
    def test_one_differing_value_fails(self) -> None:
        def cast(found: int) -> Report:
            return {"timings": [{"name": "primary", "outcome": {"found": found, "sum": 9.0}}]}

        def moved(x: float, sine: float) -> Report:
            cosine = (1 - sine**2) ** 0.5
            return {"transformation": [[cosine, -sine, 0, x], [sine, cosine, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]]}

        fit = {**moved(1, 0), "timings": [{"name": "defaults", **moved(1, 0)}]}
        thinned = {"voxels": 5, "sum": 9.0, "timings": [{"outcome": {"sum": 9.0}}]}
        called = {"checksum": "ab", "timings": [{"name": "downsample", "outcome": {"found": 5, "sum": 9.0}}]}
        for kind, same, change in (
            ("python", called, {"checksum": "ac"}),
            ("python", called, {"timings": [{"name": "downsample", "outcome": {"found": 5, "sum": 9.0001}}]}),
            ("terrain", {"voxels": 5, "checksum": "ab"}, {"checksum": "ac"}),
            ("torus", cast(10_000), cast(10_001)),
            ("downsample", thinned, {"voxels": 6}),
            ("downsample", thinned, {"sum": 9.0001}),
            ("cluster", {"sum": 9, "timings": [{"name": "host_to_host", "outcome": {"sum": 9}}]}, {"sum": 10}),
            ("align", fit, moved(1.1, 0)),
            ("align", fit, moved(1, 0.02)),
            ("room", {"area": 5.0, "timings": [{"name": "mesh", "outcome": {"sum": 5.05}}]}, {"area": 5.2}),
            ("laz", {"points": 5, "mean": [1, 2, 3]}, {"points": 6}),
            ("laz", {"points": 5, "mean": [1, 2, 3]}, {"mean": [1, 2, 3.0001]}),
        ):
            with self.subTest(kind, change=change):
                peer = {"name": "Peer", **same}
                require_agreement(kind, same, peer)
                self.assertRaises(Failure, require_agreement, kind, same, {**peer, **change})
