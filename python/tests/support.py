"""What the tests share. In a checkout, $VOXCAST_PROGRAM names the command."""

import os
import subprocess
import sys
import tempfile
import textwrap
import time
import unittest
from pathlib import Path

import numpy as np

import voxcast
from voxcast import _worker

needs_linux = unittest.skipUnless(sys.platform == "linux", "it looks at processes in /proc")


def cloud(count=1000, seed=0, dtype=np.float32):
    return (np.random.default_rng(seed).random((count, 3)) * 10).astype(dtype)


def children_of(pid):
    found = []
    for entry in Path("/proc").glob("[0-9]*"):
        if state_of(entry.name)[1:2] == [str(pid)]:
            found.append(int(entry.name))
    return found


def state_of(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    except OSError:
        return []


def has_ended(pid):
    return state_of(pid)[:1] in ([], ["Z"])


def open_files(pid):
    return len(os.listdir(f"/proc/{pid}/fd"))


def resident_bytes(pid):
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")


class Case(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name).resolve()

    def assert_same(self, got, want):
        self.assertEqual(sorted(got), sorted(want))
        for name in want:
            self.assertEqual((got[name].dtype, got[name].shape), (want[name].dtype, want[name].shape), name)
            np.testing.assert_array_equal(got[name], want[name], name)

    def wait_until(self, condition, what):
        deadline = time.monotonic() + 60
        while not condition():
            self.assertLess(time.monotonic(), deadline, f"waited in vain until {what}")
            time.sleep(0.01)

    def command(self, *words):
        """Runs the command in the test's folder, and returns what it prints."""
        return subprocess.run([_worker.program(), *map(str, words)], cwd=self.folder, check=True, capture_output=True, text=True).stdout

    def start(self, script, before=()):
        """Starts a Python of its own in the test's folder, which has imported os, sys, np, voxcast, _worker and cloud."""
        path = self.folder / "script.py"
        path.write_text("import os, sys, numpy as np, voxcast\nfrom voxcast import _worker\nfrom support import *\n" + textwrap.dedent(script))
        places = [Path(voxcast.__file__).resolve().parents[1], Path(__file__).resolve().parent]
        environment = {**os.environ, "PYTHONPATH": os.pathsep.join(map(str, places)), "VOXCAST_PROGRAM": _worker.program()}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        line = [*before, sys.executable, "-Bu", "-Werror::ResourceWarning", path]
        process = subprocess.Popen(line, cwd=self.folder, env=environment, text=True, start_new_session=True, **pipes)
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def finish(self, process):
        """Returns what a script has printed, once it has ended well and silently."""
        printed, errors = process.communicate(timeout=300)
        self.assertEqual((process.returncode, errors), (0, ""))
        return printed
