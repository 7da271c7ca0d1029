"""The same few operations on the arrays of NumPy, CuPy and PyTorch."""

import functools
import sys
import threading
from contextlib import AbstractContextManager, nullcontext
from typing import Any, TypeAlias

import numpy as np

from carya import _native
from carya._errors import InvalidArgument

Array: TypeAlias = Any
Type: TypeAlias = np.dtype[Any]

PER_THREAD_STREAM = 2


def _adopt(gpu: int, stream: int, keeps: object = None) -> _native.Device:
    """Through `keeps` a cache holds on to the stream's owner, or tells threads apart."""
    return _native.Device.adopt(stream, f"cuda:{gpu}")


class Library:
    """NumPy, and the base of the others."""

    def wrap(self, array: Array) -> Array:
        return array

    def export(self, array: Array) -> object:
        """What the native module takes. It does not wait for a stream."""
        return array

    def gpu(self, array: Array) -> int | None:
        return None

    def queue(self, array: Array) -> _native.Device | None:
        """The library's current stream, for an array on a GPU."""
        return None

    def wait(self, array: Array) -> None:
        """Until that stream has done its work."""

    def current(self, array: Array) -> AbstractContextManager[object]:
        """Within this, the library's own operations run on the array's device."""
        return nullcontext()

    def note_write(self, array: Array) -> None:
        """Tells the library that Carya has changed the array's entries."""

    def dtype(self, array: Array) -> Type:
        dtype: Type = array.dtype
        return dtype

    def empty(self, like: Array, shape: tuple[int, ...], dtype: Type | None = None) -> Array:
        """Stored by columns."""
        return np.empty(shape, like.dtype if dtype is None else dtype, "F")

    def typed(self, array: Array, dtype: Type) -> Array:
        """What a solver can read: on the host by columns, and on a GPU with any strides."""
        return np.require(array, dtype, ["F", "A"])

    def host(self, array: Array) -> np.ndarray[Any, Any]:
        return np.asarray(array)

    def packed(self, array: Array, dtype: Type) -> Array:
        """A copy by columns."""
        copy = self.empty(array, tuple(array.shape), dtype)
        with self.current(copy):
            copy[...] = array
        return copy


class Other(Library):
    """Lists, subclasses, and whatever else NumPy can read."""

    def wrap(self, array: Array) -> Array:
        if isinstance(array, np.ma.MaskedArray):
            raise InvalidArgument("a masked array would lose its mask; fill it first")
        return np.asarray(array)


class CuPy(Library):
    def __init__(self) -> None:
        self.cupy = sys.modules["cupy"]
        self.adopted = functools.lru_cache(maxsize=64)(_adopt)
        self.captured: set[_native.Device] = set()  # A graph uses its queue's workspace.

    def export(self, array: Array) -> object:
        return array.__dlpack__(stream=-1)

    def gpu(self, array: Array) -> int | None:
        return int(array.device.id)

    def queue(self, array: Array) -> _native.Device | None:
        gpu = array.device.id
        stream = self.cupy.cuda.get_current_stream(gpu)
        is_own = stream.ptr != PER_THREAD_STREAM
        queue = self.adopted(gpu, stream.ptr, stream if is_own else threading.get_ident())
        if stream.ptr != 0 and stream.is_capturing():
            self.captured.add(queue)
        return queue

    def wait(self, array: Array) -> None:
        with array.device:
            self.cupy.cuda.get_current_stream().synchronize()

    def current(self, array: Array) -> AbstractContextManager[object]:
        device: AbstractContextManager[object] = array.device
        return device

    def empty(self, like: Array, shape: tuple[int, ...], dtype: Type | None = None) -> Array:
        with like.device:
            return self.cupy.empty(shape, like.dtype if dtype is None else dtype, "F")

    def typed(self, array: Array, dtype: Type) -> Array:
        return (
            array if array.dtype == dtype and 0 not in array.strides else self.packed(array, dtype)
        )

    def host(self, array: Array) -> np.ndarray[Any, Any]:
        return np.asarray(array.get())


class Torch(Library):
    def __init__(self) -> None:
        self.torch = sys.modules["torch"]
        self.to_dlpack = self.torch.utils.dlpack.to_dlpack
        self.increment_version = self.torch.autograd.graph.increment_version
        self.adopted = functools.cache(_adopt)  # Its streams come from a small pool.

    def wrap(self, array: Array) -> Array:
        """DLPack knows nothing of a tensor's pending conjugation or negation."""
        if array.requires_grad and self.torch.is_grad_enabled():
            raise InvalidArgument("Carya records no gradients; detach the tensor first")
        return array.resolve_conj().resolve_neg() if array.is_conj() or array.is_neg() else array

    def export(self, array: Array) -> object:
        return self.to_dlpack(array)

    def gpu(self, array: Array) -> int | None:
        if not array.is_cuda and not array.is_cpu:
            raise InvalidArgument(f"there is no backend for a tensor on {array.device}")
        return int(array.get_device()) if array.is_cuda else None

    def queue(self, array: Array) -> _native.Device | None:
        gpu = self.gpu(array)
        if gpu is None:
            return None
        # The public way to the stream takes longer than a launch.
        return self.adopted(gpu, self.torch._C._cuda_getCurrentRawStream(gpu))

    def wait(self, array: Array) -> None:
        if array.is_cuda:
            self.torch.cuda.current_stream(array.device).synchronize()

    def note_write(self, array: Array) -> None:
        self.increment_version(array)

    def dtype(self, array: Array) -> Type:
        name = str(array.dtype).removeprefix("torch.")
        return np.dtype({"bfloat16": "float32", "complex32": "complex64"}.get(name, name))

    def empty(self, like: Array, shape: tuple[int, ...], dtype: Type | None = None) -> Array:
        own = None if dtype is None else getattr(self.torch, dtype.name)
        made = like.new_empty(shape[::-1], dtype=own)
        return made.t() if len(shape) == 2 else made

    def typed(self, array: Array, dtype: Type) -> Array:
        is_readable = 0 not in array.stride() if array.is_cuda else array.t().is_contiguous()
        has_type = array.dtype == getattr(self.torch, dtype.name)
        return array if is_readable and has_type else self.packed(array, dtype)

    def host(self, array: Array) -> np.ndarray[Any, Any]:
        return np.asarray(array.to(getattr(self.torch, self.dtype(array).name)).numpy(force=True))


class _Libraries(dict[type, Library]):
    def __missing__(self, kind: type) -> Library:
        self[kind] = Other()
        for module, name, library in ("cupy", "ndarray", CuPy), ("torch", "Tensor", Torch):
            if module in sys.modules and issubclass(
                kind, base := getattr(sys.modules[module], name)
            ):
                self[kind] = library() if kind is base else self[base]
        return self[kind]


libraries = _Libraries({np.ndarray: Library()})
"""By the type of an array."""


def taken(array: Array) -> tuple[Library, Array]:
    library = libraries[type(array)]
    return library, library.wrap(array)


def on_host(array: Array) -> np.ndarray[Any, Any]:
    library, array = taken(array)
    return library.host(array)


def computing_type(*types: Type) -> Type:
    """The least of the four scalars that holds them all. Integers alone count as doubles."""
    common = np.result_type(*types)
    if common.kind in "biu":
        return np.dtype(np.float64)
    if common.char not in "efdFD":
        raise InvalidArgument(f"Carya cannot compute in {common}; convert to float64 or complex128")
    return np.result_type(common, np.float32)
