from __future__ import annotations

import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from files import Files, Header, require_every_step
from programs import BENCH, Failure, Programs, Repeats, output_of, time_process
from results import Report, load


class FilesTest(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def test_rows_go_on_after_one_fails_and_leave_no_files(self) -> None:
        (scratch := self.folder / "scratch").mkdir()
        names = ["survey-5B:info", "survey-20k:info", "survey-20k:growth", "survey-20k:tiles", "town-20k:convert", "town-400k:canopy"]
        command = [sys.executable, "-B", BENCH / "compare.py", "cpu", *names, "--repeats=1", f"--scratch={scratch}"]
        done = subprocess.run(command, env=os.environ | {"RESULTS": str(self.folder)}, capture_output=True, text=True, check=False)
        self.assertEqual((done.returncode, done.stderr), (1, ""))
        (saved,) = self.folder.glob("*.json")
        errors = [run.error for run in load(str(saved)).runs.values()]
        self.assertIn("more points than LAS 1.2 can count", errors[0])
        self.assertEqual(errors[1:], [""] * (len(names) - 1))
        self.assertEqual(list(scratch.iterdir()), [])

    def test_only_the_clouds_that_are_still_needed_stay(self) -> None:
        for name in "survey-1M.las survey-10M.las survey-10M.ours.las survey-100M.las survey-100M.peer.las".split():
            (self.folder / name).touch()
        files = Files("cpu", Programs.__new__(Programs), self.folder, 1, Repeats(1))
        files.keep_only_for(["town-100M:bounded", "torus"])
        self.assertEqual(sorted(path.name for path in self.folder.iterdir()), ["survey-10M.las", "survey-10M.ours.las"])

    def test_a_chain_that_skips_a_step_fails(self) -> None:
        def steps(kept: int, thinned: int) -> Report:
            return {"steps": [{"kept_points": kept}, {}, {"points": thinned, "voxels": 3000}]}

        source, moved = Header(10_000, [0, 0, 5], []), Header(3000, [1.1, 2, 8], [])
        require_every_step(steps(5020, 5020), source, moved)
        for report, output in (
            (steps(10_000, 10_000), moved),
            (steps(5020, 10_000), moved),
            (steps(5020, 5020), moved._replace(low=source.low)),
            (steps(5020, 5020), moved._replace(points=5020)),
        ):
            self.assertRaises(Failure, require_every_step, report, source, output)

    def test_the_warm_up_is_not_counted_and_each_run_starts_without_an_output(self) -> None:
        log, output = self.folder / "log", self.folder / "output"
        script = 'test ! -e "$1" && touch "$1" && echo >> "$0"'
        timing, _ = time_process("sh", "-c", script, log, output, limit=60, repeats=Repeats(least=2, most=2), output=output)
        self.assertEqual((timing["runs"], log.read_text()), (2, "\n" * 3))

    def test_a_program_that_hangs_is_stopped(self) -> None:
        self.assertRaisesRegex(Failure, "sleep was stopped", output_of, "sleep", "60", limit=0.01)
