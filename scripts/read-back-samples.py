#!/usr/bin/env python3
"""Checks that laspy and PDAL read our LAZ of each sample back to its records, and that it is as small as lazrs makes it.

Usage: scripts/read-back-samples.py VOXCAST FILE...    (needs laspy and lazrs, and pdal on the path)
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import laspy

WRITTEN_FORMATS = (0, 1, 2, 3, 6, 7, 8)
SIZE_TOLERANCE = 0.05
# lazrs cannot read these sources, so their records come from the same points as LAS.
PLAIN_COPIES = {"pdrf7-v4-1.4.laz": "../las/pdrf7-v4-1.4.las", "simple-laszip-compressor-version-1.2r0.laz": "../las/simple.las"}


def run(*command: str | Path) -> None:
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        raise RuntimeError(done.stderr.strip())


def unpacked_by_pdal(path: Path, folder: Path) -> laspy.LasData:
    # Its reader of COPC would shuffle the points.
    run("pdal", "translate", path, folder / "pdal.las", "--reader=readers.las", "--writers.las.forward=all", "--writers.las.extra_dims=all")
    return laspy.read(folder / "pdal.las")


def differences(got: laspy.LasData, want: laspy.LasData) -> list[str]:
    def parts(scan: laspy.LasData) -> dict[str, object]:
        header = scan.header
        return {"format": header.point_format.id, "scale": [*header.scales], "offset": [*header.offsets], "records": scan.points.array.tobytes()}

    wanted = parts(want)
    return [name for name, value in parts(got).items() if value != wanted[name]]


def check(voxcast: str, source: Path, folder: Path) -> list[str]:
    """Returns what is wrong."""
    ours, peer = folder / "ours.laz", folder / "peer.laz"
    run(voxcast, "convert", source, "-o", ours)
    original = source.parent / PLAIN_COPIES.get(source.name, source.name)
    got = laspy.read(ours)
    wrong = [f"laspy: {name}" for name in differences(got, laspy.read(original))]
    wrong += [f"PDAL: {name}" for name in differences(unpacked_by_pdal(ours, folder), unpacked_by_pdal(original, folder))]
    got.write(peer)  # With our header, so that only the compression differs.
    if (size := ours.stat().st_size) > (1 + SIZE_TOLERANCE) * (peer_size := peer.stat().st_size):
        wrong.append(f"{size} bytes, and lazrs takes {peer_size}")
    return wrong


def main() -> int:
    checked = failed = 0
    for source in map(Path, sys.argv[2:]):
        with laspy.open(source) as file:
            if file.header.point_format.id not in WRITTEN_FORMATS:
                continue
        with tempfile.TemporaryDirectory() as folder:
            try:
                wrong = check(sys.argv[1], source, Path(folder))
            except (RuntimeError, ValueError, laspy.LaspyException) as error:
                wrong = [repr(error)]
        print("FAIL" if wrong else "ok  ", source.name, "; ".join(wrong))
        checked, failed = checked + 1, failed + bool(wrong)
    return int(failed > 0 or checked == 0)


if __name__ == "__main__":
    sys.exit(main())
