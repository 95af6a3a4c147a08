#!/usr/bin/env python3
"""Derives the table of coordinate systems that Voxcast knows by their EPSG codes.

Usage: scripts/epsg-table.py internal/compute/crs/epsg.txt.gz    (needs pyproj, as conda-forge has it)

The facts are those of the EPSG Geodetic Parameter Dataset of IOGP, as PROJ's database holds them. Each line is a
code, a tab and well-known text, in which #CODE stands for the text of another line. Units come first, as uCODE.
"""

import gzip
import re
import sys
from collections.abc import Iterator
from pathlib import Path

import pyproj
from pyproj import database


def units() -> Iterator[str]:
    for unit in sorted(database.get_units_map("EPSG", "linear").values(), key=lambda unit: int(unit.code)):
        yield f'u{unit.code}\tUNIT["{unit.name}",{unit.conv_factor:.15g},AUTHORITY["EPSG","{unit.code}"]]'


def systems() -> Iterator[str]:
    texts: dict[str, str] = {}
    for code in sorted(database.get_codes("EPSG", "CRS", allow_deprecated=True), key=int):
        try:
            texts[code] = pyproj.CRS.from_epsg(code).to_wkt("WKT1_GDAL")
        except pyproj.exceptions.CRSError:  # The first version of well-known text has no form for it.
            continue
    for code, text in texts.items():
        short = text
        for inner in re.findall(r'AUTHORITY\["EPSG","(\d+)"\]', text):
            if inner != code and inner in texts:
                short = short.replace(texts[inner], f"#{inner}")
        yield f"{code}\t{short}"


def main() -> None:
    version = database.get_database_metadata("EPSG.VERSION")
    credit = f"# Derived from the EPSG Geodetic Parameter Dataset {version} of IOGP, by way of PROJ {pyproj.proj_version_str}."
    Path(sys.argv[1]).write_bytes(gzip.compress("\n".join([credit, *units(), *systems(), ""]).encode(), mtime=0))


if __name__ == "__main__":
    main()
