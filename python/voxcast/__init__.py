"""Point clouds, voxels and rays, on any GPU.

Each operation of the voxcast command is a function of the same name, whose flags are keywords:

    thin = voxcast.downsample("tile.laz", size=0.5)
    voxels = voxcast.voxelize(thin, size=[0.16, 0.16, 4], max_points=32)
    voxels["voxel_coords"], voxels.report
"""

from . import _operations
from ._errors import Error, Warning
from ._operations import *  # noqa: F403
from ._result import Result
from ._verbs import chain, devices, read, write
from ._view import Viewer, view
from .index import Index
from .scene import Scene

__all__ = ["Error", "Index", "Result", "Scene", "Viewer", "Warning", "chain", "devices", "read", "view", "write"]
__all__ += _operations.__all__
