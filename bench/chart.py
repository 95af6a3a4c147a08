#!/usr/bin/env python3
"""Draws voxelize's time against size, Voxcast's and CUDA's, on log scales.

bench/chart.py build/results/gpu-TIME.json > chart.svg
"""

import math
import sys
from collections.abc import Callable, Iterator, Sequence
from html import escape

from results import MINIMAL, kind_of, load

# The sorted (points, milliseconds) of each (program, timing).
Series = dict[tuple[str, str], list[tuple[int, float]]]

WIDTH, HEIGHT = 680, 380
LEFT, RIGHT, TOP, BOTTOM = 70, 490, 44, 330
COLORS = {"Voxcast": "#0b62d6", "CUDA": "#c2570c"}
DASHES = {"host_to_host": "6 4", "resident": "none"}


def read(path: str) -> tuple[str, Series]:
    """Returns the card's name too."""
    runs = [run for name, run in load(path).runs.items() if kind_of(name) == "terrain" and not name.endswith(MINIMAL) and not run.error]
    if len(runs) < 2:
        sys.exit(f"{path}: a chart needs two or more checked terrain sizes; run bench/compare.py gpu")
    series: Series = {}
    for run in sorted(runs, key=lambda run: run.ours["points"]):
        for program, report in (("Voxcast", run.ours), ("CUDA", run.peer)):
            for timing in report["timings"]:
                series.setdefault((program, timing["name"]), []).append((run.ours["points"], 1e3 * timing["seconds"]))
    return runs[0].peer["device_name"], series


def log_axis(values: Sequence[float], start: int, end: int) -> tuple[list[float], Callable[[float], float]]:
    """Returns the powers of ten that span the values, and a function from a value to its place."""
    low = math.floor(math.log10(min(values)))
    high = max(low + 1, math.ceil(math.log10(max(values))))
    return [10**power for power in range(low, high + 1)], lambda value: round(start + (end - start) * (math.log10(value) - low) / (high - low), 1)


def short(count: float) -> str:
    return f"{count / 1e6:g}M" if count >= 1e6 else f"{count / 1e3:g}k"


def draw(card: str, series: Series) -> Iterator[str]:
    sizes, times = zip(*(sample for samples in series.values() for sample in samples))
    (size_ticks, x), (time_ticks, y) = log_axis(sizes, LEFT, RIGHT), log_axis(times, BOTTOM, TOP)
    title = f"Voxelizing terrain on {escape(card)}"
    yield f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{HEIGHT}" viewBox="0 0 {WIDTH} {HEIGHT}"'
    yield ' font-family="sans-serif" font-size="13">'
    yield f'<title>{title}</title><rect width="{WIDTH}" height="{HEIGHT}" fill="#fff"/>'
    yield f'<text x="{LEFT}" y="24" font-weight="bold">{title} (lower is faster)</text>'
    yield f'<text x="{(LEFT + RIGHT) // 2}" y="{BOTTOM + 40}" text-anchor="middle">points</text>'
    for size in size_ticks:
        yield f'<path d="M{x(size)} {TOP}V{BOTTOM}" stroke="#ddd"/><text x="{x(size)}" y="{BOTTOM + 20}" text-anchor="middle">{short(size)}</text>'
    for time in time_ticks:
        yield f'<path d="M{LEFT} {y(time)}H{RIGHT}" stroke="#ddd"/><text x="{LEFT - 8}" y="{y(time)}" dy="4" text-anchor="end">{time:g} ms</text>'
    row = TOP + 10
    for timing, dashes in DASHES.items():
        for program, color in COLORS.items():
            places = [(x(size), y(time)) for size, time in series[program, timing]]
            line = "L".join(f"{across} {down}" for across, down in places)
            yield f'<path d="M{line}M{RIGHT + 14} {row}h26" fill="none" stroke="{color}" stroke-width="2" stroke-dasharray="{dashes}"/>'
            yield "".join(f'<circle cx="{across}" cy="{down}" r="3" fill="{color}"/>' for across, down in places)
            yield f'<text x="{RIGHT + 46}" y="{row + 4}">{program}, {timing.replace("_", " ")}</text>'
            row += 22
    yield "</svg>"


if len(sys.argv) != 2:
    sys.exit(__doc__)
print("\n".join(draw(*read(sys.argv[1]))))
