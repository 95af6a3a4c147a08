"""Python's values as the worker takes them: text, arrays or a handle."""

from __future__ import annotations

import binascii
import json
import numbers
import os
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, cast

import numpy as np

from ._errors import Error
from ._handle import Handle
from ._worker import Worker

PATH_TYPES = (str, bytes, os.PathLike)

Sent = dict[str, Any]


def as_array(name: str, value: object) -> np.ndarray:
    """Views the value as an array of real numbers, or raises with the argument's name."""
    if isinstance(value, np.ma.MaskedArray) and np.ma.is_masked(value):
        raise ValueError(f"{name} has masked values; leave them out, or fill them with NaN")
    try:
        is_dlpack = hasattr(value, "__dlpack__") and not hasattr(value, "__array__")
        array = np.from_dlpack(cast(Any, value)) if is_dlpack else np.asarray(value)
    except ValueError as error:
        raise ValueError(f"{name} is no array: {error}") from None
    except (TypeError, RuntimeError, BufferError) as error:
        raise TypeError(f"{name} is no array that NumPy can view: {error}") from None
    if array.dtype.names:
        raise TypeError(f"{name} has named fields; give it as the whole input, or give its fields one by one")
    if array.dtype.kind not in "biuf":
        what = f"an array of {array.dtype}" if array.ndim or isinstance(value, np.ndarray) else type(value).__name__
        raise TypeError(f"{name} must hold real numbers, and cannot be {what}")
    return array


def column_names(value: object) -> tuple[str, ...]:
    """Returns the fields of a structured array, or the columns of a data frame that has x, y and z. Anything else goes by place."""
    if isinstance(value, np.ndarray):
        return value.dtype.names or ()
    names = tuple(getattr(value, "columns", ()))
    return names if {"x", "y", "z"} <= {str(name).lower() for name in names} else ()


def as_arrays(name: str, value: object) -> np.ndarray | dict[str, np.ndarray]:
    """Views data as one array, or as several with names."""
    if value is None or isinstance(value, numbers.Number):
        raise TypeError(f"{name} must be a path, an array or a mapping of arrays, and cannot be {type(value).__name__}")
    if not isinstance(value, Mapping):
        if not (names := column_names(value)):
            array = as_array(name, value)
            # Whoever types [0, 0, 1] has chosen no type.
            return array.astype(float) if isinstance(value, (list, tuple)) and array.dtype == int else array
        table = np.asanyarray(value).ravel() if isinstance(value, np.ndarray) else cast(Any, value)
        value = {key: table[key] for key in names}
    if not value:
        raise ValueError(f"{name} holds no arrays")
    return {string(f"each key of {name}", key): as_array(f"{name}[{key!r}]", each) for key, each in value.items()}


def as_polygons(name: str, value: object) -> list[tuple[str, object]]:
    """Returns each polygon, file or piece of GeoJSON that the value stands for."""
    value = getattr(value, "__geo_interface__", value)
    if isinstance(value, Mapping):
        text = json.dumps(dict(value), default=lambda each: each.tolist() if isinstance(each, (np.ndarray, np.generic)) else str(each))
        return [(name, {"geojson": np.frombuffer(text.encode(), np.uint8)})]
    if isinstance(value, Iterator):
        value = list(value)
    if isinstance(value, (list, tuple)) and value:
        first = value[0]
        if isinstance(first, Mapping) or hasattr(first, "__geo_interface__") or is_whole(first) or as_array(name, first).ndim > 1:
            return [part for at, each in enumerate(value) for part in as_polygons(f"{name}[{at}]", each)]
    return each_input(name, value)


def encoded(text: str | bytes | os.PathLike[str]) -> str:
    """A path need not be UTF-8, as JSON must."""
    return binascii.b2a_base64(os.fsencode(text), newline=False).decode()


def number(name: str, value: object) -> str:
    if type(value) is not float and type(value) is not int:
        array = as_array(name, value)
        if array.ndim or array.dtype.kind == "b":
            raise TypeError(f"{name} must be one number, and cannot be {type(value).__name__}")
        value = array.item()
    return repr(value)


def number_list(name: str, value: object) -> list[str]:
    if isinstance(value, (list, tuple)):
        texts = [number(name, each) for each in value]
    else:
        array = as_array(name, value)
        if array.ndim > 1:
            raise ValueError(f"{name} must be a number or a flat list of them, but has the shape {list(array.shape)}")
        texts = [number(name, each) for each in array.reshape(-1).tolist()]
    if not texts:
        raise ValueError(f"{name} is empty")
    return texts


