"""Builds the package's wheel, with Go and the standard library alone.

pip calls the hooks. `make wheel` runs wheels.py FOLDER OS/ARCH [RUNTIME], where RUNTIME holds bin/ and licenses/ of wgpu-native.
"""

from __future__ import annotations

import base64
import csv
import hashlib
import io
import os
import re
import shutil
import stat
import sys
import tempfile
import zipfile
from pathlib import Path

import labels
import licences
from licences import ROOT, go

SOURCE = ROOT / "python"
PROGRAMS = "voxcast/bin/"
METADATA = """\
Metadata-Version: 2.1
Name: voxcast
Version: {version}
Summary: Voxelize point clouds and cast rays, on any vendor's GPU
License: MIT
Requires-Python: >=3.9
Requires-Dist: numpy>=1.24
Description-Content-Type: text/markdown

{manual}"""
WHEEL = "Wheel-Version: 1.0\nGenerator: voxcast\nRoot-Is-Purelib: false\nTag: {tag}\n"
ENTRY_POINTS = "[console_scripts]\nvoxcast = voxcast_command:main\n"


def files_under(folder: Path) -> dict[str, Path]:
    return {file.relative_to(folder).as_posix(): file for file in folder.rglob("*") if file.is_file()}


def sources() -> dict[str, bytes]:
    package = {f"voxcast/{name}": file for name, file in files_under(SOURCE / "voxcast").items()}
    wanted = [name for name in package if name.endswith((".py", ".pyi", ".json", "/py.typed")) and not name.startswith(PROGRAMS)]
    return {name: (SOURCE / name).read_bytes() for name in [*wanted, "voxcast_command.py"]}


def write_wheel(path: Path, contents: dict[str, bytes], info: str) -> None:
    record = io.StringIO()
    rows = csv.writer(record, lineterminator="\n")
    for name, data in contents.items():
        rows.writerow([name, "sha256=" + base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode(), len(data)])
    rows.writerow([f"{info}/RECORD", "", ""])
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in (contents | {f"{info}/RECORD": record.getvalue().encode()}).items():
            entry = zipfile.ZipInfo(name)  # Its date is fixed, so that one commit always gives the same bytes.
            entry.create_system, entry.external_attr = 3, (stat.S_IFREG | (0o755 if name.startswith(PROGRAMS) else 0o644)) << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)


def build(folder: Path, target: str = "", runtime: Path | None = None, *, editable: bool = False) -> str:
    """Returns the name of the wheel in folder. Without a target, it is for this machine."""
    system, processor = target.split("/") if target else go(os.environ, "env", "GOHOSTOS", "GOHOSTARCH").split()
    if processor not in labels.MACHINES.get(system, {}):
        sys.exit(f"There is no wheel for {system}/{processor}; the systems are Linux, macOS and Windows, on x86-64 or 64-bit Arm.")
    environment = {**os.environ, "CGO_ENABLED": "0", "GOOS": system, "GOARCH": processor}
    with tempfile.TemporaryDirectory() as stage:
        program = Path(stage, "voxcast.exe" if system == "windows" else "voxcast")
        go(environment, "build", "-buildvcs=auto", "-trimpath", "-ldflags=-s -w", "-o", program, "./cmd/voxcast")
        (stamp,) = re.findall(r"^\tmod\t\S+\t(\S+)", go(environment, "version", "-m", program), re.MULTILINE)
        binaries = {PROGRAMS + file.name: file.read_bytes() for file in [program, *(runtime.glob("bin/*") if runtime else [])]}
        if editable:
            (SOURCE / PROGRAMS).mkdir(exist_ok=True)
            (SOURCE / PROGRAMS / program.name).unlink(missing_ok=True)  # It may be running.
            shutil.copy(program, SOURCE / PROGRAMS)
    version, tag = labels.version_of(stamp), "py3-none-" + labels.platform_of(system, processor, list(binaries.values()))
    info = f"voxcast-{version}.dist-info"

    notices = {"LICENSE": ROOT / "LICENSE"} | licences.gather(environment)
    if runtime:
        notices |= {f"wgpu-native/{name}": file for name, file in files_under(runtime / "licenses").items()}
    contents = {"voxcast.pth": os.fsencode(SOURCE) + b"\n"} if editable else dict(sorted(sources().items())) | binaries
    contents |= {f"{info}/licenses/{name}": file.read_bytes() for name, file in sorted(notices.items())}
    contents[f"{info}/METADATA"] = METADATA.format(version=version, manual=(ROOT / "docs/reference/python.md").read_text("utf-8")).encode()
    contents[f"{info}/WHEEL"] = WHEEL.format(tag=tag).encode()
    contents[f"{info}/entry_points.txt"] = ENTRY_POINTS.encode()
    name = f"voxcast-{version}-{tag}.whl"
    write_wheel(folder / name, contents, info)
    return name


def build_wheel(wheel_directory: str, config_settings: object = None, metadata_directory: object = None) -> str:
    return build(Path(wheel_directory))


def build_editable(wheel_directory: str, config_settings: object = None, metadata_directory: object = None) -> str:
    return build(Path(wheel_directory), editable=True)


class UnsupportedOperation(Exception):
    """Tells a build tool to go straight to the wheel."""


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    raise UnsupportedOperation("the package's source is the whole repository; install from a clone or its URL, or run `make wheel`")


if __name__ == "__main__":
    print(build(Path(sys.argv[1]), sys.argv[2], *map(Path, sys.argv[3:4])))
