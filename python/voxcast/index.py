"""A neighbour index that stays on the device."""

from __future__ import annotations

from . import _operations
from ._kept import Kept
from ._result import Result
from ._types import Bytes, Data, Input, Path


class Index(Kept):
    """A cloud that is indexed once, and then searched often. It must fit on the device.

        with voxcast.Index(points) as index:
            found = index.neighbors(queries, k=8)

    Threads may share it. After a fork, after pickling, and when its worker has died, it is built again on its next use,
    from its files and from a copy of its arrays.

    Args:
        inputs: a cloud, as a path, an array or a mapping of arrays. Several are joined into one
        columns: the number of float32 values in each point of a .bin file
        device: as for any operation, but "auto" takes the best device however small the cloud is
        memory: a cap on the device's memory, such as "4GiB"
        host_memory: a cap on the host's memory
        crs: the coordinate system of inputs that state none

    Attributes:
        report: the device, and the number of points
    """

    __module__ = "voxcast"

    def __init__(
        self,
        *inputs: Input,
        columns: int | None = None,
        device: str | None = None,
        memory: Bytes | None = None,
        host_memory: Bytes | None = None,
        crs: Path | None = None,
    ) -> None:
        super().__init__("index", {"columns": "int"}, locals())

    def neighbors(self, queries: Data | None = None, *, k: int | None = None, radius: float | None = None, output: Path | None = None) -> Result:
        """List the neighbours of each query, as `voxcast.neighbors` does.

        Args:
            queries: a cloud (default: each point asks, and finds itself too)
            k: find so many nearest points
            radius: find the points that are at most so far away; with `k`, the nearest of those
            output: write the arrays to a .npz, and return none
        """
        return _operations.neighbors(self._built(), queries=queries, k=k, radius=radius, output=output)
