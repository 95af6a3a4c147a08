"""The functions that are no operations."""

from __future__ import annotations

from typing import Any

from ._call import Step, call
from ._operations import Chain
from ._result import Result
from ._types import Bytes, Input, Path
from ._values import PATH_TYPES


def read(*inputs: Input, columns: int | None = None, host_memory: Bytes | None = None, crs: Path | None = None) -> Result:
    """Read a cloud, a mesh, a grid or a volume, in any format that the command reads.

    Args:
        inputs: files, folders or globs. Several are joined into one cloud
        columns: the number of float32 values in each point of a .bin file (default 4, or 5 in a .pcd.bin)
        host_memory: a cap on the host's memory
        crs: the coordinate system of inputs that state none, as "EPSG:CODE" or a .wkt file
    """
    options = {} if columns is None else {"columns": columns}
    return call([Step("read", inputs, options, {"columns": "int"})], {"host_memory": host_memory, "crs": crs})[0]


def write(path: Path, data: Input, *, crs: Path | None = None) -> None:
    """Write an array, a mapping of arrays or a result, whole or not at all, in the format that the path's extension names.

    Args:
        path: the file to write
        data: what it is to hold
        crs: the coordinate system, if the data states none, as "EPSG:CODE" or a .wkt file
    """
    if not isinstance(path, PATH_TYPES):
        raise TypeError(f"path must be a str or a PathLike, and cannot be {type(path).__name__}; it comes before the data")
    call([Step("write", (data,), {"output": path}, {"output": "Path"}, "data")], {"crs": crs})


def devices() -> list[dict[str, Any]]:
    """List the devices. The "id" of each is what the keyword `device` takes."""
    return call([Step("devices")], {})[0].report["devices"]


def chain(*inputs: Input) -> Chain:
    """Start a chain of operations, as in `chain("tile.laz").filter(where="z > 0").downsample(size=0.5).run()`."""
    return Chain(*inputs)
