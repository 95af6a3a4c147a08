"""A scene that stays on the device."""

from __future__ import annotations

from typing import Any

from . import _operations
from ._kept import Kept
from ._result import Result
from ._types import Bytes, Data, Input, Path


class Scene(Kept):
    """Meshes, grids and clouds that are made ready for rays once, and then asked often.

        with voxcast.Scene("town.obj") as scene:
            hits = scene.cast(rays)

    Threads may share it. After a fork, after pickling, and when its worker has died, it is built again on its next use,
    from its files and from a copy of its arrays.

    Args:
        inputs: paths, or mappings with `vertices` and `triangles`, or clouds or grids. Their order gives `geometry_ids`
        size: the edge of the voxels that a cloud becomes
        columns: the number of float32 values in each point of a .bin file
        device: as for any operation, but "auto" takes the best device however small the scene is
        memory: a cap on the device's memory, such as "4GiB"
        host_memory: a cap on the host's memory
        crs: the coordinate system of inputs that state none

    Attributes:
        report: the device, and the numbers of triangles and voxels
    """

    __module__ = "voxcast"

    def __init__(
        self,
        *inputs: Input,
        size: float | None = None,
        columns: int | None = None,
        device: str | None = None,
        memory: Bytes | None = None,
        host_memory: Bytes | None = None,
        crs: Path | None = None,
    ) -> None:
        super().__init__("scene", {"size": "float", "columns": "int"}, locals())

    def cast(self, rays: Data | None = None, **options: Any) -> Result:  # noqa: ANN401
        """Cast rays of shape [...,6], or those of a camera or a LiDAR. It takes the keywords of `voxcast.cast`, such as `query`."""
        return _operations.cast(self._built(), rays=rays, **options)

    def distance(self, points: Data | None = None, **options: Any) -> Result:  # noqa: ANN401
        """Measure from points of shape [...,3], or from a lattice, to the meshes. It takes the keywords of `voxcast.distance`, such as `query`."""
        return _operations.distance(self._built(), points=points, **options)
