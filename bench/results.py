"""The file that holds one side-by-side run."""

from __future__ import annotations

import json
import sys
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

VERSION = 1
MINIMAL = "+minimal"
# The kinds of workload about neighbours, and the timing of each that does what its peer does.
NEIGHBOR_KINDS = {"neighbors": "terrain", "normals": "toward_a_place", "denoise": "host_to_host", "cluster": "host_to_host", "align": "within_1"}

# One workload's object from `voxcast bench --json`, or a peer's in the same shape.
Report = dict[str, Any]


def kind_of(name: str) -> str:
    """Returns terrain for terrain-10M+minimal, laz for laz-5M and a file, and files for survey-10M:grid."""
    return "files" if name.startswith(("survey-", "town-")) else name.removesuffix(MINIMAL).partition("-")[0]


def timing_in(report: Report, name: str) -> dict[str, Any]:
    return next((timing for timing in report.get("timings", []) if timing["name"] == name), {})


@dataclass
class Run:
    """One workload on both sides. With an error, whatever it holds was not checked against the peer."""

    ours: Report = field(default_factory=dict)
    peer: Report = field(default_factory=dict)
    error: str = "it did not get its turn"


@dataclass
class Results:
    device: str
    machine: str
    runs: dict[str, Run]
    version: int = VERSION

    def save(self, path: Path) -> None:
        partial = path.with_suffix(".partial")
        partial.write_text(json.dumps(asdict(self), indent=1) + "\n")
        partial.replace(path)


def load(path: str) -> Results:
    try:
        saved = json.loads(Path(path).read_text())
        if saved["version"] != VERSION:
            raise ValueError(f"it has version {saved['version']}, not {VERSION}")
        return Results(saved["device"], saved["machine"], {name: Run(**run) for name, run in saved["runs"].items()})
    except (OSError, ValueError, KeyError, TypeError) as error:
        sys.exit(f"{path}: {error}; name a file that bench/compare.py saved")
