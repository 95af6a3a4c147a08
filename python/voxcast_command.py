"""The `voxcast` on an environment's PATH. It stands outside the package so that a command does not wait for NumPy to load."""

import os
import signal
import sys


def main() -> None:
    program = os.path.join(os.path.dirname(__file__), "voxcast", "bin", "voxcast")
    if sys.platform == "win32":  # where a process cannot be replaced
        import subprocess

        signal.signal(signal.SIGINT, lambda *_: None)  # The program gets Ctrl+C too, and answers it.
        sys.exit(subprocess.call([program + ".exe", *sys.argv[1:]]))
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    os.execv(program, [program, *sys.argv[1:]])
