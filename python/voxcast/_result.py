"""What a call gives."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NoReturn

import numpy as np


class Result(dict[str, np.ndarray]):
    """NumPy arrays, under the names that they have in the command's .npz output. It can be the input of another call.

    The arrays are the caller's own, to keep and to change.

    Attributes:
        report: what the command prints for --json
        files: the paths that were written
    """

    __module__ = "voxcast"

    def __init__(self, arrays: Mapping[str, np.ndarray] | None = None, report: Mapping[str, Any] | None = None, files: Sequence[str] = ()) -> None:
        super().__init__(arrays or {})
        self.report: dict[str, Any] = dict(report or {})
        self.files: list[str] = list(files)

    def __missing__(self, name: str) -> NoReturn:
        if name in self.report:
            raise KeyError(f"{name} is no array; it is in the result's .report")
        raise KeyError(f"{name}; the result has {', '.join(self) or 'no arrays'}")

    def __repr__(self) -> str:
        parts = [f"{name}: {a.dtype}{list(a.shape)}" if isinstance(a, np.ndarray) else f"{name}: {a!r}" for name, a in self.items()]
        return f"Result({', '.join([*parts, f'report={self.report!r}'])})"
