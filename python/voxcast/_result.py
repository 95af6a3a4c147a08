"""What a call gives."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NoReturn, overload

import numpy as np

from ._types import Viewable

# It describes a whole cloud, and has no row for each point.
METADATA = "voxcast_metadata"


class Result(dict[str, np.ndarray]):
    """NumPy arrays, under the names that they have in the command's .npz output. It can be the input of another call.

    The arrays are the caller's own, to keep and to change. A mask, a slice or indices in place of a name give those
    points of a cloud, with their attributes and the coordinate system: `cloud[cloud["classification"] == 2]`.

    Attributes:
        report: what the command prints for --json
        files: the paths that were written
    """

    __module__ = "voxcast"

    def __init__(self, arrays: Mapping[str, np.ndarray] | None = None, report: Mapping[str, Any] | None = None, files: Sequence[str] = ()) -> None:
        super().__init__(arrays or {})
        self.report: dict[str, Any] = dict(report or {})
        self.files: list[str] = list(files)

    @overload
    def __getitem__(self, key: str) -> np.ndarray: ...
    @overload
    def __getitem__(self, key: slice | Viewable | list[int]) -> Result: ...
    def __getitem__(self, key: Any) -> np.ndarray | Result:
        if isinstance(key, str):
            return super().__getitem__(key)
        if "points" not in self or "triangles" in self or "row_splits" in self:
            raise TypeError(f"only a single cloud has points to pick; take an array by its name: {', '.join(self)}")
        rows = np.arange(len(self["points"]))[key]
        if np.ndim(rows) != 1:
            raise TypeError("pick points with a mask, a slice or a list of indices")
        return Result({name: a if name == METADATA or np.ndim(a) == 0 else self._rows_of(name, rows) for name, a in self.items()})

    def _rows_of(self, name: str, rows: np.ndarray) -> np.ndarray:
        values, count = np.asarray(self[name]), len(self["points"])
        if len(values) != count:
            raise ValueError(f"{name} has {len(values)} rows, but there are {count} points; give it a row for each, or leave it out")
        return values[rows]

    def __missing__(self, name: str) -> NoReturn:
        if name in self.report:
            raise KeyError(f"{name} is no array; it is in the result's .report")
        raise KeyError(f"{name}; the result has {', '.join(self) or 'no arrays'}")

    def __repr__(self) -> str:
        parts = [f"{name}: {a.dtype}{list(a.shape)}" if isinstance(a, np.ndarray) else f"{name}: {a!r}" for name, a in self.items()]
        return f"Result({', '.join([*parts, f'report={self.report!r}'])})"
