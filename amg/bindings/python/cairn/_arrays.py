"""The arrays of NumPy, CuPy and PyTorch, as addresses. The last two are used only if the caller has them."""

from __future__ import annotations

import contextlib
import functools
import math
import sys
from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from ._errors import BadInput


@functools.cache
def _name_of(dtype: np.dtype[Any]) -> str:
    """NumPy works the name out anew each time, which takes as long as the rest of a view."""
    return dtype.name


class View(ABC):
    """A C-ordered array of int32, int64 or float64, which is the caller's own array if it is one."""

    array: Any
    address: int
    gpu: int | None = None

    def __init__(self, array: Any, type_name: str) -> None:
        self.shape: tuple[int, ...] = tuple(array.shape)
        self.bits = 32 if type_name == "int32" else 64

    @abstractmethod
    def new_like(self) -> View:
        """An array of doubles with the same shape and place, and no values yet."""

    def on_its_gpu(self) -> contextlib.AbstractContextManager[object]:
        """Makes the array's GPU this thread's current one."""
        return contextlib.nullcontext()

    def settle(self) -> None:  # noqa: B027
        """Waits for the current stream, which may still write the array, or read a freed one in its place.

        Cairn's calls end only when their results are complete, so nothing is needed after them.
        """


class NumPyView(View):
    def __init__(self, array: Any, type_name: str) -> None:
        super().__init__(array, type_name)
        self.array = np.require(array, type_name, ["C", "A"])
        self.address = self.array.ctypes.data

    def new_like(self) -> View:
        return NumPyView(np.empty(self.shape), "float64")


class CuPyView(View):
    def __init__(self, array: Any, type_name: str) -> None:
        super().__init__(array, type_name)
        device = array.device
        if _name_of(array.dtype) != type_name or not array.flags.c_contiguous:
            with device:
                array = array.astype(type_name, order="C")
        self.array = array
        self.address = array.data.ptr
        self.gpu = device.id

    def new_like(self) -> View:
        with self.array.device:
            return CuPyView(sys.modules["cupy"].ndarray(self.shape), "float64")

    def on_its_gpu(self) -> contextlib.AbstractContextManager[object]:
        return sys.modules["cupy"].cuda.Device(self.gpu)  # type: ignore[no-any-return]

    def settle(self) -> None:
        with self.array.device:
            sys.modules["cupy"].cuda.get_current_stream().synchronize()


class TorchView(View):
    def __init__(self, array: Any, type_name: str) -> None:
        super().__init__(array, type_name)
        if array.device.type not in ("cpu", "cuda"):
            raise BadInput(f"a tensor is on {array.device}, and Cairn takes only cpu and cuda")
        self.torch = sys.modules["torch"]
        self.array = array.detach().to(getattr(self.torch, type_name)).resolve_neg().contiguous()
        self.address = self.array.data_ptr()
        self.gpu = array.device.index if array.is_cuda else None

    def new_like(self) -> View:
        return TorchView(self.array.new_empty(self.shape), "float64")

    def on_its_gpu(self) -> contextlib.AbstractContextManager[object]:
        return super().on_its_gpu() if self.gpu is None else self.torch.cuda.device(self.gpu)

    def settle(self) -> None:
        if self.gpu is not None:
            self.torch.cuda.current_stream(self.gpu).synchronize()


def is_from(given: Any, module: str, name: str) -> bool:
    return module in sys.modules and isinstance(given, getattr(sys.modules[module], name))


def _classify(given: Any) -> tuple[type[View], Any, str]:
    """The view that suits `given`, `given` as an array, and NumPy's name for its type."""
    if is_from(given, "torch", "Tensor"):
        return TorchView, given, str(given.dtype).removeprefix("torch.")
    if is_from(given, "cupy", "ndarray"):
        return CuPyView, given, _name_of(given.dtype)
    array = np.asarray(given)
    return NumPyView, array, _name_of(array.dtype)


def doubles(given: Any, what: str) -> View:
    kind, array, type_name = _classify(given)
    if not type_name.startswith(("float", "bfloat", "int", "uint", "bool")):
        raise BadInput(
            f"{what} must be a dense array of real numbers, not {type(given).__name__} of {type_name}"
        )
    return kind(array, "float64")


def indices(given: Any) -> View:
    kind, array, type_name = _classify(given)
    return kind(array, "int32" if type_name == "int32" else "int64")


def vector(given: Any, rows: int, what: str) -> View:
    view = doubles(given, what)
    if view.shape not in ((rows,), (rows, 1)):
        raise BadInput(f"{what} must have the shape ({rows},) or ({rows}, 1), not {view.shape}")
    return view


def transposed(given: Any, rows: int, what: str) -> View:
    """The columns of a matrix, one after another."""
    _, array, _ = _classify(given)
    if len(array.shape) != 2 or array.shape[0] != rows:
        raise BadInput(f"{what} must have two dimensions and {rows} rows, not the shape {tuple(array.shape)}")
    return doubles(array.T, what)


def start_from(given: View, b: View) -> View:
    """A copy of a guess in the form of b."""
    if math.prod(given.shape) != math.prod(b.shape):
        raise BadInput("x0 and b must have the same number of columns")
    if type(given) is not type(b) or given.gpu != b.gpu:
        raise BadInput("x0 and b must be arrays of the same kind, on the same device")
    x = b.new_like()
    with x.on_its_gpu():
        x.array[...] = given.array.reshape(b.shape)
    return x


def columns(given: Any, what: str) -> View:
    """A matrix with few columns. A vector is one column."""
    view = doubles(given, what)
    if len(view.shape) == 1:
        return doubles(view.array[:, None], what)
    if len(view.shape) != 2:
        raise BadInput(f"{what} must have one or two dimensions, not the shape {view.shape}")
    return view
