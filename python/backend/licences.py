"""Gathers the licences of all that is linked into our programs, for $GOOS and $GOARCH: licences.py FOLDER."""

from __future__ import annotations

import os
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
NAMES = ("licence", "license", "copying", "notice", "patents")
PACKAGE = "{{with .Module}}{{if not .Main}}{{.Path}}@{{.Version}}|{{.Dir}}|{{$.Dir}}{{end}}{{end}}"


def go(environment: Mapping[str, str], *arguments: str | Path) -> str:
    try:
        done = subprocess.run(["go", *arguments], cwd=ROOT, env=environment, stdout=subprocess.PIPE, encoding="utf-8")
    except FileNotFoundError:
        sys.exit("Building voxcast takes Go, which is not on PATH. Install Go, or install a wheel, which needs none.")
    if done.returncode:
        sys.exit(f"go {arguments[0]} failed; its reason is above.")
    return done.stdout


def files_in(folder: Path) -> list[Path]:
    return [file for file in folder.iterdir() if file.name.lower().startswith(NAMES) and file.suffix != ".go" and file.is_file()]


def gather(environment: Mapping[str, str]) -> dict[str, Path]:
    """Returns each file under its module's name. A package, or a folder above it, may have its own."""
    version, go_root = go(environment, "env", "GOVERSION", "GOROOT").splitlines()
    packages = [line.split("|") for line in go(environment, "list", "-deps", "-f", PACKAGE, "./cmd/...").splitlines() if line]
    found = {}
    for module, root, package in [*packages, (version.split()[0], go_root, go_root)]:
        if not files_in(Path(root)):
            sys.exit(f"{module} has no licence file in {root}, so it cannot be shipped.")
        inside = Path(package).relative_to(root)
        for folder in (inside, *inside.parents):
            found |= {f"{module}/{(folder / file.name).as_posix()}": file for file in files_in(root / folder)}
    return found


if __name__ == "__main__":
    for name, source in gather(os.environ).items():
        copy = Path(sys.argv[1], name)
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(source.read_bytes())
