"""A wheel's version and platform tag, read from the programs that it holds."""

from __future__ import annotations

import re
import struct

MACHINES = {
    "linux": {"amd64": "x86_64", "arm64": "aarch64"},
    "darwin": {"amd64": "x86_64", "arm64": "arm64"},
    "windows": {"amd64": "amd64", "arm64": "arm64"},
}
# The oldest glibc for which there is a tag on both kinds of processor.
OLDEST_GLIBC = 17
MACH_O_HEADER, BUILD_VERSION, VERSION_MIN_MACOSX = 32, 0x32, 0x24


def version_of(stamp: str) -> str:
    """Spells Go's version as Python does. A commit after a tag is a development release of the next one."""
    parts = re.fullmatch(r"v(\d+\.\d+\.\d+)(?:-(alpha|beta|rc)\.?(\d+))?(?:[-.](?:0\.)?(\d{14})-([0-9a-f]+))?(\+dirty)?", stamp)
    if not parts:
        return "0.0.0+devel"
    version, stage, number, time, commit, dirty = parts.groups()
    if stage:
        version += f"{stage if stage == 'rc' else stage[0]}{int(number) + bool(time)}"
    local = ".".join(filter(None, [commit and f"g{commit}", dirty and "dirty"]))
    return version + (f".dev{time}" if time else "") + (f"+{local}" if local else "")


def oldest_macos(binary: bytes) -> tuple[int, int]:
    at = MACH_O_HEADER
    for _ in range(struct.unpack_from("<I", binary, 16)[0]):
        command, size, first, second = struct.unpack_from("<4I", binary, at)
        if command in (BUILD_VERSION, VERSION_MIN_MACOSX):
            version = second if command == BUILD_VERSION else first
            return version >> 16, version >> 8 & 0xFF
        at += size
    raise ValueError("a program for macOS does not say which version it needs")


def platform_of(system: str, processor: str, binaries: list[bytes]) -> str:
    """Names the oldest system on which all of the binaries load."""
    machine = MACHINES[system][processor]
    if system == "windows":
        return f"win_{machine}"
    if system == "darwin":
        major, minor = max(map(oldest_macos, binaries))
        return f"macosx_{major + bool(minor)}_0_{machine}"  # Since macOS 11, tags have no minor version.
    needed = [int(minor) for binary in binaries for minor in re.findall(rb"\0GLIBC_2\.(\d+)", binary)]
    return f"manylinux_2_{max([OLDEST_GLIBC, *needed])}_{machine}"