def string(name: str, value: object) -> str:
    if not isinstance(value, str):
        raise TypeError(f"{name} must be a str, and cannot be {type(value).__name__}")
    return value


def texts(name: str, kind: str, value: object) -> list[str]:
    """Returns what would follow the flag, each time that the command would take it."""
    if kind == "float":
        return [number(name, value)]
    if kind == "int":
        text = number(name, value)
        if not text.lstrip("-").isdigit():
            raise TypeError(f"{name} must be an int, and cannot be {text}")
        return [text]
    if kind == "bool":
        if not isinstance(value, (bool, np.bool_)):
            raise TypeError(f"{name} must be True or False, and cannot be {type(value).__name__}")
        return ["true"] if value else []
    if kind == "Numbers":
        return [",".join(number_list(name, value))]
    if kind == "Places":
        return [",".join(number_list(name, place)) for place in np.atleast_2d(as_array(name, value))]
    if kind == "Size" and not isinstance(value, str):
        return ["x".join(number_list(name, value))]
    if kind == "Bytes" and not isinstance(value, str):
        return [number(name, value)]
    if kind == "Words" and isinstance(value, Mapping):
        return [f"{key}={each if isinstance(each, str) else ','.join(number_list(f'{name}[{key!r}]', each))}" for key, each in value.items()]
    if kind == "Words" and isinstance(value, Iterable) and not isinstance(value, str):
        return [string(name, each) for each in value]
    if kind == "Path" and isinstance(value, PATH_TYPES):
        return [os.fsdecode(cast(Any, value))]
    return [string(name, value)]


def is_whole(value: object) -> bool:
    """Says whether an element of a list is an input by itself, and not a row of one."""
    return isinstance(value, (*PATH_TYPES, Mapping, Handle)) or getattr(value, "ndim", 0) >= 2 or bool(column_names(value))


def each_input(name: str, value: object) -> list[tuple[str, object]]:
    if isinstance(value, Iterator):  # as Path.glob gives
        value = list(value)
    if isinstance(value, (list, tuple)) and not value:
        raise ValueError(f"{name} is an empty list")
    if isinstance(value, (list, tuple)) and is_whole(value[0]):
        return [(f"{name}[{at}]", each) for at, each in enumerate(value)]
    return [(name, value)]


def all_inputs(name: str, values: tuple[object, ...]) -> list[tuple[str, object]]:
    return [each for at, value in enumerate(values) for each in each_input(name if len(values) == 1 else f"{name}[{at}]", value)]


class Cargo:
    """Turns the arguments of one call into values, and collects the arrays that travel beside them."""

    def __init__(self, worker: Worker) -> None:
        self.worker = worker
        self.arrays: list[tuple[str, np.ndarray]] = []
        self.needs_folder = False

    def inputs(self, name: str, values: tuple[object, ...]) -> list[Sent]:
        return [self.data(*each) for each in all_inputs(name, values)]

    def option(self, name: str, kind: str, value: object) -> list[Sent]:
        if kind == "DataList":
            return self.inputs(name, (value,))
        if kind != "Data":
            return [self.text(text, kind in ("Path", "str", "Words")) for text in texts(name, kind, value)]
        if isinstance(value, numbers.Real):
            return [self.text(number(name, value), False)]
        parts, lone_types = (as_polygons(name, value), PATH_TYPES) if name == "polygon" else (each_input(name, value), (*PATH_TYPES, Mapping))
        if len(parts) > 1 and any(isinstance(part, lone_types) for _, part in parts):
            raise ValueError(f"{name} takes one path or mapping; give several files as a folder or a glob")
        return [self.data(*part) for part in parts]

    def text(self, text: str, may_be_path: bool) -> Sent:
        self.needs_folder |= may_be_path and not os.path.isabs(text)
        return {"text": encoded(text)}

    def data(self, name: str, value: object) -> Sent:
        if isinstance(value, PATH_TYPES):
            return self.text(os.fsdecode(cast(Any, value)), True)
        if isinstance(value, Handle):
            if value.worker is not self.worker or not value.is_alive():
                raise Error(f"{name} is no longer on the device: it was closed, or made before a fork, or its worker has died; make it again")
            return {"handle": value.number}
        viewed = as_arrays(name, value)
        arrays = [("", viewed)] if isinstance(viewed, np.ndarray) else list(viewed.items())
        self.arrays += arrays
        return {"arrays": list(range(len(self.arrays) - len(arrays), len(self.arrays)))}
