"""Writes copies of a scan side by side, to at least so many points: repeat.py SCAN POINTS OUT.laz. Needs laspy and lazrs."""

import math
import sys

import laspy

scan = laspy.read(sys.argv[1])
header = laspy.LasHeader(point_format=scan.header.point_format, version=scan.header.version)
header.scales, header.offsets = scan.header.scales, scan.header.offsets
with laspy.open(sys.argv[3], "w", header=header) as out:
    for _ in range(math.ceil(int(sys.argv[2]) / len(scan.points))):
        out.write_points(scan.points)
        scan.points.array["X"] += 1000
