"""The work of batch.sh: batch.py VOXCAST SCRATCH DEVICE FRAMES."""

import json
import multiprocessing
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

BEAMS, STEPS, STEPS_PER_WALL = 64, 1875, 25
ROUNDS = 2
JOBS = {
    "every point": ["--size", "0.1"],
    "range and caps": ["--size", "0.05,0.05,0.1", "--min=0,-40,-3", "--max=70.4,40,1", "--max-points", "5", "--max-voxels", "40000"],
}
CORES = len(os.sched_getaffinity(0))


def in_parallel(work: Callable[[list], None], items: list, workers: int = CORES) -> float:
    """Shares the items among forked processes, and returns the seconds from when all are ready until all are done."""
    context = multiprocessing.get_context("fork")
    line = context.Barrier(workers + 1)

    def share(first: int) -> None:
        try:
            line.wait()
            work(items[first::workers])
            line.wait()
        except BaseException:
            line.abort()
            raise

    processes = [context.Process(target=share, args=(first,)) for first in range(workers)]
    for process in processes:
        process.start()
    line.wait()
    started = time.perf_counter()
    line.wait()
    seconds = time.perf_counter() - started
    for process in processes:
        process.join()
    return seconds


def write_frames(paths: list[Path]) -> None:
    """Sweeps from a car's roof, over flat ground and among walls at random distances, as KITTI stores them."""
    turn = np.linspace(0, 2 * np.pi, STEPS, endpoint=False, dtype=np.float32)[:, None]
    tilt = np.radians(np.linspace(-24.8, 2, BEAMS, dtype=np.float32))
    directions = np.stack(np.broadcast_arrays(np.cos(tilt) * np.cos(turn), np.cos(tilt) * np.sin(turn), np.sin(tilt)), axis=-1)
    ground = np.where(tilt < 0, 1.73 / -np.sin(tilt), np.inf)
    frame = np.full((STEPS, BEAMS, 4), 0.5, np.float32)
    for path in paths:
        random = np.random.default_rng(int(path.stem))
        walls = random.uniform(5, 80, STEPS // STEPS_PER_WALL).astype(np.float32).repeat(STEPS_PER_WALL)[:, None]
        distances = np.minimum(walls / np.cos(tilt), ground) + 0.02 * random.standard_normal((STEPS, BEAMS), np.float32)
        np.multiply(directions, distances[..., None], out=frame[..., :3])
        path.write_bytes(frame.data)


def read_and_write(triples: list[tuple[Path, Path, int]]) -> None:
    """One read and one write a frame, through one buffer. Like batch, it does not wait for the disk."""
    buffer = memoryview(bytearray(8 << 20))
    for source, target, size in triples:
        with open(source, "rb", buffering=0) as file:
            assert file.readinto(buffer) == BEAMS * STEPS * 16
        with open(target, "wb", buffering=0) as file:
            assert file.write(buffer[:size]) == size


def require_equal(pairs: list[tuple[Path, Path]]) -> None:
    for one, other in pairs:
        assert one.read_bytes() == other.read_bytes(), f"{one} and {other} differ"


def run_batch(voxcast: str, inputs: Path, out: Path, device: str, flags: list[str]) -> tuple[float, dict]:
    """Returns the seconds of the whole process, in an empty folder, and its result."""
    shutil.rmtree(out, ignore_errors=True)
    started = time.perf_counter()
    line = [voxcast, "batch", inputs, "--out", out, "--device", device, "--json", "--", "voxelize", *flags]
    process = subprocess.run(line, capture_output=True, text=True, check=False)
    seconds = time.perf_counter() - started
    if process.returncode != 0:
        sys.exit(process.stderr)
    return seconds, json.loads(process.stdout)


def measure(voxcast: str, scratch: Path, frames: list[Path], device: str, flags: list[str]) -> None:
    count, outputs = len(frames), {}

    def show(what: str, seconds: float, note: str = "") -> None:
        print(f"  {what:<38}{seconds:7.2f} s {count / seconds:7.0f} frames/s  {note}", flush=True)

    one_frame = min(run_batch(voxcast, frames[0], scratch / "device", device, flags)[0] for _ in range(2))  # The first fills the shader cache.
    best = {}
    for name, spec, rounds in ("device", device, ROUNDS), ("cpu", "cpu", 1):
        best[name], result = min((run_batch(voxcast, frames[0].parent, scratch / name, spec, flags) for _ in range(rounds)), key=lambda run: run[0])
        assert result["ok"] == count, result
        outputs[name] = [scratch / name / f"{frame.stem}.npz" for frame in frames]
        show(f"batch on {result['device']}", best[name], result["device_name"])
    in_parallel(require_equal, list(zip(outputs["device"], outputs["cpu"])))
    sizes = [path.stat().st_size for path in outputs["cpu"]]
    for name in outputs:
        shutil.rmtree(scratch / name)

    baselines = {}
    for workers in sorted({1, max(1, CORES // 2), CORES, 2 * CORES}):
        (scratch / "plain").mkdir()
        triples = [(frame, scratch / "plain" / frame.name, size) for frame, size in zip(frames, sizes)]
        baselines[workers] = in_parallel(read_and_write, triples, workers)
        shutil.rmtree(scratch / "plain")
    workers = min(baselines, key=lambda workers: baselines[workers])
    show("only reading and writing, in turn", baselines[1])
    show(f"only reading and writing, {workers} at once", baselines[workers], f"the best of {sorted(baselines)}")
    print(f"  Outputs are the same on both, {sum(sizes) / count / 1e6:.2f} MB each. One frame alone takes {one_frame:.2f} s on {device}.")
    for how, seconds in ("in turn", baselines[1]), (f"{workers} at once", baselines[workers]):
        print(f"  Rate over that of reading and writing {how}: {device} {seconds / best['device']:.2f}, cpu {seconds / best['cpu']:.2f}", flush=True)


def main() -> None:
    voxcast, scratch, device, count = sys.argv[1], Path(sys.argv[2]), sys.argv[3], int(sys.argv[4])
    (scratch / "frames").mkdir()
    frames = [scratch / "frames" / f"{number:06}.bin" for number in range(count)]
    in_parallel(write_frames, frames)
    for name, flags in JOBS.items():
        print(f"{count} frames, {name}: voxelize {' '.join(flags)}")
        measure(voxcast, scratch, frames, device, flags)


if __name__ == "__main__":
    main()
