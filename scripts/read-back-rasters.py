#!/usr/bin/env python3
"""Checks that GDAL reads our GeoTIFF at the right place, with the right heights and the right coordinate system.

Usage: scripts/read-back-rasters.py VOXCAST [FILE...]    (needs numpy and laspy, and PDAL's, GDAL's and PROJ's programs on the path)

Without files it makes a cloud, and gives it systems in each form of text. A LAS or LAZ file is held against what PDAL makes of its system.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import laspy
import numpy as np
from numpy.typing import NDArray

SYSTEMS = ("EPSG:32610", "EPSG:2992+6360", "EPSG:7415")
OWN_SYSTEM = "+proj=omerc +lat_0=46 +lonc=7 +alpha=30 +gamma=10 +k=1.0002 +x_0=1000 +ellps=bessel +towgs84=1,2,3 +units=ft +type=crs"
NOISE = (7, 18)
Floats = NDArray[np.float64]


def run(*command: str | float | Path) -> str:
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True, check=False)
    if done.returncode or done.stderr and command[0] == "gdalinfo":
        raise RuntimeError(done.stderr.strip())
    return done.stdout.strip()


def terms(system: str | Path) -> set[str]:
    return set(run("gdalsrsinfo", "-o", "proj4", system).split()) - {"+towgs84=0,0,0,0,0,0,0"}


def wanted_cells(points: Floats, size: float, stat: str) -> tuple[Floats, list[float]]:
    """Returns the cells, and GDAL's transform for them."""
    columns, rows = np.floor(points[:, :2] / size).astype(np.int64).T
    at = (rows.max() - rows, columns - columns.min())
    cells = np.full((at[0].max() + 1, at[1].max() + 1), np.nan if stat == "max" else 0.0)
    if stat == "max":
        np.fmax.at(cells, at, points[:, 2])
    else:
        np.add.at(cells, at, 1)
    return cells, [columns.min() * size, size, 0, (rows.max() + 1) * size, 0, -size]


def differences(tiff: Path, points: Floats, size: float, stat: str, system: str) -> list[str]:
    info = json.loads(run("gdalinfo", "-json", tiff))
    run("gdal_translate", "-of", "ENVI", "-ot", "Float64", tiff, tiff.with_suffix(".raw"))
    got = np.fromfile(tiff.with_suffix(".raw")).reshape(info["size"][::-1])
    cells, transform = wanted_cells(points, size, stat)
    checks = {
        "place": info["geoTransform"] == transform,
        "values": np.array_equal(got.astype(np.float32), cells.astype(np.float32), equal_nan=True),
        "no-data": info["bands"][0].get("noDataValue") == ("NaN" if stat == "max" else None),
        # We also find the heights' unit in texts in which PROJ does not.
        "system": terms(system) <= terms(tiff) if system else "coordinateSystem" not in info,
    }
    return [name for name, holds in checks.items() if not holds]


def check_generated(voxcast: str, folder: Path) -> dict[str, list[str]]:
    points = np.random.default_rng(1).uniform((-70, 4e6, 10), (80, 4e6 + 140, 90), (50_000, 3))
    np.save(folder / "cloud.npy", points)

    def check(stat: str, system: str) -> list[str]:
        (folder / "system.wkt").write_text(system)
        naming = ["--crs", folder / "system.wkt"] if system else []
        run(voxcast, "raster", folder / "cloud.npy", "--size=0.5", "--stat", stat, "--device=cpu", *naming, "-o", folder / "ours.tif")
        return differences(folder / "ours.tif", points, 0.5, stat, system)

    results = {"counts without a system": check("count", "")}
    for system in (*SYSTEMS, OWN_SYSTEM):
        for form in ("WKT1_GDAL", "WKT1_ESRI", "WKT2_2019") if system in SYSTEMS else ("WKT2_2019",):
            results[f"{system:.20} as {form}"] = check("max", run("projinfo", "-q", "--single-line", "-o", form, system))
    return results


def check_sample(voxcast: str, source: Path, folder: Path) -> dict[str, list[str]]:
    try:
        system = json.loads(run("pdal", "info", "--metadata", source))["metadata"]["srs"]["compoundwkt"]
    except (RuntimeError, KeyError):
        return {}
    if not system.startswith(("PROJ", "COMP")) or not len(scan := laspy.read(source)):
        return {}
    points = scan.xyz[~np.isin(scan.classification, NOISE) & (np.array(scan.withheld) == 0)]
    size = 2.0 ** np.ceil(np.log2(max(np.ptp(points[:, :2], axis=0).max() / 500, 1)))
    run(voxcast, "raster", source, "--size", size, "--device=cpu", "-o", folder / "ours.tif")
    return {source.name: differences(folder / "ours.tif", points, size, "max", system)}


def main() -> int:
    voxcast, *samples = sys.argv[1:]
    with tempfile.TemporaryDirectory() as folder:
        results = {} if samples else check_generated(voxcast, Path(folder))
        for sample in samples:
            results |= check_sample(voxcast, Path(sample), Path(folder))
    for name, wrong in results.items():
        print("FAIL" if wrong else "ok  ", name, ", ".join(wrong))
    return int(not results or any(results.values()))


if __name__ == "__main__":
    sys.exit(main())
