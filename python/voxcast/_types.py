"""The types of arguments. `_values.py` says how each is sent."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Protocol, Union


class Viewable(Protocol):
    """An array of NumPy, or one that it can view, such as a CPU tensor of PyTorch."""

    def __array__(self) -> Any: ...  # noqa: ANN401


class Exportable(Protocol):
    def __dlpack_device__(self) -> Any: ...  # noqa: ANN401


class Shape(Protocol):
    """A geometry of Shapely or the like."""

    @property
    def __geo_interface__(self) -> Any: ...  # noqa: ANN401


Path = Union[str, os.PathLike[str]]
Array = Union[Viewable, Exportable, memoryview, Sequence[Any], Iterator[Any]]
Input = Union[Path, Array, Mapping[str, Any]]
Data = Union[Input, Shape, float]
DataList = Union[Data, Sequence[Data]]
Numbers = Union[float, Sequence[float], Viewable]
Places = Union[Numbers, Sequence[Numbers]]
Size = Union[str, Sequence[int]]
Words = Union[str, Sequence[str], Mapping[str, Any]]
Bytes = Union[int, str]
